"""Every cell's score through a chunk of a video, to draw over it and to explain any cell from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from xvad_engine.archive import read_archive, write_archive

TOP_CELLS = 4


@dataclass(frozen=True)
class Maps:
    """A row for each pair, after one that repeats the pair before the chunk; at the video's start, zeros."""

    frames: np.ndarray  # (rows,)
    scores: np.ndarray  # (rows, causes, cells); the paper's method has one, the percentile
    top_cells: np.ndarray  # (rows, 4), the highest first; -1 where there are fewer
    troubled: np.ndarray  # (rows,) bool: nothing was scored, for trouble with the camera
    dwell: np.ndarray  # (rows,) into `dwells`
    dwells: np.ndarray  # (glances, height, width) seconds for which each spot has held something

    def row(self, frame: int) -> int:
        """The one that holds at this frame."""
        return max(int(np.searchsorted(self.frames, frame, "right")) - 1, 0)

    def write(self, file: IO[bytes]) -> None:
        write_archive(file, "maps", vars(self), compress=True)

    @classmethod
    def read(cls, file: IO[bytes]) -> "Maps":
        return cls(**read_archive(file, "maps")[0])


class MapMaker:
    def __init__(self, nothing: np.ndarray, still: np.ndarray) -> None:
        """The scores and the dwell of a frame in which nothing happens; they also give shapes and types."""
        self._nothing, self._dwells = nothing, [still]
        self._rows: list[tuple[int, np.ndarray, list[int], bool, int]] = []
        self.add(0, nothing, ())

    def add(
        self, frame: int, scores: np.ndarray | None, top_cells: Sequence[int], dwell: np.ndarray | None = None
    ) -> None:
        """No scores means trouble with the camera, and no dwell that it is as before."""
        if dwell is not None:
            self._dwells.append(dwell.astype(self._dwells[0].dtype))
        held = self._nothing if scores is None else scores.astype(self._nothing.dtype)
        self._rows.append(
            (frame, held, [*top_cells, *[-1] * TOP_CELLS][:TOP_CELLS], scores is None, len(self._dwells) - 1)
        )

    def take(self) -> Maps:
        """Those since the last call."""
        frames, scores, top_cells, troubled, dwell = map(np.array, zip(*self._rows, strict=True))
        maps = Maps(frames, scores, top_cells.astype(np.int16), troubled, dwell, np.array(self._dwells))
        self._rows, self._dwells = [(*self._rows[-1][:-1], 0)], self._dwells[-1:]
        return maps


def heat_levels(scores: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
    """From cells' scores, on the last axis, to their place on the colour scale. Percentiles are their own."""
    return scores / np.maximum(scores.max(-1, keepdims=True), np.maximum(threshold, 1))
