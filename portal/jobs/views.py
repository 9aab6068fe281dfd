from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.jobs import requests, workers
from portal.jobs.models import Job, Kind
from portal.jobs.status import scene_status
from portal.scenes.models import Scene
from portal.teams.models import Role

SCENES = Scene.objects.select_related("current")


@require_safe
def status(request: Request, pk: int) -> HttpResponse:
    """Polled by a scene's pages, which say which revision they show."""
    scene = fetch(request.user, SCENES, pk=pk)
    changed = request.GET.get("revision") != str(scene.revision)
    if not changed and not scene.jobs.active().asked().exists():
        return HttpResponse(status=204)
    now = scene_status(scene)
    context = {"scene": scene, "status": now, "clears_refusal": request.GET.get("situation") != now.situation}
    response = render(request, "jobs/_status.html", context)
    return trigger_client_event(response, "scene-changed", after="swap") if changed else response


@require_safe
def list_workers(request: Request) -> HttpResponse:
    return render(request, "jobs/workers.html", {"workers": workers.alive()})


@require_POST
def fit(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    return _act(request, scene.pk, lambda: requests.request_fit(scene, request.user))


@require_POST
def score(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    return _act(request, scene.pk, lambda: requests.request_score(scene, request.user))


@require_POST
def scan(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    return _act(request, scene.pk, lambda: requests.request_scan(scene, request.user))


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    job = fetch(request.user, Job.objects.all(), Role.EDITOR, pk=pk)
    return _act(request, job.scene_id, lambda: requests.cancel(job, request.user))


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    job = fetch(request.user, Job.objects.all(), Role.EDITOR, pk=pk)
    response = _act(request, job.scene_id, lambda: requests.retry(job, request.user))
    return redirect(job.video) if job.video and job.kind == Kind.COPY else response


def _act(request: Request, scene_id: int, action: Callable[[], object]) -> HttpResponse:
    """With htmx the page stays where it is, and so do its uploads."""
    with reporting(request):
        action()
    if not request.htmx:
        return redirect("scene", scene_id)
    scene = fetch(request.user, SCENES, pk=scene_id)
    response = render(
        request, "jobs/_status.html", {"scene": scene, "status": scene_status(scene), "answer": True}
    )
    return trigger_client_event(response, "scene-changed", after="swap")
