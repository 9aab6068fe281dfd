"""The forms in which the full method looks at one frame."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from xvad_engine.features.settings import GLANCE_SCALE, PATCH_SIDE

SPECK = 5  # pixels; a median this wide removes raindrops, gnats and the strokes of an overlay
SPECK_LEVEL = 16
SPECKLED_SHARE = 0.04  # of the patches; crowds and leaves reach 0.01
SHARP = 0.55  # the share of its contrast that an edge in focus crosses within four pixels
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
BESIDE, THIN, SWAY = (np.ones((side, side), np.uint8) for side in (3, SPECK, 7))


def shrink(image: np.ndarray, factor: int) -> np.ndarray:
    size = image.shape[1] // factor, image.shape[0] // factor
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


@cache
def coordinates(height: int, width: int) -> np.ndarray:
    """Each element's own x and y. The array is shared, so never write to it."""
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)


class Form:
    def __init__(self, grey: np.ndarray, prepare_flow: Callable[[np.ndarray], np.ndarray]) -> None:
        self._grey, self._prepare_flow, self.half = grey, prepare_flow, shrink(grey, 2)
        self._prepared: np.ndarray | None = None

    def for_flow(self) -> np.ndarray:
        if self._prepared is None:
            self._prepared = self._prepare_flow(cv2.cvtColor(self._grey, cv2.COLOR_GRAY2RGB))
        return self._prepared


class Picture:
    def __init__(self, colour: np.ndarray, prepare_flow: Callable[[np.ndarray], np.ndarray]) -> None:
        self._colour, self._prepare_flow = colour, prepare_flow
        self.grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
        self._cleaned: Form | None = None
        self._plain = Form(self.grey, prepare_flow)

    def form(self, *, cleaned: bool) -> Form:
        if not cleaned:
            return self._plain
        if self._cleaned is None:
            grey = cv2.medianBlur(cv2.morphologyEx(self.grey, cv2.MORPH_OPEN, THIN), SPECK)
            self._cleaned = Form(grey, self._prepare_flow)
        return self._cleaned

    def glance(self) -> np.ndarray:
        return shrink(cv2.medianBlur(shrink(self._colour, 2), SPECK), GLANCE_SCALE // 2)


def is_speckled(earlier: Picture, later: Picture) -> bool:
    """As by rain or snow: many patches have a thin mark that was nowhere near a moment ago."""
    before, after = earlier.grey, later.grey
    needed, difference = SPECKLED_SHARE * after.size / PATCH_SIDE**2, cv2.absdiff(before, after)
    if np.count_nonzero(difference > SPECK_LEVEL) < needed:  # every mark is among these
        return False
    new = cv2.max(cv2.subtract(after, cv2.dilate(before, SWAY)), cv2.subtract(cv2.erode(before, SWAY), after))
    marks = cv2.threshold(new, SPECK_LEVEL, 255, cv2.THRESH_BINARY)[1]
    if cv2.countNonZero(marks) < needed:
        return False
    solid = shrink(cv2.erode(difference, THIN) // SPECK_LEVEL * np.uint8(16), PATCH_SIDE) > 0
    marked = (shrink(marks, PATCH_SIDE) > 0) & (cv2.dilate(solid.view(np.uint8), BESIDE) == 0)
    return bool(marked.mean() > SPECKLED_SHARE)
