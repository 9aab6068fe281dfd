"""Equation 9 on a device, for many cells at once."""

from collections.abc import Sequence

import numpy as np
import torch

from xvad_engine.features.settings import DESCRIPTORS
from xvad_engine.reference.neighbours import NEIGHBOURS, KernelIndex
from xvad_engine.tensors import Batches

MAX_DISTANCES = 2**25  # held at once: 256 MB
FAR = 1e15  # pads the smaller memories


class TensorIndex:
    def __init__(self, memories: Sequence[np.ndarray], device: str, k: int = NEIGHBOURS) -> None:
        self._fallback, self._k = KernelIndex(memories, k), k
        # In double precision, |m|² − 2 q·m ranks neighbours as their true distances do.
        self._rows = torch.from_numpy(_padded([vectors.T for vectors in memories], FAR)).to(device).double()
        self._squares = self._rows.square().sum(-1)[:, None]
        self._batches = Batches(MAX_DISTANCES // self._squares.numel())

    @torch.inference_mode()
    def distances(self, queries: Sequence[np.ndarray]) -> list[np.ndarray]:
        padded = _padded(queries, 0)
        parts = self._batches.map(
            padded.shape[1],
            lambda part: self._search(padded[:, part]),
            lambda part: np.stack(self._fallback.distances(list(padded[:, part]))),
        )
        found = np.concatenate([np.empty((len(queries), 0), np.float32), *parts], 1)
        return [row[: len(asked)] for row, asked in zip(found, queries, strict=True)]

    def _search(self, padded: np.ndarray) -> np.ndarray:
        queries = torch.from_numpy(padded).to(self._rows.device).double()
        ranks = torch.baddbmm(self._squares, queries, self._rows.transpose(1, 2), alpha=-2)
        nearest = ranks.topk(self._k, largest=False).indices
        cells = torch.arange(len(nearest), device=nearest.device)[:, None, None]
        return (self._rows[cells, nearest] - queries[:, :, None]).norm(dim=-1).mean(-1).float().cpu().numpy()


def _padded(tables: Sequence[np.ndarray], filler: float) -> np.ndarray:
    padded = np.full((len(tables), max(map(len, tables)), DESCRIPTORS), filler, np.float32)
    for target, table in zip(padded, tables, strict=True):
        target[: len(table)] = table
    return padded
