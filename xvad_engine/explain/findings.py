"""What each cause found at a peak: the measurement, its words, and the nearest normal example."""

from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.channels import WHOLE
from xvad_engine.channels.motion import CRAWL, HEADINGS, polar
from xvad_engine.channels.watch import DIRECTION, KIND, SPEED, STAY, Reading
from xvad_engine.durations import spoken
from xvad_engine.explain.records import whole_seconds
from xvad_engine.features.settings import CELL_SIDE, Box
from xvad_engine.reference.model import FullModel

NEAR = 2.0  # cells, that count as much as a doubling of speed when looking for an example
BOX_CELLS = 2.5  # from the middle of an example's box to its edge
AGAINST = HEADINGS * 3 // 8  # steps round the compass: 120° or more


@dataclass(frozen=True)
class Finding:
    value: float
    usual: float
    opening: str  # as a sentence's first cause
    addition: str  # and as its second
    origin: int  # the example's training moment
    distance: float
    box: Box | None


def find(model: FullModel, reading: Reading, cause: int, sources: np.ndarray) -> Finding:
    """`sources` is each cell's share of the cause's evidence."""
    if cause == KIND:
        return _kind(model, reading, sources)
    return _stay(model, reading, sources) if cause == STAY else _motion(model, reading, cause, sources)


def _motion(model: FullModel, reading: Reading, cause: int, sources: np.ndarray) -> Finding:
    traffic, fold, moving = model.normal.traffic, reading.fold, reading.sample.motion
    cell, weights = int(sources.argmax()), sources.flat[moving["cell"]]
    if weights.sum() > 0:
        velocity = np.average(moving["velocity"].astype(float), 0, weights)
        speed = float(np.average(polar(moving["velocity"])[0], weights=weights))
    else:
        velocity, speed = CELL_SIDE * reading.velocity.reshape(-1, 2)[cell], 0.0
    heading, ways = int(polar(velocity[None])[1][0]), traffic.seconds[fold, cell]
    example = _example(model, fold, cell, velocity)
    if cause == SPEED:
        usual = float(traffic.usual[fold, cell, heading])
        if ways[heading] < 0.1 * ways.max():
            usual = float(np.average(traffic.usual[fold, cell], weights=ways))
        faster = f"{speed / usual:.1f}× faster than usual"
        widths = 100 / model.settings.analysed[0]
        return Finding(speed * widths, usual * widths, f"Moving {faster} here", f"moving {faster}", *example)
    if cause == DIRECTION:
        commonest = int(ways.argmax())
        turn = min((heading - commonest) % HEADINGS, (commonest - heading) % HEADINGS)
        way = "against the usual direction" if turn >= AGAINST else "in an unusual direction"
        degrees = 360 / HEADINGS
        return Finding(heading * degrees, commonest * degrees, f"Moving {way} here", way, *example)
    seen = float(traffic.seen[fold, cell])
    place = f"in a place where {'nothing usually moves' if seen < 0.1 else 'things seldom move'}"
    return Finding(seen, float(traffic.seen[fold].max()), f"Moving {place}", place, *example)


def _example(model: FullModel, fold: int, cell: int, velocity: np.ndarray) -> tuple[int, float, Box | None]:
    """The nearest in place and velocity together, or the empty scene if nothing ever moved."""
    rows = model.examples if fold == WHOLE else model.examples[model.examples["barred"] >> fold & 1 == 0]
    columns = model.settings.cells[0]
    if not len(rows):
        return int(model.normal.views.origins[0]), 0.0, _box(model, *divmod(cell, columns))
    down, across = np.divmod(rows["cell"].astype(int), columns)
    apart = np.hypot(down - cell // columns, across - cell % columns) / NEAR
    slower = np.linalg.norm(rows["velocity"] - velocity, axis=1) / (np.linalg.norm(velocity) / 2 + CRAWL)
    distances = np.hypot(apart, slower)
    row = int(distances.argmin())
    return int(rows["origin"][row]), float(distances[row]), _box(model, down[row], across[row])


def _kind(model: FullModel, reading: Reading, sources: np.ndarray) -> Finding:
    looks, patches, columns = model.normal.looks, reading.patches, model.settings.patches[0]
    distances, rows = looks.nearest(patches["vector"], reading.fold)
    down, across = np.divmod(patches["patch"].astype(int), columns)
    row, column = np.unravel_index(sources.argmax(), sources.shape)
    apart = np.hypot(2 * down + 0.5 - row, 2 * across + 0.5 - column)
    chosen = int((distances * (apart <= apart.min() + 3)).argmax())
    distance, found = float(distances[chosen]), looks.row(rows[chosen])
    top, left = divmod(int(found["patch"]), columns)
    return Finding(
        distance,
        looks.usual,
        "A new kind of thing: it looks unlike what usually moves in this scene",
        "and it looks unfamiliar",
        int(found["origin"]),
        distance,
        _box(model, 2 * top + 0.5, 2 * left + 0.5),
    )


def _stay(model: FullModel, reading: Reading, sources: np.ndarray) -> Finding:
    stays = model.normal.stays
    weights = cv2.resize(sources, reading.dwell.shape[::-1], interpolation=cv2.INTER_NEAREST) * reading.dwell
    y, x = map(int, np.unravel_index(weights.argmax(), weights.shape))
    seconds, usual = float(reading.dwell[y, x]), float(reading.longest[y, x])
    origin = int(stays.origins[y, x])
    stayed = origin >= 0 and usual >= 1 and reading.fold == WHOLE
    longest = whole_seconds(usual)
    before = f"nothing usually stays over {spoken(longest)}" if longest else "nothing usually stays"
    return Finding(
        seconds,
        usual,
        f"Something was left or has stayed still here for {spoken(seconds)}, where {before}",
        f"and something has stayed there for {spoken(seconds)}",
        origin if stayed else int(model.normal.views.origins[0]),
        seconds - usual,
        _box(model, (y - 0.5) / 2, (x - 0.5) / 2),
    )


def _box(model: FullModel, row: float, column: float) -> Box:
    middle = (np.array([column, row]) + 0.5) / model.settings.cells
    reach = BOX_CELLS / np.array(model.settings.cells)
    left, top, right, bottom = np.clip([*(middle - reach), *(middle + reach)], 0, 1).round(6).tolist()
    return left, top, right, bottom
