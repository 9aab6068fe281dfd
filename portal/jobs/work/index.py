"""Each frame's time, for playing and annotating a video that nothing has analysed yet."""

import numpy as np

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.scenes.stored import footage_of
from xvad_engine.archive import write_archive
from xvad_engine.video.frames import MOMENT_DTYPE


def index(attempt: Attempt) -> None:
    video = attempt.video
    arrays = {"timeline": np.fromiter(footage_of(video).moments(attempt), MOMENT_DTYPE)}
    attempt.write(
        video.timeline_file, lambda file: write_archive(file, "timeline", arrays, compress=True), video
    )
    lifecycle.succeed(attempt.job)
