"""Footage, pictures and scores. None of it is served without the access check."""

from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.media import send_file
from portal.scenes.exports import scores_csv, trace_json
from portal.scenes.models import Result, Video


@require_safe
def play(request: Request, pk: int) -> HttpResponseBase:
    video = fetch(request.user, Video.objects.all(), pk=pk)
    if video.has_copy:
        return send_file(request, video.copy_file, "video/mp4")
    if video.browser_type:
        return send_file(request, video.file, video.browser_type)
    raise Http404


@require_safe
def clip(request: Request, pk: int, frame: int) -> HttpResponseBase:
    return send_file(request, fetch(request.user, Video.objects.all(), pk=pk).clip_file(frame), "video/mp4")


@require_safe
def still(request: Request, pk: int, frame: int) -> HttpResponseBase:
    return send_file(request, fetch(request.user, Video.objects.all(), pk=pk).still_file(frame), "image/jpeg")


@require_safe
def original(request: Request, pk: int) -> HttpResponseBase:
    video = fetch(request.user, Video.objects.all(), pk=pk)
    return send_file(request, video.file, "application/octet-stream", download_as=video.name)


@require_safe
def scores(request: Request, pk: int) -> HttpResponseBase:
    result = fetch(request.user, Result.objects.select_related("video"), pk=pk)
    with reporting(request):
        return scores_csv(result)
    return redirect(result.video)


@require_safe
@gzip_page
def trace(request: Request, pk: int) -> HttpResponse:
    result = fetch(request.user, Result.objects.select_related("video"), pk=pk)
    return JsonResponse(trace_json(result), headers={"Cache-Control": "private, no-cache"})
