"""Which alarms a piece of human work shows on, whatever reference raised them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from django.db.models import Case, Exists, F, OuterRef, QuerySet, When

from portal.review.models import Alarm, Anchored, Assignment, Comment, Deed, Verdict, Work, during
from portal.teams.members import JUDGING
from xvad_engine.trail import Extent

TOGETHER = 1 / 3  # of the shorter one's frames, in which the boxes of one happening overlap
RIVAL = 0.5  # of the best fit, that another verdict needs to count too

W = TypeVar("W", bound=Work)


def fit(one: Anchored, other: Anchored) -> float:
    """0 if they are different happenings, such as two that cross; otherwise up to 1, for the same frames."""
    if one.start_frame > other.end_frame or other.start_frame > one.end_frame:
        return 0.0
    return _fit(one.extent, other.extent)


@lru_cache(maxsize=4096)  # all the work on one alarm has the same extent
def _fit(one: Extent, other: Extent) -> float:
    together, lengths = one.frames_with(other), (one.frames, other.frames)
    return together / max(lengths) if together >= TOGETHER * min(lengths) else 0.0


def is_note(work: Work) -> bool:
    """Say whether this is a comment on a frame of a video rather than on an alarm, or a change to one."""
    on_one_frame = work.start_frame == work.end_frame and not work.trail
    return isinstance(work, Comment | Deed) and work.made_on_id is None and on_one_frame


def work_fit(work: Work, alarm: Alarm) -> float:
    """The work must have been fetched `with_origin`. One scoring's alarms never share it."""
    if is_note(work):
        return 0.0
    if work.made_in == alarm.result_id:  # type: ignore[attr-defined]
        return float(work.made_on_id == alarm.pk)
    return fit(work, alarm)


def with_origin(work: QuerySet[W]) -> QuerySet[W]:
    return work.annotate(made_in=Case(When(made_on__withdrawn=False, then=F("made_on__result"))))  # type: ignore[return-value]


def shown_on(alarm: Alarm, work: QuerySet[W]) -> list[W]:
    return [each for each in with_origin(work).filter(during(alarm)) if work_fit(each, alarm)]


def shown_alone(work: QuerySet[W], alarms: Sequence[Alarm]) -> list[W]:
    return [each for each in with_origin(work) if not any(work_fit(each, alarm) for alarm in alarms)]


def counted(work: Iterable[W], alarm: Alarm) -> list[W]:
    """Return the work that counts for the alarm, oldest first.

    Work about a moment's flicker does not count beside work about the whole event.
    """
    fits = [(each, share) for each in work if (share := work_fit(each, alarm))]
    best = max((share for _, share in fits), default=0)
    return sorted((each for each, share in fits if share >= RIVAL * best), key=lambda each: each.pk)


def standing(work: Iterable[W], alarm: Alarm) -> W | None:
    """Return the latest work that counts for the alarm."""
    return next(reversed(counted(work, alarm)), None)


def verdicts_on(alarm: Alarm) -> list[Verdict]:
    """Return every verdict that was ever given on the alarm, oldest first."""
    return counted(shown_on(alarm, Verdict.objects.select_related("author")), alarm)


def held(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Return each person's latest verdict since the last blank one. The last of them stands."""
    latest: list[Verdict] = []
    for verdict in verdicts:
        others = [each for each in latest if each.author_id != verdict.author_id]
        latest = [*others, verdict] if verdict.decision else []
    return latest


def same_as(anchored: Anchored, alarms: QuerySet[Alarm]) -> Alarm | None:
    fits = {alarm: share for alarm in alarms.filter(during(anchored)) if (share := fit(anchored, alarm))}
    return max(fits, key=fits.__getitem__, default=None)


def refresh(alarms: QuerySet[Alarm]) -> None:
    """Bring their verdicts, assignees and counts of comments up to date."""
    if not (own := list(alarms.defer("details", "look", "lead"))):
        return
    near, changed = during(*own), []
    verdicts = _by_video(Verdict.objects.filter(near))
    may_judge = Exists(JUDGING.filter(user=OuterRef("assignee"), team=OuterRef("video__scene__team")))
    assignments = _by_video(Assignment.objects.filter(near).annotate(may_judge=may_judge))
    comments = _by_video(Comment.objects.filter(near).exclude(text=""))
    for alarm in own:
        video, before = alarm.video_id, (alarm.verdict, alarm.assignee_id, alarm.comment_count)
        verdict, assignment = standing(verdicts[video], alarm), standing(assignments[video], alarm)
        alarm.verdict = verdict.decision if verdict else ""
        if assignment and not assignment.may_judge:  # type: ignore[attr-defined]
            assignment = None
        alarm.assignee_id = assignment.assignee_id if assignment else None
        alarm.comment_count = sum(bool(work_fit(comment, alarm)) for comment in comments[video])
        if before != (alarm.verdict, alarm.assignee_id, alarm.comment_count):
            changed.append(alarm)
    Alarm.objects.bulk_update(changed, ["verdict", "assignee", "comment_count"], batch_size=200)


def refresh_around(*work: Anchored) -> None:
    refresh(Alarm.objects.filter(during(*work)))


def _by_video(work: QuerySet[W]) -> defaultdict[int, list[W]]:
    found = defaultdict[int, list[W]](list)
    for each in with_origin(work):
        found[each.anchor["video_id"]].append(each)
    return found
