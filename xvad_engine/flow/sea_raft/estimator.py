"""SEA-RAFT made fast for video."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xvad_engine.devices import Device
from xvad_engine.flow.interface import FramePair
from xvad_engine.flow.sea_raft.correlation import Correlation
from xvad_engine.flow.sea_raft.layers import Normalised
from xvad_engine.flow.sea_raft.network import MIN_SIDE, STRIDE, SeaRaft
from xvad_engine.tensors import Batches, half_precision

HALF_TOLERANCE = 0.05  # pixels from single precision, on average over a pair
FIRST_AUDIT_GAP, AUDIT_GAP = 64, 256  # pairs; an audit costs as much as two or three
MAX_BATCH = 16
BYTES_PER_PIXEL = 700  # the activations alive at once, counted generously


class Networks:
    """One set of weights on one device, with batch norms folded in. Every video shares it."""

    def __init__(self, network: SeaRaft, device: Device) -> None:
        self.device = device
        self.on_cpu = deepcopy(network)
        for module in list(self.on_cpu.modules()):
            if isinstance(module, Normalised):
                module.fold()
        self.on_cpu.to(memory_format=torch.channels_last)
        self.single = deepcopy(self.on_cpu).to(device.name) if device.is_gpu else self.on_cpu

    @cached_property
    def half(self) -> SeaRaft | None:
        dtype = half_precision(self.device)
        if dtype is None:
            return None
        network = deepcopy(self.single).to(dtype)
        network.flow_head = self.single.flow_head  # its steps add up, and it costs little
        return network


class SeaRaftFlow:
    threads = 1  # PyTorch brings its own, and each frame's features are kept for the next pair

    def __init__(self, networks: Networks, size: tuple[int, int]) -> None:
        self.device = networks.device
        self.batch = _batch_that_fits(self.device, size)
        self._networks = networks
        self._network = networks.half or networks.single
        self._batches = Batches(self.batch)
        # The last frame, the network that encoded it, and its features.
        self._latest: tuple[np.ndarray, SeaRaft, Tensor] | None = None
        self._seen = self._next_audit = 0

    @property
    def in_half(self) -> bool:
        return self._network is not self._networks.single

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return image.copy()

    @torch.inference_mode()
    def flows(self, pairs: Sequence[FramePair]) -> Any:
        parts = self._batches.map(
            len(pairs),
            lambda part: self._audited(pairs[part]),
            lambda part: self._run(self._networks.on_cpu, pairs[part], keep=False).to(self.device.name),
        )
        flows = torch.cat(parts).permute(0, 2, 3, 1).contiguous()
        return flows if self.device.on_tensors else flows.numpy()

    def _audited(self, pairs: Sequence[FramePair]) -> Tensor:
        """Half precision is held to single on this very footage now and then, and dropped if it strays."""
        flows = self._run(self._network, pairs)
        if self.in_half:
            sound = bool(flows.isfinite().all())
            if sound and self._seen >= self._next_audit:
                exact = self._run(self._networks.single, pairs[:1], keep=False)
                sound = bool((flows[:1] - exact).norm(dim=1).mean() <= HALF_TOLERANCE)
                self._next_audit = self._seen + (AUDIT_GAP if self._seen else FIRST_AUDIT_GAP)
            if not sound:
                self._network = self._networks.single
                flows = self._run(self._network, pairs)
        self._seen += len(pairs)
        return flows

    def _run(self, network: SeaRaft, pairs: Sequence[FramePair], *, keep: bool = True) -> Tensor:
        """(pairs, 2, H, W). Each frame is uploaded and encoded once."""
        images = list({id(image): image for pair in pairs for image in pair}.values())
        places = {id(image): index for index, image in enumerate(images)}
        earlier, later = ([places[id(pair[side])] for pair in pairs] for side in (0, 1))
        height, width = images[0].shape[:2]

        frames = torch.from_numpy(np.stack(images)).to(network.init_conv.weight.device).permute(0, 3, 1, 2)
        frames = frames / 127.5 - 1
        if min(height, width) < MIN_SIDE:
            padding = 0, max(0, MIN_SIDE - width), 0, max(0, MIN_SIDE - height)
            frames = functional.pad(frames, padding, mode="replicate")
        if self._latest and self._latest[0] is images[0] and self._latest[1] is network:
            features = torch.cat([self._latest[2], network.fnet(frames[1:])])
        else:
            features = network.fnet(frames)
        flows = network(frames[earlier], frames[later], Correlation(features[earlier], features[later]))
        if keep:
            self._latest = images[-1], network, features[-1:].clone()
        return flows[:, :, :height, :width]


def _batch_that_fits(device: Device, size: tuple[int, int]) -> int:
    """A CPU gains nothing from batches, and without them a file scores exactly as a stream does."""
    if not device.is_gpu:
        return 1
    pixels = size[0] * size[1]
    volumes = 4 * 4 / 3 * (pixels / STRIDE**2) ** 2  # single precision, and the pyramid's smaller levels
    cached = torch.cuda.memory_reserved(device.name) - torch.cuda.memory_allocated(device.name)
    free = torch.cuda.mem_get_info(device.name)[0] + cached
    return max(1, min(MAX_BATCH, int(0.7 * free / (volumes + BYTES_PER_PIXEL * pixels))))
