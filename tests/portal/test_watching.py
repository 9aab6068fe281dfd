"""Watched folders, a round of the worker's at a time."""

import errno
import os
import shutil
from datetime import UTC, timedelta
from importlib import import_module

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.conf import settings
from django.db.models import F
from django.utils import timezone

from portal.clock.manage import change_clock
from portal.jobs import lifecycle
from portal.jobs.models import Job
from portal.jobs.requests import request_fit
from portal.jobs.work import perform
from portal.keeping import bin
from portal.keeping.tidying import disk_use, tidy
from portal.morning import mailing
from portal.morning.models import Subscription
from portal.scenes.models import Result, Video
from portal.storage import storage
from portal.watch.looking import look
from portal.watch.manage import unwatch, watch
from portal.watch.models import Arrival, Folder
from tests.portal.helpers import do_rounds, run_jobs, run_next, stored_files
from tests.support.recorder import PATTERN, ZONE, local, name_at, put
from xvad_cli.main import main
from xvad_engine.video.footage import Footage

START = "2026-10-20 01:00"


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "exports").mkdir()
    return path


def watching(scene, folder, **how):
    change_clock(scene, None, time_zone=ZONE, name_pattern=PATTERN)
    return watch(scene, folder, **{"settle_seconds": 0} | how)


def taken(scene):
    return sorted(scene.videos.exclude(written_at=None).values_list("name", flat=True))


