"""A fit: wait for every training video's features, then build the reference from them."""

from dataclasses import asdict
from functools import partial

import msgspec
from django.db.models import Max

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Kind, State
from portal.jobs.requests import request_score
from portal.jobs.work.attempt import Attempt
from portal.scenes.models import Extraction, Purpose, Reference, Result, Scene
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Settings
from xvad_engine.reference.activity import with_activity
from xvad_engine.reference.file import write_model
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Segment, Training, in_order

EXTRACTION_SHARE = 0.8


def fit(attempt: Attempt) -> None:
    """Runs again from the top each time the jobs that it waited for have ended."""
    job = attempt.job
    if earlier := list(job.scene.jobs.active().filter(kind=Kind.FIT, pk__lt=job.pk)):
        return lifecycle.wait_for(job, earlier, 0.01)  # so that the one asked for last ends up current

    stopped = job.needs.filter(kind=Kind.EXTRACT).exclude(state=State.SUCCEEDED)
    # One cause for them all, such as a missing model or a lone bad video, is the fit's own.
    same_for_all = len(stopped) == len(job.params["videos"]) and len({need.error for need in stopped}) == 1
    for need in stopped:
        if need.fault != Fault.INPUT or same_for_all:
            return attempt.stop_like(need)
        job.params.setdefault("unusable", []).append(need.video_id)
        attempt.note(f"Left out {need.error}")

    settings = msgspec.convert(job.params["settings"], Settings)
    if (training := _training(attempt, settings)) is None:
        return
    raised = with_activity(settings, training)
    if raised != settings and (training := _training(attempt, raised)) is None:
        return
    options = {"false_alarms": job.params.get("false_alarms"), "scan": job.params.get("scan", False)}
    _publish(attempt, fit_model(raised, training, attempt, **options))


def _training(attempt: Attempt, settings: Settings) -> list[Training] | None:
    """The stored features, or None if the job now waits for some to be extracted."""
    job = attempt.job
    with lifecycle.publishing(job):
        videos = job.scene.videos.filter(pk__in=job.params["videos"]).exclude(
            pk__in=job.params.get("unusable", [])
        )
        params, model = {"settings": asdict(settings)}, settings.chosen_flow.model
        if missing := videos.exclude(extractions__key=settings.key):
            needs = [
                lifecycle.enqueue(job.scene_id, Kind.EXTRACT, params, video=video, model=model)[0]
                for video in missing
            ]
            lifecycle.wait_for(job, needs, EXTRACTION_SHARE)
            return None
        stored = list(Extraction.objects.filter(video__in=videos, key=settings.key).select_related("video"))

    training = [
        Training.stored(Segment(e.video.name, e.video.sha256, fps=e.video.fps), e.files, attempt.open)
        for e in stored
    ]
    try:
        return in_order(training, settings.method, attempt)
    except InputError as error:
        subject, cause, remedy = error.args
        raise InputError(
            subject, cause, ". ".join([remedy, *(note.rstrip(".") for note in job.notes)])
        ) from None


def _publish(attempt: Attempt, model: Model) -> None:
    job, scene = attempt.job, attempt.job.scene
    file = f"{scene.folder}/references/{job.pk}.xvad"
    attempt.write(file, partial(write_model, model))
    with lifecycle.publishing(job):
        reference = Reference.objects.create(
            scene=scene,
            number=scene.references.aggregate(last=Max("number", default=0))["last"] + 1,
            file=file,
            method=model.method,
            settings=asdict(model.settings),
            footage=[{"name": segment.name, "sha256": segment.sha256} for segment in model.segments],
            offered=job.params["videos"],
            frames=len(model.moments),
            summary=model.summary,
            is_scan=job.params.get("scan", False),
        )
        Scene.objects.filter(pk=scene.pk).update(current=reference)
        lifecycle.succeed(job)
        # The list shows the current reference's alarms, so without this a refit would empty it.
        if Result.objects.filter(video__scene=scene, video__purpose=Purpose.TEST).exists():
            request_score(scene, None)
