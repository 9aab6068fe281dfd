"""A result as the scores file, and as the trace that a page draws."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from portal.scenes.models import Result
from xvad_engine.errors import InputError

TRACE_POINTS = 4000


def scores_csv(result: Result) -> StreamingHttpResponse:
    if result.partial:  # a file that stops early would pass for a whole one
        raise InputError(result.video.name, "only part of it has been scored", "Let scoring finish")
    disposition = content_disposition_header(True, f"{PurePosixPath(result.video.name).stem}.csv")
    headers = {"Content-Disposition": disposition, "Cache-Control": "private"}
    return StreamingHttpResponse(
        result.trace().csv(), content_type="text/csv; charset=utf-8", headers=headers
    )


def trace_json(result: Result) -> dict[str, Any]:
    trace = result.trace()
    drawn, times = trace.outline(TRACE_POINTS), trace.timeline["time"]
    return {
        "frames": drawn.tolist(),
        "scores": trace.scores[drawn].round(4).tolist(),
        "threshold": trace.threshold,
        "top": trace.top,
        "timestamps": timestamp_corners(times),
        "alarms": list(result.alarms.values_list("start_frame", "end_frame")),
    }


def timestamp_corners(times: np.ndarray) -> list[tuple[int, float]]:
    """The first and last frames, and those where the rate changes. Times between them are evenly spaced."""
    corners = np.unique([0, *(np.flatnonzero(np.abs(np.diff(times, 2)) > 1e-7) + 1), len(times) - 1])
    return list(zip(corners.tolist(), times[corners].round(6).tolist(), strict=True))
