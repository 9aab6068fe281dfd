from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.jobs.status import scene_status
from portal.keeping.retention import GRACE
from portal.keeping.tidying import disk_use
from portal.scenes import manage
from portal.scenes.models import Scene
from portal.teams.models import Role
from xvad_engine.errors import InputError
from xvad_engine.objects.prompts import PAPER_PROMPTS

SCENES = Scene.objects.select_related("team", "current")
CHOICES = ("name", "method", "flow", "labeller")
METHODS = {
    "full": "Full: motion, appearance and things that stay",
    "paper": "The paper's: motion only, with many more false alarms",
}
FLOWS = {
    "auto": "Automatic: DIS, or SEA-RAFT for the paper's method on a GPU",
    "dis": "DIS: quick on any processor",
    "sea-raft": "SEA-RAFT: the paper's, and very slow without a GPU",
}
LABELLERS = {
    "auto": "Automatic: YOLO-World if installed, otherwise DETR",
    "detr": "DETR: 80 everyday kinds of object",
    "yolo-world": "YOLO-World: whatever the prompts name",
    "none": "None",
}


@require_safe
def history(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, pk=pk)
    context = {
        "references": Paginator(scene.references.exclude(number=None).select_related("author"), 10).get_page(
            request.GET.get("versions")
        ),
        "jobs": scene.jobs.asked().select_related("requested_by").order_by("-pk")[:20],
        "page": Paginator(scene.activity.select_related("user"), 30).get_page(request.GET.get("page")),
    }
    return render(request, "scenes/history.html", context | {"scene": scene, "status": scene_status(scene)})


@require_safe
def settings(request: Request, pk: int) -> HttpResponse:
    return _settings_page(request, fetch(request.user, SCENES, pk=pk))


def _settings_page(request: Request, scene: Scene) -> HttpResponse:
    saved = {field: getattr(scene, field) for field in CHOICES}
    saved["false_alarms"] = f"{scene.false_alarms:g}" if scene.false_alarms else ""
    values = request.POST or saved | {"prompts": "\n".join(scene.prompts or PAPER_PROMPTS)}
    context: dict[str, object] = {
        "values": values,
        "methods": METHODS,
        "flows": FLOWS,
        "labellers": LABELLERS,
    }
    context |= {"disk": disk_use(scene), "grace": GRACE.days}
    return render(request, "scenes/settings.html", context | {"scene": scene, "status": scene_status(scene)})


@require_POST
def save_settings(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    choices = {field: request.POST.get(field, "") for field in CHOICES}
    with reporting(request, "Saved."):
        typed = request.POST.get("false_alarms", "") if choices["method"] == "full" else ""
        try:
            false_alarms = forms.FloatField(required=False).clean(typed)
        except forms.ValidationError:
            raise InputError(
                "False alarms an hour", "this is not a number", "Give one, or leave it empty"
            ) from None
        prompts = request.POST.get("prompts", "").splitlines()
        manage.change_scene(scene, request.user, false_alarms=false_alarms, prompts=prompts, **choices)
        return redirect("settings", pk)
    return _settings_page(request, fetch(request.user, SCENES, pk=pk))  # with what was typed
