from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from portal.access import Request, fetch, role_on
from portal.clock.reading import wall_time
from portal.review import discussion
from portal.review.anchors import shown_alone
from portal.review.models import Alarm, Annotation
from portal.review.views.threads import show_threads
from portal.scenes.models import Video
from portal.scenes.playback import playback, watchable
from portal.teams import audit


@require_safe
def video(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.select_related("scene__team", "watched_by"), pk=pk)
    audit.viewed(request.user, video, f"opened {video}", "page")
    result = video.shown_result()
    alarms = result.raised.all() if result else Alarm.objects.none()
    worked_on = video.comments.exists() or video.verdicts.exists()
    extents = list(alarms.defer("details", "look")) if worked_on else []
    notes = shown_alone(discussion.COMMENTS.filter(video=video), extents)
    categories = (
        Annotation.objects.filter(video__scene=video.scene, video__binned_at=None)
        .order_by("category")
        .distinct()
    )
    said = video.local() or (wall_time(video.scene, video) or [None])[0]
    context = {
        "video": video,
        "said": said and said.replace(tzinfo=None),
        "scene": video.scene,
        "role": role_on(video),
        "result": result,
        "playback": playback(video),
        "unwatchable": watchable(video, result),
        "page": Paginator(alarms.select_related("video__scene", "assignee"), 20).get_page(
            request.GET.get("page")
        ),
        **show_threads(request, video.scene.team_id, notes),
        "earlier": shown_alone(video.verdicts.select_related("author"), extents),
        "annotations": video.annotations.select_related("author").order_by("start_frame", "pk"),
        "categories": categories.values_list("category", flat=True),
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
