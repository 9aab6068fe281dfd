"""For how long each spot has held something that isn't the background."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.channels.views import changes_colour, colourfulness, gradients

LEVEL = 20  # by which a thing differs from the background, in any colour
STEADY = 12  # and by which it may waver and still be the same thing
FOLLOW_SECONDS = 8.0  # the background's memory
ABSORB_SECONDS = 60.0  # after which a thing is background, and so is reported once
PAUSE_SECONDS = 3.0  # that anything may stay, anywhere
APART_SECONDS = 5.0  # with nothing there, between two stays
NEW_LIGHT, NEW_START = 0.25, 0.1  # so much of the picture differing is the light, not a thing
CAPTION = 0.16  # of the picture's height
AROUND, SOLID = np.ones((3, 3), np.uint8), np.ones((2, 2), np.uint8)


@dataclass(frozen=True)
class Stays:
    # (2, height, width) seconds, at or beside each pixel of a glance: the second longest, and the longest.
    # Held-out footage meets the first of these, so that a stay never vouches for itself.
    longest: np.ndarray
    origins: np.ndarray  # (height, width) the training moment of the longest of all; -1 for none


class Dwell:
    """Two backgrounds: the present one, and what lay under the things that it has absorbed."""

    def __init__(self, glance: np.ndarray, view: np.ndarray | None) -> None:
        now = glance.astype(np.float32)
        self._ground, self._under, self._held = now.copy(), now.copy(), now.copy()
        self.seconds = np.zeros(glance.shape[:2], np.float32)
        if view is not None and not changes_colour(colourfulness(view), colourfulness(glance)):
            self._start_from(now, _relit(view.astype(np.float32), now))

    def _start_from(self, now: np.ndarray, view: np.ndarray) -> None:
        """What is plainly there at the start counts. What may be shade or sun doesn't."""
        differs = _differs(now, view, LEVEL)
        self._under = view = np.where(_gone(differs, differs, view, now)[..., None], now, view)
        if differs.mean() <= NEW_START:
            ratios = (now + 16) / (view + 16)
            shade = (np.ptp(ratios, axis=2) < 0.15) & (ratios[..., 1] > 0.55) & (ratios[..., 1] < 1.5)
            things = _blobs_with(differs & ~_captions(differs), differs * np.where(shade, -1, 2))
            self._ground[things] = view[things]

    def after_gap(self, glance: np.ndarray) -> "Dwell":
        """The light may be new. A thing that is still there is the same stay, and isn't reported afresh."""
        resumed, now = Dwell(glance, self._ground), glance.astype(np.float32)
        resumed.seconds = self.seconds * _differs(now, resumed._ground, LEVEL)
        return resumed

    def step(self, glance: np.ndarray, elapsed: float) -> None:
        now = glance.astype(np.float32)
        light = _light(self._ground, now)
        ground, under = self._ground * light, self._under * light
        off_ground, off_under = _differs(now, ground, LEVEL), _differs(now, under, LEVEL)
        thing = off_ground & off_under
        if thing.mean() > NEW_LIGHT:
            self._ground, self._under, self._held = now.copy(), now.copy(), now.copy()
            self.seconds = np.zeros_like(self.seconds)
            return
        steady = ~_anywhere(
            (now < cv2.erode(self._held, AROUND) - STEADY) | (now > cv2.dilate(self._held, AROUND) + STEADY)
        )
        # Someone walking past hides a thing for a moment. That sets it back a little, not to nothing.
        self.seconds = np.where(
            thing, np.where(steady, self.seconds + elapsed, 0.6 * self.seconds), 0.3 * self.seconds
        )
        self.seconds[self.seconds < 0.2] = 0
        self._held += (now - self._held) * np.where(steady, 0.3, self.seconds < 2)[..., None].astype(
            np.float32
        )

        rate = np.float32(1 - math.exp(-elapsed / FOLLOW_SECONDS))
        for layer, lit, off in ((self._ground, ground, off_ground), (self._under, under, off_under)):
            clear = cv2.dilate(off.view(np.uint8), AROUND)[..., None] == 0
            layer += rate * (np.where(clear, now, lit) - layer)
        if (settled := self.seconds > PAUSE_SECONDS / 2).any():
            gone = _gone(settled, thing, ground, now)
            self._ground[gone] = self._under[gone] = (now / light)[gone]
            self.seconds[gone] = 0
        if (old := self.seconds > ABSORB_SECONDS).any():
            whole = cv2.dilate(old.view(np.uint8), AROUND, iterations=2).view(bool)
            self._ground[whole], self.seconds[whole] = (now / light)[whole], 0


