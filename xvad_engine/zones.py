"""Parts of the picture to ignore, and the cells that they stand for."""

from collections.abc import Sequence

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box, Size

MOST_ZONES, MOST_CORNERS = 50, 50
COVER = 0.25  # of a cell, from which it is ignored
PROBES = 6  # each way in a cell

Zone = tuple[tuple[float, float], ...]  # a polygon's corners, as x and y in fractions of the picture


def check_zones(zones: Sequence[Zone]) -> None:
    if len(zones) > MOST_ZONES or any(len(zone) > MOST_CORNERS for zone in zones):
        remedy = f"Draw at most {MOST_ZONES}, with up to {MOST_CORNERS} corners each"
        raise InputError("Zones", "there are too many", remedy)
    if not all(
        len(zone) >= 3 and all(0 <= value <= 1 for corner in zone for value in corner) for zone in zones
    ):
        raise InputError("Zones", "one is not a shape within the picture", "Draw it again")


def ignored_cells(zones: Sequence[Zone], grid: Box, shape: Size) -> np.ndarray:
    """(rows, columns). A zone too small to cover any cell takes the ones that it covers most."""
    xs, ys = (
        (np.arange(n * PROBES) + 0.5) / (n * PROBES) * end for n, end in zip(shape, grid[2:], strict=True)
    )
    ignored = np.zeros(shape[::-1], bool)
    for zone in zones:
        inside = np.zeros((len(ys), len(xs)), bool)
        for (x0, y0), (x1, y1) in zip(zone, (*zone[1:], zone[0]), strict=True):
            if y0 != y1:
                crossed = (y0 > ys) != (y1 > ys)
                inside ^= crossed[:, None] & (xs < (x0 + (ys - y0) * (x1 - x0) / (y1 - y0))[:, None])
        cover = inside.reshape(shape[1], PROBES, shape[0], PROBES).mean((1, 3))
        if not cover.any():
            x, y = np.minimum(np.mean(zone, 0) / grid[2:] * shape, np.subtract(shape, 1)).astype(int)
            cover[y, x] = 1
        ignored |= cover >= min(COVER, 0.6 * cover.max())
    return ignored
