"""What the player draws: the frames' times, the trace, the overlay, and any cell's explanation."""

import base64
import math

import msgspec
import numpy as np
from django import forms
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.measure.labels import labelled_spans
from portal.review.cells import inspect_cell
from portal.review.filters import id_field
from portal.review.models import Alarm
from portal.review.nearest import nearest_urls
from portal.review.subjects import with_own_scores
from portal.scenes.models import Result, Video
from portal.scenes.pictures import loop_url
from portal.scenes.stored import maps_of, timeline_of, trace_of
from xvad_engine.errors import InputError
from xvad_engine.explain.figure import heat_colour
from xvad_engine.explain.records import label_of
from xvad_engine.explain.subject import own_scores, padded_trail, point_at
from xvad_engine.features.chunk import CHUNK_FRAMES
from xvad_engine.features.settings import Settings
from xvad_engine.maps import heat_levels

TRACE_POINTS = 4000
LEVELS = 32  # of the heat-map; few enough to compress well
RESULTS = Result.objects.select_related("video", "reference")
FRESH = {"Cache-Control": "private, no-cache"}


class Stretch(forms.Form):
    first, last = id_field(), id_field()


class Subject(forms.Form):
    alarm = id_field()


def _subject(request: Request, result: Result) -> Alarm | None:
    """Return the alarm whose page is asking, if any."""
    form = Subject(request.GET)
    form.is_valid()
    pk = form.cleaned_data.get("alarm")
    return get_object_or_404(result.alarms, pk=pk) if pk else None


@require_safe
@gzip_page
def timeline(request: Request, pk: int) -> HttpResponse:
    times = timeline_of(fetch(request.user, Video.objects.all(), pk=pk))["time"]
    answer = {"corners": timestamp_corners(times), "chunk": CHUNK_FRAMES}
    return HttpResponse(msgspec.json.encode(answer), "application/json", headers=FRESH)


def timestamp_corners(times: np.ndarray) -> list[list[int]]:
    """The first and last frames, and those where the rate changes. Times between them are evenly spaced.

    Frames and microseconds, each as steps from the one before, which compress well where every stamp jitters.
    """
    is_corner = np.ones(len(times), bool)
    is_corner[1:-1] = np.abs(np.diff(times, 2)) > 1e-7
    corners = np.flatnonzero(is_corner), np.rint(times[is_corner] * 1e6).astype(int)
    return [np.diff(each, prepend=0).tolist() for each in corners]


@require_safe
@gzip_page
def trace(request: Request, pk: int) -> HttpResponse:
    """Of the whole video or, in more detail and alone, of the stretch from `first` to `last`."""
    result, stretch = fetch(request.user, RESULTS, pk=pk), Stretch(request.GET)
    stretch.is_valid()
    scores, first, last = trace_of(result), *(stretch.cleaned_data.get(end) for end in ("first", "last"))
    drawn = scores.outline(TRACE_POINTS, first or 1, last)
    answer = {"frames": drawn.tolist(), "scores": scores.scores[drawn].round(4).tolist()}
    if last is None:
        settings = result.reference.feature_settings
        answer |= {
            "levels": scores.levels,
            "top": scores.top,
            "alarms": list(result.raised.values_list("start_frame", "end_frame")),
            "labels": labelled_spans(result.video, scores.timeline["time"]),
            "chunks": result.chunks,
            "shape": settings.shape,
            "grid": settings.grid,
            "palette": [heat_colour(level / (LEVELS - 1)) for level in range(LEVELS)],
        }
        if subject := _subject(request, result):
            frames, own = own_scores(with_own_scores(subject), scores, TRACE_POINTS)
            known = [None if math.isnan(score) else round(score, 5) for score in own.tolist()]
            answer["own"] = {"frames": frames.tolist(), "scores": known}
            answer["top"] = scores.top_for(subject.explanation.score)
    return JsonResponse(answer, headers=FRESH)


@require_safe
@gzip_page
def overlay(request: Request, pk: int, chunk: int) -> HttpResponse:
    result = fetch(request.user, RESULTS, pk=pk)
    if chunk >= result.chunks:
        raise Http404
    maps, first, last = maps_of(result, chunk), chunk * CHUNK_FRAMES, (chunk + 1) * CHUNK_FRAMES - 1
    thresholds = trace_of(result).threshold_at(maps.frames)
    levels = heat_levels(maps.scores.sum(1, np.float32), thresholds[:, None])
    top_cells = maps.top_cells
    settings = result.reference.feature_settings
    objects = result.video.frame_objects.filter(frame__range=(first, last))
    alarms = result.raised.filter(start_frame__lte=last, end_frame__gte=first).defer("details")
    alarms = alarms.exclude(cause="")  # the paper's are of whole frames
    subject = _subject(request, result)
    if subject and subject.cause:
        levels, top_cells = point_at(subject.record, maps, levels)
        alarms = alarms.exclude(pk=subject.pk)
    answer = {
        "frames": maps.frames.tolist(),
        "levels": base64.b64encode(np.rint(levels * (LEVELS - 1)).astype(np.uint8).tobytes()).decode(),
        "top": top_cells.tolist(),
        "objects": {row.frame: row.found["detections"] for row in objects},
        "alarms": [_outline(alarm, settings) for alarm in alarms],
        "subject": _outline(subject, settings) if subject and subject.cause else None,
    }
    return JsonResponse(answer, headers=FRESH)


def _outline(alarm: Alarm, settings: Settings) -> dict[str, object]:
    return {
        "id": alarm.pk,
        "label": label_of(alarm.cause),
        "first": alarm.start_frame,
        "last": alarm.end_frame,
        "trail": padded_trail(alarm.extent.trail, settings.shape),
    }


@require_safe
def cell(request: Request, pk: int, frame: int, cell: int) -> HttpResponse:
    result = fetch(request.user, RESULTS, pk=pk)
    video, settings = result.video, result.reference.feature_settings
    context: dict[str, object] = {"frame": frame}
    try:
        found = inspect_cell(result, frame, cell, _subject(request, result))
    except InputError as error:
        return render(request, "review/_cell.html", context | {"problem": str(error)})
    nearest = found.nearest_normal
    context |= {
        "found": found,
        "place": [index + 1 for index in divmod(cell, settings.shape[0])],
        "loop": loop_url(video.pk, frame, found.box),
        "nearest_loop": nearest_urls(video.scene_id, nearest, (nearest and nearest.box) or found.box)[1],
    }
    return render(request, "review/_cell.html", context)
