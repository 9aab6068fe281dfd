from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.jobs.status import scene_status
from portal.scenes import manage
from portal.scenes.models import Scene
from portal.teams.models import Role


@require_safe
def history(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team", "current"), pk=pk)
    context = {
        "references": scene.references.all()[:20],
        "jobs": scene.jobs.asked().select_related("requested_by").order_by("-pk")[:20],
        "page": Paginator(scene.activity.select_related("user"), 30).get_page(request.GET.get("page")),
    }
    return render(request, "scenes/history.html", context | {"scene": scene, "status": scene_status(scene)})


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.all(), Role.EDITOR, pk=pk)
    with reporting(request, "Renamed."):
        manage.rename_scene(scene, request.user, request.POST.get("name", ""))
    return redirect("history", pk)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.all(), Role.EDITOR, pk=pk)
    with reporting(request, f"{scene} was deleted."):
        manage.delete_scene(scene)
        return redirect("home")
    return redirect("history", pk)
