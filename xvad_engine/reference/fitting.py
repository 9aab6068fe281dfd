"""Algorithm A3 from line 8: scaling, memories and calibration."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from xvad_engine.devices import Device
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings
from xvad_engine.flow.interface import device_for
from xvad_engine.observer import Observer
from xvad_engine.parallel import ordered_map
from xvad_engine.reference.activity import median_and_spread
from xvad_engine.reference.index import build_index
from xvad_engine.reference.model import ALARM_THRESHOLD, Memory, PaperModel, standardise
from xvad_engine.reference.training import Training, list_names
from xvad_engine.video.footage import MOMENT_DTYPE

MIN_ENTRIES = 10  # §4.3.1
SCALE_FLOOR_PERCENTILE, SCALE_FALLBACK = 10, 1e-6  # ε, §4.3.1
MIN_MEMORY, MAX_MEMORY = 100, 40_000  # §4.3.2
FOLDS = 4  # §4.3.2
TOP_CELLS = 4  # Equation 11

ROW = np.dtype([("descriptors", np.float32, DESCRIPTORS), ("valid", bool, DESCRIPTORS)])


def fit_paper(
    settings: Settings,
    training: Sequence[Training],
    observer: Observer,
    device: Device | None = None,
) -> PaperModel:
    device = device or device_for(settings.flow)
    # Features arrive by time and are needed by cell. Going through disk keeps one cell in memory, not 64.
    with TemporaryDirectory(prefix="xvad-") as scratch:
        files = [Path(scratch, str(cell)) for cell in range(CELLS)]
        moments = [_spool(item, files) for item in training]
        median, scale = _scaling(files)
        folds = np.repeat(_folds(training), [len(m) for m in moments])

        def remember(cell: int) -> Memory | None:
            rows = np.fromfile(files[cell], ROW)
            moving = np.flatnonzero(rows["valid"][:, 0])
            z = standardise(rows["descriptors"][moving], rows["valid"][moving], median[cell], scale[cell])
            return _memory(z, moving, folds[moving], device)

        memories = {}
        for cell, memory in enumerate(ordered_map(remember, range(CELLS), 1 if device.on_tensors else None)):
            observer.progress((cell + 1) / CELLS)
            if memory is not None:
                memories[cell] = memory

    if not memories:
        raise InputError(
            list_names(training),
            f"too little motion to fit; no part of the picture stood out as moving in {MIN_MEMORY} frames "
            "of one video and some of another",
            "Add longer or busier training footage",
        )
    # Equation 11 always divides by four. With fewer cells no frame could reach θ, and the silence would
    # pass for an all-clear, so θ is asked of the cells that there are.
    threshold = round(ALARM_THRESHOLD * min(len(memories), TOP_CELLS) / TOP_CELLS, 6)
    if len(memories) < TOP_CELLS:
        observer.note(
            f"{list_names(training)}: only {len(memories)} of {CELLS} cells saw enough motion to be scored, "
            f"so the threshold is {threshold}, not {ALARM_THRESHOLD}. Busier footage would cover more."
        )
    return PaperModel(
        settings=settings,
        threshold=threshold,
        segments=tuple(item.segment for item in training),
        moments=np.concatenate(moments),
        segment_ends=np.cumsum([len(m) for m in moments]),
        median=median,
        scale=scale,
        memories=memories,
    )


def _spool(item: Training, files: Sequence[Path]) -> np.ndarray:
    """Append the segment's rows to each cell's file, and give their moments."""
    moments = [np.empty(0, MOMENT_DTYPE)]
    for chunk in item.chunks(PaperFeatures):
        rows = np.empty((CELLS, len(chunk.descriptors)), ROW)
        rows["descriptors"], rows["valid"] = chunk.descriptors.swapaxes(0, 1), chunk.valid.swapaxes(0, 1)
        for path, cell_rows in zip(files, rows, strict=True):
            with path.open("ab") as file:
                file.write(cell_rows.tobytes())
        moments.append(chunk.moments)
    return np.concatenate(moments)


def _scaling(files: Sequence[Path]) -> tuple[np.ndarray, np.ndarray]:
    median, spread = np.zeros((CELLS, DESCRIPTORS)), np.zeros((CELLS, DESCRIPTORS))
    for cell, path in enumerate(files):
        rows = np.fromfile(path, ROW)
        for j in range(DESCRIPTORS):
            values = rows["descriptors"][:, j][rows["valid"][:, j]]
            if len(values) >= MIN_ENTRIES:
                median[cell, j], spread[cell, j] = median_and_spread(values)
    positive = spread[spread > 0]
    floor = np.percentile(positive, SCALE_FLOOR_PERCENTILE) if positive.size else SCALE_FALLBACK
    return median, np.maximum(spread, floor)


def _folds(training: Sequence[Training]) -> list[int]:
    """Segments of one video share a fold, so no query meets its own video."""
    videos = list(dict.fromkeys(item.segment.sha256 for item in training))
    return [videos.index(item.segment.sha256) % FOLDS for item in training]


def _memory(z: np.ndarray, origins: np.ndarray, folds: np.ndarray, device: Device) -> Memory | None:
    distances: list[np.ndarray] = []
    for fold in np.unique(folds):
        others = z[folds != fold]
        if len(others) >= MIN_MEMORY:
            distances += build_index([others[_thinned(len(others))].T], device).distances([z[folds == fold]])
    if not distances:
        return None
    kept = _thinned(len(z))
    return Memory(z[kept].T.copy(), origins[kept].astype(np.int32), np.sort(np.concatenate(distances)))


def _thinned(count: int) -> np.ndarray:
    return np.arange(count) if count <= MAX_MEMORY else np.linspace(0, count - 1, MAX_MEMORY).astype(int)
