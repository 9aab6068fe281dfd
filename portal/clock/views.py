import calendar
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch, role_on
from portal.clock import manage, starts, zones
from portal.clock.preview import preview
from portal.feedback import cleaned, reporting
from portal.jobs.status import scene_status
from portal.scenes.models import MetadataClock, Scene, Video
from portal.teams.models import Role
from portal.watch.manage import retry_failed, with_counts, with_errors
from xvad_engine.errors import InputError
from xvad_engine.schedule import OTHER, Hours

SCENES = Scene.objects.select_related("team", "current")
READING = "time_zone", "name_pattern", "metadata_clock"
FAILED_SHOWN, BLANK_ROWS = 20, 2
WORKING_HOURS = {"name": "", "days": ["0", "1", "2", "3", "4"], "start": "08:00", "end": "18:00"}


class Row(forms.Form):
    name = forms.CharField(required=False)
    days = forms.TypedMultipleChoiceField(choices=enumerate(calendar.day_abbr), coerce=int, required=False)
    start = forms.TimeField(label="A period's start")
    end = forms.TimeField(label="A period's end")


@require_safe
def clock(request: Request, pk: int) -> HttpResponse:
    return _page(request, fetch(request.user, SCENES, pk=pk))


def _page(request: Request, scene: Scene) -> HttpResponse:
    """With what was typed, if that was refused."""
    saved = [
        row | {"days": [*map(str, row["days"])], "start": row["start"][:5], "end": row["end"][:5]}
        for row in scene.periods
    ]
    context = {
        "scene": scene,
        "status": scene_status(scene),
        "values": {name: request.POST.get(name, getattr(scene, name)) for name in READING},
        "zones": zones.zone_names(),
        "metadata_clocks": MetadataClock.choices,
        "rows": _typed_rows(request.POST) or saved + [WORKING_HOURS] * BLANK_ROWS,
        "days": [(str(number), name) for number, name in enumerate(calendar.day_abbr)],
        "other": OTHER,
        "folders": [(each, each.path_for(role_on(scene))) for each in with_counts(scene.folders.all())],
        "failed": with_errors(scene.arrivals.all()).order_by("-written_at")[:FAILED_SHOWN],
    }
    return render(request, "clock/clock.html", context | _previewed(scene, request.POST))


def _previewed(scene: Scene, typed: QueryDict) -> dict[str, Any]:
    try:
        return {"preview": preview(manage.with_clock(scene, **_reading(typed)))}
    except InputError as error:
        return {"problem": str(error)}


def _reading(typed: QueryDict) -> dict[str, Any]:
    return {name: typed[name] for name in READING if name in typed}


@require_safe
def preview_starts(request: Request, pk: int) -> HttpResponse:
    return render(request, "clock/_preview.html", _previewed(fetch(request.user, SCENES, pk=pk), request.GET))


@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    scene, rows = fetch(request.user, SCENES, Role.EDITOR, pk=pk), _typed_rows(request.POST)
    with reporting(request, "Saved. Fit again to use these periods." if rows else "Saved."):
        periods = [Hours(**cleaned(Row(row))) for row in rows if row["name"].strip()] if rows else None
        manage.change_clock(scene, request.user, periods=periods, **_reading(request.POST))
        return redirect("clock", pk)
    return _page(request, scene)


def _typed_rows(typed: QueryDict) -> list[dict[str, Any]]:
    return [
        {name: typed.get(f"{name}-{n}", "") for name in ("name", "start", "end")}
        | {"days": typed.getlist(f"days-{n}")}
        for n in range(manage.MOST_HOURS + BLANK_ROWS)
        if f"name-{n}" in typed
    ]


@require_POST
def retry_files(request: Request, pk: int) -> HttpResponse:
    retry_failed(fetch(request.user, SCENES, Role.EDITOR, pk=pk), request.user)
    return redirect(f"{reverse('clock', args=[pk])}#folders")


@require_POST
def set_start(request: Request, pk: int) -> HttpResponse:
    video, typed = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk), request.POST
    with reporting(request, "Saved."):
        wall = None if "clear" in typed else zones.parse("The start", typed.get("start", ""))
        starts.set_start(video, request.user, wall, {"first": 0, "second": 1}.get(typed.get("which", "")))
    return redirect(video)
