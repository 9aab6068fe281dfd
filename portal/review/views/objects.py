"""Labelling any frame, on request."""

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.review.objects import MAX_FRAME, Standing, request_frame, standing
from portal.scenes.models import Video
from portal.teams.models import Role
from xvad_engine.errors import InputError
from xvad_engine.explain.figure import objects_picture

VIDEOS = Video.objects.select_related("scene")


class FrameForm(forms.Form):
    frame = forms.IntegerField(min_value=0, max_value=MAX_FRAME)


@require_POST
def label_frame(request: Request, pk: int) -> HttpResponse:
    video, form = fetch(request.user, VIDEOS, Role.REVIEWER, pk=pk), FrameForm(request.POST)
    if not form.is_valid():
        raise BadRequest("No such frame")
    frame = form.cleaned_data["frame"]
    try:
        if standing(video, frame, is_peak=False).note:
            request_frame(video, frame, request.user)
    except InputError as error:
        return _show(request, video, frame, Standing(note=str(error)))
    return _show(request, video, frame, standing(video, frame, is_peak=False))


@require_safe
def frame_objects(request: Request, pk: int, frame: int) -> HttpResponse:
    video = fetch(request.user, VIDEOS, pk=pk)
    return _show(request, video, frame, standing(video, min(frame, MAX_FRAME), is_peak=False))


def _show(request: Request, video: Video, frame: int, found: Standing) -> HttpResponse:
    url = reverse("still", args=[video.pk, frame])
    picture = (
        objects_picture(url, (640, round(640 * video.height / video.width)), found.objects)
        if found.objects
        else ""
    )
    context = {"video": video, "frame": frame, "standing": found, "picture": picture}
    return render(request, "review/_objects.html", context)
