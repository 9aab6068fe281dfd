"""Features of a stretch of one video: all that a fit or a score needs of its pixels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, TypeVar

import numpy as np

from xvad_engine.archive import read_archive, write_archive

T = TypeVar("T")


@dataclass(frozen=True)
class Features:
    timeline: np.ndarray  # a moment for every decoded frame, analysed or not
    analysed: np.ndarray  # (frames,) bool: a pair ends at this frame, and has a row below
    intervals: np.ndarray  # (pairs,) δt in seconds
    descriptors: np.ndarray  # (pairs, cells, 13) float32, H13
    valid: np.ndarray  # (pairs, cells, 13) bool
    directions: np.ndarray  # (pairs, cells, 9) float32, Equation 6
    magnitudes: np.ndarray  # (pairs, cells, 16) float16 pixels, for Equation 5

    @property
    def moments(self) -> np.ndarray:
        """Where each pair ends."""
        return self.timeline[self.analysed]

    def between(self, first: int, last: int | None) -> "Features":
        frames = self.timeline["frame"]
        inside = (frames >= first) & (frames <= (np.inf if last is None else last))
        if inside.all():
            return self
        rows = inside[self.analysed]
        per_frame = ("timeline", "analysed")
        return Features(**{k: v[inside if k in per_frame else rows] for k, v in vars(self).items()})

    def write(self, file: IO[bytes], *, compress: bool) -> None:
        write_archive(file, "features", vars(self), compress=compress)

    @classmethod
    def read(cls, file: IO[bytes]) -> "Features":
        return cls(**read_archive(file, "features")[0])


def read_chunks(files: Iterable[T], open_file: Callable[[T], IO[bytes]]) -> Iterator[Features]:
    for name in files:
        with open_file(name) as file:
            yield Features.read(file)
