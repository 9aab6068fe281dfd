from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch, role_on
from portal.clock import forms, manage, starts, zones
from portal.clock.names import FRIGATE
from portal.clock.preview import preview
from portal.edits import Edit
from portal.feedback import reporting
from portal.jobs.status import scene_status
from portal.scenes.models import MetadataClock, Scene, Video, changing
from portal.teams.models import Role
from portal.watch.manage import retry_failed, with_counts, with_errors
from xvad_engine.errors import InputError
from xvad_engine.schedule import OTHER

SCENES = Scene.objects.select_related("team", "current")
FAILED_SHOWN = 20
REFITTING = "Saved. The normal footage now lies at other hours, so the scene is being fitted again."


@require_safe
def clock(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, pk=pk)
    saved = forms.saved_values(scene)
    return _page(request, scene, saved, saved)


def _page(
    request: Request, scene: Scene, values: Mapping[str, Any], saved: Mapping[str, Any]
) -> HttpResponse:
    folders = with_counts(scene.folders.all())
    context = {
        "scene": scene,
        "status": scene_status(scene),
        "values": values,
        "shown": saved,
        "zones": zones.zone_names(),
        "metadata_clocks": MetadataClock.choices,
        "rows": [*values["periods"], *forms.BLANK_ROWS],
        "days": forms.DAYS,
        "other": OTHER,
        "folders": [(folder, folder.path_for(role_on(scene))) for folder in folders],
        "failed": with_errors(scene.arrivals.all()).order_by("-written_at")[:FAILED_SHOWN],
    }
    return render(request, "clock/clock.html", context | _previewed(scene, values))


def _previewed(scene: Scene, values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        wanted = manage.with_clock(scene, **forms.reading_in(values))
    except InputError as error:
        return {"problem": str(error)}
    return {"preview": preview(wanted), "frigate": FRIGATE}


@require_safe
def preview_starts(request: Request, pk: int) -> HttpResponse:
    return render(request, "clock/_preview.html", _previewed(fetch(request.user, SCENES, pk=pk), request.GET))


@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    """Save what this user changed. If that is refused, show the form again with all that they typed."""
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    with changing(scene.pk):
        scene.refresh_from_db()
        edit = Edit(request.POST, forms.typed_values(request.POST), forms.saved_values(scene))
        with reporting(request):
            edit.refuse_conflicts(forms.LABELS)
            is_refitting = manage.change_clock(scene, request.user, **forms.as_settings(edit.changes))
            saved = "Saved. Fit again to use these periods." if "periods" in edit.changes else "Saved."
            messages.success(request, REFITTING if is_refitting else saved)
            return redirect("clock", pk)
    return _page(request, scene, edit.values, edit.saved)


@require_POST
def retry_files(request: Request, pk: int) -> HttpResponse:
    retry_failed(fetch(request.user, SCENES, Role.EDITOR, pk=pk), request.user)
    return redirect(f"{reverse('clock', args=[pk])}#folders")


@require_POST
def set_start(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk)
    typed = request.POST
    with reporting(request, "Saved."):
        wall = None if "clear" in typed else zones.parse("The start", typed.get("start", ""))
        starts.set_start(video, request.user, wall, {"first": 0, "second": 1}.get(typed.get("which", "")))
        return redirect(video)
    return redirect(f"{video.get_absolute_url()}?{urlencode({'typed_start': typed.get('start', '')})}")
