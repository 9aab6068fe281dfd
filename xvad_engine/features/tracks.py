"""Velocity averaged along each pixel's own path.

Swinging limbs average out, which leaves a body's true speed. What has no path (a flicker, a raindrop, a
ticking digit) never gathers weight.
"""

import math

import numpy as np

from xvad_engine.features.change import Change
from xvad_engine.features.kernels import kernel
from xvad_engine.features.settings import CELL_SIDE, Size

MEMORY_SECONDS = 0.36
LONGEST_STEP = 0.15  # slow footage is still averaged over a few frames
MIN_WEIGHT = 0.1
ESTABLISHED, LEAP = 0.3, 40  # an age, and pixels a second
SIDE = CELL_SIDE // 2


class Tracks:
    def __init__(self, size: Size) -> None:
        self._state = np.zeros((size[1] // 2, size[0] // 2, 3), np.float32)  # x and y velocity, and age
        self._spare = np.empty_like(self._state)
        self._shape = size[1] // CELL_SIDE, size[0] // CELL_SIDE
        self._filled = 0.0  # how much of the average's window lies inside this run

    def restart(self, *, eager: bool) -> None:
        self._state[:] = 0
        self._filled = 0.0 if eager else 1.0

    def step(self, change: Change | None, interval: float) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's velocity in pixels a second, and its weight from 0 to 1."""
        keep = math.exp(-min(interval, LONGEST_STEP) / MEMORY_SECONDS)
        self._filled = keep * self._filled + 1 - keep
        before, self._state, self._spare = self._state, self._spare, self._state
        _fade(before.reshape(-1, 3), self._state.reshape(-1, 3), np.float32(keep))
        sums = np.zeros((*self._shape, 3), np.float32)
        if change and change.moving is not None and change.origins is not None and change.own is not None:
            _advance(before, self._state, change.moving, change.origins, change.own, keep, interval, sums)
        # A run's first pairs have no past to confirm them, so they count for less.
        weights = sums[..., 2] / (SIDE * (self._filled + (1 - self._filled) / 3)) ** 2
        weights[weights < MIN_WEIGHT] = 0
        return sums[..., :2] / (self._filled * np.maximum(sums[..., 2:], 1e-9)), weights


@kernel
def _fade(before: np.ndarray, after: np.ndarray, keep: np.float32) -> None:
    for n in range(len(before)):
        kept = keep if before[n, 2] * keep >= 1e-6 else np.float32(0)  # subnormal numbers are slow
        for j in range(3):
            after[n, j] = before[n, j] * kept


@kernel
def _advance(
    before: np.ndarray,
    after: np.ndarray,
    moving: np.ndarray,
    origins: np.ndarray,
    own: np.ndarray,
    keep: float,
    interval: float,
    sums: np.ndarray,
) -> None:
    height, width = moving.shape
    for y in range(height):
        for x in range(width):
            if not moving[y, x] or not math.isfinite(own[y, x, 0] + own[y, x, 1]):
                continue
            across = min(max(x + origins[y, x, 0] / 2, 0), width - 1.001)
            down = min(max(y + origins[y, x, 1] / 2, 0), height - 1.001)
            left, top = int(across), int(down)
            u, v = across - left, down - top
            for j in range(3):
                upper = (1 - u) * before[top, left, j] + u * before[top, left + 1, j]
                lower = (1 - u) * before[top + 1, left, j] + u * before[top + 1, left + 1, j]
                after[y, x, j] = keep * ((1 - v) * upper + v * lower)
            right, low = -own[y, x, 0] / interval, -own[y, x, 1] / interval
            # Nothing leaps to several times its speed at once; something has crossed in front of it.
            scale = 1.0
            for track in (after[y, x], before[y, x]):
                if track[2] > ESTABLISHED:
                    most = 2 * math.sqrt(track[0] ** 2 + track[1] ** 2) / track[2] + LEAP
                    scale = min(most / math.sqrt(right**2 + low**2 + 1e-9), 1.0)
                    break
            after[y, x, 0] += (1 - keep) * scale * right
            after[y, x, 1] += (1 - keep) * scale * low
            after[y, x, 2] += 1 - keep
            weight = after[y, x, 2] ** 2
            sums[y // SIDE, x // SIDE, 0] += weight * after[y, x, 0]
            sums[y // SIDE, x // SIDE, 1] += weight * after[y, x, 1]
            sums[y // SIDE, x // SIDE, 2] += weight
