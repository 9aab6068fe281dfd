"""Algorithm 1, lines 12 to 17: descriptors to cell percentiles and frame scores."""

from dataclasses import dataclass

import numpy as np

from xvad_engine.devices import Device
from xvad_engine.flow.interface import device_for
from xvad_engine.reference.fitting import TOP_CELLS
from xvad_engine.reference.index import build_index
from xvad_engine.reference.model import PaperModel, standardise
from xvad_engine.reference.neighbours import NEIGHBOURS
from xvad_engine.trace import SCORE_DECIMALS


@dataclass(frozen=True)
class PairScores:
    scores: np.ndarray  # (pairs,) U in Equation 11
    percentiles: np.ndarray  # (pairs, cells) p in Equation 10
    distances: np.ndarray  # (pairs, cells) Equation 9
    top_cells: np.ndarray  # (pairs, 4), the highest first
    areas: np.ndarray  # (pairs,) how much of the top cells moves; only breaks ties


class Scorer:
    def __init__(self, model: PaperModel, device: Device | None = None, k: int = NEIGHBOURS) -> None:
        self.model, self._watched = model, ~model.ignored.ravel()
        memories = [memory.vectors for memory in model.memories.values()]
        self._index = build_index(memories, device or device_for(model.settings.flow), k)

    def score(self, descriptors: np.ndarray, valid: np.ndarray) -> PairScores:
        model, moving = self.model, valid[:, :, 0] & self._watched
        z = standardise(descriptors, valid, model.median, model.scale)
        found = self._index.distances([z[moving[:, cell], cell] for cell in model.memories])
        percentiles, distances = np.zeros((2, *moving.shape))
        for (cell, memory), own in zip(model.memories.items(), found, strict=True):
            distances[moving[:, cell], cell], percentiles[moving[:, cell], cell] = (
                own,
                memory.percentiles(own),
            )

        # Percentiles saturate. Among equals, the cell with the most movement in it is the best evidence.
        areas = descriptors[:, :, 3]
        top_cells = np.lexsort((-areas, -percentiles))[:, :TOP_CELLS]
        scores = np.take_along_axis(percentiles, top_cells, 1).mean(1).round(SCORE_DECIMALS)
        return PairScores(
            scores, percentiles, distances, top_cells, np.take_along_axis(areas, top_cells, 1).sum(1)
        )
