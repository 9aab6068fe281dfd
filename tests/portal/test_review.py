import pytest

from portal.jobs.requests import request_fit
from portal.review.discussion import comments_on
from portal.review.models import Alarm, Comment, Verdict
from portal.review.ranking import neighbours
from tests.portal.helpers import run_jobs


def test_comments_and_verdicts_over_the_api(scored, alarm, people):
    assert people.viewer.get(f"/alarms/{alarm.pk}").json()["verdict"] is None
    assert (
        people.reviewer.post(f"/alarms/{alarm.pk}/comments", text=" A runner.\r\nFast. ").status_code == 201
    )
    for person, verdict in ((people.reviewer, "unsure"), (people.owner, "confirmed")):
        assert person.post(f"/alarms/{alarm.pk}/verdict", verdict=verdict).json()["verdict"] == verdict

    (comment,) = people.viewer.get(f"/alarms/{alarm.pk}/comments").json()["items"]
    assert (comment["author"], comment["text"]) == ("reviewer@example.org", "A runner.\nFast.")
    confirmed = people.viewer.get(f"/scenes/{scored.pk}/alarms", verdict="confirmed").json()["items"]
    assert [item["id"] for item in confirmed] == [alarm.pk]
    assert people.viewer.page(confirmed[0]["url"]).count("marked it") == 2
    assert "marked the alarm at" in people.viewer.page(f"/scenes/{scored.pk}/history")


@pytest.mark.parametrize("text", ["", " \n", "a\0b", "\ud800", "x" * 10_001])
def test_a_bad_comment_is_refused(alarm, people, text):
    assert people.reviewer.post(f"/alarms/{alarm.pk}/comments", text=text).status_code in (400, 422)
    assert not Comment.objects.exists()


def test_a_refused_comment_stays_in_its_box(alarm, people):
    page = people.reviewer.submit(f"/alarms/{alarm.pk}/comments", text="x" * 10_001)
    assert "Keep it to 10,000" in page
    assert "x" * 10_001 in page


def test_a_bad_verdict_is_refused(alarm, people):
    assert people.reviewer.post(f"/alarms/{alarm.pk}/verdict", verdict="maybe").status_code == 422
    assert (
        people.reviewer.browser.post(f"/alarms/{alarm.pk}/verdict", {"verdict": "maybe"}).status_code == 400
    )
    assert not Verdict.objects.exists()


def test_human_work_and_links_survive_a_refit_on_other_footage(scored, alarm, people):
    people.reviewer.submit(f"/alarms/{alarm.pk}/comments", text="Seen it")
    people.reviewer.submit(f"/alarms/{alarm.pk}/verdict", verdict="confirmed")
    people.editor.submit(f"/videos/{scored.videos.get(name='ordinary-day-3.mp4').pk}/delete")
    request_fit(scored, None)
    run_jobs()
    scored.refresh_from_db()

    now = scored.current.alarms.get(start_frame__lte=alarm.peak_frame, end_frame__gte=alarm.peak_frame)
    assert (now.pk != alarm.pk, now.verdict) == (True, "confirmed")
    assert "Seen it" in people.viewer.page(now.get_absolute_url())
    assert f'href="{now.get_absolute_url()}">See the current alarm' in people.viewer.page(
        alarm.get_absolute_url()
    )
    assert scored.current.alarms.filter(verdict="").exists()


def test_a_comment_shows_on_its_own_where_no_alarm_overlaps_it(alarm, people):
    elsewhere = alarm.anchor | {"top": 0, "bottom": alarm.top}  # the same frames, above the alarm
    Comment.objects.create(author=people.owner.user, text="On the roof", **elsewhere)
    Comment.objects.create(author=people.owner.user, text="On the runner", **alarm.anchor)
    assert [comment.text for comment in comments_on(alarm)] == ["On the runner"]
    page = people.viewer.page(alarm.video.get_absolute_url())
    assert ("On the roof" in page, "On the runner" in page) == (True, False)


def test_the_list_is_ranked_filtered_and_paged(scored, people):
    def listed(**params):
        return people.viewer.get(f"/scenes/{scored.pk}/alarms", **params).json()

    everything = listed()
    scores = [item["score"] for item in everything["items"]]
    assert everything["count"] == len(scores) > 3
    assert scores == sorted(scores, reverse=True)
    assert listed(limit=2, offset=1) == {"items": everything["items"][1:3], "count": len(scores)}
    assert listed(min_score=scores[2])["count"] == sum(score >= scores[2] for score in scores)
    assert listed(video=scored.videos.filter(purpose="train")[0].pk)["count"] == 0
    assert listed(verdict="none") == everything
    for bad in ({"limit": 0}, {"offset": -1}, {"offset": 10**30}, {"verdict": "x"}, {"video": 10**30}):
        assert people.viewer.get(f"/scenes/{scored.pk}/alarms", **bad).status_code == 422


def test_next_and_previous_walk_the_list_through_ties(scored):
    Alarm.objects.filter(score__lt=0.95).update(score=0.9, duration=1)
    alarms = list(Alarm.objects.all())
    ids = [None, *(alarm.pk for alarm in alarms), None]
    assert [neighbours(alarm) for alarm in alarms] == list(zip(ids, ids[2:], strict=False))
