"""Equation 5: how fast a pixel must move, in each cell, to count as moving."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.features.settings import ACTIVITY_FLOOR, CELLS, Settings
from xvad_engine.reference.training import Training

TARGET_PAIRS = 5000  # §4.2.1
MAD_TO_SIGMA = 1.4826


def median_and_spread(values: np.ndarray) -> tuple[float, float]:
    """The median, and the MAD scaled to compare with a standard deviation."""
    values = values.astype(np.float64)
    median = float(np.median(values))
    return median, MAD_TO_SIGMA * float(np.median(np.abs(values - median)))


def with_activity(settings: Settings, training: Sequence[Training]) -> Settings:
    """The settings to describe this footage with: the same ones, if the floor decides in every cell."""
    if settings.is_full:
        return settings
    pairs = sum(len(chunk.intervals) for item in training for chunk in item.chunks(PaperFeatures))
    if not pairs:
        return settings
    stride = max(1, pairs // TARGET_PAIRS)
    magnitudes, intervals = [], []
    for item in training:
        seen = 0
        for chunk in item.chunks(PaperFeatures):
            chosen = slice(-seen % stride, None, stride)
            magnitudes.append(chunk.magnitudes[chosen].copy())
            intervals.append(chunk.intervals[chosen])
            seen += len(chunk.intervals)

    pixels = np.concatenate(magnitudes)
    per_pixel = 1 / (settings.diagonal * np.concatenate(intervals))  # Equation 2
    floor = ACTIVITY_FLOOR * np.median(per_pixel)
    activity = []
    for cell in range(CELLS):
        median, spread = median_and_spread(pixels[:, cell] * per_pixel[:, None])
        activity.append(median + 3 * spread if median + 3 * spread > floor else 0.0)
    return replace(settings, activity=tuple(activity) if any(activity) else ())
