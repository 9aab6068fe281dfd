"""The flow back end that needs no weights and no GPU."""

import threading
from collections.abc import Sequence

import cv2
import numpy as np

from xvad_engine.devices import CPU
from xvad_engine.flow.interface import FramePair
from xvad_engine.parallel import cores

CHANGE_LEVEL = 3  # grey levels, averaged over 3 × 3 pixels
CHANGE_REACH = np.ones((7, 7), np.uint8)  # fills in the plain inside of a moving thing


class DisFlow:
    """OpenCV's dense inverse search, kept only where the picture changed.

    Left alone, DIS smears a walker's motion over the flat, still ground around them.
    """

    device, batch = CPU, 8

    def __init__(self) -> None:
        self.threads = cores()
        self._local = threading.local()  # an estimator keeps its buffers between calls

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)

    def flows(self, pairs: Sequence[FramePair]) -> list[np.ndarray]:
        return [self._flow(*pair) for pair in pairs]

    def _flow(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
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
