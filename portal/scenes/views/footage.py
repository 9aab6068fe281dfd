from contextlib import ExitStack
from pathlib import PurePath

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import cleaned, for_scripts, reporting
from portal.jobs.requests import request_scan
from portal.jobs.status import scene_status
from portal.scenes import footage as videos
from portal.scenes import manage
from portal.scenes.listing import with_standing
from portal.scenes.models import Purpose, Scene, Video
from portal.teams.models import Role, Team
from portal.text import NAME_LIMIT
from xvad_engine.errors import printable

PER_PAGE = 50


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)  # refused later, with the same message as anywhere else
    purpose = forms.TypedChoiceField(choices=Purpose.choices, coerce=Purpose)
    fps = forms.FloatField(required=False)


@require_safe
def footage(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team", "current"), pk=pk)
    pages = {}
    for purpose in Purpose.values:
        listed = with_standing(scene, scene.videos.filter(purpose=purpose))
        pages[purpose] = Paginator(listed, PER_PAGE).get_page(request.GET.get(purpose))
    fitted = {video["sha256"] for video in scene.current.footage} if scene.current else set()
    context = {"scene": scene, "status": scene_status(scene), "pages": pages, "fitted": fitted}
    return render(request, "scenes/footage.html", context)


@for_scripts
def upload(request: Request, pk: int) -> dict[str, str]:
    video, new = _receive(request, fetch(request.user, Scene.objects.all(), Role.EDITOR, pk=pk))
    return {"detail": videos.twin_notice(video) if new else f"{video} is already here."}


@for_scripts
def scan_clip(request: Request, pk: int) -> dict[str, str]:
    """One video becomes a scene of its own, and is scanned."""
    team = fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk)
    name = printable(PurePath(str(request.FILES.get("file", ""))).stem)[:NAME_LIMIT].strip() or "Clip"
    scene = manage.create_scene(team, request.user, name)
    with ExitStack() as undo:
        undo.callback(manage.delete_scene, scene)
        _receive(request, scene)
        undo.pop_all()
    request_scan(scene, request.user)
    return {"detail": "", "url": scene.get_absolute_url()}


def _receive(request: Request, scene: Scene) -> tuple[Video, bool]:
    given = cleaned(UploadForm(request.POST, request.FILES))
    return videos.add_upload(scene, request.user, given["file"], given["purpose"], given["fps"])


@require_POST
def change_purpose(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk)
    if request.POST.get("purpose") not in Purpose.values:
        raise BadRequest("No such purpose")
    purpose = Purpose(request.POST["purpose"])
    with reporting(request, f"{video} is now {purpose.label}."):
        videos.change_purpose(video, request.user, purpose)
    return redirect("footage", video.scene_id)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk)
    with reporting(request, f"{video} was removed."):
        videos.delete_video(video, request.user)
    return redirect("footage", video.scene_id)
