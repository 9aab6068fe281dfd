"""Which workers are alive, and which jobs they can take."""

import socket
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from portal.jobs.models import Job, JobQuerySet, Lane, State, Worker
from xvad_engine.errors import InputError
from xvad_engine.options import DIS, Flow

SILENT_AFTER = timedelta(seconds=20)
SEA_RAFT = "sea-raft:"  # followed by the checkpoint's hash
REMEDIES = {
    "sea-raft": "Run `xvad models fetch sea-raft` on a worker's machine, or set XVAD_SEA_RAFT_WEIGHTS there",
    "yolo-world": "Install the yolo-world extra on a worker's machine, and run `xvad models fetch` there",
}


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - SILENT_AFTER)


def report_in(worker_id: str, device: str, title: str, models: list[str]) -> None:
    facts = {"host": socket.gethostname(), "device": device, "device_title": title}
    Worker.objects.update_or_create(pk=worker_id, defaults=facts | {"at_hand": models, "seen_at": Now()})


def sign_off(worker_id: str) -> None:
    Worker.objects.filter(Q(pk=worker_id) | Q(seen_at__lt=Now() - timedelta(days=1))).delete()


def settle_flow(name: str, method: str) -> Flow:
    """The engine's rule, applied to the living workers instead of this machine."""
    if name == "dis" or (name == "auto" and method != "paper"):
        return DIS
    for worker in sorted(alive(), key=lambda worker: not worker.has_gpu):
        for model in worker.at_hand:
            if model.startswith(SEA_RAFT) and (worker.has_gpu or name == "sea-raft"):
                return Flow("sea-raft", model.removeprefix(SEA_RAFT))
    if name == "auto":
        return DIS
    raise InputError("SEA-RAFT", "no running worker has its weights", REMEDIES["sea-raft"])


def for_worker(lane: str, models: list[str], *, has_gpu: bool) -> JobQuerySet:
    """The ready jobs that a worker may take. One without a GPU leaves SEA-RAFT to any that has both."""
    if lane == Lane.GPU and not has_gpu:
        better = {m for worker in alive() if worker.has_gpu for m in worker.at_hand if m.startswith(SEA_RAFT)}
        models = [model for model in models if model not in better]
    return Job.objects.ready().filter(lane=lane, model__in=["", *models])


def blocker(job: Job) -> str:
    """Why no living worker can take this job, or one that it waits for."""
    if job.state != State.QUEUED:
        return ""
    living = list(alive())
    if not living:
        return "No worker is running. Start one with `xvad worker`, and this will go on."
    family = Q(pk=job.pk) | Q(needed_by=job) | Q(needed_by__needed_by=job)
    have = ["", *(model for worker in living for model in worker.at_hand)]
    stuck = Job.objects.filter(family, state=State.QUEUED).exclude(model__in=have).first()
    if stuck is None:
        return ""
    name, _, sha256 = stuck.model.partition(":")
    which = f" with the weights that this scene uses (SHA-256 {sha256[:12]}…)" if sha256 else ""
    return f"No running worker has {name}{which}. {REMEDIES[name]}, and this will go on."
