"""Explaining any cell of a result, from what its search stored."""

import math

from portal.review.models import Alarm
from portal.scenes.models import Result
from portal.scenes.stored import features_in, maps_of, model_of, trace_of
from xvad_engine.errors import InputError
from xvad_engine.explain.cell import Inspection, inspect
from xvad_engine.features.chunk import CHUNK_FRAMES


def inspect_cell(result: Result, frame: int, cell: int, subject: Alarm | None = None) -> Inspection:
    """Explain a cell. Where it is part of several alarms, it is taken for part of `subject`."""
    video, settings, chunk = result.video, result.reference.feature_settings, frame // CHUNK_FRAMES
    if cell >= math.prod(settings.shape) or chunk >= result.chunks or frame >= len(trace_of(result).scores):
        raise InputError(video.name, "this frame or cell has no score", "Choose another")
    chunks = [features_in(video.features_file(settings.key, n)) for n in range(max(chunk - 1, 0), chunk + 1)]
    whole = model_of(result.reference, result.period_zone)
    model = whole.at(result.basis.get("start"), trace_of(result).moment(frame).time)
    raised = result.raised.filter(start_frame__lte=frame, end_frame__gte=frame)
    alarms = [alarm.record for alarm in (subject, *raised) if alarm]
    return inspect(model, video.sha256, chunks, maps_of(result, chunk), frame, cell, alarms)
