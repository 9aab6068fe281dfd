"""Verdicts and assignments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from django.urls import reverse

from portal.hooks import events
from portal.review import anchors
from portal.review.models import Alarm, Assignment, Comment, Deed, Verdict, Work
from portal.review.notifications import notify
from portal.review.parts import parts_of, put_on, repeat_on
from portal.scenes.models import Scene, changing, record
from portal.teams.members import judges
from portal.teams.models import Team, User
from xvad_engine.errors import InputError


class ConflictError(Exception):
    """The alarm's verdict has changed since the person who is judging it looked."""

    def __init__(self, theirs: Verdict | None) -> None:
        said = f"{theirs.author} {theirs}" if theirs else "Its verdict changed"
        super().__init__(f"{said} while you were looking.")


def judge(alarm: Alarm, user: User, decision: str, was: str | None = None) -> None:
    """Set the alarm's verdict. An empty `decision` clears it, whoever gave it.

    With `was`, only that verdict is replaced.
    """
    with changing(alarm.video.scene_id):
        verdicts = anchors.verdicts_on(alarm)
        held = anchors.held(verdicts)
        alarm.verdict = decision_of(held)
        if was is not None and alarm.verdict not in (was, decision):
            raise ConflictError(verdicts[-1] if verdicts else None)
        _set_verdict(alarm, user, decision, held)


def give(alarm: Alarm, user: User, decision: str, was: str) -> None:
    """Give a verdict from a page that showed `was`. Only a teammate's newer verdict is a conflict."""
    with changing(alarm.video.scene_id):
        held = anchors.held(anchors.verdicts_on(alarm))
        alarm.verdict = decision_of(held)
        theirs = [each for each in without(held, user) if each.author in supporters(held)]
        if theirs and alarm.verdict not in (was, decision):
            raise ConflictError(theirs[-1])
        _set_verdict(alarm, user, decision, held)


def _set_verdict(alarm: Alarm, user: User, decision: str, held: list[Verdict]) -> None:
    """Put the verdict after those that people hold. The caller is `changing` the scene."""
    earlier = decision_of(held)
    authors = supporters(held)
    if earlier == decision and (not decision or user in authors):
        return
    put_on(parts_of(alarm), Verdict, author=user, decision=decision)
    done = f"marked {alarm.title} as {decision}" if decision else f"took back the verdict on {alarm.title}"
    record(alarm.video.scene_id, user, done)
    events.verdict_given(alarm, user, decision)
    if earlier != decision:
        text = f"{done}; you had marked it {earlier}"
        notify(authors, user, alarm.video.scene_id, text, alarm.get_absolute_url())
    alarm.verdict = decision


def take_back(alarm: Alarm, user: User) -> None:
    """Take back the user's own verdict. Those of teammates stay, and the latest of them stands."""
    with changing(alarm.video.scene_id):
        held = anchors.held(anchors.verdicts_on(alarm))
        others = without(held, user)
        alarm.verdict = decision_of(others)
        if others == held:
            return
        # A blank verdict ends all that came before it, so the teammates' are repeated after it.
        put_on(parts_of(alarm), Verdict, author=user, decision="")
        for verdict in others:
            repeat_on(parts_of(alarm), verdict)
        record(alarm.video.scene_id, user, f"took back their verdict on {alarm.title}")
        if held[-1].author == user:
            events.verdict_given(alarm, others[-1].author if others else user, alarm.verdict)


def undo(alarm: Alarm, user: User, earlier: str, was: str) -> None:
    """Undo the user's verdict `was`, before which the page showed `earlier`.

    The earlier verdict is given again only if it was the user's own. A teammate's stands again as theirs.
    """
    with changing(alarm.video.scene_id):
        verdicts = anchors.verdicts_on(alarm)
        was_own = any(each.author == user and each.decision == earlier for each in verdicts)
        if earlier and was_own and earlier != decision_of(without(anchors.held(verdicts), user)):
            give(alarm, user, earlier, was)
        else:
            take_back(alarm, user)


def decision_of(held: list[Verdict]) -> str:
    """Return the decision that stands among the verdicts that people hold, or an empty one."""
    return held[-1].decision if held else ""


def supporters(held: list[Verdict]) -> list[User]:
    """Return those who gave the verdict that stands, or who agreed with it."""
    agreeing = takewhile(lambda each: each.decision == decision_of(held), reversed(held))
    return [each.author for each in agreeing][::-1]


def without(held: list[Verdict], user: User) -> list[Verdict]:
    return [each for each in held if each.author != user]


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


def refresh_assignee(team: Team, user: User, **_: object) -> None:
    """Make the user's assignments in the team lapse, or count again, now that their role has changed."""
    # On a loss every scene is locked, so that an assignment which is being made at this moment is not missed.
    scenes = Scene.everything.filter(team=team)
    if user in judges({team.pk}):
        scenes = scenes.filter(videos__assignments__assignee=user).distinct()
    for scene_id in scenes.order_by("pk").values_list("pk", flat=True):
        with changing(scene_id):
            videos = Assignment.objects.filter(assignee=user, video__scene=scene_id).values("video")
            anchors.refresh(Alarm.objects.filter(video__in=videos))


def history(alarm: Alarm) -> list[Work]:
    entries: list[Work] = [
        *_without_repeats(anchors.shown_on(alarm, Verdict.objects.select_related("author"))),
        *anchors.shown_on(alarm, Assignment.objects.select_related("author", "assignee")),
        *anchors.shown_on(alarm, Comment.objects.select_related("author")),
        *anchors.shown_on(alarm, Deed.objects.select_related("author")),
    ]
    return sorted(entries, key=lambda entry: entry.created_at)


def _without_repeats(verdicts: list[Verdict]) -> Iterator[Verdict]:
    """Leave out the copies that `take_back` makes, which are dated before the blank verdict they follow."""
    given = set()
    cleared_at = None
    for verdict in verdicts:
        said = verdict.author_id, verdict.decision
        if not (said in given and cleared_at and verdict.created_at < cleared_at):
            yield verdict
        given.add(said)
        if not verdict.decision:
            cleared_at = verdict.created_at
