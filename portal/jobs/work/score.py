"""Scoring a scene: wait for any fit, then for a search of each test video that lacks a result."""

from django.db.models import F, QuerySet

from portal.jobs import lifecycle
from portal.jobs.failures import describe_failed_searches
from portal.jobs.models import Fault, Kind, State
from portal.jobs.requests import request_search, search_again
from portal.jobs.work.attempt import Attempt
from portal.review.objects import request_peaks
from portal.scenes.listing import scored_by
from portal.scenes.models import Purpose, Reference, Scene, Video
from xvad_engine.errors import InputError

FIT_SHARE, SEARCH_SHARE = 0.5, 0.99
AT_ONCE = 200  # searches to ask for, while holding the scene's lock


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

        if search_all(attempt, scene.current, scene.videos.filter(purpose=Purpose.TEST)):
            lifecycle.succeed(job)
            search_again(scene.pk)
        request_peaks(scene.pk)  # again, for any that a missing model left unlabelled


def search_all(attempt: Attempt, reference: Reference, videos: QuerySet[Video]) -> bool:
    """Whether the reference has scored them all. If not, the job now waits for that, or has ended."""
    job, lacking = attempt.job, videos.filter(~scored_by(reference.pk))
    tried = job.scene.jobs.filter(
        kind=Kind.SEARCH, params={"reference": reference.pk}, finished_at__gte=job.created_at
    )
    stopped = tried.filter(state__in=(State.FAILED, State.CANCELLED), video__in=lacking)
    failed = list(stopped.filter(state=State.FAILED))
    if cancelled := job.needs.filter(pk__in=stopped, state=State.CANCELLED).first():
        attempt.stop_like(cancelled)
    elif count := (waiting := lacking.exclude(jobs__in=failed)).count():
        newest = waiting.order_by(F("started_at").desc(nulls_first=True), "name", "pk")[:AT_ONCE]
        needs = [request_search(video, reference) for video in newest]
        lifecycle.wait_for(job, needs, SEARCH_SHARE * len(needs) / count)
    elif failed:
        crashed = any(need.fault == Fault.CRASH for need in failed)
        lifecycle.fail(job, describe_failed_searches(failed), Fault.CRASH if crashed else Fault.INPUT)
    else:
        return True
    return False
