"""What the player is given for a video: the original, a copy, one alarm's clip, or a reason to wait."""

from dataclasses import dataclass

from django.urls import reverse

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind, State
from portal.jobs.requests import request_copy, request_search
from portal.scenes.models import Result, Video
from portal.scenes.originals import absence
from portal.storage import storage


@dataclass(frozen=True)
class Playback:
    url: str = ""
    offset: float = 0.0  # the video's time at the start of this file
    problem: str = ""
    job: Job | None = None  # the copy's, while there is nothing to play


def playback(video: Video, frame: int | None = None) -> Playback:
    """With `frame`, a clip that holds that frame will do."""
    if not video.has_copy and (error := absence(video)):
        return Playback(problem=str(error))
    if video.browser_type or video.has_copy:
        return Playback(reverse("play", args=[video.pk]))
    for first, last, start in video.clips:
        if frame is not None and first <= frame <= last:
            return Playback(reverse("clip", args=[video.pk, first]), start)
    return Playback(job=video.jobs.filter(kind=Kind.COPY).last() or request_copy(video))


def is_counted(video: Video, *, whole: bool = False) -> bool:
    """Whether its frames' times are known: all of them, or some."""
    results = video.results.filter(partial=False) if whole else video.results
    return video.extractions.exists() or results.exists() or storage.exists(video.timeline_file)


def counting_job(video: Video) -> Job:
    job = video.jobs.filter(kind=Kind.INDEX).exclude(state=State.CANCELLED).last()
    return job or lifecycle.enqueue(video.scene_id, Kind.INDEX, video=video)[0]


def watchable(video: Video, result: Result | None) -> str:
    """Asks for whatever the player lacks, and says what it is waiting for."""
    if result and not result.chunks:
        last = video.jobs.filter(kind=Kind.SEARCH, params={"reference": result.reference_id}).last()
        if last and last.state == State.FAILED:
            return f"There is no heat-map to draw. {last.error}"
        if not (last and last.is_active):
            request_search(video, result.reference)
        return "The heat-map is being drawn."
    if is_counted(video):
        return ""
    return counting_job(video).error or "Its frames are being counted. Stepping and annotating will follow."
