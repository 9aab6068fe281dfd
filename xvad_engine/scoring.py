"""Algorithm 1, lines 12 to 17: descriptors to cell percentiles and frame scores."""

from dataclasses import dataclass

import numpy as np

from xvad_engine.devices import Device
from xvad_engine.flow.interface import device_for
from xvad_engine.reference.fitting import TOP_CELLS
from xvad_engine.reference.index import build_index
from xvad_engine.reference.model import PaperModel, standardise
from xvad_engine.trace import SCORE_DECIMALS


@dataclass(frozen=True)
class PairScores:
    scores: np.ndarray  # (pairs,) U in Equation 11
    percentiles: np.ndarray  # (pairs, cells) p in Equation 10
    top_cells: np.ndarray  # (pairs, 4), the highest first
    areas: np.ndarray  # (pairs,) how much of the top cells moves; only breaks ties


class Scorer:
    def __init__(self, model: PaperModel, device: Device | None = None) -> None:
        self.model = model
        memories = [memory.vectors for memory in model.memories.values()]
        self._index = build_index(memories, device or device_for(model.settings.flow))

    def score(self, descriptors: np.ndarray, valid: np.ndarray) -> PairScores:
        model, moving = self.model, valid[:, :, 0]
        z = standardise(descriptors, valid, model.median, model.scale)
        found = self._index.distances([z[moving[:, cell], cell] for cell in model.memories])
        percentiles = np.zeros(moving.shape)
        for (cell, memory), distances in zip(model.memories.items(), found, strict=True):
            below = np.searchsorted(memory.calibration, distances, side="left")
            percentiles[moving[:, cell], cell] = (1 + below) / (len(memory.calibration) + 1)

        # Percentiles saturate. Among equals, the cell with the most movement in it is the best evidence.
        areas = descriptors[:, :, 3]
        top_cells = np.lexsort((-areas, -percentiles))[:, :TOP_CELLS]
        scores = np.take_along_axis(percentiles, top_cells, 1).mean(1).round(SCORE_DECIMALS)
        return PairScores(scores, percentiles, top_cells, np.take_along_axis(areas, top_cells, 1).sum(1))
