"""Stored features for a job that learns from them. Where one gives None, the job waits for an extraction."""

from dataclasses import asdict

import msgspec
from django.db.models import QuerySet

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Kind, State
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.precision import with_precision
from portal.scenes.models import Extraction, Video
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Settings
from xvad_engine.reference.activity import with_activity
from xvad_engine.reference.training import Segment, Training, in_order

EXTRACTION_SHARE = 0.8


def extractions_ended(attempt: Attempt) -> bool:
    """Whether the job can go on, without any video that turned out to be unusable. If not, it has ended."""
    job = attempt.job
    stopped = job.needs.filter(kind=Kind.EXTRACT).exclude(state=State.SUCCEEDED)
    # One cause for them all, such as a missing model or a lone bad video, is the job's own.
    everything = set(job.params.get("videos", [])) <= {need.video_id for need in stopped}
    same_for_all = everything and len({need.error for need in stopped}) == 1
    for need in stopped:
        if need.fault != Fault.INPUT or same_for_all:
            attempt.stop_like(need)
            return False
        job.params.setdefault("unusable", []).append(need.video_id)
        attempt.note(f"Left out {need.error}")
    return True


def stored_features(
    attempt: Attempt, settings: Settings, videos: QuerySet[Video]
) -> dict[int, Training] | None:
    """By each video's id."""
    job = attempt.job
    with lifecycle.publishing(job):
        videos = videos.exclude(pk__in=job.params.get("unusable", []))
        params, model = {"settings": asdict(settings)}, settings.chosen_flow.model
        if missing := videos.exclude(extractions__key=settings.key):
            needs = [
                lifecycle.enqueue(job.scene_id, Kind.EXTRACT, params, video=video, model=model)[0]
                for video in missing
            ]
            lifecycle.wait_for(job, needs, EXTRACTION_SHARE)
            return None
        stored = list(Extraction.objects.filter(video__in=videos, key=settings.key).select_related("video"))
    return {
        e.video_id: Training.stored(
            Segment(e.video.name, e.video.sha256, fps=e.video.fps), e.files, attempt.open, e.video.start
        )
        for e in stored
    }


def ordered_features(attempt: Attempt, settings: Settings, videos: QuerySet[Video]) -> list[Training] | None:
    if (stored := stored_features(attempt, settings, videos)) is None:
        return None
    try:
        return in_order(stored.values(), settings.method, attempt)
    except InputError as error:
        subject, cause, remedy = error.args
        notes = (note.rstrip(".") for note in attempt.job.notes)
        raise InputError(subject, cause, ". ".join([remedy, *notes])) from None


def read_training(attempt: Attempt) -> tuple[Settings, list[Training]] | None:
    """Of the job's `videos`, under its `settings` as Equation 5 leaves them."""
    job = attempt.job
    settings = with_precision(attempt, msgspec.convert(job.params["settings"], Settings))
    videos = job.scene.videos.filter(pk__in=job.params["videos"])
    if (training := ordered_features(attempt, settings, videos)) is None:
        return None
    raised = with_activity(settings, training)
    if raised != settings and (training := ordered_features(attempt, raised, videos)) is None:
        return None
    return raised, training
