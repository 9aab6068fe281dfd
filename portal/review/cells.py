"""Explaining any cell of a result, from what its search stored."""

import math

from portal.scenes.models import Result
from portal.scenes.stored import features_in, maps_of, model_of, trace_of
from xvad_engine.errors import InputError
from xvad_engine.explain.cell import Inspection, inspect
from xvad_engine.features.chunk import CHUNK_FRAMES


def inspect_cell(result: Result, frame: int, cell: int) -> Inspection:
    video, settings, chunk = result.video, result.reference.feature_settings, frame // CHUNK_FRAMES
    if cell >= math.prod(settings.shape) or chunk >= result.chunks or frame >= len(trace_of(result).scores):
        raise InputError(video.name, "this frame or cell has no score", "Choose another")
    chunks = [features_in(video.features_file(settings.key, n)) for n in range(max(chunk - 1, 0), chunk + 1)]
    model = model_of(result.reference).at(result.basis.get("start"), trace_of(result).moment(frame).time)
    return inspect(model, video.sha256, chunks, maps_of(result, chunk), frame, cell)
