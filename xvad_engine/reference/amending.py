"""Changing a fitted model without fitting it again: lessons, sensitivity and zones."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from xvad_engine.channels.teaching import teach
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import FullFeatures, PaperFeatures
from xvad_engine.options import FALSE_ALARMS
from xvad_engine.reference.fitting import paper_threshold
from xvad_engine.reference.model import FullModel, Memory, Model, PaperModel, standardise
from xvad_engine.reference.neighbours import NEIGHBOURS
from xvad_engine.reference.periods import divide
from xvad_engine.reference.training import Training
from xvad_engine.zones import Zone


def with_lessons(model: Model, lessons: Iterable[Training]) -> Model:
    return reduce(_with_lesson, lessons, model)


def _with_lesson(model: Model, lesson: Training) -> Model:
    """The full method learns only the thing on the lesson's trail. The paper's alarms are of whole frames."""
    falls_in = {name for name, *_ in divide(model.schedule, lesson)}
    periods = tuple(_with_lesson(own, lesson) if own.period in falls_in else own for own in model.periods)
    if lesson.segment.is_trouble:  # the search passes over trouble of its kind
        moments, taught = [], model
    elif isinstance(model, PaperModel):
        paper = list(lesson.chunks(PaperFeatures))
        moments, taught = [chunk.moments for chunk in paper], _remember(model, paper)
    else:
        assert isinstance(model, FullModel)
        full = list(lesson.chunks(FullFeatures))
        moments, taught = [chunk.moments for chunk in full], _widen(model, lesson, full)
    longer = np.concatenate([model.moments, *moments])
    segments, ends = (*model.segments, lesson.segment), np.append(model.segment_ends, len(longer))
    return replace(taught, segments=segments, moments=longer, segment_ends=ends, periods=periods)


def with_false_alarms(model: Model, per_hour: float | None) -> Model:
    """None is the default. The paper's threshold is fixed."""
    if not isinstance(model, FullModel):
        return model
    threshold = model.tail.threshold(per_hour, model.units.floor, scan=bool(model.blocks))
    periods: Any = tuple(with_false_alarms(own, per_hour) for own in model.periods)
    return replace(model, threshold=threshold, periods=periods)


def asked_false_alarms(model: Model) -> float | None:
    """Return the false alarms an hour that give the model its thresholds, or None if the default does.

    A `.xvad` file keeps only the thresholds, which are rounded, so this is the roundest rate that fits them.
    """
    if not isinstance(model, FullModel):
        return None
    rate = float(np.clip(model.tail.per_hour(model.threshold), *FALSE_ALARMS))
    roundings = [float(f"{rate:.{digits}g}") for digits in range(1, 5)]
    # The lowest threshold serves every rate from some point on, so the highest rate is tried too.
    for candidate in (None, *roundings, FALSE_ALARMS[1]):
        if _thresholds(with_false_alarms(model, candidate)) == _thresholds(model):
            return candidate
    return rate


def _thresholds(model: Model) -> list[float]:
    return [model.threshold, *(own.threshold for own in model.periods)]


def with_zones(model: Model, zones: tuple[Zone, ...]) -> Model:
    model = replace(model, zones=zones, periods=tuple(with_zones(own, zones) for own in model.periods))
    watched = ~model.ignored.ravel()
    cells = int(watched[list(model.memories)].sum() if isinstance(model, PaperModel) else watched.sum())
    if not cells:
        raise InputError("Zones", "they leave nothing to watch", "Make them smaller")
    return replace(model, threshold=paper_threshold(cells)) if isinstance(model, PaperModel) else model


def _widen(model: FullModel, lesson: Training, chunks: list[FullFeatures]) -> Model:
    segment = lesson.segment
    samples = (sample for chunk in chunks for sample in chunk.samples())
    normal, examples = teach(
        model.normal, model.settings.cells, samples, segment.trail, segment.causes, len(model.moments)
    )
    return replace(model, normal=normal, examples=np.concatenate([model.examples, examples]))


def _remember(model: PaperModel, chunks: list[PaperFeatures]) -> Model:
    """Every cell gains the frames' rows, each as all its own neighbours. The calibration stays."""
    descriptors, valid = (
        np.concatenate([getattr(c, name) for c in chunks]) for name in ("descriptors", "valid")
    )
    z = standardise(descriptors, valid, model.median, model.scale)
    memories = {}
    for cell, memory in model.memories.items():
        rows = np.flatnonzero(valid[:, cell, 0]).repeat(NEIGHBOURS)
        origins = np.append(memory.origins, len(model.moments) + rows).astype(np.int32)
        memories[cell] = Memory(np.hstack([memory.vectors, z[rows, cell].T]), origins, memory.calibration)
    return replace(model, memories=memories)
