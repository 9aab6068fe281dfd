"""From a sample that the paper's method scored to its explanation."""

import numpy as np

from xvad_engine.events import Event, Sample, box_of_cells
from xvad_engine.explain.likeness import paper_look
from xvad_engine.explain.records import (
    MEANINGS,
    Alarm,
    Deviation,
    Explanation,
    NearestNormal,
    alarm_of,
    short,
)
from xvad_engine.explain.sentence import NO_MOTION, sentence
from xvad_engine.features.settings import CELLS, Box
from xvad_engine.reference.model import Model, PaperModel, standardise
from xvad_engine.reference.neighbours import search
from xvad_engine.scoring import Scorer

DEPARTURES = 2  # §4.4


def explain(scorer: Scorer, sample: Sample) -> Explanation:
    model, scored = scorer.model, scorer.score(sample.descriptors[None], sample.valid[None])
    percentiles = scored.percentiles[0]
    top_cells = tuple(cell for cell in scored.top_cells[0].tolist() if percentiles[cell] > 0)

    deviations: tuple[Deviation, ...] = ()
    nearest = None
    if top_cells:
        cell = top_cells[0]
        values, valid = sample.descriptors[cell], sample.valid[cell]
        z = standardise(values, valid, model.median[cell], model.scale[cell])
        deviations = tuple(
            Deviation(name, short(values[j]) if valid[j] else None, short(model.median[cell, j]), short(z[j]))
            for j, name in enumerate(MEANINGS)
        )
        nearest = nearest_row(model, cell, z)
    departures = sorted((d for d in deviations if d.z), key=lambda d: -abs(d.z))[:DEPARTURES]

    return Explanation(
        frame=sample.moment.frame,
        time=sample.moment.time,
        score=float(scored.scores[0]),
        threshold=model.threshold,
        sentence=sentence(top_cells[0], departures) if top_cells else NO_MOTION,
        picture=(model.settings.width, model.settings.height),
        grid=box_of_cells(model.settings.grid, (0, CELLS - 1)),
        percentiles=tuple(percentiles.round(6).tolist()),
        top_cells=top_cells,
        descriptors=deviations,
        departures=tuple(d.name for d in departures),
        nearest_normal=nearest,
        period=model.period,
    )


def nearest_row(model: PaperModel, cell: int, z: np.ndarray) -> NearestNormal:
    _, distance, row = search(z[None], model.memories[cell].vectors)
    return nearest_at(model, model.memories[cell].origins[row[0]], distance[0])


def nearest_at(
    model: Model, origin: int, distance: float, channel: str = "motion", box: Box | None = None
) -> NearestNormal:
    segment, moment = model.origin(origin)
    return NearestNormal(
        segment.name,
        segment.sha256,
        moment.frame,
        moment.time,
        short(distance),
        channel,
        box,
        segment.is_lesson,
    )


def explain_event(scorer: Scorer, event: Event) -> Alarm:
    box, explanation = box_of_cells(scorer.model.settings.grid, event.cells), explain(scorer, event.peak)
    return alarm_of(
        event.start, event.end, box, explanation, trail=event.trail.finish(), look=paper_look(explanation)
    )
