"""The bin, retention, disk use, and files that nothing owns."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from portal.jobs import lifecycle
from portal.jobs.requests import request_fit, request_score
from portal.keeping import retention, strays, tidying
from portal.keeping.models import Stray
from portal.review.annotations import annotate
from portal.review.models import Alarm, Comment
from portal.scenes.manage import create_scene
from portal.scenes.models import Scene, Video
from portal.storage import storage
from portal.teams.models import Team
from tests.portal.forms import form_on
from tests.portal.helpers import add, listed, run_jobs, run_next, stored_files


def test_a_video_goes_to_the_bin_with_its_work_and_comes_back_whole(scored, alarm, people):
    video, files = alarm.video_id, stored_files()
    people.reviewer.judge(alarm, "confirmed")
    people.reviewer.post(f"/alarms/{alarm.pk}/comments", text="Look")
    asked = people.editor.page(f"/videos/{video}/delete")
    assert all(f"<li>1 {what}</li>" in asked for what in ("confirmed alarm", "verdict", "comment"))
    assert "Reference 1 learnt from it" in people.editor.page(f"/videos/{scored.videos.first().pk}/delete")
    assert people.editor.api.delete(f"/api/v1/videos/{video}").status_code == 400
    assert people.editor.api.delete(f"/api/v1/videos/{video}?anyway=true").status_code == 204

    assert not listed(people.viewer.page("/inbox?verdict="))
    assert "3 videos" in people.viewer.page("/")
    for path in (
        f"/videos/{video}/original",
        f"/alarms/{alarm.pk}",
        f"/results/{alarm.result_id}/scores.csv",
    ):
        assert people.owner.browser.get(path).status_code == 404
    assert [row["name"] for row in people.editor.get(f"/teams/{scored.team_id}/bin").json()["items"]] == [
        "saturday.mp4"
    ]

    people.editor.submit(f"/bin/video/{video}/restore")
    assert people.viewer.get(f"/alarms/{alarm.pk}").json()["verdict"] == "confirmed"
    assert people.viewer.get(f"/alarms/{alarm.pk}/comments").json()["count"] == 1
    assert stored_files() == files


@pytest.mark.parametrize("whole_scene", [False, True])
def test_emptying_the_bin_removes_the_files(
    scored, alarm, people, whole_scene, django_capture_on_commit_callbacks
):
    people.reviewer.post(f"/alarms/{alarm.pk}/comments", text="Look")
    others = {path for path in stored_files() if alarm.video.folder not in path.as_posix()}
    people.editor.submit(f"/scenes/{scored.pk}/delete" if whole_scene else f"/videos/{alarm.video_id}/delete")
    with django_capture_on_commit_callbacks(execute=not whole_scene):  # else, as if the server died first
        form_on(people.owner.browser, f"/teams/{scored.team_id}/bin/empty").submit()
    if whole_scene:
        strays.sweep()
    assert stored_files() == (set() if whole_scene else others)
    assert (Scene.everything.count(), Video.everything.count()) == ((0, 0) if whole_scene else (1, 3))
    assert not (Alarm.objects.exists() or Comment.objects.exists() or Stray.objects.exists())
    assert "for good" in people.owner.page(f"/teams/{scored.team_id}/audit")


def test_a_fit_goes_on_without_a_video_that_is_deleted_meanwhile(stocked, people):
    fit = request_fit(stocked, None)
    run_next()
    people.editor.submit(f"/videos/{stocked.videos.first().pk}/delete")
    run_jobs()
    fit.refresh_from_db()
    assert (fit.state, len(Scene.objects.get().current.footage)) == ("succeeded", 2)


def age(days):
    Video.everything.update(created_at=timezone.now() - timedelta(days))


def test_retention_spares_what_is_confirmed_annotated_learnt_from_or_restored(scored, alarm, people, street):
    annotated, plain, restored = (add(scored, street.test, "test", f"{n}.mp4") for n in range(3))
    request_score(scored, None)
    run_jobs()
    people.reviewer.judge(alarm, "confirmed")
    annotate(annotated, people.reviewer.user, 1, 2, None, "Bag", "")
    scored.videos.update(purpose="test")  # so that only the reference tells its training footage
    age(31)
    retention.enforce()
    people.owner.submit(f"/scenes/{scored.pk}/retention", days=32)
    retention.enforce()
    assert Video.objects.count() == 7

    people.owner.submit(f"/scenes/{scored.pk}/retention", days=30)
    retention.enforce()
    assert set(Video.everything.exclude(binned_at=None)) == {plain, restored}
    people.editor.submit(f"/bin/video/{restored.pk}/restore")
    people.editor.submit(f"/videos/{annotated.pk}/delete")
    retention.enforce()
    assert Video.everything.count() == 7
    Video.everything.exclude(binned_at=None).update(binned_at=timezone.now() - timedelta(8))
    retention.enforce()
    strays.sweep()
    assert (Video.objects.count(), list(Video.everything.exclude(binned_at=None))) == (5, [annotated])
    assert not storage.exists(plain.folder)


def test_tidying_removes_only_what_a_stopped_job_left_and_counts_the_rest(scored, alarm, people):
    video, files = alarm.video, stored_files()
    job = lifecycle.enqueue(scored.pk, "extract", video=video)[0]
    storage.save(video.features_file("unfinished", 0), ContentFile(b"half"))
    storage.save(f"{video.folder}/maps/999/0.npz", ContentFile(b"half"))
    tidying.tidy()
    assert len(stored_files() - files) == 2
    lifecycle.cancel(job)
    tidying.tidy()
    assert stored_files() == files
    disk = people.viewer.get(f"/scenes/{scored.pk}/disk").json()
    assert disk["total"] == sum(path.stat().st_size for path in files) == sum(disk.values()) / 2


def test_a_file_whose_writer_is_too_late_is_removed_and_cant_be_claimed():
    with strays.unclaimed(name := "teams/1/late") as claim:
        storage.save(name, ContentFile(b"footage"))
        strays.sweep()
        assert storage.exists(name)
        Stray.objects.update(due=timezone.now() - timedelta(minutes=1))
        strays.sweep()
        assert not storage.exists(name)
        with pytest.raises(TimeoutError):
            claim()


def test_teams_with_the_same_footage_share_no_features(scored, street):
    theirs = create_scene(Team.objects.create(name="Elsewhere"), None, "Street", "paper")
    for path in street.train[:2]:
        add(theirs, path, "train")
    request_fit(theirs, None)
    run_jobs()
    assert theirs.jobs.filter(kind="extract").count() == 2
    assert all(
        file.startswith(f"teams/{theirs.team_id}/")
        for v in theirs.videos.all()
        for file in v.extractions.get().files
    )


def test_a_nearest_normal_example_that_was_deleted_is_named(scored, alarm, people):
    source = scored.videos.get(sha256=alarm.explanation.nearest_normal.sha256)
    people.editor.submit(f"/videos/{source.pk}/delete")
    page = people.viewer.page(alarm.get_absolute_url())
    assert f"{source.name}, frame" in page
    assert "That footage is not here" in page
