"""The paper's method's part of a `.xvad` file."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from xvad_engine.features.settings import CELLS, DESCRIPTORS
from xvad_engine.reference.model import Memory, Model, PaperModel

CELL_ARRAYS = ("vectors", "origins", "calibration")


@dataclass(frozen=True)
class _Header:
    cells: tuple[int, ...]


def pack(model: PaperModel) -> tuple[dict[str, np.ndarray], object]:
    arrays = {"median": model.median, "scale": model.scale}
    for cell, memory in model.memories.items():
        arrays |= {f"{name}_{cell}": getattr(memory, name) for name in CELL_ARRAYS}
    return arrays, _Header(tuple(model.memories))


def unpack(base: Model, arrays: dict[str, np.ndarray], meta: Any) -> PaperModel:
    cells = msgspec.convert(meta, _Header).cells
    memories = {c: Memory(**{a: arrays[f"{a}_{c}"] for a in CELL_ARRAYS}) for c in cells}
    model = PaperModel(**vars(base), median=arrays["median"], scale=arrays["scale"], memories=memories)
    if not _consistent(model):
        raise ValueError("its arrays disagree")
    return model


def _consistent(model: PaperModel) -> bool:
    """The kernels check no bounds, so shapes are checked here."""
    return bool(
        len(model.settings.activity) in (0, CELLS)
        and model.median.shape == model.scale.shape == (CELLS, DESCRIPTORS)
        and np.isfinite(model.median).all()
        and (model.scale > 0).all()
        and all(
            0 <= cell < CELLS
            and memory.vectors.dtype == np.float32
            and memory.vectors.shape == (DESCRIPTORS, len(memory.origins))
            and 0 <= memory.origins.min() <= memory.origins.max() < len(model.moments)
            and memory.calibration.ndim == 1
            and memory.calibration.size
            for cell, memory in model.memories.items()
        )
    )
