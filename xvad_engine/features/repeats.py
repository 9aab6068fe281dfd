"""Telling a picture that a recorder or an export has repeated from a scene that stands still.

Things slow down before they stop. Where plain motion is followed at once by none, the picture is the last one
again, and the motion that comes next has taken all the time since that one was first shown.
"""

from enum import Enum, auto

import cv2
import numpy as np

LEVEL = 16  # by which a pixel changes when something moves, and not when an encoder touches it up
MOTION = 30  # pixels
RESIDUE, MOST_RESIDUE = 0.1, 0.002  # of the motion before, and of the picture, that may change in a repeat
HOLD_SECONDS = 0.35  # after this, one or two things may really have stopped dead; shorter than a gap
FIRST_HOLD_SECONDS = 0.09  # for a video's first picture, before which no motion is known
THINGS, APART = 3, np.ones((15, 15), np.uint8)  # but this many don't, all at once


class Showing(Enum):
    NEW = auto()
    REPEATED = auto()
    RESUMED = auto()  # motion is back after repeats that were taken for stillness, so it may jump


class Repeats:
    def __init__(self) -> None:
        self._shown: np.ndarray | None = None
        self._held_until = 0.0
        # The last two changes, as one alone may be a cut, a keyframe or a clock's tick.
        self._changes: list[np.ndarray] = []
        self._counts = [0, MOTION]
        self._stalled = False

    def judge(self, sketch: np.ndarray, time: float) -> Showing:
        if self._shown is None or self._shown.shape != sketch.shape:
            self._shown, self._held_until = sketch, time + FIRST_HOLD_SECONDS
            return Showing.NEW
        change = cv2.threshold(cv2.absdiff(self._shown, sketch), LEVEL, 1, cv2.THRESH_BINARY)[1]
        count, last = cv2.countNonZero(change), self._counts[1]
        if last >= MOTION and count <= min(RESIDUE * last, MOST_RESIDUE * sketch.size):
            if time <= self._held_until:
                return Showing.REPEATED
            if min(self._counts) >= MOTION and self._changes[1:]:
                self._stalled = self._stalled or not self._were_many()
                return Showing.NEW if self._stalled else Showing.REPEATED
        resumed, self._stalled = self._stalled and count >= last / 2, False
        self._shown, self._held_until = sketch, time + HOLD_SECONDS
        self._changes, self._counts = [*self._changes[-1:], change], [last, count]
        return Showing.RESUMED if resumed else Showing.NEW

    def _were_many(self) -> bool:
        def things(change: np.ndarray) -> int:
            labels = cv2.connectedComponents(cv2.dilate(change, APART))[1]
            return int((np.bincount(labels[change > 0]) >= MOTION).sum())

        return min(map(things, self._changes)) >= THINGS
