"""Algorithm A1, for either method: which frames are compared with which, and at what size."""

import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from xvad_engine.features.settings import Settings, Size
from xvad_engine.video.footage import MAX_FPS, MIN_FPS, Frame, Moment

BLACK_LEAD = 8  # Algorithm A1: a first frame with a lower mean intensity is dropped
GAP_SECONDS, GAP_INTERVALS = 0.5, 4  # a pause longer than both is a gap in the recording
FULL_INTERVAL = 0.075  # the full method passes over frames that come sooner, unless they jump in brightness
JUMP_LEVEL = 20


@dataclass(frozen=True)
class Pair:
    moment: Moment  # of the later frame
    earlier: Any  # as the method prepared them
    later: Any
    interval: float
    index: int  # among the video's pairs
    opens_run: bool  # the first pair of the video, or after a gap


class Pairing:
    def __init__(self, name: str, settings: Settings, prepare: Callable[[np.ndarray], Any]) -> None:
        self._name, self._settings, self._prepare = name, settings, prepare
        self._previous: tuple[Moment, Any] | None = None
        self._brightness = 0.0
        self._intervals: deque[float] = deque(maxlen=15)
        self._count = 0
        self._unbroken = False
        self.black_lead = False

    def push(self, frame: Frame) -> Pair | None:
        """The pair that ends at this frame, if there is one."""
        if self._settings.is_full and self._is_too_soon(frame):
            return None
        image = self._fit_to_size(frame.image)
        if frame.moment.frame == 0 and image.mean() < BLACK_LEAD:
            self.black_lead = True
            return None
        if self._previous is None:
            self._previous = frame.moment, self._prepare(image)
            return None

        moment, earlier = self._previous
        interval = round(frame.moment.time - moment.time, 9)
        if interval < 0.5 / MAX_FPS:  # a repeated timestamp: no speed can be had from it
            return None
        later = self._prepare(image)
        self._previous = frame.moment, later
        if self._is_gap(interval):
            self._unbroken = False
            return None
        pair = Pair(frame.moment, earlier, later, interval, self._count, not self._unbroken)
        self._count += 1
        self._unbroken = True
        return pair

    def _is_too_soon(self, frame: Frame) -> bool:
        step = max(1, min(frame.image.shape[:2]) // 16)
        brightness = float(frame.image[::step, ::step].mean())
        soon = self._previous and frame.moment.time - self._previous[0].time < FULL_INTERVAL
        if soon and abs(brightness - self._brightness) < JUMP_LEVEL:
            return True
        self._brightness = brightness
        return False

    def _is_gap(self, interval: float) -> bool:
        usual = statistics.median_low(self._intervals or [interval])
        self._intervals.append(interval)
        return interval > min(max(GAP_SECONDS, GAP_INTERVALS * usual), 1 / MIN_FPS)

    def _fit_to_size(self, image: np.ndarray) -> np.ndarray:
        settings = self._settings
        settings.check_shape(self._name, (image.shape[1], image.shape[0]))
        if settings.is_full:
            return stretch(image, settings.analysed)
        if image.shape[:2] != (settings.height, settings.width):
            image = cv2.resize(image, (settings.width, settings.height), interpolation=cv2.INTER_AREA)
        width, height = settings.analysed
        return image[:height, :width]


def stretch(image: np.ndarray, size: Size) -> np.ndarray:
    """A new array. Halving by area is several times quicker than any other factor, and as clean."""
    while image.shape[1] >= 1.5 * size[0]:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
