"""An alarm's own scores, which alarms stored by version 0.1.0 lack."""

from dataclasses import replace

from portal.review.models import Alarm
from portal.scenes.stored import maps_of
from xvad_engine.explain import records
from xvad_engine.explain.subject import scores_in_maps
from xvad_engine.features.chunk import CHUNK_FRAMES

CHUNKS_AROUND = 4  # that are read on either side of the peak's, as an alarm can last for hours


def with_own_scores(alarm: Alarm) -> records.Alarm:
    """Return the alarm's record, with its own scores read from the stored maps if it has kept none."""
    record = alarm.record
    if record.explanation.own_scores or not record.explanation.heat:
        return record
    peak = alarm.peak_frame // CHUNK_FRAMES
    first = max(alarm.start_frame // CHUNK_FRAMES, peak - CHUNKS_AROUND)
    last = min(alarm.end_frame // CHUNK_FRAMES, peak + CHUNKS_AROUND, alarm.result.chunks - 1)
    scores = scores_in_maps(record, (maps_of(alarm.result, chunk) for chunk in range(first, last + 1)))
    return replace(record, explanation=replace(record.explanation, own_scores=scores))
