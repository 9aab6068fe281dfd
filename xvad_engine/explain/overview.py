"""What a reference has learnt of each cell: how much it saw there, which way things go and how fast."""

import math
from dataclasses import dataclass

import numpy as np

from xvad_engine.channels import WHOLE
from xvad_engine.channels.motion import HEADINGS
from xvad_engine.features.settings import Box, cell_box
from xvad_engine.reference.model import FullModel, Model, PaperModel

TRODDEN_SECONDS = 0.3
OTHER_WAY = 0.25  # of the commonest heading's traffic, for the opposite one to be shown too


@dataclass(frozen=True)
class Learnt:
    box: Box
    seconds: float  # of movement in the normal footage
    speed: float  # the median, in per cent of the picture's width a second
    headings: tuple[float, ...]  # degrees clockwise from the right; none where there is no usual one


def overview(model: Model) -> list[Learnt]:
    """The cells in which normal movement is known."""
    if isinstance(model, PaperModel):
        return _paper(model)
    assert isinstance(model, FullModel)
    traffic, (columns, rows), learnt = model.normal.traffic, model.settings.patches, []

    def by_patch(table: np.ndarray) -> np.ndarray:
        return table[WHOLE].reshape(rows, 2, columns, 2, -1).mean((1, 3)).reshape(rows * columns, -1)

    tables = by_patch(traffic.seen)[:, 0].tolist(), by_patch(traffic.seconds), by_patch(traffic.usual)
    for cell, (seconds, ways, speeds) in enumerate(zip(*tables, strict=True)):
        if seconds >= TRODDEN_SECONDS:
            first = int(ways.argmax())
            second = max(((first + HEADINGS // 2 + turn) % HEADINGS for turn in (-1, 0, 1)), key=ways.item)
            headings = (first, second) if ways[second] >= OTHER_WAY * ways[first] else (first,)
            box, speed = cell_box(model.settings.grid, cell, (columns, rows)), float(speeds[first])
            degrees = tuple(way * 360 / HEADINGS for way in headings)
            learnt.append(Learnt(box, seconds, 100 * speed / model.settings.analysed[0], degrees))
    return learnt


def _paper(model: PaperModel) -> list[Learnt]:
    settings, learnt = model.settings, []
    interval = float(np.median(np.diff(model.moments["time"])))
    for cell, memory in model.memories.items():
        right, down = memory.vectors[4:6] * model.scale[cell, 4:6, None] + model.median[cell, 4:6, None]
        # Doubling the angles finds the axis of traffic that goes both ways.
        axis = np.angle(((right + 1j * down) ** 2).sum()) / 2
        forward = float(np.mean(right * math.cos(axis) + down * math.sin(axis) > 0))
        shares = {math.degrees(axis) % 360: forward, (math.degrees(axis) + 180) % 360: 1 - forward}
        headings = tuple(
            angle for angle, share in shares.items() if share >= OTHER_WAY * max(shares.values())
        )
        speed = 100 * float(model.median[cell, 0]) * settings.diagonal / settings.width
        learnt.append(
            Learnt(cell_box(settings.grid, cell), len(memory.calibration) * interval, speed, headings)
        )
    return learnt
