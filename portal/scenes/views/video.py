from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from portal.access import Request, fetch, role_on
from portal.review.discussion import unattached
from portal.review.models import Alarm
from portal.review.objects import with_objects
from portal.scenes.models import Video
from portal.scenes.playback import playback


@require_safe
def video(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.select_related("scene__team"), pk=pk)
    # After a refit, the earlier scores stay on show until the new ones arrive.
    result = video.results.select_related("reference").order_by("-reference__number").first()
    alarms = result.alarms.select_related("video") if result else Alarm.objects.none()
    context = {
        "video": video,
        "scene": video.scene,
        "result": result,
        "playback": playback(video),
        "page": Paginator(with_objects(alarms), 20).get_page(request.GET.get("page")),
        "unattached": unattached(video, alarms),
    }
    return render(request, "scenes/video.html", context)


@require_safe
def player(request: Request, pk: int) -> HttpResponse:
    """Polled while the browser's copy is being made."""
    video = fetch(request.user, Video.objects.all(), pk=pk)
    asked = request.GET.get("frame", "")
    frame = int(asked) if asked.isdecimal() and len(asked) < 16 else None
    context = {"video": video, "frame": frame, "role": role_on(video), "playback": playback(video, frame)}
    return render(request, "scenes/_player.html", context)
