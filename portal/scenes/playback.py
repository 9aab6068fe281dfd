"""What the player is given for a video: the original, a copy, one alarm's clip, or a reason to wait."""

from dataclasses import dataclass

from django.urls import reverse

from portal.jobs.models import Job, Kind
from portal.jobs.requests import request_copy
from portal.scenes.models import Video


@dataclass(frozen=True)
class Playback:
    url: str = ""
    offset: float = 0.0  # the video's time at the start of this file
    job: Job | None = None  # the copy's, while there is nothing to play


def playback(video: Video, frame: int | None = None) -> Playback:
    """With `frame`, a clip that holds that frame will do."""
    if video.browser_type or video.has_copy:
        return Playback(reverse("play", args=[video.pk]))
    for first, last, start in video.clips:
        if frame is not None and first <= frame <= last:
            return Playback(reverse("clip", args=[video.pk, first]), start)
    return Playback(job=video.jobs.filter(kind=Kind.COPY).last() or request_copy(video))
