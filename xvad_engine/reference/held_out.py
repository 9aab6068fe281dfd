"""Training footage scored by the rest of itself, in one pass, before the units of its scores are known.

A cell can have a frame's highest score only if no neighbour has as much evidence of every cause. The few such
cells wait on disk until the units are known.
"""

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

import numpy as np

from xvad_engine.channels.fusion import MIN_LEVELS, Units, pool
from xvad_engine.channels.watch import CAUSES, Watch
from xvad_engine.features.chunk import Sample
from xvad_engine.features.kernels import kernel
from xvad_engine.reference.oddities import HELD_OUT

CONTENDER = np.dtype([("row", "<i4"), ("cell", "<i4"), ("pooled", "<f4", len(CAUSES))])


@dataclass(frozen=True)
class Stretch:
    rows: np.ndarray  # HELD_OUT, as yet without scores
    highest: np.ndarray  # (rows, causes) pooled evidence
    seconds: float
    offset: int  # of its contenders, of which every row has at least one


class HeldOut:
    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch, self._writing = scratch, threading.Lock()

    def read(self, watch: Watch, segment: int, samples: Iterable[Sample]) -> Stretch:
        """Several threads may call this at once."""
        rows, highest, seconds, contenders = list[tuple[float, ...]](), [], 0.0, [np.empty(0, CONTENDER)]
        for sample in samples:
            if reading := watch.step(sample)[0]:
                pooled = pool(reading.evidence)
                cells = _unbeaten(np.maximum(pooled, MIN_LEVELS[:, None, None]))
                found = np.empty(len(cells), CONTENDER)
                found["row"], found["cell"] = len(rows), cells
                found["pooled"] = pooled.reshape(len(CAUSES), -1)[:, cells].T
                contenders.append(found)
                rows.append((segment, *sample.moment[:2], 0, 0, 0))
                highest.append(pooled.max((1, 2)))
                seconds += sample.interval
        with self._writing:
            offset = self._scratch.seek(0, os.SEEK_END)
            np.save(self._scratch, np.concatenate(contenders))
        return Stretch(np.array(rows, HELD_OUT), np.reshape(highest, (-1, len(CAUSES))), seconds, offset)

    def score(self, stretch: Stretch, units: Units) -> np.ndarray:
        """Its rows, with their scores."""
        self._scratch.seek(stretch.offset)
        contenders, rows = np.load(self._scratch), stretch.rows.copy()
        parts = units.parts(contenders["pooled"].T[:, None])[:, 0]
        scores, firsts = parts.sum(0), np.searchsorted(contenders["row"], np.arange(len(rows)))
        best = np.lexsort((-scores, contenders["row"]))[firsts]
        rows["score"], rows["cell"] = scores[best], contenders["cell"][best]
        rows["cause"] = parts[:, best].argmax(0)
        return rows


@kernel
def _unbeaten(pooled: np.ndarray) -> np.ndarray:
    """The cells that no neighbour matches in every cause. Of equals, the first is kept."""
    causes, height, width = pooled.shape
    cells, count = np.empty(height * width, np.int32), 0
    for y in range(height):
        for x in range(width):
            beaten = False
            for v, u in ((y, x - 1), (y - 1, x), (y, x + 1), (y + 1, x)):
                if not beaten and 0 <= v < height and 0 <= u < width:
                    no_less, more = True, v < y or u < x
                    for cause in range(causes):
                        no_less &= pooled[cause, v, u] >= pooled[cause, y, x]
                        more |= pooled[cause, v, u] > pooled[cause, y, x]
                    beaten = no_less and more
            if not beaten:
                cells[count], count = y * width + x, count + 1
    return cells[:count]
