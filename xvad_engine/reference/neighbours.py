"""Exact nearest neighbours. A query's answer doesn't depend on what else is asked with it."""

from collections.abc import Sequence

import numpy as np

from xvad_engine.features.kernels import kernel
from xvad_engine.features.settings import DESCRIPTORS

NEIGHBOURS = 3  # k in Equation 9
BLOCK = 256  # memory rows that stay in the first-level cache while every query passes


class KernelIndex:
    def __init__(self, memories: Sequence[np.ndarray], k: int = NEIGHBOURS) -> None:
        self._memories, self._k = memories, k

    def distances(self, queries: Sequence[np.ndarray]) -> list[np.ndarray]:
        asked = zip(queries, self._memories, strict=True)
        return [
            search(rows, vectors, self._k)[0] if len(rows) else np.empty(0, np.float32)
            for rows, vectors in asked
        ]


def search(
    queries: np.ndarray, vectors: np.ndarray, k: int = NEIGHBOURS
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each query: Equation 9's distance, the distance to the nearest row, and that row."""
    squares = np.full((len(queries), k), np.inf, np.float32)
    nearest = np.zeros(len(queries), np.int64)
    block, scratch = np.empty((DESCRIPTORS, BLOCK), np.float32), np.empty(BLOCK, np.float32)
    _search(np.ascontiguousarray(queries), np.ascontiguousarray(vectors), block, scratch, squares, nearest)
    distances = np.sqrt(squares, dtype=np.float64)
    return distances.mean(1).astype(np.float32), distances[:, 0], nearest


@kernel
def _search(
    queries: np.ndarray,
    vectors: np.ndarray,
    block: np.ndarray,
    scratch: np.ndarray,
    squares: np.ndarray,
    nearest: np.ndarray,
) -> None:
    rows, last = vectors.shape[1], squares.shape[1] - 1
    for start in range(0, rows, BLOCK):
        for j in range(DESCRIPTORS):
            for i in range(BLOCK):
                block[j, i] = vectors[j, start + i] if start + i < rows else np.inf
        for q in range(len(queries)):
            query, best = queries[q], squares[q]
            worst, closer = best[last], np.int32(0)
            for i in range(BLOCK):
                total = np.float32(0)
                for j in range(DESCRIPTORS):
                    difference = block[j, i] - query[j]
                    total += difference * difference
                scratch[i] = total
                closer |= np.int32(total < worst)
            if not closer:
                continue
            for i in range(BLOCK):
                if scratch[i] < best[last]:
                    rank = last
                    while rank > 0 and scratch[i] < best[rank - 1]:
                        best[rank] = best[rank - 1]
                        rank -= 1
                    best[rank] = scratch[i]
                    if rank == 0:
                        nearest[q] = start + i
