"""A fit: wait for every training video's features, then build the reference from them."""

from dataclasses import replace
from functools import partial

import msgspec

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind
from portal.jobs.requests import request_score
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.lessons import lessons_in, read_lessons
from portal.jobs.work.training import extractions_ended, read_training
from portal.keeping.strays import unclaimed
from portal.scenes.models import Purpose, Reference
from portal.scenes.originals import absence
from portal.scenes.stored import footage_of
from portal.scenes.versions import describe, publish
from xvad_engine.reference.amending import with_lessons
from xvad_engine.reference.cameras import name_other_cameras
from xvad_engine.reference.file import write_model
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.recipe import Recipe, without


def fit(attempt: Attempt) -> None:
    """Runs again from the top each time the jobs that it waited for have ended."""
    job = attempt.job
    if earlier := list(job.scene.jobs.active().filter(kind=Kind.FIT, pk__lt=job.pk)):
        return lifecycle.wait_for(job, earlier, 0.01)  # so that the one asked for last ends up current
    if not extractions_ended(attempt) or not (read := read_training(attempt)):
        return
    (settings, training), recipe = read, msgspec.convert(job.params.get("recipe", {}), Recipe)
    if (lessons := read_lessons(attempt, settings, recipe.lessons)) is None:
        return
    if not settings.is_full:
        videos = job.scene.videos.filter(pk__in=job.params["videos"])
        name_other_cameras([footage_of(video) for video in videos if not absence(video)], attempt.aside)
    kept, scan = without(training, recipe.excluded), job.params.get("scan", False)
    model = fit_model(
        settings,
        kept,
        attempt,
        false_alarms=recipe.false_alarms,
        zones=recipe.zones,
        schedule=recipe.schedule,
        scan=scan,
    )
    model = with_lessons(model, lessons)
    recipe = replace(recipe, lessons=lessons_in(model))

    with unclaimed(file := job.scene.new_reference_file()) as claim:
        attempt.write(file, partial(write_model, model))
        with lifecycle.publishing(job):
            claim()
            _publish(
                job,
                describe(Reference(scene=job.scene, file=file, offered=job.params["videos"]), model, recipe),
            )


def _publish(job: Job, reference: Reference) -> None:
    publish(reference)
    lifecycle.succeed(job)
    # The list shows the current reference's alarms, so without this a refit would empty it.
    if job.scene.videos.filter(purpose=Purpose.TEST, results__isnull=False).exists():
        request_score(job.scene, None)
