"""From a peak of the full method to its explanation, whose parts add up to its score."""

import numpy as np

from xvad_engine.channels.fusion import contributions
from xvad_engine.channels.watch import CAUSES
from xvad_engine.durations import spoken
from xvad_engine.explain.findings import Finding, find
from xvad_engine.explain.records import (
    CHANNELS,
    Alarm,
    Deviation,
    Explanation,
    NearestNormal,
    Part,
    Rarity,
    alarm_of,
    short,
)
from xvad_engine.features.pictures import shrink
from xvad_engine.features.settings import Box
from xvad_engine.happenings import Happening, Peak
from xvad_engine.reference.model import FullModel

TOP_PLACES = 4
SECOND_CAUSE = 0.2  # the share of the score from which the sentence names one
YEAR_HOURS = 365 * 24
NOTHING = "Nothing here departs from normal."


def explain_peak(model: FullModel, peak: Peak) -> Explanation:
    reading, shape = peak.reading, model.settings.patches
    by_cause = peak.parts[:, *peak.cell].astype(float)
    by_cause *= peak.score / max(by_cause.sum(), 1e-30)  # the score is rounded
    sources = contributions(reading.evidence, *peak.cell).astype(float)
    sources /= np.maximum(sources.sum((1, 2), keepdims=True), 1e-30)
    shares = by_cause[:, None] * sources.reshape(-1, shape[1], 2, shape[0], 2).sum((2, 4)).reshape(
        len(CAUSES), -1
    )

    places = shares.sum(0)
    top = tuple(p for p in np.argsort(-places, kind="stable")[:TOP_PLACES].tolist() if places[p] > 0)
    ranked = [c for c in np.argsort(-by_cause, kind="stable").tolist() if by_cause[c] > 0]
    findings = {c: find(model, peak, c, sources[c]) for c in ranked}
    named = ranked[:1] + [c for c in ranked[1:2] if by_cause[c] >= SECOND_CAUSE * peak.score]
    heat = shrink(peak.parts.sum(0), 2)
    return Explanation(
        frame=reading.sample.moment.frame,
        time=reading.sample.moment.time,
        score=peak.score,
        threshold=model.threshold,
        sentence=_sentence([findings[c] for c in named]),
        picture=(model.settings.width, model.settings.height),
        grid=model.settings.grid,
        percentiles=(),
        top_cells=top,
        descriptors=tuple(
            Deviation(CAUSES[c], short(f.value), short(f.usual), short(by_cause[c]))
            for c, f in findings.items()
        ),
        departures=tuple(CAUSES[c] for c in named),
        nearest_normal=_nearest(model, findings[ranked[0]], CAUSES[ranked[0]]) if ranked else None,
        shape=shape,
        cause=CAUSES[ranked[0]] if ranked else "",
        heat=tuple(heat.astype(float).round(2).ravel().tolist()),
        parts=_parts(shares, peak.score),
        rarity=rarity(model, 1 / model.tail.per_hour(peak.score)),
    )


def explain_happening(model: FullModel, happening: Happening) -> Alarm:
    rows, columns = np.nonzero(happening.area)
    height, width = happening.area.shape
    edges = columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height
    left, top, right, bottom = np.round(edges, 6).tolist()
    explanation = explain_peak(model, happening.peak)
    return alarm_of(happening.start, happening.end, (left, top, right, bottom), explanation, happening.slot)


def rarity(model: FullModel, hours: float) -> Rarity:
    footage = "footage like this" if model.blocks else "normal footage"
    often = "less than once a year in" if hours > YEAR_HOURS else f"about once in {spoken(3600 * hours)} of"
    basis = f", estimated from only {spoken(3600 * model.tail.hours)}" if hours > model.tail.hours else ""
    return Rarity(short(hours), f"{often} {footage}{basis}")


def nearest_at(
    model: FullModel, origin: int, distance: float, channel: str, box: Box | None
) -> NearestNormal:
    segment, moment = model.origin(origin)
    return NearestNormal(
        segment.name, segment.sha256, moment.frame, moment.time, short(distance), channel, box
    )


def _nearest(model: FullModel, finding: Finding, cause: str) -> NearestNormal:
    return nearest_at(model, finding.origin, finding.distance, CHANNELS[cause], finding.box)


def _parts(shares: np.ndarray, score: float) -> tuple[Part, ...]:
    """The largest first. It takes up what rounding leaves over."""
    rounded = shares.round(5)
    rounded.flat[rounded.argmax()] += score - rounded.sum()
    order = np.argsort(-rounded, None, kind="stable")[: np.count_nonzero(rounded > 0)]
    cells = (divmod(index, shares.shape[1]) for index in order.tolist())
    return tuple(
        Part(CHANNELS[CAUSES[c]], CAUSES[c], cell, round(float(rounded[c, cell]), 5)) for c, cell in cells
    )


def _sentence(findings: list[Finding]) -> str:
    return (
        ", ".join([findings[0].opening, *(f.addition for f in findings[1:])]) + "." if findings else NOTHING
    )
