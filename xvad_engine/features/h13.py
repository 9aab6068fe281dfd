"""Algorithm A2: one pair's flow to 13 descriptors a cell."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.features import kernels
from xvad_engine.features.settings import ACTIVITY_FLOOR, CELLS, DESCRIPTORS
from xvad_engine.limits import MAX_FPS

SIGMA_PER_DIAGONAL = 0.002  # §4.1
TEMPORAL_GAP = 0.2  # §4.2.3, seconds
MAGNITUDE_SAMPLES = 16  # §4.2.1, a cell
SAMPLE_BATCH = 8  # Algorithm A3 moves its sampling offset once a batch; Appendix A.4 gives the size
VELOCITIES, DEFORMATIONS = [0, 1, 2, 4, 5], slice(7, 12)


@dataclass(frozen=True)
class PairFeatures:
    """One row of `Features`."""

    interval: float
    descriptors: np.ndarray
    valid: np.ndarray
    directions: np.ndarray
    magnitudes: np.ndarray


@dataclass(frozen=True)
class Geometry:
    """What follows from the analysed picture's size."""

    width: int
    height: int

    @property
    def diagonal(self) -> float:
        return math.hypot(self.width, self.height)

    @property
    def pixels(self) -> int:
        """Of one cell."""
        return self.width * self.height // CELLS

    @property
    def sigma(self) -> float:
        return SIGMA_PER_DIAGONAL * self.diagonal

    @property
    def blur_radius(self) -> int:
        return math.ceil(3 * self.sigma)

    @property
    def dilation_radius(self) -> int:
        return math.ceil(self.sigma)

    def thresholds(self, activity: tuple[float, ...], interval: float) -> np.ndarray:
        """Equation 5 for each cell, in pixels a pair."""
        raised = np.array(activity or [0.0] * CELLS) * self.diagonal * interval
        return np.maximum(raised, ACTIVITY_FLOOR).astype(np.float32)

    def sampled(self, index: int) -> slice:
        """The pixels of a cell that the video's pair number `index` gives to Equation 5."""
        stride = self.pixels // MAGNITUDE_SAMPLES
        offset = index // SAMPLE_BATCH % stride
        return slice(offset, offset + MAGNITUDE_SAMPLES * stride, stride)


def describe_pair(
    flow: np.ndarray, interval: float, activity: tuple[float, ...] = (), index: int = 0
) -> PairFeatures:
    """h1 to h12 of the video's pair number `index`. `History` adds h13."""
    flow = np.ascontiguousarray(flow, np.float32)
    geometry = Geometry(flow.shape[1], flow.shape[0])
    speeds, active = np.empty((CELLS, geometry.pixels), np.float32), np.empty(flow.shape[:2], np.uint8)
    kernels.find_activity(flow, geometry.thresholds(activity, interval), speeds, active)
    magnitudes = speeds[:, geometry.sampled(index)].astype(np.float16)

    h, directions = np.zeros((CELLS, DESCRIPTORS)), np.zeros((CELLS, 1 + kernels.BINS))
    speeds.sort()
    kernels.describe_motion(flow, active, speeds, h, directions)

    blur, dilation = 2 * geometry.blur_radius + 1, 2 * geometry.dilation_radius + 1
    smooth = cv2.GaussianBlur(flow, (blur, blur), geometry.sigma, borderType=cv2.BORDER_REFLECT_101)
    support = cv2.dilate(active, np.ones((dilation, dilation), np.uint8))
    deformed = np.empty(CELLS, bool)
    kernels.describe_deformation(smooth, support, np.empty((4, geometry.pixels), np.float32), h, deformed)
    return finish_pair(geometry, interval, h, deformed, directions, magnitudes)


def finish_pair(
    geometry: Geometry,
    interval: float,
    h: np.ndarray,
    deformed: np.ndarray,
    directions: np.ndarray,
    magnitudes: np.ndarray,
) -> PairFeatures:
    """From pixels a pair to the paper's units, with validity flags."""
    h[:, VELOCITIES] /= geometry.diagonal * interval  # Equation 2
    h[:, DEFORMATIONS] /= interval  # Equation 3's D cancels Equation 2's
    valid = np.zeros(h.shape, bool)
    valid[:, :7] = np.rint(h[:, 3:4] * geometry.pixels) >= kernels.MIN_SUPPORT
    valid[:, DEFORMATIONS] = deformed[:, None]
    return PairFeatures(interval, h.astype(np.float32), valid, directions.astype(np.float32), magnitudes)


class History:
    """The direction distributions of an unbroken run of pairs, which h13 looks back on."""

    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=round(TEMPORAL_GAP * MAX_FPS))

    def complete(self, pair: PairFeatures) -> None:
        """Fill in the pair's h13, once Δ pairs have gone before it."""
        # The inner rounding keeps float noise from deciding a tie, as at 12.5 frames a second.
        gap = max(1, round(round(TEMPORAL_GAP / pair.interval, 3)))
        directions = pair.directions.astype(np.float64)
        if len(self._recent) >= gap:
            pair.descriptors[:, 12] = _jensen_shannon(directions, self._recent[-gap])
            pair.valid[:, 12] = True
        self._recent.append(directions)


def _jensen_shannon(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Equation 7, for each row."""
    both = np.stack([p, q])
    ratio = np.where(both > 0, both / np.maximum((p + q) / 2, 1e-12), 1)
    return np.maximum((both * np.log(ratio)).sum((0, 2)) / (2 * math.log(2)), 0)
