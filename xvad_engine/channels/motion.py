"""How fast things move at each place, which way, and whether anything moves there at all."""

import math
from dataclasses import dataclass

import numpy as np

from xvad_engine.channels import FOLDS, WHOLE, place, taught
from xvad_engine.features.settings import Size

HEADINGS = 12
SPEEDS = 0.5 * 800 ** (np.arange(57) / 48)  # the edges of the bins, up to 1,200 pixels a second
CRAWL = 3.0  # pixels a second; added to both sides of a ratio of speeds, and the least that has a heading

REACH = 2.5  # cells over which traffic is shared
HEADING_BLUR = 0.3
BORROWED = 2.0  # seconds of traffic that a place borrows from three times as far
BRISK = 0.93  # the quantile of speed from which evidence starts
RACING = math.log(2)
UNTRODDEN = 0.3  # how much speed counts where the usual one is a guess
RARE_WAY = 0.03  # of a place's traffic


@dataclass(frozen=True)
class Traffic:
    brisk: np.ndarray  # (folds, cells, headings) pixels a second
    usual: np.ndarray  # (folds, cells, headings) the median speed
    seconds: np.ndarray  # (folds, cells, headings) of movement seen thereabouts
    seen: np.ndarray  # (folds, cells) seconds of movement in the cell itself, smoothed a little
    strange: np.ndarray  # (folds, cells) how surprising any movement is
    trodden: np.ndarray  # (folds, cells) 1 where traffic is known, down to 0 where nothing has moved


class TrafficCounter:
    def __init__(self, cells: Size) -> None:
        self._shape = cells[1], cells[0], HEADINGS, len(SPEEDS) - 1
        self._counts = np.zeros((FOLDS + 1, math.prod(self._shape)), np.float32)

    def add(self, motion: np.ndarray, interval: float, barred: int) -> None:
        speed, heading = polar(motion["velocity"])
        speed_bin = np.searchsorted(SPEEDS[1:-1], speed)
        bins = (motion["cell"].astype(int) * HEADINGS + heading) * self._shape[-1] + speed_bin
        self._counts[np.ix_(taught(barred), bins)] += motion["weight"] * np.float32(interval)

    def finish(self, view: np.ndarray) -> Traffic:
        counts = self._counts.reshape(-1, *self._shape)
        brisk, usual, seconds = (
            np.array(table, np.float32) for table in zip(*map(_summarise, counts), strict=True)
        )
        by_cell = counts.sum((3, 4))
        seen = np.array([place.blurred(fold).ravel() for fold in by_cell])
        strange = place.strangeness(by_cell).astype(np.float32)
        trodden = np.maximum(1 - strange / np.float32(place.STRANGEST), 0) ** 2
        strange[WHOLE] *= place.beyond_margin(by_cell, view)
        return Traffic(brisk, usual, seconds, seen, strange, trodden)


def polar(velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = velocity.astype(np.float32).T
    return np.hypot(x, y), np.rint(np.arctan2(y, x) * (HEADINGS / math.tau)).astype(int) % HEADINGS


def evidence(traffic: Traffic, fold: int, motion: np.ndarray) -> np.ndarray:
    """Of speed, direction and place, for each moving cell: logarithms of how far it is from usual."""
    cells, (speed, heading) = motion["cell"], polar(motion["velocity"])
    ways = traffic.seconds[fold, cells]
    too_fast = np.log((speed + CRAWL) / (traffic.brisk[fold, cells, heading] + CRAWL))
    wrong_way = np.log((RARE_WAY * ways.sum(1) + 1e-6) / (ways[np.arange(len(cells)), heading] + 0.1))
    going, known = np.minimum(speed / (2 * CRAWL), 1), traffic.trodden[fold, cells]
    # Ever less of a thing can be followed as it speeds up, so that what can must count for ever more.
    too_fast += 1.5 * np.maximum(too_fast - RACING, 0) ** 2
    too_fast *= UNTRODDEN + (1 - UNTRODDEN) * known
    found = too_fast, wrong_way * going * known, traffic.strange[fold, cells] * going
    return np.maximum(found, 0) * motion["weight"]


def _spread(counts: np.ndarray, sigma: float) -> np.ndarray:
    """Sums over each cell's surroundings, in which its own counts have weight 1."""
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(n), np.arange(n)) / sigma) ** 2)
        .round(6)
        .astype(np.float32)
        for n in counts.shape[:2]
    )
    flat = down @ counts.reshape(len(down), -1)
    return (across @ flat.reshape(*counts.shape[:2], -1)).reshape(counts.shape)


def _summarise(counts: np.ndarray) -> tuple[np.ndarray, ...]:
    near = _spread(counts, REACH)
    side = np.float32(math.exp(-0.5 / HEADING_BLUR**2))
    near = (near + side * (np.roll(near, 1, 2) + np.roll(near, -1, 2))) / (1 + 2 * side)
    any_way = counts.sum(2)
    far = _spread(any_way, 3 * REACH) + 1e-4 * any_way.mean((0, 1))
    far[..., -1] += 1e-9  # where nothing ever moved, no speed is too high
    mixed = near + BORROWED * (far / far.sum(-1, keepdims=True))[:, :, None]
    shares = np.cumsum(mixed, -1)
    shares /= shares[..., -1:]
    seconds, brisk = near.sum(-1), _quantile(shares, BRISK)
    overall = np.average(brisk, -1, seconds + 0.01, keepdims=True)
    tables = np.maximum(brisk, overall), _quantile(shares, 0.5), seconds
    return tuple(table.reshape(-1, HEADINGS) for table in tables)


def _quantile(shares: np.ndarray, share: float) -> np.ndarray:
    index = (shares < share).sum(-1, keepdims=True)
    above = np.take_along_axis(shares, index, -1)
    below = np.take_along_axis(shares, index - 1, -1) * (index > 0)
    return (SPEEDS[index] * (SPEEDS[1] / SPEEDS[0]) ** ((share - below) / (above - below)))[..., 0]
