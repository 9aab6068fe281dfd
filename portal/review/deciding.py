"""Verdicts and assignments."""

from collections import defaultdict
from collections.abc import Sequence

from django.urls import reverse

from portal.hooks import events
from portal.review import anchors
from portal.review.models import Alarm, Assignment, Comment, Deed, Verdict, Work
from portal.review.notifications import notify
from portal.review.parts import parts_of, put_on
from portal.scenes.models import changing, record
from portal.teams.members import judges
from portal.teams.models import User
from xvad_engine.errors import InputError


class ConflictError(Exception):
    """Somebody has given another verdict since this one's author looked."""

    def __init__(self, alarm: Alarm, theirs: Verdict | None) -> None:
        said = f"{theirs.author} {theirs}" if theirs else "Its verdict changed"
        super().__init__(f"{said} while you were looking.")
        self.alarm = alarm


def judge(alarm: Alarm, user: User, decision: str, was: str | None = None) -> None:
    """An empty `decision` takes the verdict back. With `was`, only that verdict is replaced."""
    with changing(alarm.video.scene_id):
        theirs = anchors.standing(anchors.shown_on(alarm, Verdict.objects.select_related("author")), alarm)
        alarm.verdict = theirs.decision if theirs else ""
        if was is not None and alarm.verdict not in (was, decision):
            raise ConflictError(alarm, theirs)
        if alarm.verdict == decision and (theirs is None or theirs.author == user):
            return
        put_on(parts_of(alarm), Verdict, author=user, decision=decision)
        done = (
            f"marked {alarm.title} as {decision}" if decision else f"took back the verdict on {alarm.title}"
        )
        record(alarm.video.scene_id, user, done)
        events.verdict_given(alarm, user, decision)
        if theirs and theirs.decision not in ("", decision):
            text = f"{done}; you had marked it {theirs.decision}"
            notify([theirs.author], user, alarm.video.scene_id, text, alarm.get_absolute_url())
    alarm.verdict = decision


def assign(alarms: Sequence[Alarm], user: User, assignee: User | None) -> None:
    by_scene = defaultdict(list)
    for alarm in alarms:
        if alarm.assignee_id != (assignee and assignee.pk):
            by_scene[alarm.video.scene].append(alarm)
    for scene in by_scene if assignee else ():
        if assignee not in judges({scene.team_id}):
            raise InputError(
                "The assignee", f"they can't judge alarms in {scene}", "Choose a reviewer of its team"
            )
    for scene, own in by_scene.items():
        what = own[0].title if len(own) == 1 else f"{len(own)} alarms in {scene}"
        with changing(scene.pk):
            for alarm in own:
                put_on(parts_of(alarm), Assignment, author=user, assignee=assignee)
                alarm.assignee = assignee
            record(scene.pk, user, f"assigned {what} to {assignee}" if assignee else f"unassigned {what}")
            path = (
                f"{reverse('scene', args=[scene.pk])}?assignee=me" if own[1:] else own[0].get_absolute_url()
            )
            notify([assignee] if assignee else [], user, scene.pk, f"assigned you {what}", path)


def history(alarm: Alarm) -> list[Work]:
    entries: list[Work] = [
        *anchors.shown_on(alarm, Verdict.objects.select_related("author")),
        *anchors.shown_on(alarm, Assignment.objects.select_related("author", "assignee")),
        *anchors.shown_on(alarm, Comment.objects.select_related("author")),
        *anchors.shown_on(alarm, Deed.objects.select_related("author")),
    ]
    return sorted(entries, key=lambda entry: entry.created_at)
