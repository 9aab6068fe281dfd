"""A network's matrix products, in a given precision, on any device.

Where a device has no instructions for that precision, the same roundings are made around a product in
single precision.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xvad_engine.devices import Device
from xvad_engine.features.kernels import kernel
from xvad_engine.tensors import half_precision

USUAL_TOKENS = 128

Linear = Callable[[Tensor], Tensor]
Product = Callable[[Tensor, Tensor], Tensor]


def quickest(device: Device) -> torch.dtype:
    """Bytes are a quarter quicker than bfloat16 and five times as coarse, so they serve only without it."""
    return half_precision(device) or (torch.int8 if _is_native(torch.int8, device) else torch.float32)


def _is_native(dtype: torch.dtype, device: Device) -> bool:
    if dtype == torch.int8:
        return not device.is_gpu and bool(torch.cpu.get_capabilities().get("avx512_vnni"))  # as PyTorch needs
    return dtype in (torch.float32, half_precision(device))


def batched_product(dtype: torch.dtype, device: Device) -> Product:
    """Return `torch.bmm` for tensors of this floating-point type."""
    if _is_native(dtype, device):
        return torch.bmm
    return lambda left, right: torch.bmm(left.float(), right.float()).to(dtype)


def linear_layer(weight: Tensor, bias: Tensor, dtype: torch.dtype, device: Device) -> Linear:
    is_native = _is_native(dtype, device)
    if dtype == torch.int8:
        small, scales = _in_bytes(weight)
        multiply = torch._int_mm if is_native else _whole_product
        return partial(_byte_product, multiply, small if is_native else small.float(), scales, bias.numpy())
    weight = weight.to(dtype)
    bias = bias.to(dtype)
    if not is_native:
        weight = weight.float()
        bias = bias.float()
        return lambda tokens: functional.linear(tokens.to(dtype).float(), weight, bias).to(dtype)
    if dtype == torch.bfloat16:
        # The weights are laid out once, which `functional.linear` does at every call.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_TOKENS)
        return lambda tokens: torch.ops.mkldnn._linear_pointwise(
            tokens.to(dtype), packed, bias, "none", [], ""
        )
    return lambda tokens: functional.linear(tokens.to(dtype), weight, bias)


def _whole_product(tokens: Tensor, weight: Tensor) -> Tensor:
    """Return what `torch._int_mm` would. Single precision holds these sums exactly, up to 16 million."""
    return (tokens.float() @ weight).int()


def _byte_product(
    multiply: Product, weight: Tensor, weight_scales: np.ndarray, bias: np.ndarray, tokens: Tensor
) -> Tensor:
    """Each token and each output has a scale of its own. The result is in single precision."""
    small, scales = _in_bytes(tokens.float())
    sums = multiply(small, weight.T).numpy()
    _rescale(sums, scales, weight_scales, bias, result := np.empty(sums.shape, np.float32))
    return torch.from_numpy(result)


def _in_bytes(rows: Tensor) -> tuple[Tensor, np.ndarray]:
    values = rows.contiguous().numpy()
    small, scales = np.empty(values.shape, np.int8), np.empty(len(values), np.float32)
    _quantise(values, values.view(np.int32), small, scales)
    return torch.from_numpy(small), scales


@kernel
def _quantise(values: np.ndarray, bits: np.ndarray, small: np.ndarray, scales: np.ndarray) -> None:
    largest = scales.view(np.int32)
    for row in range(len(values)):
        most = np.int32(1 << 24)  # sizes sort as their bits do, and a maximum of integers is vectorised
        for column in range(values.shape[1]):
            most = max(most, np.int32(bits[row, column] & 0x7FFFFFFF))
        largest[row] = most
        factor = np.float32(127) / scales[row]
        scales[row] = 1 / factor
        for column in range(values.shape[1]):
            small[row, column] = np.int8(np.int32(np.rint(values[row, column] * factor)))


@kernel
def _rescale(
    sums: np.ndarray, rows: np.ndarray, columns: np.ndarray, bias: np.ndarray, result: np.ndarray
) -> None:
    for row in range(len(sums)):
        scale = rows[row]
        for column in range(sums.shape[1]):
            result[row, column] = np.float32(sums[row, column]) * scale * columns[column] + bias[column]
