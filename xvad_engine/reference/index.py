"""Searching several cells' memories, on whichever device the work is on."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from xvad_engine.devices import Device
from xvad_engine.reference.neighbours import NEIGHBOURS, KernelIndex


class Index(Protocol):
    def distances(self, queries: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Equation 9 for each memory's own (count, 13) queries."""


def build_index(memories: Sequence[np.ndarray], device: Device, k: int = NEIGHBOURS) -> Index:
    if not device.on_tensors:
        return KernelIndex(memories, k)
    from xvad_engine.reference.neighbours_tensors import TensorIndex  # PyTorch is slow to import

    return TensorIndex(memories, device.name, k)
