from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind
from portal.jobs.requests import fit_params
from portal.measure.labels import labelled
from portal.scenes.models import Purpose, Scene, record
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.reference.training import require_enough


def request_studies(scene: Scene, user: User) -> Job:
    if not labelled(scene).exists():
        raise InputError(scene.name, "the studies need labels", "Upload some first")
    videos = list(scene.videos.filter(purpose=Purpose.TRAIN))
    require_enough({video.sha256: video.name for video in videos}.values(), "paper")
    job, new = lifecycle.enqueue(scene.pk, Kind.STUDY, fit_params(scene, videos, "paper"), user=user)
    if new:
        record(scene.pk, user, "started the paper's studies")
    return job
