"""The morning summary, on rows made for it."""

from datetime import UTC, date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from portal.clock.manage import change_clock
from portal.jobs.models import Job
from portal.jobs.requests import request_search
from portal.morning import mailing
from portal.morning.summary import summarise
from portal.morning.windows import Window
from portal.review import joins
from portal.scenes.models import Result, Video
from portal.teams.models import Membership
from portal.watch.manage import watch
from portal.watch.models import Arrival, Folder
from tests.portal.helpers import add, do_rounds, listed, run_jobs
from tests.support.footage import encode, numbered
from tests.support.recorder import PATTERN, ZONE, local, name_at, put
from tests.support.server import free_port

HOUR = timedelta(hours=1)


@pytest.fixture
def site(scored, tmp_path):
    change_clock(scored, None, time_zone=ZONE, name_pattern=PATTERN)
    watch(scored, tmp_path)
    return scored


def video_at(scene, start, state="scored", seconds=3600):
    start = (local(start) if isinstance(start, str) else start).astimezone(UTC)
    facts = {"name": str(start), "purpose": "test", "size": 1, "width": 256, "height": 144}
    video = Video.objects.create(scene=scene, started_at=start, duration=seconds, **facts)
    if state == "scored":
        Result.objects.create(video=video, reference=scene.current, partial=False)
    else:
        Job.objects.filter(pk=request_search(video, scene.current).pk).update(state=state, error="It broke.")
    return video


def file_at(scene, written, stage="taken", **more):
    facts = {"path": str(written), "name": "a.mp4", "size": 1, "written_at": written, "steady_since": written}
    return Arrival.objects.create(scene=scene, stage=stage, **facts, **more)


def place_the_alarms(scene, start):
    Video.objects.filter(name="saturday.mp4").update(started_at=start, start_source="person")
    joins.moved(Video.objects.filter(name="saturday.mp4"))
    return list(scene.current.alarms.all())


def test_each_hour_says_what_became_of_it(site, people):
    video_at(site, "2026-10-19 17:59:58")
    video_at(site, "2026-10-19 18:59:58", "queued")
    video_at(site, "2026-10-19 19:59:58", "failed")
    video_at(site, "2026-10-19 22:00", seconds=1200)
    video_at(site, "2026-10-19 23:00", "failed")
    video_at(site, "2026-10-19 22:59:59", seconds=3601)  # exported again
    file_at(
        site, local("2026-10-20 01:00"), "failed", starts_at=local("2026-10-19 23:59:59"), error="<No index>"
    )
    file_at(site, local("2026-10-20 02:00"), "waiting", starts_at=local("2026-10-20 01:00"))
    alarms = place_the_alarms(site, local("2026-10-20 03:10"))
    people.reviewer.judge(alarms[0], "normal")

    summary = summarise(site.team, Window("night", date(2026, 10, 20), None), local("2026-10-20 06:10"))
    assert [cell.words for cell in summary.cameras[0].cells] == [
        *(
            "Scored",
            "Waiting",
            "Failed",
            "Missing",
            "Scored, 40 min missing",
            "Scored",
            "Failed",
            "Waiting",
            "Missing",
        ),
        f"Scored, 60 min missing, {len(alarms)} alarms, {len(alarms) - 1} to review",
        *("Missing", *["Still to come"] * 3),
    ]
    assert summary.top == alarms[1:]
    assert summary.alarms_a_day == pytest.approx(len(alarms) * 86400 / (3600 + 1200 + 3601 + 28), 0.001)
    page = people.viewer.page(f"/teams/{site.team_id}/morning?date=2026-10-20")
    assert all(text in page for text in ("&lt;No index&gt;", "It broke.", "Street at 21:00: Missing"))
    assert sorted(listed(people.viewer.page(f"/inbox?flat=1&{summary.filters}"))) == sorted(
        a.pk for a in alarms
    )
    told = people.viewer.get(f"/teams/{site.team_id}/morning", span="day", date="2026-10-20").json()
    assert (told["unjudged"], told["cameras"][0]["hours"][0]["start"]) == (
        len(alarms) - 1,
        "2026-10-20T00:00:00+02:00",
    )
    assert "not a date" in people.viewer.page(f"/teams/{site.team_id}/morning?date=9999-12-31")


def test_daylight_saving_makes_a_night_an_hour_longer_or_shorter(site):
    video_at(site, local("2026-10-25 02:00", fold=1))

    def cells(day):
        return summarise(site.team, Window("night", day, None), timezone.now()).cameras[0].cells[7:11]

    assert [(f"{cell.start:%H %Z}", cell.state) for cell in cells(date(2026, 10, 25))] == [
        ("01 CEST", "missing"),
        ("02 CEST", "missing"),
        ("02 CET", "scored"),
        ("03 CET", "missing"),
    ]
    assert [cell.start.hour for cell in cells(date(2026, 3, 29))] == [1, 3, 4, 5]


@pytest.mark.parametrize("seconds", [60, 3600])
@pytest.mark.parametrize("fold", [0, 1])
def test_a_file_that_fails_in_the_repeated_hour_shows_in_its_own(site, tmp_path, fold, seconds):
    video_at(site, "2026-10-24 20:00", seconds=seconds)
    closed = local("2026-10-25 02:00", fold).astimezone(UTC) + timedelta(seconds=seconds + 20)
    watch(site, put(tmp_path / name_at("2026-10-25 02:00"), b"cut short", closed).parent, settle_seconds=0)
    do_rounds()
    cells = summarise(site.team, Window("night", date(2026, 10, 25), None), timezone.now()).cameras[0].cells
    assert [f"{cell.start:%H %Z}" for cell in cells if cell.state == "failed"] == [
        ("02 CEST", "02 CET")[fold]
    ]


