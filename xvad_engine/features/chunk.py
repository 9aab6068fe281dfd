"""Features of a stretch of one video: all that a fit or a score needs of its pixels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO, ClassVar, Self, TypeVar

import numpy as np

from xvad_engine.archive import read_archive, write_archive
from xvad_engine.video.frames import Moment

T = TypeVar("T")

CHUNK_FRAMES = 256  # so a stored chunk's number says which frames it holds
EMBEDDING = 384
# A cell in which something moves: how fast, in pixels a second, and how much of the cell does.
MOTION = np.dtype([("frame", "<i4"), ("cell", "<u2"), ("velocity", "<f2", 2), ("weight", "<f2")])
PATCH = np.dtype([("frame", "<i4"), ("patch", "<u2"), ("grain", "u1"), ("vector", "i1", EMBEDDING)])


@dataclass(frozen=True)
class Features:
    timeline: np.ndarray  # a moment for every decoded frame, analysed or not
    analysed: np.ndarray  # (frames,) bool: a pair ends at this frame
    intervals: np.ndarray  # (pairs,) δt in seconds

    # Arrays whose rows name their frame. Any other that a method adds has a row for each pair.
    SPARSE: ClassVar[tuple[str, ...]] = ()

    @property
    def moments(self) -> np.ndarray:
        """Where each pair ends."""
        return self.timeline[self.analysed]

    def between(self, first: int, last: int | None) -> Self:
        def inside(table: np.ndarray) -> np.ndarray:
            return (table["frame"] >= first) & (table["frame"] <= (np.inf if last is None else last))

        frames = inside(self.timeline)
        if frames.all():
            return self
        kept = {"timeline": frames, "analysed": frames} | {n: inside(getattr(self, n)) for n in self.SPARSE}
        return replace(self, **{k: v[kept.get(k, frames[self.analysed])] for k, v in vars(self).items()})

    def write(self, file: IO[bytes], *, compress: bool) -> None:
        write_archive(file, "features", vars(self), compress=compress)

    @staticmethod
    def read(file: IO[bytes]) -> "Features":
        arrays, _ = read_archive(file, "features")
        return (PaperFeatures if "descriptors" in arrays else FullFeatures)(**arrays)


@dataclass(frozen=True)
class PaperFeatures(Features):
    descriptors: np.ndarray  # (pairs, cells, 13) float32, H13
    valid: np.ndarray  # (pairs, cells, 13) bool
    directions: np.ndarray  # (pairs, cells, 9) float32, Equation 6
    magnitudes: np.ndarray  # (pairs, cells, 16) float16 pixels, for Equation 5


@dataclass(frozen=True)
class Sample:
    """One pair of `FullFeatures`."""

    moment: Moment
    interval: float
    opens_run: bool
    upset: bool
    motion: np.ndarray
    glance: np.ndarray | None
    patches: np.ndarray


@dataclass(frozen=True)
class FullFeatures(Features):
    opens_run: np.ndarray  # (pairs,) bool: the video's first pair, or the first after a gap
    upsets: np.ndarray  # (pairs,) bool: much of the picture changed at once
    motion: np.ndarray  # MOTION rows
    glances: np.ndarray  # rows of `frame` and `image`, a small RGB picture; twice a second, and at an upset
    patches: np.ndarray  # PATCH rows, for what moved at a glance

    SPARSE = ("motion", "glances", "patches")

    def samples(self) -> Iterator[Sample]:
        moments = self.moments
        motion, glances, patches = (
            np.split(table, np.searchsorted(table["frame"], moments["frame"][1:]))
            for table in (self.motion, self.glances, self.patches)
        )
        flags = self.intervals.tolist(), self.opens_run.tolist(), self.upsets.tolist()
        for row, (moment, interval, opens, upset) in enumerate(zip(moments.tolist(), *flags, strict=True)):
            glance = glances[row]["image"][0] if len(glances[row]) else None
            yield Sample(Moment(*moment), interval, opens, upset, motion[row], glance, patches[row])


def read_chunks(files: Iterable[T], open_file: Callable[[T], IO[bytes]]) -> Iterator[Features]:
    for name in files:
        with open_file(name) as file:
            yield Features.read(file)
