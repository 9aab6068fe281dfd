from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.edits import Edit
from portal.feedback import reporting
from portal.jobs.status import scene_status
from portal.keeping import retention
from portal.keeping.tidying import disk_use
from portal.scenes import manage
from portal.scenes.models import Scene, changing
from portal.teams.models import Role, User
from xvad_engine.errors import InputError
from xvad_engine.objects.prompts import PAPER_PROMPTS

SCENES = Scene.objects.select_related("team", "current")
CHOICES = ("name", "method", "flow", "labeller")
LABELS = {
    "name": "Scene name",
    "method": "Method",
    "false_alarms": "False alarms an hour",
    "flow": "Optical flow",
    "labeller": "Object labels",
    "prompts": "What YOLO-World looks for",
}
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


def _form_values(scene: Scene) -> dict[str, str]:
    """Return the scene's settings as their form writes them."""
    return {
        **{field: getattr(scene, field) for field in CHOICES},
        "false_alarms": f"{scene.false_alarms:g}" if scene.false_alarms else "",
        "prompts": "\n".join(scene.prompts or PAPER_PROMPTS),
    }


def _edit(request: Request, scene: Scene) -> Edit:
    typed = {field: request.POST[field].replace("\r\n", "\n") for field in LABELS if field in request.POST}
    return Edit(request.POST, typed, _form_values(scene))


def _settings_page(request: Request, scene: Scene, changes: dict[str, str] | None = None) -> HttpResponse:
    """Return the Settings tab, with the user's `changes` still in the form if they were refused."""
    saved = _form_values(scene)
    context = {
        "scene": scene,
        "status": scene_status(scene),
        "shown": saved,
        "values": saved | (changes or {}),
        "methods": METHODS,
        "flows": FLOWS,
        "labellers": LABELLERS,
        "disk": disk_use(scene),
        "retention": retention.form_values(scene),
        "grace": retention.GRACE.days,
    }
    return render(request, "scenes/settings.html", context)


@require_POST
def save_settings(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    changes: dict[str, str] = {}
    with reporting(request, "Saved."), changing(scene.pk):
        scene.refresh_from_db()
        edit = _edit(request, scene)
        changes = edit.changes
        edit.refuse_conflicts(LABELS)
        _save(scene, request.user, edit)
        return redirect("settings", pk)
    return _settings_page(request, fetch(request.user, SCENES, pk=pk), changes)


def _save(scene: Scene, user: User, edit: Edit) -> None:
    wanted = dict(edit.changes)
    if "prompts" in wanted:
        wanted["prompts"] = wanted["prompts"].splitlines()
    if edit.values["method"] != "full":
        wanted["false_alarms"] = None
    elif "false_alarms" in wanted:
        wanted["false_alarms"] = _rate(wanted["false_alarms"])
    manage.change_scene(scene, user, **wanted)


def _rate(typed: str) -> float | None:
    try:
        return forms.FloatField(required=False).clean(typed)
    except forms.ValidationError:
        remedy = "Give one, or leave it empty"
        raise InputError(LABELS["false_alarms"], "this is not a number", remedy) from None
