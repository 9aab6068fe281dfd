"""The paper's studies on a scene's labelled videos."""

import msgspec

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.training import extractions_ended, read_training, stored_features
from portal.measure.labels import labelled
from portal.measure.models import Study
from portal.measure.studies import basis_of, labels_of
from xvad_engine.errors import InputError
from xvad_engine.evaluation.studies import Labelled, run_studies


def study(attempt: Attempt) -> None:
    job = attempt.job
    if not extractions_ended(attempt) or not (read := read_training(attempt)):
        return
    (settings, training), videos = read, labelled(job.scene)
    if (stored := stored_features(attempt, settings, videos)) is None:
        return
    labels = labels_of(job.scene)
    tests = [Labelled(stored[row.video_id], row.flags) for row in labels if row.video_id in stored]
    if not tests:
        raise InputError(
            job.scene, "no labelled video can be read", "Upload labels for the footage to search"
        )
    findings = msgspec.to_builtins(run_studies(settings, training, tests, attempt))
    with lifecycle.publishing(job):
        Study.objects.create(
            scene=job.scene,
            findings=findings,
            flow=settings.flow,
            videos=len(tests),
            basis=basis_of(job.params["videos"], labels),
        )
        lifecycle.succeed(job)
