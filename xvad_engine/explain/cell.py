"""Any cell of any frame: what was measured there, what is normal, and why it did or didn't alarm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xvad_engine.channels import WHOLE
from xvad_engine.channels.motion import HEADINGS, RARE_WAY, evidence, polar
from xvad_engine.channels.stillness import PAUSE_SECONDS
from xvad_engine.channels.watch import CAUSES, DIRECTION, KIND, PLACE, SPEED, STAY, Reading
from xvad_engine.explain import records
from xvad_engine.explain.build import nearest_row
from xvad_engine.explain.findings import Finding, find
from xvad_engine.explain.full import nearest_for
from xvad_engine.explain.records import (
    MEANINGS,
    Alarm,
    Deviation,
    Explanation,
    NearestNormal,
    compass,
    whole_seconds,
)
from xvad_engine.explain.subject import alarm_at
from xvad_engine.features.chunk import Features, FullFeatures, PaperFeatures, Sample
from xvad_engine.features.settings import Box, cell_box
from xvad_engine.maps import Maps
from xvad_engine.reference.model import FullModel, Model, PaperModel, standardise
from xvad_engine.reference.sensitivity import count_false_alarms

NORMAL_RANGE = 0.025, 0.975  # quantiles of a cell's memory
NEARBY = 2.5  # cells of the full method, from the middle of a patch
NOTHING = "–"
UNMEASURED = "Nothing is measured in this frame: motion takes two frames, with no gap between them."
IGNORED = "No alarm: this place is in a zone that is ignored."


@dataclass(frozen=True)
class Row:
    meaning: str
    measured: str
    normal: str
    bar: float | None  # its part of the cell's score; for the paper's method, z
    odd: bool
    aside: str = ""


@dataclass(frozen=True)
class Inspection:
    frame: int
    cell: int
    box: Box
    answer: str
    rows: tuple[Row, ...] = ()
    reach: float = 1.0  # the length of a full bar
    signed: bool = False
    nearest_normal: NearestNormal | None = None


def inspect(
    model: Model,
    sha256: str,
    chunks: Sequence[Features],
    maps: Maps,
    frame: int,
    cell: int,
    alarms: Sequence[Alarm] = (),
) -> Inspection:
    """`chunks` ends with the one that holds the frame, after the one before if there is one.

    A cell that is part of one of the `alarms` is explained with that alarm's own figures at its peak.
    """
    row, box = maps.row(frame), cell_box(model.settings.grid, cell, model.settings.shape)
    paired = int(maps.frames[row])
    if not any(paired in chunk.moments["frame"] for chunk in chunks):
        return Inspection(frame, cell, box, UNMEASURED)
    if maps.troubled[row]:
        return Inspection(
            frame, cell, box, "No place is scored here, as the camera or the light was changing."
        )
    if isinstance(model, PaperModel):
        answer, rows, nearest = _paper(model, chunks, maps.scores[row, 0], paired, cell)
        reach = max(3, *(abs(row.bar or 0) for row in rows))
    else:
        assert isinstance(model, FullModel)
        parts = maps.scores[row, :, cell].astype(float)
        reading = _reading(model, sha256, chunks, paired, maps.dwells[maps.dwell[row]])
        answer, rows, nearest = _full(model, reading, parts, cell, alarm_at(alarms, paired, cell))
        reach = max(model.threshold, sum(row.bar or 0 for row in rows))
    answer = IGNORED if model.ignored.flat[cell] else answer
    return Inspection(frame, cell, box, answer, rows, reach, isinstance(model, PaperModel), nearest)


Found = tuple[str, tuple[Row, ...], NearestNormal | None]
Measured = Finding | Deviation  # either has a value, and what is usual


def _paper(
    model: PaperModel, chunks: Sequence[Features], percentiles: np.ndarray, frame: int, cell: int
) -> Found:
    chunk = next(chunk for chunk in chunks if frame in chunk.moments["frame"])
    assert isinstance(chunk, PaperFeatures)
    pair = np.searchsorted(chunk.moments["frame"], frame)
    values, valid, memory = chunk.descriptors[pair, cell], chunk.valid[pair, cell], model.memories.get(cell)
    z, rows = standardise(values, valid, model.median[cell], model.scale[cell]), []
    for j, (name, meaning) in enumerate(MEANINGS.items()):
        measured, normal, odd = f"{values[j]:.3g}" if valid[j] else NOTHING, NOTHING, False
        if memory:
            low, high = (
                np.quantile(memory.vectors[j], NORMAL_RANGE) * model.scale[cell, j] + model.median[cell, j]
            )
            normal, odd = f"{low:.3g} to {high:.3g}", bool(valid[j] and not low <= values[j] <= high)
        rows.append(Row(meaning, measured, normal, float(z[j]) if valid[j] and memory else None, odd, name))

    if memory is None:
        return (
            "No alarm: the normal footage had too little motion in this cell to score it.",
            tuple(rows),
            None,
        )
    if not valid[0]:
        return "No alarm: nothing moves in this cell.", tuple(rows), None
    top = np.sort(percentiles)[-4:]
    alarming = round(float(top.mean()), 6) >= model.threshold
    opening = (
        "No alarm" if not alarming else "It alarms" if percentiles[cell] >= top[0] else "Other cells alarm"
    )
    answer = (
        f"{opening}: this cell is odder than {percentiles[cell]:.0%} of its normal motion, and the frame's "
        f"four highest cells average {top.mean():.3f} against a threshold of {model.threshold}."
    )
    return answer, tuple(rows), nearest_row(model, cell, z)


def _reading(
    model: FullModel, sha256: str, chunks: Sequence[Features], frame: int, dwell: np.ndarray
) -> Reading:
    """As much of what the search saw as findings need."""
    samples: list[Sample] = []
    for chunk in chunks:
        assert isinstance(chunk, FullFeatures)
        samples += (sample for sample in chunk.samples() if sample.moment.frame <= frame)
    sample, blocks = samples[-1], model.blocks_of(sha256)
    patches = next((s for s in reversed(samples) if s.glance is not None), sample).patches
    fold, longest = blocks.fold(sample.moment.time) if blocks else WHOLE, model.normal.stays.longest
    still = np.zeros((*model.settings.cells[::-1], 2), np.float32)
    return Reading(
        sample, fold, np.empty(0), still, patches, dwell.astype(np.float32), longest[0 if blocks else WHOLE]
    )


def _full(model: FullModel, reading: Reading, parts: np.ndarray, cell: int, alarm: Alarm | None) -> Found:
    rows, columns = np.indices(reading.velocity.shape[:2])
    row, column = divmod(cell, model.settings.patches[0])
    apart = np.hypot(rows - 2 * row - 0.5, columns - 2 * column - 0.5)
    # A cell's score is pooled from around it, so one that scores looks further for the cause.
    around = (np.exp(-(apart**2) / 2) * (apart <= NEARBY * (2 if parts.any() else 1))).astype(np.float32)
    moving, motion = np.zeros_like(around), reading.sample.motion
    moving.flat[motion["cell"]] = motion["weight"] * around.flat[motion["cell"]]
    down, across = np.divmod(reading.patches["patch"].astype(int), model.settings.patches[0])
    looked_at = around[2 * down, 2 * across].any() and model.normal.looks.knows(reading.fold)

    present = [SPEED, DIRECTION, PLACE] * bool(moving.any()) + [KIND] * bool(looked_at) + [STAY]
    sources = {c: _motion_sources(model, reading, c, around, moving) if c < KIND else around for c in present}
    findings = {c: find(model, reading, c, sources[c]) for c in present}
    place = int((moving if moving.any() else around).argmax())
    main = max(findings, key=lambda c: parts[c])
    if alarm and alarm.peak_frame == reading.sample.moment.frame:
        return _peak(model, reading, findings, place, alarm.explanation)
    return (
        _answer(model, float(parts.sum()), findings, main, alarm),
        _table(model, reading, findings, place, parts),
        nearest_for(model, findings[main], CAUSES[main]),
    )


def _motion_sources(
    model: FullModel, reading: Reading, cause: int, around: np.ndarray, moving: np.ndarray
) -> np.ndarray:
    """Weigh the cells by their evidence of this cause, as an alarm does, or else by how plainly they move."""
    motion = reading.sample.motion
    odd = np.zeros_like(around)
    odd.flat[motion["cell"]] = evidence(model.normal.traffic, reading.fold, motion)[cause]
    odd *= around
    return odd if odd.any() else moving


def _peak(
    model: FullModel, reading: Reading, findings: dict[int, Finding], place: int, why: Explanation
) -> Found:
    """Answer with the alarm's own figures, which can't be measured again exactly from what is stored."""
    parts = np.zeros(len(CAUSES))
    own: dict[int, Measured] = dict(findings)
    for deviation in why.descriptors:
        cause = CAUSES.index(deviation.name)
        parts[cause] = deviation.z
        own[cause] = deviation
    answer = f"It alarms, and is at its peak: {_scored(model, why.score)} {why.sentence}"
    return answer, _table(model, reading, own, place, parts), why.nearest_normal


def _table(
    model: FullModel, reading: Reading, findings: Mapping[int, Measured], place: int, parts: np.ndarray
) -> tuple[Row, ...]:
    return tuple(
        Row(
            records.CAUSES[name][1],
            *_values(model, reading, c, findings.get(c), place),
            parts[c],
            bool(parts[c] > 0),
        )
        for c, name in enumerate(CAUSES)
    )


def _scored(model: FullModel, score: float) -> str:
    return f"it scores {score:.1f} against a threshold of {model.threshold:.1f}."


def _peak_elsewhere(alarm: Alarm, score: float) -> str:
    said = f" Its alarm peaks at {alarm.score:.1f}, in frame {alarm.peak_frame}."
    if round(score, 1) > round(alarm.score, 1):
        said += " This frame doesn't count towards it, as another odd thing may add to the score."
    return said


def _answer(
    model: FullModel, score: float, findings: dict[int, Finding], main: int, alarm: Alarm | None
) -> str:
    scored = _scored(model, score)
    if score >= model.threshold:
        peak = _peak_elsewhere(alarm, score) if alarm else ""
        return f"It alarms in this frame: {scored} {findings[main].opening}.{peak}"
    if score >= 0.05:
        rate = model.tail.measured_per_hour(score) if score >= 1 else None
        price = f" To alarm at this would cost about {count_false_alarms(rate)} an hour." if rate else ""
        return f"No alarm: {scored}{price}"
    if SPEED in findings or findings[STAY].value:
        return "No alarm: what happens here is within the normal range, or leaves it too briefly to count."
    return "No alarm: nothing moves or stays here."


def _values(
    model: FullModel, reading: Reading, cause: int, found: Measured | None, place: int
) -> tuple[str, str]:
    """What was measured, and the normal range."""
    traffic, fold = model.normal.traffic, reading.fold
    value = (found.value or 0) if found else 0
    ways, known = traffic.seconds[fold, place], traffic.trodden[fold, place] > 0.05
    if cause == SPEED:
        heading = _heading(reading, place) if place in reading.sample.motion["cell"] else ways.argmax()
        limit = traffic.brisk[fold, place, heading] * 100 / model.settings.analysed[0]
        measured = f"{value:.1f}% of the width a second"
        normal = f"usually {found.usual:.1f}%, up to {limit:.1f}%" if found else f"up to {limit:.1f}%"
    elif cause == DIRECTION:
        common = [
            way for way in np.argsort(-ways) if ways[way] >= max(RARE_WAY * ways.sum(), 0.05 * ways.max())
        ]
        names = dict.fromkeys(compass(way * 360 / HEADINGS) for way in common)
        measured, normal = compass(value), "; ".join(names) if known else "any"
    elif cause == PLACE:
        seen = value if found else traffic.seen[fold, place]
        usual = "movement" if traffic.strange[fold, place] < 0.3 else "little or none"
        measured, normal = "something moves", f"{usual}; {seen:.1f} s seen"
    elif cause == KIND:
        measured, normal = f"{value:.2f} from the nearest look", f"up to {model.normal.looks.usual:.2f}"
    else:
        assert found
        measured = f"{value:.0f} s"
        normal = f"up to {whole_seconds(found.usual)} s, and {PAUSE_SECONDS:.0f} s to pause"
    return measured if found else NOTHING, normal


def _heading(reading: Reading, place: int) -> int:
    motion = reading.sample.motion
    return int(polar(motion["velocity"][motion["cell"] == place])[1][0])
