"""A video's features: read from storage if they are there, and otherwise extracted and stored."""

from collections import deque
from collections.abc import Iterator
from functools import partial

import msgspec
import numpy as np

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.scenes.models import Extraction, Video
from portal.scenes.stored import footage_of
from xvad_engine.features.chunk import Features, read_chunks
from xvad_engine.features.extract import Extractor
from xvad_engine.features.fixed import require_fixed
from xvad_engine.features.settings import Settings

GAP_SECONDS = 60


def extract(attempt: Attempt) -> None:
    """For a fit, or for the search of the video after it."""
    settings = msgspec.convert(attempt.job.params["settings"], Settings)
    if settings.is_full and not attempt.job.params.get("lead"):
        require_fixed(footage_of(attempt.video))
    deque(features_of(attempt, settings), maxlen=0)
    lifecycle.succeed(attempt.job)


def features_of(attempt: Attempt, settings: Settings) -> Iterator[Features]:
    video = attempt.video
    if stored := video.extractions.filter(key=settings.key).first():
        for index, features in enumerate(read_chunks(stored.files, attempt.open)):
            attempt.progress(index / stored.chunks)
            yield features
        return

    with attempt.patiently():
        extractor = Extractor(video.name, settings)
    chunks, duration, times = 0, 0.0, [np.zeros(1)]
    for features in extractor.read(footage_of(video), attempt):
        attempt.write(
            video.features_file(settings.key, chunks), partial(features.write, compress=True), video
        )
        chunks, duration = chunks + 1, float(features.timeline["time"][-1])
        times.append(np.unique(features.moments["time"].round()))
        yield features
    seen = np.concatenate([*times, [round(duration)]])
    gaps = [seen[n : n + 2].tolist() for n in np.flatnonzero(np.diff(seen) > GAP_SECONDS)]
    with lifecycle.publishing(attempt.job):
        Extraction.objects.get_or_create(video=video, key=settings.key, defaults={"chunks": chunks})
        Video.objects.filter(pk=video.pk).update(
            duration=duration, gaps=gaps, notice=" ".join(attempt.job.notes), black_lead=extractor.black_lead
        )