def flagged(scene):
    now = timezone.now()
    return [
        flag.kind
        for flag in summarise(scene.team, Window.around(now, scene.zone), now).flags
        if flag.kind != "undated"
    ]


def test_silence_is_judged_by_how_often_the_recorder_writes(site):
    now = timezone.now()
    assert flagged(site) == []
    Folder.objects.update(created_at=now - 3 * HOUR)
    assert flagged(site) == ["silent"]
    for hours, silent in (
        ([1.2, 2.2, 3.2, 30], False),
        ([3, 4, 5, 30], True),
        ([20, 20.1, 44, 44.1, 68], False),
    ):
        Arrival.objects.all().delete()
        for ago in hours:
            file_at(site, now - ago * HOUR)
        assert flagged(site) == ["silent"] * silent
    video_at(site, now - 90 * HOUR)  # all that it sends is old
    assert flagged(site) == ["silent"]
    Folder.objects.update(looked_at=now - HOUR)
    assert flagged(site) == ["folder"]


def test_a_backlog_is_flagged_while_it_grows(site):
    now = timezone.now()
    old, *new = (video_at(site, now - ago * HOUR, "queued") for ago in (5, 2, 1))
    assert flagged(site) == []
    Video.objects.exclude(pk__in=[video.pk for video in new]).update(created_at=now - 4 * HOUR)
    Job.objects.exclude(finished_at=None).update(finished_at=now - 4 * HOUR)
    assert flagged(site) == ["backlog"]
    Job.objects.filter(video__in=new).update(state="succeeded", finished_at=now)
    assert (flagged(site), old.jobs.get().state) == ([], "queued")


def test_more_hours_of_footage_cost_no_more_queries(site, people):
    place_the_alarms(site, local("2026-10-20 03:10"))
    counts = []
    for hours in ([0], [1, 2, 4, 5]):
        for hour in hours:
            video_at(site, f"2026-10-20 0{hour}:00")
        with CaptureQueriesContext(connection) as queries:
            people.viewer.page(f"/teams/{site.team_id}/morning?date=2026-10-20")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_email_goes_once_a_day_at_the_chosen_time(site, people, settings, mailoutbox, monkeypatch):
    def at(text, fold=0):
        monkeypatch.setattr(timezone, "now", lambda: local(text, fold).astimezone(UTC))
        mailing.send_due()
        return len(mailoutbox)

    url = f"/teams/{site.team_id}/morning/email"
    assert "sends no email" in people.viewer.submit(url, at="02:30", time_zone=ZONE)
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://xvad.example.org"
    site.team.name = "R&D\nBcc: x"
    site.team.save()
    alarm = place_the_alarms(site, local("2026-10-23 23:10"))[0]
    at("2026-10-23 12:00")
    assert "at 02:30 Europe/Berlin" in people.viewer.submit(url, at="02:30", time_zone=ZONE)
    times = [
        ("2026-10-24 02:29",),
        ("2026-10-24 02:30",),
        ("2026-10-25 02:31", 0),
        ("2026-10-25 02:31", 1),
        ("2026-10-29 09:00",),
    ]
    assert [at(*each) for each in times] == [0, 1, 2, 2, 3]
    first = mailoutbox[0]
    assert (first.to, first.subject.split(", ")[0]) == (
        ["viewer@example.org"],
        f"[R&D Bcc: x] {site.current.alarms.count()} alarms",
    )
    assert f"https://xvad.example.org/alarms/{alarm.pk}" in first.body
    assert (
        "Street: missing 01:00 to 23:00; scored 23:00 to 00:00; missing 00:00 to 02:00; still to come"
        in first.body
    )
    assert "Thu 29 Oct 2026, 03:00 CET" in mailoutbox[2].body

    settings.EMAIL_BACKEND, settings.EMAIL_HOST, settings.EMAIL_PORT = (
        "django.core.mail.backends.smtp.EmailBackend",
        "127.0.0.1",
        free_port(),
    )
    at("2026-10-30 02:30")
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    assert [at("2026-10-30 02:30:30"), at("2026-10-30 02:32")] == [3, 4]
    Membership.objects.filter(user=people.viewer.user).delete()
    assert at("2026-11-05 09:00") == 4


def test_a_gap_within_a_file_is_missing_and_its_damage_is_told(site, people, tmp_path):
    stamps = [*range(20), *range(7200 * 12, 7200 * 12 + 20)]
    video = add(site, encode(tmp_path / "20261020_013000.mkv", numbered(40, 256, 144), stamps=stamps), "test")
    request_search(video, site.current)
    run_jobs()
    Video.objects.filter(pk=video.pk).update(notice="It was cut short.")
    summary = summarise(site.team, Window("night", date(2026, 10, 20), None), timezone.now())
    assert [cell.state for cell in summary.cameras[0].cells[7:10]] == ["scored", "missing", "scored"]
    assert "It was cut short." in people.viewer.page(f"/teams/{site.team_id}/morning?date=2026-10-20")
