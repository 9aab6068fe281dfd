"""The `.xvad` file. docs/formats.md describes it."""

from dataclasses import dataclass
from typing import IO

import msgspec
import numpy as np

from xvad_engine.archive import UNREADABLE, NewerFormatError, read_archive, write_archive
from xvad_engine.errors import InputError
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings
from xvad_engine.options import FLOW_REVISIONS, METHODS
from xvad_engine.reference.model import Memory, Model, Segment
from xvad_engine.video.footage import MIN_SIDE, MOMENT_DTYPE

SCENE_ARRAYS = ("moments", "segment_ends", "median", "scale")
CELL_ARRAYS = ("vectors", "origins", "calibration")


@dataclass(frozen=True)
class _Header:
    method: str
    settings: Settings
    threshold: float
    segments: tuple[Segment, ...]
    cells: tuple[int, ...]


def write_model(model: Model, file: IO[bytes]) -> None:
    header = _Header(model.method, model.settings, model.threshold, model.segments, tuple(model.memories))
    arrays = {name: getattr(model, name) for name in SCENE_ARRAYS}
    for cell, memory in model.memories.items():
        arrays |= {f"{name}_{cell}": getattr(memory, name) for name in CELL_ARRAYS}
    write_archive(file, "reference", arrays, msgspec.to_builtins(header))


def read_model(name: object, file: IO[bytes]) -> Model:
    try:
        arrays, meta = read_archive(file, "reference")
        header = msgspec.convert(meta, _Header)
        model = Model(
            method=header.method,
            settings=header.settings,
            threshold=header.threshold,
            segments=header.segments,
            memories={c: Memory(**{a: arrays[f"{a}_{c}"] for a in CELL_ARRAYS}) for c in header.cells},
            **{a: arrays[a] for a in SCENE_ARRAYS},
        )
        if not _consistent(model):
            raise ValueError("its arrays disagree")
    except NewerFormatError:
        raise InputError(name, "this reference was made by a newer X-VAD", "Upgrade, or fit again") from None
    except (*UNREADABLE, IndexError, AttributeError, msgspec.ValidationError):
        raise InputError(
            name, "this is not a reference file, or it is damaged", "Copy it again, or fit a new one"
        ) from None

    settings = model.settings
    if model.method not in METHODS or FLOW_REVISIONS.get(settings.flow) != settings.flow_revision:
        raise InputError(
            name,
            f"it needs the {model.method} method on {settings.flow} flow, revision {settings.flow_revision}, "
            "which this installation lacks",
            "Use the X-VAD that made it, or fit again",
        )
    return model


def _consistent(model: Model) -> bool:
    """The kernels check no bounds, so shapes are checked here."""
    return bool(
        min(model.settings.width, model.settings.height) >= MIN_SIDE
        and len(model.settings.activity) in (0, CELLS)
        and model.median.shape == model.scale.shape == (CELLS, DESCRIPTORS)
        and np.isfinite(model.median).all()
        and (model.scale > 0).all()
        and model.moments.dtype == np.dtype(MOMENT_DTYPE)
        and model.segment_ends.shape == (len(model.segments),)
        and model.segment_ends[-1] == len(model.moments)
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
