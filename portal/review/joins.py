"""Finding the alarms that are one happening, in files which follow or overlap each other."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet

from portal.review import anchors
from portal.review.models import Alarm
from portal.review.parts import END, parts_of, settle
from portal.scenes import sequence
from portal.scenes.models import Purpose, Video
from xvad_engine.features.lead import SEAM_SECONDS
from xvad_engine.trail import Extent

TICKS = 10  # a second; they stand for frames, so that trails in different videos can be compared
STAY_SECONDS = 60  # that a thing may lie in a video, from its start, before it alarms
SHIFTS = np.linspace(-SEAM_SECONDS, SEAM_SECONDS, 17)  # by which two videos' starts may disagree


def is_news(alarm: Alarm) -> bool:
    """Whether no other file has raised its happening: as a part, or afresh before this file arrived."""
    if alarm.clock is None:
        return True
    if parts_of(alarm).filter(pk__lt=alarm.pk).exists():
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
    settle(Alarm.objects.filter(parts__isnull=False, video=video, reference=reference_id).distinct())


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
    others = list(theirs.alias(end=END).filter(end__gte=since)) if mine else []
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
    settle(Alarm.objects.filter(pk__in=touched))
