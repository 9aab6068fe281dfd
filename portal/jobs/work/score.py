"""Scoring a scene: wait for any fit, then for a search of each test video that lacks a result."""

import msgspec

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Job, Kind, State
from portal.jobs.work.attempt import Attempt
from portal.review.objects import request_peaks
from portal.scenes.listing import unscored
from portal.scenes.models import Reference, Scene, Video
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Settings

FIT_SHARE, SEARCH_SHARE = 0.5, 0.99
ERRORS_SHOWN = 3


def score(attempt: Attempt) -> None:
    """All in one transaction, so a video uploaded before someone joins this job is never missed."""
    job = attempt.job
    with lifecycle.publishing(job):
        scene = Scene.objects.get(pk=job.scene_id)
        if fits := list(scene.jobs.active().filter(kind=Kind.FIT)):
            return lifecycle.wait_for(job, fits, FIT_SHARE)
        last_fit = (job.needs if scene.current_id else scene.jobs).filter(kind=Kind.FIT).last()
        if last_fit and last_fit.state != State.SUCCEEDED:
            return attempt.stop_like(last_fit)
        if scene.current is None:
            raise InputError(scene.name, "the scene has no reference", "Fit it first")

        params = {"reference": scene.current.pk}
        tried = scene.jobs.filter(kind=Kind.SEARCH, params=params, finished_at__gte=job.created_at)
        stopped = tried.filter(state__in=(State.FAILED, State.CANCELLED), video__in=unscored(scene))
        failed = list(stopped.filter(state=State.FAILED))
        if cancelled := job.needs.filter(pk__in=stopped, state=State.CANCELLED).first():
            return attempt.stop_like(cancelled)
        if videos := unscored(scene).exclude(jobs__in=failed):
            needs = [_search(video, scene.current, params) for video in videos]
            return lifecycle.wait_for(job, needs, SEARCH_SHARE)

        request_peaks(scene.pk)  # again, for any that a missing model left unlabelled
        if not failed:
            return lifecycle.succeed(job)
        error = " ".join(need.error for need in failed[:ERRORS_SHOWN])
        if len(failed) > ERRORS_SHOWN:
            error += f" {len(failed) - ERRORS_SHOWN} more failed too; the footage list says why."
        crashed = any(need.fault == Fault.CRASH for need in failed)
        lifecycle.fail(job, f"{error} Any other videos were scored.", Fault.CRASH if crashed else Fault.INPUT)


def _search(video: Video, reference: Reference, params: dict[str, int]) -> Job:
    """With its features stored, a video needs no model, and doesn't wait for a GPU."""
    settings = msgspec.convert(reference.settings, Settings)
    model = "" if video.extractions.filter(key=settings.key).exists() else settings.chosen_flow.model
    return lifecycle.enqueue(video.scene_id, Kind.SEARCH, params, video=video, model=model)[0]
