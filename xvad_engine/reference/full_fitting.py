"""Fitting the full method: the views, then each channel's normal, then units and peaks on held-out blocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from tempfile import TemporaryFile

import numpy as np

from xvad_engine.channels import FOLDS
from xvad_engine.channels.blocks import deal
from xvad_engine.channels.fusion import Units
from xvad_engine.channels.learning import Lesson, learn
from xvad_engine.channels.motion import Traffic
from xvad_engine.channels.reservoir import Reservoir
from xvad_engine.channels.views import Views, learn_views
from xvad_engine.channels.watch import CAUSES, Normal, Watch
from xvad_engine.durations import clock, spoken
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import FullFeatures
from xvad_engine.features.settings import Settings, cell_box
from xvad_engine.observer import Observer
from xvad_engine.parallel import ordered_map
from xvad_engine.reference.held_out import HeldOut, Stretch
from xvad_engine.reference.model import FullModel
from xvad_engine.reference.oddities import find_oddities
from xvad_engine.reference.sensitivity import KEPT_PEAKS, Tail, find_peaks
from xvad_engine.reference.training import Training, list_names
from xvad_engine.video.frames import MOMENT_DTYPE
from xvad_engine.zones import Zone, ignored_cells

MIN_SECONDS = 4.0
VIEW_GLANCES = 160
PASSES = 2


def fit_full(
    settings: Settings,
    training: Sequence[Training],
    observer: Observer,
    *,
    false_alarms: float | None = None,
    zones: tuple[Zone, ...] = (),
    scan: bool = False,
) -> FullModel:
    moments, views = _survey(settings, training)
    blocks = deal([(m["time"][0], m["time"][-1]) if len(m) else (0, 0) for m in moments])
    ignored = ignored_cells(zones, settings.grid, settings.patches)
    total, done = PASSES * sum(map(len, moments)), 0

    def chunks(item: Training) -> Iterator[FullFeatures]:
        nonlocal done
        for chunk in item.chunks(FullFeatures):
            yield chunk
            done += len(chunk.intervals)
            observer.progress(done / total)

    segments = (chain.from_iterable(map(FullFeatures.samples, chunks(item))) for item in training)
    lesson = learn(segments, blocks, views, settings.cells)

    def read(number: int) -> list[Stretch]:
        watch = Watch(lesson.normal, settings.cells, ignored, blocks[number])
        return [held_out.read(watch, number, chunk.samples()) for chunk in chunks(training[number])]

    with TemporaryFile() as scratch:
        held_out = HeldOut(scratch)
        stretches = list(chain.from_iterable(ordered_map(read, range(len(training)))))
        if (seconds := sum(stretch.seconds for stretch in stretches)) < MIN_SECONDS:
            raise _too_little(training, seconds)
        highest = np.concatenate([stretch.highest for stretch in stretches])
        # Something odd in the footage widens a fit's units, and so hides itself. A scan's resist that.
        units, wary = Units.of(highest, scan=scan), Units.of(highest, scan=True)
        scores = np.concatenate([held_out.score(stretch, units)["score"] for stretch in stretches])
        rows = np.concatenate([held_out.score(stretch, wary) for stretch in stretches])
    by_segment = np.split(np.array([rows["time"], scores]), np.flatnonzero(np.diff(rows["segment"])) + 1, 1)
    peaks = [peak for own in by_segment for peak in find_peaks(*own)]
    tail = Tail(tuple(sorted(peaks, reverse=True)[:KEPT_PEAKS]), seconds / 3600, len(lesson.troubles))
    if not scan:
        _report_troubles(lesson, training, observer)
    return FullModel(
        settings=settings,
        threshold=tail.threshold(false_alarms, units.floor, scan=scan),
        segments=tuple(item.segment for item in training),
        moments=np.concatenate(moments),
        segment_ends=np.cumsum([len(m) for m in moments]),
        normal=lesson.normal if scan else _without_folds(lesson.normal),
        examples=lesson.examples,
        units=units,
        tail=tail,
        blocks=blocks if scan else (),
        oddest=()
        if scan
        else find_oddities(rows, lambda c: cell_box(settings.grid, c, settings.cells), CAUSES),
    )


def _survey(settings: Settings, training: Sequence[Training]) -> tuple[list[np.ndarray], Views]:
    glances = Reservoir(VIEW_GLANCES, np.dtype([("image", "u1", settings.glance_shape), ("origin", "<i4")]))
    moments, seen = [], 0
    for item in training:
        parts = [np.empty(0, MOMENT_DTYPE)]
        for chunk in item.chunks(FullFeatures):
            parts.append(chunk.moments)
            origins = seen + np.searchsorted(parts[-1]["frame"], chunk.glances["frame"])
            glances.add(image=chunk.glances["image"], origin=origins)
            seen += len(parts[-1])
        moments.append(np.concatenate(parts))
    if not len(rows := glances.rows()):
        raise _too_little(training, 0)
    return moments, learn_views(np.ascontiguousarray(rows["image"]), rows["origin"])


def _too_little(training: Sequence[Training], seconds: float) -> InputError:
    return InputError(
        list_names(training),
        f"only {seconds:.1f} s shows one steady view, and learning what is normal takes {MIN_SECONDS:g} s",
        "Use longer footage from a fixed camera; a minute or more is best",
    )


def _without_folds(normal: Normal) -> Normal:
    traffic = Traffic(**{name: table[FOLDS:] for name, table in vars(normal.traffic).items()})
    return replace(normal, traffic=traffic)


def _report_troubles(lesson: Lesson, training: Sequence[Training], observer: Observer) -> None:
    counts = Counter(number for number, _ in lesson.troubles)
    for number, trouble in dict(reversed(lesson.troubles)).items():
        name, start = training[number].segment.name, trouble.first.moment.time
        if trouble.never_home:
            observer.note(f"{name}: {NEVER_HOME[trouble.cause]}, so it was left out.")
            continue
        length = spoken(trouble.latest.moment.time - start)
        more = f", and {counts[number] - 1} more such moments" if counts[number] > 1 else ""
        observer.note(f"{name}: left out {length} from {clock(start)} ({trouble.cause}){more}.")


NEVER_HOME = {
    "wrong camera": "it seems to come from another camera than the rest",
    "moved": "the camera had moved from where it was for the rest",
    "covered": "the camera is covered, or it is too dark to see",
}
