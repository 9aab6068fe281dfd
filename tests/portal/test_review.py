import re
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from portal.jobs.requests import request_fit
from portal.review.anchors import refresh
from portal.review.discussion import comments_on
from portal.review.models import Alarm, Comment, Notification, Verdict
from portal.review.ranking import Ranking
from portal.scenes.models import Reference, Result
from portal.teams.members import set_role
from portal.teams.models import Membership, Role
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


def test_a_bad_verdict_is_refused(alarm, people):
    assert people.reviewer.post(f"/alarms/{alarm.pk}/verdict", verdict="maybe").status_code == 422
    for verdicts in ([{"id": alarm.pk, "verdict": "maybe", "was": ""}], [{"id": 10**30}], "[", ""):
        assert people.reviewer.send("/alarms/verdicts", verdicts=verdicts).status_code == 400
    assert not Verdict.objects.exists()


def test_human_work_and_links_survive_a_refit_on_other_footage(scored, alarm, people):
    people.reviewer.submit(f"/alarms/{alarm.pk}/comments", text="Seen it")
    people.reviewer.judge(alarm, "confirmed")
    people.reviewer.post(f"/alarms/{alarm.pk}/assignee", assignee="Editor@example.org")
    people.editor.submit(f"/videos/{scored.videos.get(name='ordinary-day-3.mp4').pk}/delete")
    request_fit(scored, None)
    run_jobs()
    scored.refresh_from_db()

    now = scored.current.alarms.get(start_frame__lte=alarm.peak_frame, end_frame__gte=alarm.peak_frame)
    assert (now.pk != alarm.pk, now.verdict, now.assignee) == (True, "confirmed", people.editor.user)
    assert "Seen it" in people.viewer.page(now.get_absolute_url())
    assert f'href="{now.get_absolute_url()}">See the current alarm' in people.viewer.page(
        alarm.get_absolute_url()
    )
    assert scored.current.alarms.filter(verdict="").exists()


def test_a_comment_shows_on_its_own_where_no_alarm_overlaps_it(alarm, people):
    elsewhere = alarm.anchor | {
        "top": 0,
        "bottom": alarm.top,
        "trail": [],
    }  # the same frames, above the alarm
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
    padded, ranking = [None, *alarms, None], Ranking(Alarm.objects.all())
    assert [ranking.neighbours(alarm) for alarm in alarms] == list(zip(padded, padded[2:], strict=False))


def test_a_verdict_given_meanwhile_is_not_overwritten_unasked(alarm, people):
    assert people.reviewer.judge(alarm, "confirmed") == []
    (conflict,) = people.editor.judge(alarm, "normal")
    assert (conflict["now"], "reviewer@example.org marked it confirmed" in conflict["detail"]) == (
        "confirmed",
        True,
    )
    assert people.editor.post(f"/alarms/{alarm.pk}/verdict", verdict="normal", was=None).status_code == 409
    assert Alarm.objects.get(pk=alarm.pk).verdict == "confirmed"

    assert people.owner.judge(alarm, "confirmed") == []  # agreeing is no conflict
    assert people.editor.judge(alarm, "normal", was="confirmed") == []
    assert "you had marked it confirmed" in people.owner.page("/notifications")
    assert people.editor.post(f"/alarms/{alarm.pk}/verdict", verdict=None).json()["verdict"] is None
    assert "took the verdict back" in people.viewer.page(alarm.get_absolute_url())


def undo(person, alarm, verdict, earlier=""):
    """As a page undoes `verdict`, before which it showed `earlier`."""
    change = {"id": alarm.pk, "verdict": earlier, "was": verdict, "undo": True}
    return person.send("/alarms/verdicts", verdicts=[change]).json()["conflicts"]


def standing(person, alarm):
    """The verdict, and who the alarm's page tells this person has given it."""
    given = re.search(r"Marked \w+ by (.*)\.\n", person.page(alarm.get_absolute_url()))
    return Alarm.objects.get(pk=alarm.pk).verdict, given and given[1].replace("@example.org", "")


def test_taking_a_verdict_back_leaves_a_teammates(alarm, people):
    people.reviewer.judge(alarm, "confirmed")
    people.editor.judge(alarm, "", was="confirmed")
    assert standing(people.editor, alarm) == ("confirmed", "reviewer")

    people.editor.judge(alarm, "confirmed", was="confirmed")
    assert standing(people.editor, alarm) == ("confirmed", "reviewer and you")
    people.reviewer.judge(alarm, "", was="confirmed")
    assert standing(people.editor, alarm) == ("confirmed", "you")
    people.editor.judge(alarm, "", was="confirmed")
    assert standing(people.editor, alarm) == ("", None)
    history = people.viewer.get(f"/alarms/{alarm.pk}/history").json()["items"]
    assert [entry["text"] for entry in history] == ["marked it confirmed"] * 2 + ["took the verdict back"] * 2


@pytest.mark.parametrize("verdict", ["confirmed", "normal"])
def test_undo_leaves_the_earlier_verdict_with_whoever_gave_it(alarm, people, verdict):
    people.reviewer.judge(alarm, "confirmed")
    for person in (people.editor, people.reviewer):
        person.judge(alarm, verdict, was="confirmed")
        assert undo(person, alarm, verdict, earlier="confirmed") == []
        assert standing(people.viewer, alarm) == ("confirmed", "reviewer")