def state_of(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def later(**delta):
    Arrival.objects.update(due_at=F("due_at") - timedelta(**delta))


def test_a_file_is_taken_only_once_it_has_stopped_growing(scene, folder, clip):
    watching(scene, folder, settle_seconds=30)
    whole, name = clip(suffix=".ts"), name_at(START, suffix=".ts")
    for size in (len(whole) // 2, len(whole)):
        put(folder / name, whole[:size])
        do_rounds()
        later(seconds=20)
        do_rounds()
        assert taken(scene) == []
    later(seconds=20)
    do_rounds()
    assert [(v.size, v.started_at) for v in scene.videos.all()] == [(len(whole), local(START))]


@pytest.mark.parametrize("in_place", [False, True])
def test_no_file_is_taken_twice_or_touched(scene, folder, clip, people, in_place):
    first = watching(scene, folder, in_place=in_place)
    path = put(folder / name_at(START), clip())
    do_rounds()
    os.utime(path, (1e9, 1e9))
    do_rounds()
    (folder / "archive").mkdir()
    path = path.rename(folder / "archive" / path.name)
    do_rounds()
    assert people.viewer.browser.get(f"/videos/{scene.videos.get().pk}/original").getvalue() == clip()
    assert len(stored_files()) == (not in_place)

    before = state_of(folder)
    bin.purge(scene.videos.get())
    unwatch(first)
    watching(scene, folder, in_place=in_place)
    do_rounds()
    assert (taken(scene), state_of(folder)) == ([], before)
    shutil.copy(path, folder / f"copy of {path.name}")
    put(folder / name_at(START, 3600), clip())  # a blank hour can be the same bytes as another
    do_rounds()
    assert taken(scene) == [name_at(START, 3600)]


def test_only_the_cameras_own_videos_are_taken(scene, folder, clip, tmp_path):
    watching(scene, folder, match="CH1_*")
    odd = os.fsdecode(b"day/ch1_caf\xe9.MP4")
    for n, name in enumerate(
        [odd, "ch2_a.mp4", "ch1_b.mp4.part", ".sync/ch1_c.mp4", "@eaDir/ch1_d.mp4", "ch1_e.jpg"]
    ):
        put(folder / name, clip(n))
    (folder / "ch1_link.mp4").symlink_to(put(tmp_path / "private.mp4", clip(9)))
    os.mkfifo(folder / "ch1_pipe.mp4")
    do_rounds()
    assert taken(scene) == ["day/ch1_caf\N{REPLACEMENT CHARACTER}.MP4"]
    assert sorted(scene.arrivals.filter(stage="failed").values_list("name", flat=True)) == [
        "ch1_link.mp4",
        "ch1_pipe.mp4",
    ]


def test_a_writer_that_paused_for_too_long_loses_nothing(scene, folder, clip, people):
    watching(scene, folder)
    files = {folder / name_at(START): clip(), folder / "stream.ts": clip(1, ".ts", frames=200)}
    for path, whole in files.items():
        put(path, whole[: len(whole) // 2])
    do_rounds()
    assert "never finished" in people.viewer.page(f"/scenes/{scene.pk}/clock")
    for path, whole in files.items():
        put(path, whole)
    do_rounds()
    assert sorted(video.size for video in scene.videos.all()) == sorted(map(len, files.values()))
    assert "never finished" not in people.viewer.page(f"/scenes/{scene.pk}/clock")


def test_a_file_written_over_in_the_repeated_hour_is_both_hours(scene, folder, clip):
    watching(scene, folder)
    hours = [local("2026-10-25 02:00", fold).astimezone(UTC) for fold in (0, 1)]
    for n, start in enumerate(hours):
        put(folder / "20261025_020000.mp4", clip(n, frames=24 + n), start + timedelta(seconds=3))
        do_rounds()
    assert [video.started_at for video in scene.videos.all()] == hours


def test_a_full_disk_or_a_lost_mount_is_not_the_files_fault(scene, folder, clip, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    watching(scene, folder)
    put(folder / name_at(START), clip())
    with monkeypatch.context() as patch:
        patch.setattr("portal.storage.DiskStorage._save", full)
        do_rounds()
    assert (Arrival.objects.get().stage, "No space" in Arrival.objects.get().error) == ("waiting", True)
    folder.rename(away := folder.with_name("away"))
    later(minutes=2)
    Folder.objects.update(looked_at=timezone.now() - timedelta(minutes=5))
    do_rounds()
    assert "No such file" in Folder.objects.get().problem
    away.rename(folder)
    do_rounds()
    assert (taken(scene), Folder.objects.get().problem) == ([name_at(START)], "")


def test_a_backlog_is_scored_newest_first(scored, folder, clip, people):
    watching(scored, folder)
    for hour in (2, 0, 3, 1):
        put(folder / name_at(START, 3600 * hour), clip(hour))
    do_rounds()
    assert "4 videos are being scored" in people.viewer.page(f"/scenes/{scored.pk}")
    order = [job.video.name for job in iter(run_next, None)]
    assert order == taken(scored)[::-1]


def test_footage_waits_for_the_first_fit_and_for_the_file_before_it(stocked, folder, clip):
    watching(stocked, folder, settle_seconds=30)
    bin.purge(stocked.videos.get(purpose="test"))
    put(folder / name_at(START, 2), clip(1))
    do_rounds()
    later(seconds=31)
    put(folder / name_at(START), clip())
    request_fit(stocked, None)
    for _ in range(2):
        do_rounds()
        run_jobs()
    assert (len(taken(stocked)), Job.objects.filter(kind="search").count()) == (1, 0)
    later(seconds=31)
    do_rounds()
    run_jobs()
    assert list(Job.objects.filter(kind="search").values_list("state", flat=True)) == ["succeeded"] * 2
    assert [len(result.basis["lead"]) for result in Result.objects.order_by("video__name")] == [0, 1]


def test_footage_read_in_place_outlives_its_file(scored, folder, street, people):
    watching(scored, folder, in_place=True)
    before, path = disk_use(scored).originals, put(folder / name_at(START), street.test.read_bytes())
    do_rounds()
    run_jobs()
    tidy()
    video = Video.objects.exclude(lies_at="").get()
    alarms, play = video.alarms.count(), f"/videos/{video.pk}/play"
    assert people.viewer.browser.get(play, headers={"Range": "bytes=4-7"}).content == b"ftyp"
    assert (alarms > 0, disk_use(scored).originals) == (True, before)

    put(path, street.train[0].read_bytes())  # the recorder has come round again
    assert people.viewer.browser.get(play).status_code == 404
    assert "no longer in the watched folder" in people.viewer.page(video.alarms.first().get_absolute_url())
    storage.remove(f"{video.folder}/stills")
    request_fit(scored, None)
    run_jobs()
    assert video.alarms.count() == 2 * alarms


def test_the_commands(team, folder, clip, monkeypatch):
    def xvad(*args):
        return CliRunner().invoke(main, [*map(str, args)]).output

    monkeypatch.setattr("xvad_cli.startup.open_installation", lambda data: None)
    put(folder / name_at(START), clip())
    begin = "import", "--scene", "Gate", "--team", "Site"
    for cause, args in {
        "no such folder": ["--watch", folder / name_at(START)],
        "own data": ["--watch", settings.MEDIA_ROOT.parent],
        "no time zone": ["--watch", folder, "--name-pattern", PATTERN],
        "need --watch": [folder, "--in-place"],
        "Missing option '--purpose'": [folder],
    }.items():
        assert cause in xvad(*begin, *args)
    assert not team.scenes.exists()
    said = xvad(*begin, "--watch", folder, "--time-zone", ZONE, "--name-pattern", PATTERN, "--settle", 0)
    assert f"{name_at(START)}  Tue 20 Oct 2026, 01:00:00 CEST" in said
    assert "03:00:00 CEST" in xvad(*begin, "--watch", folder, "--name-zone", "UTC", "--settle", 0)
    do_rounds()
    assert f"{folder} → Site/Gate: 0 waiting, 1 taken, 0 failed." in xvad("watched")
    assert "no longer watched" in xvad("watched", "--stop", Folder.objects.get().pk)
    assert (Folder.objects.count(), Video.objects.count()) == (0, 1)


def test_a_preview_tries_the_latest_files_and_is_not_overtaken_by_new_ones(
    scored, folder, clip, street, people, monkeypatch
):
    monkeypatch.setattr("portal.teach.effects.LATEST", 2)
    monkeypatch.setattr("portal.jobs.work.score.AT_ONCE", 2)
    watching(scored, folder)

    def arrive(*hours):
        for hour in hours:
            put(folder / name_at(START, 3600 * hour), clip(hour) if hour else street.test.read_bytes())
        do_rounds()
        run_jobs()

    arrive(0, 1, 2, 3)
    oldest = scored.videos.get(name=name_at(START))
    people.reviewer.judge(oldest.alarms.first(), "confirmed")
    for turn, edge in enumerate((0.1, 0.2)):
        draft = people.editor.post(
            f"/scenes/{scored.pk}/zones", zones=[[(0, 0), (edge, 0), (0, edge)]]
        ).json()["id"]
        arrive(4 + turn)
        tried = Result.objects.filter(reference=draft, video__written_at__isnull=False)
        assert sorted(each.video.started_at.hour for each in tried) == [1 + turn, 2 + turn, 23]
        assert people.editor.post(f"/references/{draft}/apply").status_code == 200
        run_jobs()
    assert scored.jobs.filter(kind="score").last().state == "succeeded"
    assert Result.objects.filter(reference=draft, partial=False).count() == 7

    tidy()
    first = oldest.alarms.order_by("pk").first()
    assert len(storage.listdir(f"{oldest.folder}/maps")[0]) == 2
    assert "heat-map is being drawn" in people.viewer.page(first.get_absolute_url())
    run_jobs()
    assert people.viewer.browser.get(f"/results/{first.result_id}/overlays/0.json").status_code == 200


def test_two_workers_read_each_file_once_and_keep_the_newest_first(scored, folder, clip):
    watching(scored, folder)
    for n in range(3):  # these don't say how long they are
        put(folder / name_at(START, 10 * n, suffix=".h264"), clip(n, ".h264", frames=120))
    do_rounds()
    newer, older = (
        lifecycle.claim(job.pk) for job in Job.objects.ready().filter(kind="search").in_turn()[:2]
    )
    for job in (newer, older):  # the second worker has its job, and has not begun
        perform(job, lambda fraction: None)
    assert [(job.kind, job.video) for job in iter(run_next, None)][:2] == [
        ("extract", older.video),
        ("search", newer.video),
    ]


def test_an_unexpected_error_is_shown_and_holds_up_no_other_file(scene, folder, clip, people, monkeypatch):
    def digest(footage, observer, real=Footage.digest):
        if footage.name == "newer.mp4":
            raise ValueError(footage.path)
        return real(footage, observer)

    monkeypatch.setattr(Footage, "digest", digest)
    watching(scene, folder)
    put(folder / "older.mp4", clip(1), timezone.now() - timedelta(minutes=9))
    put(folder / "newer.mp4", clip(2), timezone.now() - timedelta(minutes=8))
    for _ in range(3):
        do_rounds()
        later(hours=1)

    assert taken(scene) == ["older.mp4"]
    (failure,) = people.viewer.get(f"/teams/{scene.team_id}/morning", span="latest").json()["failures"]
    assert failure["text"].startswith("newer.mp4: it could not be taken (ValueError)")
    assert str(folder) not in failure["text"]


def test_one_broken_folder_holds_up_no_other(scene, folder, clip):
    for name in ("broken", "whole"):
        put(folder / name / f"{name}.mp4", clip())
        look(watching(scene, folder / name))
    # Asking about this path fails with an unusual error, as it does for a stale or a forbidden mount.
    Folder.objects.filter(path__endswith="broken").update(path=f"{folder}/{'x' * 300}")

    do_rounds()

    assert taken(scene) == ["whole.mp4"]


def shown_to(person, scene):
    """Return the text of all the pages and calls that tell of a scene's watched folders."""
    own = f"/scenes/{scene.pk}"
    morning = f"/teams/{scene.team_id}/morning"
    pages = own, f"{own}/clock", f"{own}/footage", f"{own}/history", morning, f"/teams/{scene.team_id}/audit"
    calls = f"{own}/folders", f"{own}/files", f"{own}/videos", f"{own}/activity", morning
    answers = [*map(person.browser.get, pages), *map(person.get, calls)]
    return "".join(answer.text for answer in answers)


def test_only_owners_see_a_folders_path(scene, folder, clip, people, settings, mailoutbox):
    watching(scene, folder, in_place=True)
    put(folder / name_at(START), clip())
    put(folder / name_at(START, 3600), b"no video")
    do_rounds()
    shutil.rmtree(folder)
    Folder.objects.update(looked_at=timezone.now() - timedelta(minutes=5))
    do_rounds()
    settings.SENDS_EMAIL = True
    people.viewer.submit(f"/teams/{scene.team_id}/morning/email", at="07:00", time_zone=ZONE)
    Subscription.objects.update(try_at=timezone.now(), due_at=timezone.now())
    mailing.send_due()

    for text in (shown_to(people.editor, scene), shown_to(people.viewer, scene), mailoutbox[0].body):
        assert "be read: No such file" in text
        assert str(folder) not in text
    assert str(folder) in people.owner.page(f"/scenes/{scene.pk}/clock")
    assert people.owner.get(f"/scenes/{scene.pk}/folders").json()["items"][0]["path"] == str(folder)


def test_an_error_that_the_first_release_stored_loses_its_path(scene, folder):
    watching(scene, folder)
    Folder.objects.update(
        error="/srv/gate can't be read: Permission denied. Check its mount and permissions."
    )

    import_module("portal.watch.migrations.0003_errors_without_paths").remove_paths(apps, None)

    assert Folder.objects.get().error.startswith("The folder can't be read: Permission denied. Check")
