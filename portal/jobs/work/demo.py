"""The demo scene: draw its footage, then fit and score it like any other."""

from pathlib import Path
from tempfile import TemporaryDirectory

from portal.jobs import lifecycle
from portal.jobs.requests import request_score
from portal.jobs.work.attempt import Attempt
from portal.scenes.adding import add_video
from portal.scenes.models import Purpose
from xvad_engine.demo.clips import CLIPS
from xvad_engine.video.footage import Footage


def demo(attempt: Attempt) -> None:
    job = attempt.job
    with TemporaryDirectory() as scratch:
        for index, clip in enumerate(CLIPS):
            attempt.progress(index / len(CLIPS))
            if not job.scene.videos.filter(name=clip.name).exists():
                path = clip.write(Path(scratch))
                add_video(
                    job.scene, None, Footage(clip.name, str(path)), Purpose(clip.purpose), linkable=True
                )
    with lifecycle.publishing(job):
        lifecycle.succeed(job)
        request_score(job.scene, job.requested_by)