def test_undo_does_not_erase_a_teammates_agreement(alarm, people):
    people.reviewer.judge(alarm, "confirmed")
    people.editor.judge(alarm, "confirmed", was="confirmed")
    assert undo(people.reviewer, alarm, "confirmed") == []
    assert standing(people.viewer, alarm) == ("confirmed", "editor")


def test_your_own_verdict_is_never_a_conflict(alarm, people):
    people.reviewer.judge(alarm, "confirmed")
    assert people.reviewer.judge(alarm, "normal") == []
    assert standing(people.reviewer, alarm) == ("normal", "you")


def twin(alarm, reference=None, **fields):
    """Another alarm in its video; with `reference`, as a later scoring would raise it."""
    other = Alarm.objects.get(pk=alarm.pk)
    other.pk, other.slot = None, Alarm.objects.count()
    if reference:
        other.reference, other.result = (
            reference,
            Result.objects.get_or_create(video=alarm.video, reference=reference)[0],
        )
    for name, value in fields.items():
        setattr(other, name, value)
    other.save()
    return other


def test_happenings_that_cross_or_touch_keep_their_own_verdicts(scored, alarm, people):
    span, later = {"start_frame": 1000, "end_frame": 1100}, Reference.objects.get()
    later.pk, later.number = None, 2
    later.save()
    shapes = {
        "rightwards": span | {"trail": [[1000, 0, 0.4, 0.1, 0.6], [1100, 0.9, 0.4, 1, 0.6]]},
        "leftwards": span | {"trail": [[1000, 0.9, 0.4, 1, 0.6], [1100, 0, 0.4, 0.1, 0.6]]},
        "flicker": {"start_frame": 1010, "end_frame": 1012, "trail": [[1010, 0.1, 0.4, 0.2, 0.6]]},
    }
    first = {name: twin(alarm, **shape) for name, shape in shapes.items()}
    people.reviewer.judge(first["rightwards"], "confirmed")
    people.reviewer.judge(first["flicker"], "normal")
    again = [twin(alarm, later, **shape) for shape in shapes.values()]
    refresh(Alarm.objects.all())
    for alarms in (first.values(), again):
        assert [Alarm.objects.get(pk=each.pk).verdict for each in alarms] == ["confirmed", "", "normal"]


def test_only_a_reviewer_of_the_team_can_be_assigned(alarm, people):
    for person in (people.viewer, people.stranger):
        assert (
            people.reviewer.send(
                "/alarms/assignments", alarms=[alarm.pk], assignee=person.user.pk
            ).status_code
            == 400
        )
        assert (
            people.reviewer.post(f"/alarms/{alarm.pk}/assignee", assignee=person.user.email).status_code
            == 400
        )
    everything = list(Alarm.objects.values_list("pk", flat=True))
    people.reviewer.send("/alarms/assignments", alarms=everything, assignee=people.editor.user.pk)
    assert [note.text for note in Notification.objects.all()] == [
        f"assigned you {len(everything)} alarms in Street"
    ]
    people.reviewer.send("/alarms/assignments", alarms=[alarm.pk], assignee="")
    assert [each.pk for each in Alarm.objects.filter(assignee=None)] == [alarm.pk]


@pytest.mark.parametrize("role", [None, Role.VIEWER])
def test_an_assignment_lapses_while_its_assignee_cannot_judge(scored, alarm, people, role):
    people.reviewer.post(f"/alarms/{alarm.pk}/assignee", assignee="editor@example.org")
    set_role(scored.team, people.editor.user, role, people.owner.user)
    assert people.viewer.get(f"/alarms/{alarm.pk}").json()["assignee"] is None
    assert "Assigned to editor" not in people.reviewer.page(alarm.get_absolute_url())

    later = Reference.objects.get()
    later.pk = None
    later.number = 2
    later.save()
    refitted = twin(alarm, later)
    refresh(Alarm.objects.all())
    assert not Alarm.objects.exclude(assignee=None).exists()

    set_role(scored.team, people.editor.user, Role.REVIEWER, people.owner.user)
    assert set(Alarm.objects.filter(assignee=people.editor.user)) == {alarm, refitted}


def test_an_upgrade_unassigns_former_reviewers_and_returns_notes_to_their_video(scored, people):
    first, second, third, *_ = Alarm.objects.all()
    for alarm, person in ((first, people.reviewer), (second, people.editor), (third, people.owner)):
        people.owner.post(f"/alarms/{alarm.pk}/assignee", assignee=person.user.email)
    people.owner.post(f"/alarms/{first.pk}/comments", text="On the alarm")
    people.owner.post(f"/videos/{first.video_id}/comments", text="A note, @viewer", frame=first.peak_frame)
    # This is how release 0.1.0 left them.
    Membership.objects.filter(user=people.reviewer.user).delete()
    Membership.objects.filter(user=people.editor.user).update(role=Role.VIEWER)
    during = Alarm.objects.filter(start_frame__lte=first.peak_frame, end_frame__gte=first.peak_frame)
    during.update(comment_count=F("comment_count") + 1)
    people.viewer.user.notifications.update(path=first.get_absolute_url())

    migration = import_module("portal.review.migrations.0007_notes_and_assignees").Migration
    for operation in migration.operations:
        operation.code(apps, None)
    assert list(Alarm.objects.exclude(assignee=None)) == [third]
    assert list(Alarm.objects.filter(comment_count__gt=0).values_list("pk", "comment_count")) == [
        (first.pk, 1)
    ]
    assert "A note" in people.viewer.page(people.viewer.user.notifications.get().path)
