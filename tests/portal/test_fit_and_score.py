import pytest
from django.conf import settings

from portal.jobs.models import Job
from portal.jobs.requests import request_fit, request_score
from portal.jobs.work import search
from portal.keeping import bin
from portal.review.models import Alarm
from portal.scenes.models import Result
from tests.portal.helpers import add, run_jobs, run_next, stored_files
from tests.support.footage import decode, encode, still
from xvad_engine import Reference
from xvad_engine.features import extract


def state(job):
    job.refresh_from_db()
    return job.state


@pytest.fixture
def square(street, tmp_path):
    return encode(tmp_path / "square.mp4", [image[:, :144] for image in decode(street.test, 5)])


def test_the_portal_agrees_with_the_engine(scored, people, result, street):
    video = scored.videos.get(purpose="test")
    assert people.viewer.get(f"/videos/{video.pk}/scores.csv").getvalue().decode() == "".join(
        result.trace.csv()
    )
    listed = [(a.start_frame, a.end_frame, a.score, a.explanation) for a in video.alarms.all()]
    ranked = sorted(result.events, key=lambda event: event.rank)
    assert listed == [(e.start_frame, e.end_frame, e.score, e.explanation) for e in ranked]
    assert (
        Reference.load(settings.MEDIA_ROOT / scored.current.file).score(street.test).events == result.events
    )


def test_score_waits_for_the_fit_and_progress_only_rises(stocked):
    fit, score = request_fit(stocked, None), request_score(stocked, None)
    assert (request_fit(stocked, None), request_score(stocked, None)) == (fit, score)  # pressed twice
    seen = {fit.pk: [0], score.pk: [0]}
    while run_next():
        for job in Job.objects.asked():
            seen[job.pk].append(round(job.shown_progress, 9))
    assert (state(fit), state(score)) == ("succeeded", "succeeded")
    for progress in seen.values():
        assert progress == sorted(progress)
        assert progress[-1] == 1
        assert len(set(progress)) >= 5


def test_a_refit_reads_no_pixels_and_rescores(scored, monkeypatch):
    monkeypatch.setattr(extract.Extractor, "run", None)
    before = list(scored.current.alarms.values_list("start_frame", "score"))
    request_fit(scored, None)
    run_jobs()
    scored.refresh_from_db()
    assert scored.current.number == 2
    assert list(scored.current.alarms.values_list("start_frame", "score")) == before


def test_the_fit_asked_for_last_ends_up_current(stocked):
    request_fit(stocked, None)
    stocked.videos.filter(name="ordinary-day-3.mp4").update(purpose="test")
    later = request_fit(stocked, None)
    run_next(pk=later.pk)
    run_jobs()
    stocked.refresh_from_db()
    assert (stocked.current.number, len(stocked.current.footage)) == (2, 2)


def test_without_footage_nothing_is_queued(scene, people, street):
    for action in ("fit", "score"):
        response = people.editor.post(f"/scenes/{scene.pk}/{action}")
        assert (response.status_code, response.json()["detail"][:19]) == (400, "No training footage")
    add(scene, street.train[0], "train")
    assert "ordinary-day-1.mp4: this is the only usable" in people.editor.submit(f"/scenes/{scene.pk}/fit")
    add(scene, street.train[1], "train")
    assert "no footage to search" in people.editor.post(f"/scenes/{scene.pk}/score").json()["detail"]
    assert not Job.objects.exists()


def test_too_little_motion_fails_the_fit_and_keeps_the_last_reference(scored, people, tmp_path):
    scored.videos.filter(purpose="train").update(purpose="test")
    for name, level in (("a.mp4", 90), ("b.mp4", 120)):
        add(scored, still(tmp_path / name, level), "train")
    fit, score = request_fit(scored, None), request_score(scored, None)
    run_jobs()
    assert (state(fit), fit.fault, state(score), score.error) == ("failed", "input", "failed", fit.error)
    assert people.viewer.page(f"/scenes/{scored.pk}").count("a.mp4, b.mp4: too little motion") == 1
    assert people.viewer.get(f"/scenes/{scored.pk}").json()["reference"] == 1
    assert people.viewer.get(f"/scenes/{scored.pk}/alarms").json()["count"] > 0


def test_a_video_of_another_shape_is_named_and_the_others_carry_on(stocked, people, square):
    add(stocked, square, "train", "odd-training.mp4")
    odd = add(stocked, square, "test", "odd-test.mp4")
    fit, score = request_fit(stocked, None), request_score(stocked, None)
    run_jobs()
    assert (state(fit), state(score), score.fault) == ("succeeded", "failed", "input")
    assert fit.notes[0].startswith("Left out odd-training.mp4: its aspect ratio (144×144) is not the scene's")
    assert score.error.startswith("odd-test.mp4: its aspect ratio")
    assert people.viewer.get(f"/scenes/{stocked.pk}/alarms").json()["count"] > 0
    assert people.viewer.get(f"/videos/{odd.pk}/scores.csv").status_code == 409

    bin.put(odd, people.editor.user)
    retried = people.editor.post(f"/jobs/{score.pk}/retry").json()
    run_jobs()
    assert people.viewer.get(f"/jobs/{retried['id']}").json()["state"] == "succeeded"


def test_a_video_uploaded_while_scoring_is_covered(scored, street):
    add(scored, street.test, "test", "first.mp4")
    score = request_score(scored, None)
    run_next()
    late = add(scored, street.test, "test", "late.mp4")
    assert request_score(scored, None) == score
    run_jobs()
    assert (state(score), late.results.get().partial) == ("succeeded", False)


def test_a_video_removed_while_it_waits_does_not_stop_the_fit(stocked, people):
    fit = request_fit(stocked, None)
    run_next()
    bin.put(stocked.videos.get(name="ordinary-day-2.mp4"), people.editor.user)
    run_jobs()
    stocked.refresh_from_db()
    assert (state(fit), len(stocked.current.footage)) == ("succeeded", 2)


def test_alarms_are_published_as_they_come_and_keep_their_ids_through_a_crash(
    scored, people, street, result, monkeypatch
):
    video = add(scored, street.test, "test", "long.mp4")
    request_score(scored, None)
    run_next()
    with monkeypatch.context() as patch:
        patch.setattr(search, "PUBLISH_SECONDS", 0)
        patch.setattr("xvad_engine.search.PaperSearch.finish", None)
        assert run_next(kind="search").state == "queued"
    early = dict(video.alarms.values_list("pk", "start_frame"))
    assert early
    assert Result.objects.get(video=video).partial
    assert "scored only in part so far" in people.viewer.page(video.get_absolute_url())
    assert people.viewer.get(f"/videos/{video.pk}/scores.csv").status_code == 409

    run_jobs()
    assert early.items() <= dict(video.alarms.values_list("pk", "start_frame")).items()
    assert Alarm.objects.filter(video=video).count() == len(result.events)
    assert not [path for path in stored_files() if path.suffix == ".part"]
