"""A normal for each period of the week, from the training footage that falls in it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xvad_engine.channels.views import Matcher
from xvad_engine.durations import spoken
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import Features
from xvad_engine.observer import Listener, Observer
from xvad_engine.reference.model import FullModel, Model
from xvad_engine.reference.sensitivity import KEPT_PEAKS, count_false_alarms, find_peaks
from xvad_engine.reference.training import Training
from xvad_engine.schedule import Schedule
from xvad_engine.trace import Trace

# A period needs one or the other, so that a file that spills a minute into the night doesn't define it.
ENOUGH_SECONDS, ENOUGH_SHARE = 600, 0.1

Fit = Callable[[Sequence[Training], Observer], Model]
Piece = tuple[str, Training, float]  # a period's name, footage in it, and its seconds


@dataclass(frozen=True)
class PeriodFacts:
    name: str
    hours_a_week: float
    threshold: float
    false_alarms: float | None  # an hour; None by the paper's method, or if the footage is too short to tell
    has_own_normal: bool
    summary: str


class _Share(Listener):
    def __init__(self, observer: Observer, before: float, share: float) -> None:
        super().__init__()
        self._observer, self._before, self._share = observer, before, share

    def progress(self, fraction: float) -> None:
        self._observer.progress(self._before + self._share * fraction)


def divide(schedule: Schedule | None, item: Training) -> list[Piece]:
    """Nothing, if its place in the week is unknown."""
    if schedule is None or item.start is None or not (parts := [c.timeline for c in item.chunks(Features)]):
        return []
    timeline = np.concatenate(parts)
    times, base = timeline["time"], timeline["frame"][:1].sum()
    return [
        (name, item.cut(first, last), float(times[last - base] - times[first - base]))
        for name, first, last in schedule.stretches(item.start, timeline)
    ]


def fit_periods(fit: Fit, training: Sequence[Training], schedule: Schedule, observer: Observer) -> Model:
    whole = fit(training, of_all := _Share(observer, 0, 0.5))
    pieces, seconds = defaultdict[str, list[Training]](list), defaultdict[str, float](float)
    for name, piece, length in (each for item in training for each in divide(schedule, item)):
        pieces[name].append(piece)
        seconds[name] += length
    total, done, periods, lacking, notes = sum(seconds.values()), 0.5, [], {}, list[str]()
    for name in schedule.hours_a_week():
        if not seconds[name]:
            lacking[name] = "No normal footage falls in it"
        elif seconds[name] < min(ENOUGH_SECONDS, ENOUGH_SHARE * total):
            lacking[name] = f"Only {spoken(seconds[name])} of footage falls in it"
        else:
            told = _Share(observer, done, share := 0.5 * seconds[name] / total)
            try:
                periods.append(replace(fit(pieces[name], told), period=name))
            except InputError as error:
                lacking[name] = f"Its normal footage can't be fitted by itself ({error.args[1]})"
            done, notes = done + share, notes + told.notes
    whole = replace(whole, schedule=schedule, periods=tuple(periods), lacking=lacking)

    # What was left out of a video is for its own period to say.
    spoken_for = tuple(f"{name}: " for own in periods for name in own.footage.values())
    notes += [note for note in of_all.notes if not note.startswith(spoken_for)]
    notes += [f"{facts.name}: {facts.summary}" for facts in period_facts(whole) if not facts.has_own_normal]
    if undated := sorted({item.segment.name for item in training if item.start is None}):
        more = f" and {len(undated) - 1} more" * (len(undated) > 1)
        notes.append(f"{undated[0]}{more}: with no start on the clock, it counts towards no period.")
    for note in dict.fromkeys(notes):
        observer.note(note)
    return _with_their_views(whole, observer) if isinstance(whole, FullModel) else whole


def _with_their_views(whole: FullModel, observer: Observer) -> FullModel:
    """A night can be too dark to be known by the day's picture, and is no trouble for that."""
    views = whole.normal.views
    for own in whole.periods:
        for image, origin in zip(own.normal.views.images, own.normal.views.origins.tolist(), strict=True):
            if not Matcher(list(views.images)).match(image).is_home:
                segment, moment = own.origin(origin)
                observer.note(
                    f"{segment.name}: it doesn't look like the rest, and is taken for “{own.period}”. "
                    "Remove it if it is from another camera."
                )
                views = replace(
                    views,
                    images=np.concatenate([views.images, [image]]),
                    origins=np.append(views.origins, np.int32(whole.index_of(segment.sha256, moment.frame))),
                    recognisable=views.recognisable and own.normal.views.recognisable,
                )
    return replace(whole, normal=replace(whole.normal, views=views))


def period_facts(model: Model) -> list[PeriodFacts]:
    found = []
    for name, hours in (model.schedule.hours_a_week() if model.schedule else {}).items():
        own = model.during(name)
        summary = f"Learnt from {spoken(own.seconds)}. {own.summary}"
        if own is model:
            summary = f"{model.lacking[name]}, so it is compared with all the normal footage, of any time."
        found.append(PeriodFacts(name, hours, own.threshold, own.false_alarms, own is not model, summary))
    return found


def false_alarms_a_day(model: Model) -> float | None:
    """Return how many to expect, or None unless the footage has measured the rate of every period."""
    hours_a_week = model.schedule.hours_a_week() if model.schedule else {"": 7 * 24}
    a_week = 0.0
    for period, hours in hours_a_week.items():
        if (rate := model.during(period).false_alarms) is None:
            return None
        a_week += hours * rate
    return a_week / 7


def overall_summary(model: Model) -> str:
    """Say what the fit came to, over all of its periods."""
    if not (isinstance(model, FullModel) and model.periods):
        return model.summary
    if (rate := false_alarms_a_day(model)) is None:
        return "Not every period has enough normal footage to tell how many false alarms to expect a day."
    return f"Over its periods, expect about {count_false_alarms(rate)} a day."


def near_misses(model: Model, trace: Trace, start: float | None) -> list[float]:
    """The peaks under the threshold, highest first, each as the score that is as rare in all the footage."""
    if not isinstance(model, FullModel):
        return []
    found, whole = [], [("", 0, len(trace.scores) - 1)]
    stretches = model.schedule.stretches(start, trace.timeline) if model.schedule and start else whole
    for period, first, last in stretches:
        own, frames = model.during(period), slice(first, last + 1)
        peaks = [
            p for p in find_peaks(trace.timeline["time"][frames], trace.scores[frames]) if p < own.threshold
        ]
        found += (
            peaks if own is model else [round(model.tail.score_at(own.tail.per_hour(p)), 4) for p in peaks]
        )
    return sorted(found, reverse=True)[:KEPT_PEAKS]
