"""The bin, when several people use it at once."""

from django.utils import timezone

from portal.keeping import bin
from portal.keeping.models import Stray
from portal.review.models import Comment
from portal.scenes.models import Scene, Video
from tests.portal.forms import form_on
from tests.portal.helpers import listed, run_jobs


def binned(video, person):
    bin.put(video, person.user)
    return Video.everything.get(pk=video.pk)


def test_emptying_names_what_it_erases_and_erases_nothing_else(scored, alarm, people):
    shown, back_and_forth, _ = scored.videos.filter(purpose="train")
    people.reviewer.post(f"/videos/{shown.pk}/comments", text="Early", frame=1)
    people.reviewer.post(f"/alarms/{alarm.pk}/comments", text="Late")
    for video in (shown, back_and_forth):
        binned(video, people.editor)
    path = f"/teams/{scored.team_id}/bin/empty"
    asked = people.owner.page(path)
    assert shown.name in asked
    assert "That removes 2 videos, 1 comment." in asked
    form = form_on(people.owner.browser, path)

    binned(alarm.video, people.editor)
    people.editor.submit(f"/bin/video/{back_and_forth.pk}/restore")
    binned(back_and_forth, people.editor)

    assert "1 thing was deleted for good. What that page did not name is still here." in form.submit().text
    assert set(Video.everything.exclude(binned_at=None)) == {alarm.video, back_and_forth}
    assert [comment.text for comment in Comment.objects.all()] == ["Late"]


def test_one_thing_is_not_erased_if_it_has_been_out_of_the_bin_since(scored, alarm, people):
    video = binned(alarm.video, people.editor)
    form = form_on(people.owner.browser, f"/bin/video/{video.pk}/delete")
    people.editor.submit(f"/bin/video/{video.pk}/restore")
    binned(video, people.editor)

    assert "was not deleted" in form.submit().text
    assert "was deleted for good" in form_on(people.owner.browser, form.page).submit().text
    assert not Video.everything.filter(pk=video.pk).exists()


def test_a_call_that_loses_a_race_does_not_report_success(scored, people, monkeypatch):
    erased, restored, _ = (binned(video, people.editor) for video in scored.videos.filter(purpose="train"))
    erase = bin.erase
    restore = bin.restore

    monkeypatch.setattr(bin, "restore", lambda thing, user: (erase(thing, user), restore(thing, user)))
    assert people.editor.post(f"/bin/video/{erased.pk}/restore").status_code == 404

    monkeypatch.setattr(bin, "erase", lambda thing, user: (restore(thing, user), erase(thing, user))[1])
    assert people.owner.api.delete(f"/api/v1/bin/video/{restored.pk}").status_code == 404
    assert Video.objects.filter(pk=restored.pk).exists()


def test_a_video_that_missed_a_refit_is_scored_when_it_comes_back(scored, alarm, people):
    video = alarm.video_id
    people.reviewer.judge(alarm, "confirmed")
    ways = (
        (f"/videos/{video}/delete", {}, f"/bin/video/{video}/restore", {}),
        (f"/videos/{video}/purpose", {"purpose": "train"}, f"/videos/{video}/purpose", {"purpose": "test"}),
    )
    for number, (away, away_fields, back, back_fields) in enumerate(ways, 2):
        people.editor.submit(away, **away_fields)
        people.editor.post(f"/scenes/{scored.pk}/fit")
        run_jobs()
        people.editor.submit(back, **back_fields)
        run_jobs()
        assert Scene.objects.get().current.results.get().reference.number == number
        if number == 2:  # the next fit learns the video as normal
            assert listed(people.viewer.page("/inbox?verdict=confirmed"))


def test_files_that_could_not_be_removed_are_mentioned(scene, people):
    path = f"/teams/{scene.team_id}/bin"
    assert "could not be removed" not in people.owner.page(path)
    Stray.objects.create(name=scene.folder, error="Read-only file system", failed_at=timezone.now())
    assert "could not be removed yet: Read-only file system" in people.owner.page(path)
