"""Frames and boxes that people point at."""

from typing import Any

from portal.scenes.models import Video
from portal.scenes.pictures import no_such_frame
from portal.scenes.stored import timeline_of
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box

WHOLE_PICTURE = 0.0, 0.0, 1.0, 1.0


def check_place(video: Video, first: int | None, last: int | None, box: Box | None) -> None:
    if first is None or last is None or not 0 <= first <= last:
        raise InputError("The frames", "they must run from a first to a last", "Give the earlier one first")
    if not (count := len(timeline_of(video))):
        raise InputError(
            video.name, "its frames have not been counted yet", "Open its page, and wait for that"
        )
    if last >= count:
        raise no_such_frame(video, last)
    if box and not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        remedy = "Give its left, top, right and bottom, in fractions of the picture"
        raise InputError("The box", "it is empty, or leaves the picture", remedy)


def placed(video: Video, first: int, last: int, box: Box | None) -> dict[str, Any]:
    """The fields of an anchor."""
    edges = dict(zip(("left", "top", "right", "bottom"), box or WHOLE_PICTURE, strict=True))
    return {"video_id": video.pk, "start_frame": first, "end_frame": last, **edges}
