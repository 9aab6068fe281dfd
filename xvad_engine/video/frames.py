"""What every kind of footage is read as."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.observer import Observer

NO_STAMP = -(2**63)
SKETCH_ROWS = 180  # at the least
HALVED_FROM = 1.5  # times the width that is wanted
COPY_TICKS = 90_000  # a second, in the timestamps of the copies that we write


class Moment(NamedTuple):
    frame: int  # zero-based, in presentation order
    time: float  # seconds since the first frame
    stamp: int = NO_STAMP  # the container's own timestamp, where it can be sought to


# The same record, for tables of moments in NumPy.
MOMENT_DTYPE = [("frame", "<i8"), ("time", "<f8"), ("stamp", "<i8")]


class Decoded(Protocol):
    """A frame whose pixels may be converted only as far as they are asked for."""

    @property
    def moment(self) -> Moment: ...

    @property
    def image(self) -> np.ndarray:
        """RGB, upright, with square pixels."""

    @property
    def size(self) -> tuple[int, int]: ...

    def sketch(self) -> np.ndarray:
        """Some of its pixels' brightness, enough to see that it changed."""

    def reduced(self, width: int) -> np.ndarray:
        """`image`, perhaps halved on the way to this width."""


@dataclass(frozen=True)
class Frame:
    moment: Moment
    image: np.ndarray

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def sketch(self) -> np.ndarray:
        return sketch_of(self.image[..., 1])

    def reduced(self, width: int) -> np.ndarray:
        return self.image


def sketch_of(plane: np.ndarray) -> np.ndarray:
    step = max(1, min(plane.shape) // SKETCH_ROWS)
    return np.ascontiguousarray(plane[::step, ::step])


@dataclass(frozen=True)
class VideoInfo:
    """What the first frames reveal. `duration` is the header's claim, fit only for display."""

    width: int
    height: int
    duration: float | None = None
    browser_type: str = ""  # the media type, if browsers play this file as it is and on our timeline
    stated_start: str = ""  # what its metadata says, as in `2027-01-02T01:00:00`; it should mean UTC


class Reader(Protocol):
    """Decodes in this process."""

    def probe(self, observer: Observer) -> VideoInfo: ...

    def digest(self, observer: Observer) -> str: ...

    def frames(self, observer: Observer) -> Iterator[Decoded]: ...

    def moments(self, observer: Observer) -> Iterator[Moment]:
        """Those of `frames`, without the cost of the pictures."""

    def frames_at(self, observer: Observer, moments: Iterable[Moment]) -> Iterator[Frame]:
        """The frames of these moments, in frame order."""


def too_short(name: str) -> InputError:
    return InputError(
        name, "fewer than two frames can be read, so there is no motion", "Use a longer, undamaged recording"
    )
