"""An H.264 copy of a video that browsers can't play, frame for frame. The top alarms' spans come first."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.scenes.models import Result, Video
from portal.scenes.stored import footage_of, trace_of
from portal.storage import storage
from xvad_engine.video.encode import write_h264
from xvad_engine.video.frames import Frame

CLIPS_BEYOND_SECONDS = 120  # a shorter video is copied whole just as soon
CLIPS = 20
CLIP_REACH_SECONDS = 10  # either side of the peak


def copy(attempt: Attempt) -> None:
    video = attempt.video
    result = video.shown_result()
    if result and not result.partial and (video.duration or 0) > CLIPS_BEYOND_SECONDS:
        _clips(attempt, result)
    _encode(attempt, footage_of(video).frames(attempt), video.copy_file)
    with lifecycle.publishing(attempt.job):
        Video.objects.filter(pk=video.pk).update(has_copy=True, clips=[])
        lifecycle.succeed(attempt.job)
    storage.remove(f"{video.folder}/clips")


def _clips(attempt: Attempt, result: Result) -> None:
    video, trace = attempt.video, trace_of(result)
    for alarm in result.raised.all()[:CLIPS]:
        if any(first <= alarm.peak_frame <= last for first, last, _ in video.clips):
            continue
        near = np.flatnonzero(np.abs(trace.timeline["time"] - alarm.peak_time) <= CLIP_REACH_SECONDS)
        moments = [trace.moment(frame) for frame in near.tolist()]
        _encode(attempt, attempt.frames_at(video, moments), video.clip_file(moments[0].frame))
        # Near the start, two clips can begin at the same frame, and then share a file.
        video.clips = [clip for clip in video.clips if clip[0] != moments[0].frame]
        video.clips.append([moments[0].frame, moments[-1].frame, moments[0].time])
        with lifecycle.publishing(attempt.job):
            Video.objects.filter(pk=video.pk).update(clips=video.clips)


def _encode(attempt: Attempt, frames: Iterable[Frame], name: str) -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "copy.mp4")
        write_h264(frames, path)
        with path.open("rb") as file:
            attempt.save(name, file, attempt.video)
