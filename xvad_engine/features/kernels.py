"""The per-pixel loops of Algorithm A2, compiled. Everything here is in pixels per pair."""

import math

import numpy as np
from numba import njit

from xvad_engine.features.settings import CELLS, GRID

MIN_SUPPORT = 8  # §4.2.2: fewer pixels make a group of descriptors invalid
TAIL_PERCENT = 1  # §4.2.2
BINS = 8  # §4.2.3

kernel = njit(nogil=True, cache=True, error_model="numpy")


@kernel
def find_activity(flow: np.ndarray, thresholds: np.ndarray, speeds: np.ndarray, active: np.ndarray) -> None:
    """Fill `speeds` (cells, pixels of a cell) and the mask `active` (H, W)."""
    height, width = flow.shape[0] // GRID, flow.shape[1] // GRID
    for cell in range(CELLS):
        top, left = cell // GRID * height, cell % GRID * width
        threshold = thresholds[cell]
        for y in range(height):
            vectors = flow[top + y, left : left + width].reshape(2 * width)
            speed_row = speeds[cell, y * width : (y + 1) * width]
            active_row = active[top + y, left : left + width]
            for x in range(width):
                u, v = vectors[2 * x], vectors[2 * x + 1]
                speed = np.sqrt(u * u + v * v)
                speed_row[x] = speed
                active_row[x] = speed > threshold


@kernel
def _tail_size(count: int) -> int:
    return min(max((count * TAIL_PERCENT + 99) // 100, MIN_SUPPORT), count)


@kernel
def _quantile(ascending: np.ndarray, q: float) -> float:
    position = q * (len(ascending) - 1)
    low = int(position)
    return ascending[low] + (position - low) * (ascending[low + 1] - ascending[low])


@kernel
def _tail_mean(values: np.ndarray, sign: float, best: np.ndarray) -> float:
    """The mean of the largest (sign 1) or smallest (sign -1) values. `best` is scratch."""
    size = _tail_size(len(values))
    for i in range(size):
        best[i] = -np.inf
    for value in values:
        value *= sign
        if value > best[0]:
            # Replace the root of a min-heap of the best so far.
            parent, child = 0, 1
            while child < size:
                if child + 1 < size and best[child + 1] < best[child]:
                    child += 1
                if best[child] >= value:
                    break
                best[parent] = best[child]
                parent, child = child, 2 * child + 1
            best[parent] = value
    total = 0.0
    for i in range(size):
        total += best[i]
    return sign * total / size


@kernel
def describe_motion(
    flow: np.ndarray, active: np.ndarray, speeds: np.ndarray, h: np.ndarray, directions: np.ndarray
) -> None:
    """Fill h1 to h7 and Equation 6's distribution. Each row of `speeds` is sorted."""
    height, width = flow.shape[0] // GRID, flow.shape[1] // GRID
    for cell in range(CELLS):
        top, left = cell // GRID * height, cell % GRID * width
        histogram = directions[cell, 1:]
        count, sum_u, sum_v, sum_speed = 0, 0.0, 0.0, 0.0
        for y in range(top, top + height):
            for x in range(left, left + width):
                if active[y, x]:
                    u, v = flow[y, x, 0], flow[y, x, 1]
                    speed = np.sqrt(u * u + v * v)
                    count += 1
                    sum_u += u
                    sum_v += v
                    sum_speed += speed
                    position = math.atan2(v, u) * (BINS / (2 * math.pi)) + BINS
                    low = int(position)
                    histogram[low % BINS] += speed * (low + 1 - position)
                    histogram[(low + 1) % BINS] += speed * (position - low)

        share = count / (height * width)
        h[cell, 3] = share
        directions[cell, 0] = 1 - share
        for i in range(BINS):
            histogram[i] *= share / (sum_speed + 1e-12)
        if count >= MIN_SUPPORT:
            moving = speeds[cell, height * width - count :]
            tail = _tail_size(count)
            h[cell, 0], h[cell, 1] = _quantile(moving, 0.5), _quantile(moving, 0.9)
            for i in range(count - tail, count):
                h[cell, 2] += moving[i] / tail
            h[cell, 4], h[cell, 5] = sum_u / count, sum_v / count
            h[cell, 6] = math.hypot(sum_u, sum_v) / (sum_speed + 1e-12)


@kernel
def describe_deformation(
    smooth: np.ndarray, support: np.ndarray, scratch: np.ndarray, h: np.ndarray, valid: np.ndarray
) -> None:
    """Fill h8 to h12 (Equations 3 and 4) and say where they are valid. `scratch` is (4, pixels of a cell)."""
    last_y, last_x = smooth.shape[0] - 1, smooth.shape[1] - 1
    height, width = smooth.shape[0] // GRID, smooth.shape[1] // GRID
    divergence, curl, shear, best = scratch[0], scratch[1], scratch[2], scratch[3]
    for cell in range(CELLS):
        top, left = cell // GRID * height, cell % GRID * width
        count = 0
        for y in range(top, top + height):
            up, down = max(y - 1, 0), min(y + 1, last_y)
            per_y = np.float32(0.5 if down - up == 2 else 1)  # central inside, one-sided at the border
            for x in range(left, left + width):
                if support[y, x]:
                    before, after = max(x - 1, 0), min(x + 1, last_x)
                    per_x = np.float32(0.5 if after - before == 2 else 1)
                    j11 = (smooth[y, after, 0] - smooth[y, before, 0]) * per_x
                    j21 = (smooth[y, after, 1] - smooth[y, before, 1]) * per_x
                    j12 = (smooth[down, x, 0] - smooth[up, x, 0]) * per_y
                    j22 = (smooth[down, x, 1] - smooth[up, x, 1]) * per_y
                    divergence[count], curl[count] = j11 + j22, j21 - j12
                    shear[count] = np.sqrt((j11 - j22) * (j11 - j22) + (j12 + j21) * (j12 + j21))
                    count += 1

        valid[cell] = count >= MIN_SUPPORT
        if valid[cell]:
            h[cell, 7] = _tail_mean(divergence[:count], -1.0, best)
            h[cell, 8] = _tail_mean(divergence[:count], 1.0, best)
            h[cell, 9] = _tail_mean(curl[:count], -1.0, best)
            h[cell, 10] = _tail_mean(curl[:count], 1.0, best)
            h[cell, 11] = _tail_mean(shear[:count], 1.0, best)
