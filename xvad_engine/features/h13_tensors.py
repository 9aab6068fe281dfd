"""Algorithm A2 on a batch of flows that stays on its device. The golden tests hold it to the kernels."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xvad_engine.features.h13 import Geometry, PairFeatures, describe_pair, finish_pair
from xvad_engine.features.kernels import BINS, MIN_SUPPORT, TAIL_PERCENT
from xvad_engine.features.settings import CELLS, GRID
from xvad_engine.tensors import Batches


@torch.inference_mode()
def describe_batch(
    flows: Tensor, intervals: Sequence[float], activity: tuple[float, ...], indices: Sequence[int]
) -> list[PairFeatures]:
    """`describe_pair` for each of (pairs, H, W, 2)."""

    def on_cpu(part: slice) -> list[PairFeatures]:
        return [
            describe_pair(
                flows[part.start].cpu().numpy(), intervals[part.start], activity, indices[part.start]
            )
        ]

    parts = Batches(len(flows)).map(
        len(flows), lambda part: _describe(flows[part], intervals[part], activity, indices[part]), on_cpu
    )
    return [pair for part in parts for pair in part]


def _describe(
    flows: Tensor, intervals: Sequence[float], activity: tuple[float, ...], indices: Sequence[int]
) -> list[PairFeatures]:
    geometry, device = Geometry(flows.shape[2], flows.shape[1]), flows.device
    thresholds = torch.from_numpy(np.stack([geometry.thresholds(activity, dt) for dt in intervals])).to(
        device
    )
    u, v = _cells(flows[..., 0]), _cells(flows[..., 1])
    speeds = (u * u + v * v).sqrt()
    active = speeds > thresholds[..., None]
    magnitudes = torch.stack(
        [speeds[n, :, geometry.sampled(index)] for n, index in enumerate(indices)]
    ).half()

    motion, directions = _motion(u, v, speeds, active)
    deformation, deformed = _deformation(flows.permute(0, 3, 1, 2), active, geometry)
    h = torch.cat([motion, deformation, torch.zeros_like(motion[..., :1])], -1)
    rows = zip(*(part.cpu().numpy() for part in (h, deformed, directions, magnitudes)), strict=True)
    return [finish_pair(geometry, interval, *row) for interval, row in zip(intervals, rows, strict=True)]


def _cells(field: Tensor) -> Tensor:
    """(pairs, H, W) to (pairs, cells, pixels of a cell)."""
    return (
        field.unflatten(2, (GRID, -1)).unflatten(1, (GRID, -1)).transpose(2, 3).reshape(len(field), CELLS, -1)
    )


def _total(values: Tensor) -> Tensor:
    return values.sum(-1, dtype=torch.float64)


def _tail_mean(values: Tensor, support: Tensor) -> Tensor:
    """The mean of the largest values in each cell's support; 0 where that is too small."""
    count = support.sum(-1, keepdim=True)
    size = ((count * TAIL_PERCENT + 99) // 100).clamp(min=MIN_SUPPORT)
    most = max((values.shape[-1] * TAIL_PERCENT + 99) // 100, MIN_SUPPORT)
    largest = values.masked_fill(~support, -math.inf).topk(most).values
    counted = (torch.arange(most, device=values.device) < size) & (count >= MIN_SUPPORT)
    return _total(torch.where(counted, largest, 0)) / size[..., 0]


def _motion(u: Tensor, v: Tensor, speeds: Tensor, active: Tensor) -> tuple[Tensor, Tensor]:
    count, pixels = active.sum(-1).double(), speeds.shape[-1]
    ascending = speeds.sort().values  # the active pixels come last

    def quantile(q: float) -> Tensor:
        position = (pixels - count + q * (count - 1)).clamp(0, pixels - 1)[..., None]
        low = position.long().clamp(max=pixels - 2)
        below, above = ascending.gather(-1, low).double(), ascending.gather(-1, low + 1).double()
        return torch.lerp(below, above, position - low)[..., 0]

    weights = speeds * active
    sum_u, sum_v, sum_speed = _total(u * active), _total(v * active), _total(weights) + 1e-12
    share, some = count / pixels, count.clamp(min=1)
    columns = quantile(0.5), quantile(0.9), _tail_mean(speeds, active), share, sum_u / some, sum_v / some
    h = torch.stack([*columns, torch.hypot(sum_u, sum_v) / sum_speed], -1) * (count >= MIN_SUPPORT)[..., None]
    h[..., 3] = share

    # A sum for each bin, not a scatter: atomic adds would make the result differ from run to run.
    position = torch.atan2(v, u) * (BINS / (2 * math.pi))
    offsets = (position - centre for centre in (*range(BINS // 2), *range(-BINS // 2, 0)))
    distances = (torch.minimum(offset.abs(), BINS - offset.abs()) for offset in offsets)
    bins = [_total(weights * (1 - distance).clamp(min=0)) * share / sum_speed for distance in distances]
    return h, torch.stack([1 - share, *bins], -1)


def _deformation(flows: Tensor, active: Tensor, geometry: Geometry) -> tuple[Tensor, Tensor]:
    # Shifted sums, not a convolution, which CUDA would round to TensorFloat-32.
    taps = cv2.getGaussianKernel(2 * geometry.blur_radius + 1, geometry.sigma)[:, 0].tolist()
    smooth = functional.pad(flows, (geometry.blur_radius,) * 4, mode="reflect")
    for axis in (2, 3):
        padded, length = smooth, flows.shape[axis]
        smooth = padded.narrow(axis, 0, length) * taps[0]
        for shift, tap in enumerate(taps[1:], 1):
            smooth.add_(padded.narrow(axis, shift, length), alpha=tap)
    (j12, j22), (j11, j21) = (gradient.unbind(1) for gradient in torch.gradient(smooth, dim=(2, 3)))
    divergence, curl, shear = _cells(j11 + j22), _cells(j21 - j12), _cells(torch.hypot(j11 - j22, j12 + j21))

    height, width = flows.shape[2:]
    mask = (
        active.view(-1, GRID, GRID, height // GRID, width // GRID).transpose(2, 3).reshape(-1, height, width)
    )
    reach = geometry.dilation_radius
    support = _cells(functional.max_pool2d(mask.float(), 2 * reach + 1, stride=1, padding=reach)) > 0
    tails = (-1, divergence), (1, divergence), (-1, curl), (1, curl), (1, shear)
    h = torch.stack([sign * _tail_mean(sign * values, support) for sign, values in tails], -1)
    return h, support.sum(-1) >= MIN_SUPPORT
