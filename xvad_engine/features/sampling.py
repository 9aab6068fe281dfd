"""Algorithm A1, for either method: which frames are compared with which, and at what size."""

import statistics
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.durations import clock, spoken
from xvad_engine.features.repeats import Repeats, Showing
from xvad_engine.features.settings import Settings, Size
from xvad_engine.limits import MAX_FPS, MIN_FPS
from xvad_engine.observer import Observer
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import HALVED_FROM, Decoded, Moment

BLACK_LEAD = 8  # Algorithm A1: a first frame with a lower mean intensity is dropped
BLANK_LEVEL, BLANK_SECONDS = 24, 10.0  # so are those after it with nothing in them, for a while
GAP_SECONDS, GAP_INTERVALS = 0.5, 4  # a pause longer than both is a gap in the recording
FULL_INTERVAL = 0.075  # the full method passes over frames that come sooner, unless they jump in brightness
JUMP_LEVEL = 20
FROZEN_SECONDS = 5.0


@dataclass(frozen=True)
class Shot:
    """What becomes of a frame."""

    moment: Moment
    image: np.ndarray | None = None  # at the working size; None if the frame is passed over
    interval: float = 0.0  # since the last image; 0 if the two are no pair
    opens_run: bool = False  # the first pair of the video, or after a gap
    black_lead: bool = False


class Sampler:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings, self._repeats = name, settings, Repeats()
        self._previous: Moment | None = None
        self._brightness = 0.0
        self._intervals: deque[float] = deque(maxlen=15)
        self._unbroken = self._resumed = False
        self.frozen = 0.0, 0.0  # how long its longest freeze is, and when that starts

    def push(self, frame: Decoded) -> Shot:
        moment, previous = frame.moment, self._previous
        self._settings.check_shape(self._name, frame.size)
        if moment.frame == 0 and self._fit_to_size(frame).mean() < BLACK_LEAD:
            return Shot(moment, black_lead=True)
        if previous is None and moment.time < BLANK_SECONDS and frame.image.max() < BLANK_LEVEL:
            return Shot(moment)

        showing = self._repeats.judge(sketch := frame.sketch(), moment.time)
        self._resumed |= showing is Showing.RESUMED
        interval = round(moment.time - previous.time, 9) if previous else 0.0
        if previous and showing is Showing.REPEATED:
            self.frozen = max(self.frozen, (interval, previous.time))
            return Shot(moment)
        if self._settings.is_full and self._is_too_soon(moment, cv2.mean(sketch)[0]):
            return Shot(moment)
        if previous and interval < 0.5 / MAX_FPS:  # a repeated timestamp: no speed can be had from it
            return Shot(moment)

        image, resumed = self._fit_to_size(frame), self._resumed
        self._previous, self._resumed = moment, False
        if previous is None or resumed or self._is_gap(interval):
            self._unbroken = False
            return Shot(moment, image)
        opens_run, self._unbroken = not self._unbroken, True
        return Shot(moment, image, interval, opens_run)

    def _is_too_soon(self, moment: Moment, brightness: float) -> bool:
        soon = self._previous and moment.time - self._previous.time < FULL_INTERVAL
        if soon and abs(brightness - self._brightness) < JUMP_LEVEL:
            return True
        self._brightness = brightness
        return False

    def _is_gap(self, interval: float) -> bool:
        usual = statistics.median_low(self._intervals or [interval])
        self._intervals.append(interval)
        return interval > min(max(GAP_SECONDS, GAP_INTERVALS * usual), 1 / MIN_FPS)

    def _fit_to_size(self, frame: Decoded) -> np.ndarray:
        settings = self._settings
        if settings.is_full:
            return stretch(frame, settings.analysed)
        image = frame.image
        if image.shape[:2] != (settings.height, settings.width):
            image = cv2.resize(image, (settings.width, settings.height), interpolation=cv2.INTER_AREA)
        width, height = settings.analysed
        return image[:height, :width]


def sample(
    observer: Observer, footage: Footage, settings: Settings, last_frame: int | None
) -> Iterator[Shot]:
    """A task. Only the pictures that are analysed leave the helper, and those at the working size."""
    sampler = Sampler(footage.name, settings)
    for frame in footage.reader().frames(observer):
        yield sampler.push(frame)
        if frame.moment.frame == last_frame:
            return
    seconds, start = sampler.frozen
    if seconds > FROZEN_SECONDS:
        observer.note(
            f"{footage.name}: the picture is frozen for {spoken(seconds)} from {clock(start)}. "
            "That is taken as a gap in the recording."
        )


def stretch(frame: Decoded, size: Size) -> np.ndarray:
    """A new array. Halving by area is several times quicker than any other factor, and as clean."""
    image = frame.reduced(size[0])
    while image.shape[1] >= HALVED_FROM * size[0]:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
