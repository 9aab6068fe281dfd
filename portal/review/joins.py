"""One happening in several files, which follow or overlap each other. Only its first part is listed."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet

from portal.review import anchors
from portal.review.models import Alarm, Assignment, Verdict
from portal.scenes import sequence
from portal.scenes.models import Purpose, Video
from xvad_engine.features.lead import SEAM_SECONDS
from xvad_engine.trail import Extent

TICKS = 10  # a second; they stand for frames, so that trails in different videos can be compared
STAY_SECONDS = 60  # that a thing may lie in a video, from its start, before it alarms
SHIFTS = np.linspace(-SEAM_SECONDS, SEAM_SECONDS, 17)  # by which two videos' starts may disagree


def parts_of(alarm: Alarm) -> list[Alarm]:
    """All of its happening, with itself, in order."""
    if alarm.clock is None:
        return [alarm]
    first = alarm
    while first.continues:
        first = first.continues
    found, new = [first], [first]
    while new := list(Alarm.objects.filter(continues__in=new).select_related("video__scene")):
        found += new
    return [alarm if each == alarm else each for each in found]


def is_news(alarm: Alarm) -> bool:
    """Whether no other file has raised its happening: as a part, or afresh before this file arrived."""
    if alarm.clock is None:
        return True
    if alarm.pk != min(part.pk for part in parts_of(alarm)):
        return False
    end, reach = (
        alarm.clock + alarm.before + alarm.duration,
        STAY_SECONDS if alarm.cause == "stay" else SEAM_SECONDS,
    )
    if end < sequence.span(alarm.video)[1] - SEAM_SECONDS:
        return True
    later = Alarm.objects.filter(
        reference=alarm.reference_id, cause=alarm.cause, clock__range=(end, end + reach), pk__lt=alarm.pk
    )
    box = Extent(0, 0, ((0, *alarm.extent.trail[-1][1:]),))
    return not any(box.frames_with(Extent(0, 0, each.extent.trail[:1])) for each in later)


def moved(videos: Iterable[Video]) -> None:
    """Their starts have changed, or whether they are searched. The caller is `changing` their scene."""
    scored = [(video, list(video.results.values_list("reference", flat=True))) for video in videos]
    for video, _ in scored:
        set_clocks(video)
        parts = Alarm.objects.filter(Q(video=video) | Q(continues__video=video), continues__isnull=False)
        _relink(parts, {})
    for video, references in scored:
        for reference_id in references:
            join(video, reference_id)


def set_clocks(video: Video) -> None:
    video.alarms.update(clock=None if video.start is None else F("start_time") - F("before") + video.start)


def join(video: Video, reference_id: int) -> None:
    """Its alarms with those of the videos around it."""
    if video.start is None or video.purpose != Purpose.TEST or video.binned_at:
        return
    reach = sequence.span(video)[1] + sequence.GAP_SECONDS
    for each in (video, *(later for later in sequence.later(video) if sequence.span(later)[0] <= reach)):
        own = Alarm.objects.filter(video=each, reference=reference_id)
        links = _links(each, own.filter(withdrawn=False), reference_id)
        _relink(own.filter(Q(pk__in=links) | Q(continues__isnull=False)), links)
    _settle(Alarm.objects.filter(parts__isnull=False, video=video, reference=reference_id).distinct())


def _links(video: Video, own: QuerySet[Alarm], reference_id: int) -> dict[int, int]:
    """The earlier alarm that each of these is more of, if there is one."""
    start = sequence.span(video)[0]
    before = [
        each for each in sequence.earlier(video) if sequence.span(each)[1] + sequence.GAP_SECONDS >= start
    ]
    if not before:
        return {}
    mine = list(own.filter(clock__lte=max(sequence.span(each)[1] for each in before)))
    theirs = Alarm.objects.filter(video__in=before, reference=reference_id, withdrawn=False)
    since = min((alarm.clock or 0 for alarm in mine), default=0) - SEAM_SECONDS
    others = list(theirs.filter(clock__gte=since - F("before") - F("duration"))) if mine else []
    fits = sorted(((_fit(one, other), one.pk, other.pk) for one in mine for other in others), reverse=True)
    links: dict[int, int] = {}
    for share, one, other in fits:
        if share and one not in links and other not in links.values():
            links[one] = other
    return links


def _fit(later: Alarm, earlier: Alarm) -> float:
    """0, unless they have a cause in common and are in one place for much of the time that they share."""
    assert later.clock is not None and earlier.clock is not None
    gap = max(
        later.clock - earlier.clock - earlier.before - earlier.duration,
        earlier.clock - later.clock - later.before - later.duration,
    )
    if gap > SEAM_SECONDS or not {later.cause, *later.explanation.causes} & {
        earlier.cause,
        *earlier.explanation.causes,
    }:
        return 0.0
    fixed, best = _on_the_clock(earlier, 0), 0.0
    for shift in SHIFTS.tolist():
        moving = _on_the_clock(later, shift)
        shared = min(moving.last, fixed.last) - max(moving.first, fixed.first) + 1
        if (together := moving.frames_with(fixed)) >= anchors.TOGETHER * shared:
            best = max(best, together / (1 + abs(shift)))
    return best


def _on_the_clock(alarm: Alarm, shift: float) -> Extent:
    assert alarm.clock is not None
    zero, trail = alarm.clock + alarm.before - alarm.start_time + shift, alarm.extent.trail
    times = np.interp(
        [step[0] for step in trail], (alarm.start_frame, alarm.end_frame), (alarm.start_time, alarm.end_time)
    )
    steps: list[Any] = [
        *alarm.lead,
        *((time, *step[1:]) for time, step in zip(times.tolist(), trail, strict=True)),
    ]
    first, last = (round(TICKS * (zero + time)) for time in (alarm.start_time - alarm.before, alarm.end_time))
    return Extent(first, last, tuple((round(TICKS * (zero + step[0])), *step[1:]) for step in steps))


def _relink(alarms: QuerySet[Alarm], links: dict[int, int]) -> None:
    touched: set[int] = set()
    for pk, was, withdrawn in alarms.values_list("pk", "continues", "withdrawn"):
        now = links.get(pk)
        Alarm.objects.filter(pk=pk).update(continues=now, listed=not (now or withdrawn))
        touched |= {pk, was or pk}
    _settle(Alarm.objects.filter(pk__in=touched))


def _settle(alarms: QuerySet[Alarm]) -> None:
    """The first part of each one's happening stands for the whole of it."""
    for alarm in alarms:
        first, *rest = parts = parts_of(alarm)
        for part in parts:
            whole = [each.explanation for each in (parts if part is first else [part])]
            ends = [
                (each.clock or 0) + each.before + each.duration
                for each in (parts if part is first else [part])
            ]
            Alarm.objects.filter(pk=part.pk).update(
                score=max(why.score for why in whole),
                rarity=max(why.rarity.hours if why.rarity else 0 for why in whole),
                after=round(max(ends) - ends[0], 3),
            )
        if rest:
            _share_work(parts)


def _share_work(parts: list[Alarm]) -> None:
    """What was decided of one part holds for any others of which nothing was."""
    kinds: list[tuple[Any, str]] = [(Verdict, "decision"), (Assignment, "assignee_id")]
    for model, what in kinds:
        standing = {
            part: anchors.standing(anchors.shown_on(part, model.objects.all()), part) for part in parts
        }
        if latest := max(filter(None, standing.values()), key=lambda work: work.pk, default=None):
            for part in (part for part, work in standing.items() if work is None):
                said = {name: getattr(latest, name) for name in ("author_id", what)}
                work = model.objects.create(made_on=part, **said, **part.anchor)
                model.objects.filter(pk=work.pk).update(created_at=latest.created_at)
                anchors.refresh(Alarm.objects.filter(pk=part.pk))
