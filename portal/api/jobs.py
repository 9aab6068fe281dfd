from django.db.models import QuerySet
from ninja import Router, Status
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import JobOut, WorkerOut
from portal.jobs import requests, workers
from portal.jobs.models import Job, Worker
from portal.scenes.models import Scene
from portal.teams.models import Role

router = Router(tags=["Jobs"])


@router.post("/scenes/{int:id}/fit", response={202: JobOut, **PROBLEMS})
def fit(request: Call, id: int) -> Status[Job]:
    """Learn normal from the training videos. An unusable one is left out, and named in the job's `notes`."""
    scene = fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id)
    return Status(202, requests.request_fit(scene, request.auth))


@router.post("/scenes/{int:id}/score", response={202: JobOut, **PROBLEMS})
def score(request: Call, id: int) -> Status[Job]:
    """Score every test video, after any fit. If one fails the job does, but the rest are still scored."""
    scene = fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id)
    return Status(202, requests.request_score(scene, request.auth))


@router.post("/scenes/{int:id}/scan", response={202: JobOut, **PROBLEMS})
def scan(request: Call, id: int) -> Status[Job]:
    """Find the test videos' oddest moments with no training footage: each part is scored against the rest."""
    scene = fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id)
    return Status(202, requests.request_scan(scene, request.auth))


@router.get("/scenes/{int:id}/jobs", response={200: list[JobOut], **PROBLEMS})
@paginate(Paging)
def list_jobs(request: Call, id: int) -> QuerySet[Job]:
    """Newest first."""
    return fetch(request.auth, Scene.objects.all(), pk=id).jobs.asked().order_by("-pk")


@router.get("/jobs/{int:id}", response={200: JobOut, **PROBLEMS})
def get_job(request: Call, id: int) -> Job:
    return fetch(request.auth, Job.objects.all(), pk=id)


@router.post("/jobs/{int:id}/cancel", response={200: JobOut, **PROBLEMS})
def cancel_job(request: Call, id: int) -> Job:
    job = fetch(request.auth, Job.objects.all(), Role.EDITOR, pk=id)
    requests.cancel(job, request.auth)
    job.refresh_from_db()
    return job


@router.post("/jobs/{int:id}/retry", response={202: JobOut, **PROBLEMS})
def retry_job(request: Call, id: int) -> Status[Job]:
    """Gives a new job."""
    return Status(
        202, requests.retry(fetch(request.auth, Job.objects.all(), Role.EDITOR, pk=id), request.auth)
    )


@router.get("/workers", response={200: list[WorkerOut], **PROBLEMS})
@paginate(Paging)
def list_workers(request: Call) -> QuerySet[Worker]:
    """The living ones."""
    return workers.alive()
