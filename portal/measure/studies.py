"""Asking for the paper's studies, and telling whether their figures still hold."""

import hashlib
import json
from collections.abc import Iterable

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind
from portal.jobs.requests import fit_params
from portal.measure.labels import labelled
from portal.measure.models import Labels
from portal.scenes.models import Purpose, Scene, record
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.reference.training import require_enough


def request_studies(scene: Scene, user: User) -> Job:
    if not labelled(scene).exists():
        raise InputError(scene.name, "the studies need labels", "Upload some first")
    videos = list(scene.videos.filter(purpose=Purpose.TRAIN))
    require_enough({video.sha256: video.name for video in videos}.values(), "paper")
    params = fit_params(scene, videos, "paper") | {"basis": present_basis(scene)}
    job, new = lifecycle.enqueue(scene.pk, Kind.STUDY, params, user=user)
    if new:
        record(scene.pk, user, "started the paper's studies")
    return job


def labels_of(scene: Scene) -> list[Labels]:
    """Return the labels of the scene's footage to search."""
    return [video.labels for video in labelled(scene)]


def basis_of(training: Iterable[int], labels: Iterable[Labels]) -> str:
    """Return a digest of what a study's figures come from: these training videos, and these labels."""
    truths = {row.video_id: row.truths_json for row in labels}
    return hashlib.sha256(json.dumps([sorted(training), truths], sort_keys=True).encode()).hexdigest()


def present_basis(scene: Scene) -> str:
    """Return the basis that a study would have if it were run now."""
    training = scene.videos.filter(purpose=Purpose.TRAIN).values_list("pk", flat=True)
    return basis_of(training, labels_of(scene))
