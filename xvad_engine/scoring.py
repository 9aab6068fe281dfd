"""Algorithm 1, lines 12 to 17: descriptors to cell percentiles and frame scores."""

from dataclasses import dataclass

import numpy as np

from xvad_engine.reference.fitting import TOP_CELLS
from xvad_engine.reference.model import Model, standardise
from xvad_engine.reference.neighbours import search
from xvad_engine.trace import SCORE_DECIMALS


@dataclass(frozen=True)
class PairScores:
    scores: np.ndarray  # (pairs,) U in Equation 11
    percentiles: np.ndarray  # (pairs, cells) p in Equation 10
    top_cells: np.ndarray  # (pairs, 4), the highest first
    areas: np.ndarray  # (pairs,) how much of the top cells moves; only breaks ties


def score_pairs(model: Model, descriptors: np.ndarray, valid: np.ndarray) -> PairScores:
    z = standardise(descriptors, valid, model.median, model.scale)
    percentiles = np.zeros(z.shape[:2])
    for cell, memory in model.memories.items():
        moving = valid[:, cell, 0]
        if moving.any():
            below = np.searchsorted(
                memory.calibration, search(z[moving, cell], memory.vectors)[0], side="left"
            )
            percentiles[moving, cell] = (1 + below) / (len(memory.calibration) + 1)

    # Percentiles saturate. Among equals, the cell with the most movement in it is the best evidence.
    areas = descriptors[:, :, 3]
    top_cells = np.lexsort((-areas, -percentiles))[:, :TOP_CELLS]
    scores = np.take_along_axis(percentiles, top_cells, 1).mean(1).round(SCORE_DECIMALS)
    return PairScores(scores, percentiles, top_cells, np.take_along_axis(areas, top_cells, 1).sum(1))
