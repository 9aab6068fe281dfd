"""What people have told a reference, beyond which footage is normal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xvad_engine.reference.training import Segment, Training
from xvad_engine.schedule import Schedule
from xvad_engine.zones import Zone


@dataclass(frozen=True)
class Recipe:
    lessons: tuple[Segment, ...] = ()  # alarms that were taught as normal, in that order
    excluded: tuple[Segment, ...] = ()  # moments of the training footage that are not normal
    zones: tuple[Zone, ...] = ()
    false_alarms: float | None = None  # an hour; None is the default
    schedule: Schedule | None = None


def without(training: Sequence[Training], excluded: Sequence[Segment]) -> list[Training]:
    """Each whole video as the segments that the excluded spans leave of it."""
    kept = []
    for item in training:
        first: int | None = 0
        for span in sorted(
            (s for s in excluded if s.sha256 == item.segment.sha256), key=lambda s: s.first_frame
        ):
            if first is None:
                break
            if span.first_frame > max(first, 1):
                kept.append(item.cut(first, span.first_frame - 1))
            first = None if span.last_frame is None else max(first, span.last_frame + 1)
        if first is not None:
            kept.append(item.cut(first, None))
    return kept


def gaps(segments: Sequence[Segment]) -> tuple[Segment, ...]:
    """The spans that `without` took out, to leave these."""
    found = []
    for before, after in zip((None, *segments), (*segments, None), strict=True):
        same = before and after and before.sha256 == after.sha256
        if before and before.last_frame is not None:
            last = after.first_frame - 1 if after and same else None
            found.append(replace(before, first_frame=before.last_frame + 1, last_frame=last))
        if after and after.first_frame and not same:
            found.append(replace(after, first_frame=0, last_frame=after.first_frame - 1))
    return tuple(found)
