"""What every kind of footage offers the later stages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from xvad_engine.errors import InputError
from xvad_engine.observer import Observer

if TYPE_CHECKING:
    import numpy as np

NO_STAMP = -(2**63)
MIN_SIDE = 32  # Equation 5 samples 16 pixels from each of 8 × 8 cells
COPY_TICKS = 90_000  # a second, in the timestamps of the copies that we write
MIN_FPS, MAX_FPS = 0.1, 1000.0


class Moment(NamedTuple):
    frame: int  # zero-based, in presentation order
    time: float  # seconds since the first frame
    stamp: int = NO_STAMP  # the container's own timestamp, where it can be sought to


# The same record, for tables of moments in NumPy.
MOMENT_DTYPE = [("frame", "<i8"), ("time", "<f8"), ("stamp", "<i8")]


@dataclass(frozen=True)
class Frame:
    moment: Moment
    image: "np.ndarray"  # RGB, upright, square pixels


@dataclass(frozen=True)
class VideoInfo:
    """What the first frames reveal. `duration` is the header's claim, fit only for display."""

    width: int
    height: int
    duration: float | None = None
    browser_type: str = ""  # the media type, if browsers play this file as it is and on our timeline


class Footage(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def path(self) -> str | None: ...

    def probe(self) -> VideoInfo: ...

    def digest(self) -> str: ...

    def frames(self, observer: Observer) -> Iterator[Frame]: ...

    def frames_at(self, moments: Iterable[Moment]) -> Iterator[Frame]:
        """The frames of these moments, in frame order."""


def check_size(name: str, width: int, height: int) -> None:
    if min(width, height) < MIN_SIDE:
        raise InputError(
            name,
            f"the picture is only {width}×{height} pixels",
            f"Use footage of at least {MIN_SIDE}×{MIN_SIDE}",
        )


def check_rate(name: str, fps: float | None) -> None:
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(
            name,
            f"{fps:g} is not a usable frame rate",
            f"Give one from {MIN_FPS:g} to {MAX_FPS:g} frames a second",
        )


def too_short(name: str) -> InputError:
    return InputError(
        name, "fewer than two frames can be read, so there is no motion", "Use a longer, undamaged recording"
    )
