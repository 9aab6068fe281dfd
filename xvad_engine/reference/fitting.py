"""Algorithm A3 from line 8: scaling, memories and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from xvad_engine.devices import Device
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings, cell_box
from xvad_engine.flow.interface import device_for
from xvad_engine.observer import Observer
from xvad_engine.parallel import ordered_map
from xvad_engine.reference.activity import median_and_spread
from xvad_engine.reference.index import build_index
from xvad_engine.reference.model import ALARM_THRESHOLD, Memory, PaperModel, standardise
from xvad_engine.reference.neighbours import NEIGHBOURS
from xvad_engine.reference.oddities import HELD_OUT, find_oddities
from xvad_engine.reference.training import Training, list_names
from xvad_engine.video.frames import MOMENT_DTYPE

MIN_ENTRIES = 10  # §4.3.1
SCALE_FLOOR_PERCENTILE, SCALE_FALLBACK = 10, 1e-6  # ε, §4.3.1
MIN_MEMORY, MAX_MEMORY = 100, 40_000  # §4.3.2
FOLDS = 4  # §4.3.2
TOP_CELLS = 4  # Equation 11

ROW = np.dtype([("descriptors", np.float32, DESCRIPTORS), ("valid", bool, DESCRIPTORS)])


@dataclass(frozen=True)
class Variant:
    """What §5.6 changes, one thing at a time."""

    k: int = NEIGHBOURS
    folds: int | None = FOLDS  # None leaves out only the query itself
    dropped: tuple[int, ...] = ()  # descriptors, counted from 0


PAPER = Variant()


def paper_threshold(cells: int) -> float:
    """Equation 11 always divides by four. With fewer cells no frame could reach θ, and the silence would
    pass for an all-clear, so θ is asked of the cells that there are.
    """
    return round(ALARM_THRESHOLD * min(cells, TOP_CELLS) / TOP_CELLS, 6)


def fit_paper(
    settings: Settings,
    training: Sequence[Training],
    observer: Observer,
    device: Device | None = None,
    variant: Variant = PAPER,
) -> PaperModel:
    device = device or device_for(settings.flow)
    # Features arrive by time and are needed by cell. Going through disk keeps one cell in memory, not 64.
    with TemporaryDirectory(prefix="xvad-") as scratch:
        files = [Path(scratch, str(cell)) for cell in range(CELLS)]
        moments = [_spool(item, files) for item in training]
        median, scale = _scaling(files)
        scale[:, variant.dropped] = np.inf
        counts = [len(m) for m in moments]
        folds = np.repeat(_folds(training, variant.folds or 1), counts)

        def remember(cell: int) -> tuple[Memory | None, np.ndarray]:
            """And each training pair's out-of-fold percentile."""
            rows = np.fromfile(files[cell], ROW)
            moving, percentiles = np.flatnonzero(rows["valid"][:, 0]), np.zeros(len(rows))
            z = standardise(rows["descriptors"][moving], rows["valid"][moving], median[cell], scale[cell])
            distances = _held_out(z, folds[moving], device, variant)
            if not len(calibration := np.sort(distances[known := ~np.isnan(distances)])):
                return None, percentiles
            kept = _thinned(len(z))
            memory = Memory(z[kept].T.copy(), moving[kept].astype(np.int32), calibration)
            percentiles[moving[known]] = memory.percentiles(distances[known])
            return memory, percentiles

        memories, held_out, top = {}, np.zeros(sum(counts), HELD_OUT), np.zeros((TOP_CELLS, sum(counts)))
        remembered = ordered_map(remember, range(CELLS), 1 if device.on_tensors else None)
        for cell, (memory, percentiles) in enumerate(remembered):
            observer.progress((cell + 1) / CELLS)
            if memory is not None:
                memories[cell] = memory
                held_out["cell"][percentiles > top[-1]] = cell
                top = np.sort([*top, percentiles], 0)[1:]

    if not memories:
        raise InputError(
            list_names(training),
            f"too little motion to fit; no part of the picture stood out as moving in {MIN_MEMORY} frames "
            "of one video and some of another",
            "Add longer or busier training footage",
        )
    threshold = paper_threshold(len(memories))
    if len(memories) < TOP_CELLS:
        observer.note(
            f"{list_names(training)}: only {len(memories)} of {CELLS} cells saw enough motion to be scored, "
            f"so the threshold is {threshold}, not {ALARM_THRESHOLD}. Busier footage would cover more."
        )
    every = np.concatenate(moments)
    held_out["segment"], held_out["score"] = np.repeat(range(len(counts)), counts), top.mean(0)
    held_out["frame"], held_out["time"] = every["frame"], every["time"]
    return PaperModel(
        settings=settings,
        threshold=threshold,
        segments=tuple(item.segment for item in training),
        moments=every,
        segment_ends=np.cumsum(counts),
        median=median,
        scale=scale,
        memories=memories,
        oddest=find_oddities(held_out, lambda cell: cell_box(settings.grid, cell), ("",)),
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


def _folds(training: Sequence[Training], folds: int) -> list[int]:
    """Segments of one video share a fold, so no query meets its own video."""
    videos = list(dict.fromkeys(item.segment.sha256 for item in training))
    return [videos.index(item.segment.sha256) % folds for item in training]


def _held_out(z: np.ndarray, folds: np.ndarray, device: Device, variant: Variant) -> np.ndarray:
    """Each row's distance to the other folds; NaN where they hold too little."""
    distances, k = np.full(len(z), np.nan, np.float32), variant.k
    if variant.folds is None:
        if len(kept := _thinned(len(z))) > MIN_MEMORY:  # each finds itself too, at a distance of 0
            distances[kept] = build_index([z[kept].T], device, k + 1).distances([z[kept]])[0] * ((k + 1) / k)
        return distances
    for fold in np.unique(folds):
        if len(others := z[folds != fold]) >= MIN_MEMORY:
            index = build_index([others[_thinned(len(others))].T], device, k)
            distances[folds == fold] = index.distances([z[folds == fold]])[0]
    return distances


def _thinned(count: int) -> np.ndarray:
    return np.arange(count) if count <= MAX_MEMORY else np.linspace(0, count - 1, MAX_MEMORY).astype(int)
