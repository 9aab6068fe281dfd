"""DINOv2-small on chosen patches only, which the libraries that ship it can't do."""

from concurrent.futures import Future
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from xvad_engine.devices import CPU, Device, find_device
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import EMBEDDING
from xvad_engine.features.linear import Linear, batched_product, linear_layer, quickest
from xvad_engine.features.pictures import CROSS
from xvad_engine.tensors import single_threads
from xvad_engine.weights import DINO, digest

SIDE, LAYERS, HEADS, TRAINED_GRID, EPSILON = 14, 12, 6, 37, 1e-6
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BRIGHTNESS = 0.45  # every frame is brought to this mean, so that dusk changes nothing
FINE_LAYERS = 2  # these, whose rounding the rest would magnify, and all attention are never in 8 bits
STEP, MOST = 16, 192  # patches; few distinct counts let PyTorch reuse its plans


def load_dino(sha256: str, precision: str) -> "Dino":
    """Load the model to compute in this precision, or with none given, in the device's quickest."""
    path = DINO.require(download=True)
    if digest(path) != sha256:
        remedy = f"Use {DINO.source}'s, or remove the file and run `xvad models fetch {DINO.model}`"
        raise InputError(path, f"these are not the {DINO.title} weights that the full method uses", remedy)
    device = find_device()
    dtype = getattr(torch, precision) if precision else quickest(device)
    return _load(path, dtype, CPU if dtype == torch.int8 else device)  # the 8-bit kernels are for CPUs


@cache
def _load(path: Path, dtype: torch.dtype, device: Device) -> "Dino":
    return Dino(load_file(path, device.name), dtype, device)


class Dino:
    def __init__(self, weights: dict[str, Tensor], dtype: torch.dtype, device: Device = CPU) -> None:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def linear(dtype: torch.dtype, *names: str, norm: str = "", scale: Tensor | None = None) -> Linear:
            """With the gain and shift of the `norm` before it, and the `scale` after it, folded in."""
            weight, bias = (torch.cat(parts) for parts in zip(*map(pair, names), strict=True))
            if norm:
                gain, shift = pair(norm)
                weight, bias = weight * gain, bias + weight @ shift
            if scale is not None:
                weight, bias = weight * scale[:, None], bias * scale
            return linear_layer(weight, bias, dtype, device)

        self._norm = pair("layernorm")
        self._fine = torch.float32 if dtype == torch.int8 else dtype
        self._product = batched_product(self._fine, device)
        queries = self._norm[0].new_ones(3 * EMBEDDING)
        queries[:EMBEDDING] = (EMBEDDING // HEADS) ** -0.5
        self._layers = [
            (
                linear(
                    own,
                    *(f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")),
                    norm=f"{layer}.norm1",
                    scale=queries,
                ),
                linear(
                    own, f"{layer}.attention.output.dense", scale=weights[f"{layer}.layer_scale1.lambda1"]
                ),
                linear(own, f"{layer}.mlp.fc1", norm=f"{layer}.norm2"),
                linear(own, f"{layer}.mlp.fc2", scale=weights[f"{layer}.layer_scale2.lambda1"]),
            )
            for layer, own in (
                (f"encoder.layer.{n}", self._fine if n < FINE_LAYERS else dtype) for n in range(LAYERS)
            )
        ]
        # Grey input is three equal colours, so the colours' weights and scaling fold into one.
        weight, bias = pair("embeddings.patch_embeddings.projection")
        weight = weight.flatten(2) / weight.new_tensor(DEVIATION)[:, None]
        self._embed = weight.sum(1), bias - weight.sum(2) @ weight.new_tensor(MEAN)
        positions = weights["embeddings.position_embeddings"][0]
        self._first = weights["embeddings.cls_token"][0] + positions[:1]
        self._trained = positions[1:].T.reshape(1, EMBEDDING, TRAINED_GRID, TRAINED_GRID)
        self._positions: dict[tuple[int, int], Tensor] = {}

    def describe(self, grey: np.ndarray, moving: np.ndarray) -> Future[tuple[np.ndarray, np.ndarray]]:
        """The patches with weight in `moving`, and their vectors. Their neighbours give them context."""
        return single_threads().submit(self._describe, grey, moving)

    def _describe(self, grey: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = moving.shape
        wanted = cv2.countNonZero(cv2.dilate(moving, CROSS))
        nearness = (
            10 * moving + cv2.dilate(moving, CROSS) + cv2.GaussianBlur(moving, (0, 0), 1) / 10
        ).ravel()
        chosen = np.sort(np.argsort(-nearness, kind="stable")[: min(wanted // STEP * STEP + STEP, MOST) - 1])
        image = cv2.resize(grey, (columns * SIDE, rows * SIDE), interpolation=cv2.INTER_CUBIC)
        vectors = self.embed(image * np.float32(BRIGHTNESS / max(grey.mean(), 20)), chosen)
        kept = moving.ravel()[chosen] > 0
        return chosen[kept], vectors[kept]

    @torch.inference_mode()
    def embed(self, image: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """`image` is grey, from 0 to about 1."""
        grid = image.shape[0] // SIDE, image.shape[1] // SIDE
        if grid not in self._positions:
            self._positions[grid] = (
                functional.interpolate(self._trained, grid, mode="bicubic")[0].flatten(1).T
            )
        patches = image.reshape(grid[0], SIDE, grid[1], SIDE).swapaxes(1, 2).reshape(-1, SIDE * SIDE)[chosen]
        x = functional.linear(torch.from_numpy(patches).to(self._first.device), *self._embed)
        x = torch.cat([self._first, x + self._positions[grid][chosen]])
        for attend, mix, widen, narrow in self._layers:
            heads = attend(_normed(x)).to(self._fine).view(len(x), 3, HEADS, -1)
            queries, keys, values = heads.permute(1, 2, 0, 3)
            # Twice as fast as PyTorch's fused attention, for so few tokens.
            attended = self._product(self._product(queries, keys.mT).softmax(-1), values)
            x += mix(attended.transpose(0, 1).flatten(1))
            x += narrow(functional.gelu(widen(_normed(x))))
        return functional.layer_norm(x[1:], (EMBEDDING,), *self._norm, EPSILON).cpu().numpy()


def _normed(x: Tensor) -> Tensor:
    return functional.layer_norm(x, (EMBEDDING,), eps=EPSILON)
