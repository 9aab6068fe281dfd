"""Algorithm A1: which frames are compared with which, and at what size."""

import statistics
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.features.settings import Settings
from xvad_engine.flow.interface import FlowEstimator
from xvad_engine.video.footage import MAX_FPS, MIN_FPS, Frame, Moment

BLACK_LEAD = 8  # Algorithm A1: a first frame with a lower mean intensity is dropped
GAP_SECONDS, GAP_INTERVALS = 0.5, 4  # a pause longer than both is a gap in the recording


@dataclass(frozen=True)
class Pair:
    earlier: np.ndarray
    later: np.ndarray
    interval: float
    index: int  # among the video's pairs
    opens_run: bool  # the first pair of the video, or after a gap


class Pairing:
    def __init__(self, name: str, settings: Settings, estimator: FlowEstimator) -> None:
        self._name, self._settings, self._estimator = name, settings, estimator
        self._previous: tuple[Moment, np.ndarray] | None = None
        self._intervals: deque[float] = deque(maxlen=15)
        self._count = 0
        self._unbroken = False
        self.black_lead = False

    def push(self, frame: Frame) -> Pair | None:
        """The pair that ends at this frame, if there is one."""
        image = self._fit_to_size(frame.image)
        if frame.moment.frame == 0 and image.mean() < BLACK_LEAD:
            self.black_lead = True
            return None
        if self._previous is None:
            self._previous = frame.moment, self._estimator.prepare(image)
            return None

        moment, earlier = self._previous
        interval = round(frame.moment.time - moment.time, 9)
        if interval < 0.5 / MAX_FPS:  # a repeated timestamp: no speed can be had from it
            return None
        later = self._estimator.prepare(image)
        self._previous = frame.moment, later
        if self._is_gap(interval):
            self._unbroken = False
            return None
        pair = Pair(earlier, later, interval, self._count, not self._unbroken)
        self._count += 1
        self._unbroken = True
        return pair

    def _is_gap(self, interval: float) -> bool:
        usual = statistics.median_low(self._intervals or [interval])
        self._intervals.append(interval)
        return interval > min(max(GAP_SECONDS, GAP_INTERVALS * usual), 1 / MIN_FPS)

    def _fit_to_size(self, image: np.ndarray) -> np.ndarray:
        settings = self._settings
        size = image.shape[1], image.shape[0]
        if size != (settings.width, settings.height):
            settings.check_shape(self._name, size)
            image = cv2.resize(image, (settings.width, settings.height), interpolation=cv2.INTER_AREA)
        width, height = settings.analysed
        return image[:height, :width]
