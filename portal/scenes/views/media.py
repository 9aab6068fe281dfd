"""Footage, pictures and scores. None of it is served without the access check."""

from collections.abc import Callable
from typing import IO

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.feedback import cleaned, reporting
from portal.media import send, send_file
from portal.scenes import pictures
from portal.scenes.exports import export_result
from portal.scenes.models import Result, Video
from portal.scenes.originals import open_original
from portal.teams import audit
from xvad_engine.errors import InputError

SEEING = {"play": "played", "picture": "saw stills or loops of"}


class Spot(forms.Form):
    x, y = forms.FloatField(min_value=0, max_value=1), forms.FloatField(min_value=0, max_value=1)
    zoom = forms.FloatField(min_value=0.05, max_value=1)


def _seen(request: Request, pk: int, key: str) -> Video:
    video = fetch(request.user, Video.objects.select_related("scene"), pk=pk)
    audit.viewed(request.user, video, f"{SEEING[key]} {video}", key)
    return video


@require_safe
def play(request: Request, pk: int) -> HttpResponseBase:
    video = _seen(request, pk, "play")
    if video.has_copy:
        return send_file(request, video.copy_file, "video/mp4")
    if video.browser_type:
        return send(request, lambda: open_original(video), video.browser_type)
    raise Http404


@require_safe
def clip(request: Request, pk: int, frame: int) -> HttpResponseBase:
    return send_file(request, _seen(request, pk, "play").clip_file(frame), "video/mp4")


@require_safe
def still(request: Request, pk: int, frame: int) -> HttpResponseBase:
    video = _seen(request, pk, "picture")
    return _picture(lambda: pictures.still(video, frame), "image/jpeg")


@require_safe
def loop(request: Request, pk: int, frame: int) -> HttpResponseBase:
    video = _seen(request, pk, "picture")
    return _picture(lambda: pictures.loop(video, frame, **cleaned(Spot(request.GET))), "application/json")


def _picture(cut: Callable[[], IO[bytes]], content_type: str) -> HttpResponseBase:
    try:
        with cut() as file:
            return HttpResponse(file.read(), content_type, headers={"Cache-Control": "private, max-age=3600"})
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)


@require_safe
def original(request: Request, pk: int) -> HttpResponseBase:
    video = fetch(request.user, Video.objects.all(), pk=pk)
    audit.exported(request.user, video.scene, f"the original of {video}")
    return send(request, lambda: open_original(video), "application/octet-stream", download_as=video.name)


@require_safe
def scores(request: Request, pk: int, form: str) -> HttpResponseBase:
    result = fetch(request.user, Result.objects.select_related("video", "reference"), pk=pk)
    if form not in ("csv", "json", "npz"):
        raise Http404
    with reporting(request):
        return export_result(result, form, request.user)
    return redirect(result.video)
