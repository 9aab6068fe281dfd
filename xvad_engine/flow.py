"""Dense optical flow, behind one interface."""

import threading
from typing import Protocol

import cv2
import numpy as np

CHANGE_LEVEL = 3  # grey levels, averaged over 3 × 3 pixels
CHANGE_REACH = np.ones((7, 7), np.uint8)  # fills in the plain inside of a moving thing


class FlowEstimator(Protocol):
    def prepare(self, image: np.ndarray) -> np.ndarray:
        """Whatever is worth computing once for an RGB frame."""

    def flow(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """(H, W, 2) float32 pixels, x right and y down, between two prepared frames. Thread-safe."""


class DisFlow:
    """OpenCV's dense inverse search, kept only where the picture changed.

    Left alone, DIS smears a walker's motion over the flat, still ground around them.
    """

    def __init__(self) -> None:
        self._local = threading.local()  # an estimator keeps its buffers between calls

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)

    def flow(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        changed = cv2.blur(cv2.absdiff(earlier, later), (3, 3)) > CHANGE_LEVEL
        gated = np.zeros((*earlier.shape, 2), np.float32)
        if changed.any():
            flow = self._dis().calc(earlier, later, None)  # type: ignore[call-overload]
            cv2.copyTo(flow, cv2.dilate(changed.view(np.uint8), CHANGE_REACH), gated)
        return gated

    def _dis(self) -> cv2.DISOpticalFlow:
        if not hasattr(self._local, "dis"):
            self._local.dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            # The preset stops at a quarter of the picture's size, which loses small people.
            self._local.dis.setFinestScale(1)
        return self._local.dis


ESTIMATORS: dict[str, type[FlowEstimator]] = {"dis": DisFlow}
