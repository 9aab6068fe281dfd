"""From a peak of the full method to its explanation, whose parts add up to its score."""

from dataclasses import replace

import numpy as np

from xvad_engine.channels.fusion import contributions
from xvad_engine.channels.watch import CAUSES, DIRECTION, KIND, PLACE
from xvad_engine.explain.build import nearest_at
from xvad_engine.explain.findings import Finding, find
from xvad_engine.explain.likeness import full_look
from xvad_engine.explain.rarity import rarity
from xvad_engine.explain.records import (
    CHANNELS,
    Alarm,
    Deviation,
    Explanation,
    NearestNormal,
    Part,
    alarm_of,
    short,
)
from xvad_engine.happenings import FAINT, Happening, Peak
from xvad_engine.maps import TOP_CELLS
from xvad_engine.reference.model import FullModel
from xvad_engine.trail import box_around

SECOND_CAUSE = 0.2  # the share of the score from which the sentence names one
NOTHING = "Nothing here departs from normal."


def apportion(peak: Peak) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The score by cause; each cell's share of each cause; and the score by cause and patch."""
    by_cause = peak.parts[:, *peak.cell].astype(float)
    by_cause *= peak.score / max(by_cause.sum(), 1e-30)  # the score is rounded
    sources = contributions(peak.reading.evidence, *peak.cell).astype(float)
    sources /= np.maximum(sources.sum((1, 2), keepdims=True), 1e-30)
    return by_cause, sources, by_cause[:, None] * _by_patch(sources).sum(-1)


def top_places(shares: np.ndarray) -> tuple[int, ...]:
    places = shares.sum(0)
    return tuple(p for p in np.argsort(-places, kind="stable")[:TOP_CELLS].tolist() if places[p] > 0)


def patch_scores(parts: np.ndarray) -> np.ndarray:
    """(causes, patches): the parts of each patch's highest cell."""
    cells = _by_patch(parts)
    return cells[:, np.arange(cells.shape[1]), cells.sum(0).argmax(1)]


def _by_patch(maps: np.ndarray) -> np.ndarray:
    """From (causes, rows, columns) to (causes, patches, their four cells)."""
    causes, rows, columns = maps.shape
    return maps.reshape(causes, rows // 2, 2, columns // 2, 2).swapaxes(2, 3).reshape(causes, -1, 4)


def explain_peak(model: FullModel, peak: Peak) -> Explanation:
    reading, (by_cause, sources, shares) = peak.reading, apportion(peak)
    ranked = [c for c in np.argsort(-by_cause, kind="stable").tolist() if by_cause[c] > 0]
    findings = {c: find(model, reading, c, sources[c]) for c in ranked}
    named = ranked[:1] + [c for c in ranked[1:2] if by_cause[c] >= SECOND_CAUSE * peak.score]
    heat = patch_scores(peak.parts).sum(0)
    return Explanation(
        frame=reading.sample.moment.frame,
        time=reading.sample.moment.time,
        score=peak.score,
        threshold=model.threshold,
        sentence=_sentence({c: findings[c] for c in named}),
        picture=(model.settings.width, model.settings.height),
        grid=model.settings.grid,
        percentiles=(),
        top_cells=top_places(shares),
        descriptors=tuple(
            Deviation(CAUSES[c], short(f.value), short(f.usual), short(by_cause[c]))
            for c, f in findings.items()
        ),
        departures=tuple(CAUSES[c] for c in named),
        nearest_normal=nearest_for(model, findings[ranked[0]], CAUSES[ranked[0]]) if ranked else None,
        shape=model.settings.patches,
        cause=CAUSES[ranked[0]] if ranked else "",
        heat=tuple(heat.astype(float).round(2).ravel().tolist()),
        parts=_parts(shares, peak.score),
        rarity=rarity(model, 1 / model.tail.per_hour(peak.score)),
        period=model.period,
    )


def explain_happening(model: FullModel, happening: Happening) -> Alarm:
    peak, trail = happening.peak, happening.trail.finish()
    real = np.maximum(happening.strongest, peak.parts[:, *peak.cell]) >= FAINT * model.threshold
    explanation = explain_peak(model, peak)
    causes = (
        name for name, took_part in zip(CAUSES, real, strict=True) if took_part or name == explanation.cause
    )
    scores = happening.scores.finish(happening.end.frame, explanation.frame, peak.score)
    explanation = replace(explanation, causes=tuple(causes), own_scores=scores)
    more = {"slot": happening.slot, "trail": trail, "look": full_look(model, peak, explanation)}
    return alarm_of(happening.start, happening.end, box_around(happening.area), explanation, **more)


def nearest_for(model: FullModel, finding: Finding, cause: str) -> NearestNormal:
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


def _sentence(findings: dict[int, Finding]) -> str:
    if not findings:
        return NOTHING
    (main, first), *others = findings.items()
    # Direction and place are worded to follow "Moving".
    joins = {c: "and it moves " if main >= KIND and c in (DIRECTION, PLACE) else "" for c in findings}
    return ", ".join([first.opening, *(joins[c] + finding.addition for c, finding in others)]) + "."