def _gone(mask: np.ndarray, differs: np.ndarray, ground: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The blobs of `mask` whose outline the background has and the picture lacks."""
    outline = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_GRADIENT, AROUND)
    return _blobs_with(mask, (0.7 * abs(gradients(ground)) - abs(gradients(now))) * outline)


def _captions(mask: np.ndarray) -> np.ndarray:
    """Strips along the top or bottom, where recorders write the time."""
    words = cv2.dilate(mask.view(np.uint8), np.ones((1, 5), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(words)
    top, width, height = boxes[:, 1:4].T / len(mask)
    return (((top + height < CAPTION) | (top > 1 - CAPTION)) & (width > 4 * height))[labels.astype(int)]


def _blobs_with(mask: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The blobs of `mask`, each with its rim, whose votes add up to more than nothing."""
    _, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), AROUND))
    return (np.bincount(labels.ravel(), votes.ravel()) > 0)[labels.astype(int)] & (labels > 0)


def _anywhere(mask: np.ndarray) -> np.ndarray:
    return mask[..., 0] | mask[..., 1] | mask[..., 2]


def _light(ground: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The gain from one to the other, by colour, smooth over more than any thing is wide."""
    height, width = now.shape[:2]
    ratios = cv2.resize(
        cv2.log((now + 8) / (ground + 8)), (width // 4, height // 4), interpolation=cv2.INTER_AREA
    )
    middles = cv2.medianBlur(cv2.convertScaleAbs(np.clip(ratios, -1.25, 1.25), alpha=100, beta=128), 11)
    return cv2.resize(cv2.exp((middles - np.float32(128)) / 100), (width, height))


def _relit(ground: np.ndarray, now: np.ndarray) -> np.ndarray:
    return ground * _light(ground, now)


def _differs(now: np.ndarray, ground: np.ndarray, level: float) -> np.ndarray:
    """Solidly, and by more than a shift of half a pixel explains."""
    low, high = (cv2.erode(ground, AROUND) + ground) / 2, (cv2.dilate(ground, AROUND) + ground) / 2
    darker, lighter = (
        cv2.dilate(cv2.erode(_anywhere(mask).view(np.uint8), SOLID), SOLID, anchor=(0, 0))
        for mask in (now < low - level, now > high + level)
    )
    return (darker > 0) | (lighter > 0)


class StayCounter:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._longest = np.zeros((2, *shape), np.float32)
        self._current, self._seen_at = np.zeros(shape, np.float32), np.zeros(shape)
        self._origins = np.full(shape, -1, np.int32)

    def add(self, seconds: np.ndarray, time: float, origin: int) -> None:
        near = cv2.dilate(seconds, AROUND, iterations=2)
        self._origins[near > np.maximum(np.maximum(self._longest[-1], self._current), 1)] = origin
        self._current = np.maximum(self._current, near)
        self._seen_at[near > 0] = time
        self._close(time - self._seen_at > APART_SECONDS)

    def end_video(self) -> None:
        self._close(True)

    def finish(self) -> Stays:
        return Stays(np.array([cv2.GaussianBlur(each, (0, 0), 1.5) for each in self._longest]), self._origins)

    def _close(self, ended: np.ndarray | bool) -> None:
        stay, (second, first) = self._current * ended, self._longest
        self._longest = np.array([np.maximum(second, np.minimum(first, stay)), np.maximum(first, stay)])
        self._current -= stay


def evidence(seconds: np.ndarray, longest: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(seconds / (longest + PAUSE_SECONDS), 1))
