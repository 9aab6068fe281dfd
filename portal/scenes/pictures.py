"""Stills, loops and clips of any moment of a video, cut when they are asked for."""

import io
from typing import IO
from urllib.parse import urlencode

import numpy as np
from django.urls import reverse

from portal.scenes.models import Video
from portal.scenes.stored import footage_of, timeline_of
from portal.storage import open_stored, storage
from xvad_engine import excerpts
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box, Size
from xvad_engine.video.frames import COPY_TICKS, NO_STAMP, Moment

ZOOM = 0.4  # of the picture's height, that a loop shows at the least
LOOP_SECONDS, LOOP_FPS = 2.4, 12.5
LOOP_ASPECT = 4 / 3
ROOM_ACROSS, ROOM_DOWN = 1.3, 1.8  # times a subject's size, that a close-up shows at the least


def zoom_for(box: Box, picture: Size) -> float:
    """Return the share of the picture's height in which a loop and a thumbnail both show the whole box."""
    width = (box[2] - box[0]) * max(picture[0] / picture[1] / LOOP_ASPECT, 1)
    height = box[3] - box[1]
    return min(max(ROOM_ACROSS * width, ROOM_DOWN * height, ZOOM), 1)


def loop_url(video_id: int, frame: int, box: Box, zoom: float = ZOOM) -> str:
    place = {"x": (box[0] + box[2]) / 2, "y": (box[1] + box[3]) / 2, "zoom": zoom}
    size = {
        "width": box[2] - box[0],
        "height": box[3] - box[1],
    }  # for the page, which marks the box's corners
    query = urlencode({name: f"{value:.3f}" for name, value in (place | size).items()})
    return f"{reverse('loop', args=[video_id, frame])}?{query}"


def no_such_frame(video: Video, frame: int) -> InputError:
    return InputError(video.name, f"it has no frame {frame}", "Choose one from its scores")


def still(video: Video, frame: int) -> IO[bytes]:
    if storage.exists(video.still_file(frame)):
        return open_stored(video.still_file(frame))
    timeline = timeline_of(video)
    if frame >= max(len(timeline), 1):
        raise no_such_frame(video, frame)
    return _cut("still", video, timeline[[frame]].tolist() if frame else [(0, 0.0, NO_STAMP)])


def loop(video: Video, frame: int, x: float, y: float, zoom: float) -> IO[bytes]:
    timeline = timeline_of(video)
    if frame >= len(timeline):
        raise no_such_frame(video, frame)
    times, middle = timeline["time"], float(timeline["time"][frame])
    first, last = np.searchsorted(times, middle + np.array([-0.5, 0.5]) * LOOP_SECONDS - 1e-6)
    stride = max(1, round((last - first) / (LOOP_SECONDS * LOOP_FPS)))
    shown = timeline[first + (frame - first) % stride : last : stride]
    return _cut("loop", video, shown.tolist(), middle, x, y, zoom)


def clip(video: Video, start: float, end: float) -> IO[bytes]:
    timeline = timeline_of(video)
    return _cut("clip", video, timeline[(timeline["time"] >= start) & (timeline["time"] <= end)].tolist())


def _cut(kind: str, video: Video, rows: list[tuple[int, float, int]], *options: float) -> IO[bytes]:
    moments, footage = [Moment(*row) for row in rows], footage_of(video)
    if (
        moments[-1].stamp == NO_STAMP and video.has_copy and not footage.is_images
    ):  # the copy can be sought in
        moments = [m._replace(stamp=round(m.time * COPY_TICKS)) for m in moments]
        footage = footage_of(video, copy=True)
    return io.BytesIO(excerpts.cut(kind, footage, moments, *options))
