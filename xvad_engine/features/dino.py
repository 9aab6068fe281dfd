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

from xvad_engine.devices import Device, find_device
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import EMBEDDING
from xvad_engine.features.pictures import CROSS
from xvad_engine.tensors import half_precision, single_threads
from xvad_engine.weights import DINO, digest

SIDE, LAYERS, HEADS, TRAINED_GRID, EPSILON = 14, 12, 6, 37, 1e-6
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BRIGHTNESS = 0.45  # every frame is brought to this mean, so that dusk changes nothing
STEP, MOST = 16, 192  # patches; few distinct counts let PyTorch reuse its plans

Linear = tuple[Tensor, Tensor]


def load_dino(sha256: str) -> "Dino":
    path = DINO.require(download=True)
    if digest(path) != sha256:
        remedy = f"Use {DINO.source}'s, or remove the file and run `xvad models fetch {DINO.model}`"
        raise InputError(path, f"these are not the {DINO.title} weights that the full method uses", remedy)
    return _load(path, find_device())


@cache
def _load(path: Path, device: Device) -> "Dino":
    return Dino(load_file(path, device.name), half_precision(device) or torch.float32)


class Dino:
    def __init__(self, weights: dict[str, Tensor], dtype: torch.dtype) -> None:
        def pair(name: str) -> Linear:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def linear(*names: str, scale: str = "") -> Linear:
            weight, bias = (torch.cat(parts) for parts in zip(*map(pair, names), strict=True))
            factor = weights[f"{scale}.lambda1"] if scale else torch.ones_like(bias)
            return (weight * factor[:, None]).to(dtype), (bias * factor).to(dtype)

        self._dtype, self._norm = dtype, pair("layernorm")
        self._layers = [
            (
                pair(f"{layer}.norm1"),
                linear(*(f"{layer}.attention.attention.{part}" for part in ("query", "key", "value"))),
                linear(f"{layer}.attention.output.dense", scale=f"{layer}.layer_scale1"),
                pair(f"{layer}.norm2"),
                linear(f"{layer}.mlp.fc1"),
                linear(f"{layer}.mlp.fc2", scale=f"{layer}.layer_scale2"),
            )
            for layer in (f"encoder.layer.{n}" for n in range(LAYERS))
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
        for norm1, attend, mix, norm2, widen, narrow in self._layers:
            heads = functional.linear(self._normed(x, norm1), *attend).view(1, len(x), 3, HEADS, -1)
            attended = functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4))
            x += functional.linear(attended[0].transpose(0, 1).flatten(1), *mix)
            x += functional.linear(
                functional.gelu(functional.linear(self._normed(x, norm2), *widen)), *narrow
            )
        return functional.layer_norm(x[1:], (EMBEDDING,), *self._norm, EPSILON).cpu().numpy()

    def _normed(self, x: Tensor, norm: Linear) -> Tensor:
        return functional.layer_norm(x, (EMBEDDING,), *norm, EPSILON).to(self._dtype)
