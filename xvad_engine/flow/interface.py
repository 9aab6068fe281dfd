"""What a flow back end offers, and which one a fit uses."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from xvad_engine.devices import CPU, Device, find_device
from xvad_engine.options import DIS, FLOWS, Flow, choose
from xvad_engine.weights import SEA_RAFT, digest

FramePair = tuple[np.ndarray, np.ndarray]


class FlowEstimator(Protocol):
    """One serves one video."""

    device: Device
    batch: int  # pairs to hand to `flows` at once
    threads: int  # that may call `flows` at once; with 1, pairs come in order

    def prepare(self, image: np.ndarray) -> np.ndarray:
        """Whatever is worth computing once for an RGB frame, which may be overwritten afterwards."""

    def flows(self, pairs: Sequence[FramePair]) -> Any:
        """For each pair of prepared frames, (H, W, 2) float32 pixels, x right and y down.

        NumPy arrays, or one tensor where the device works `on_tensors`.
        """


def settle_flow(name: str, method: str) -> Flow:
    """On this machine. `auto` is SEA-RAFT for the paper's method if its weights and a GPU are at hand."""
    if choose("flow back end", name, FLOWS) == "auto":
        name = "sea-raft" if method == "paper" and find_device().is_gpu and SEA_RAFT.find() else "dis"
    return DIS if name == "dis" else Flow(name, digest(SEA_RAFT.require(download=True)))


def device_for(flow: str) -> Device:
    return CPU if flow == "dis" else find_device()
