from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.jobs.status import scene_status
from portal.scenes import footage as videos
from portal.scenes.listing import with_standing
from portal.scenes.models import Purpose, Scene, Video
from portal.teams.models import Role
from portal.uploads.views import for_page

PER_PAGE = 50


@require_safe
def footage(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team", "current"), pk=pk)
    pages = {}
    for purpose in Purpose.values:
        listed = with_standing(scene.videos.filter(purpose=purpose))
        if scene.time_zone:  # those that want a start come first, and then the newest
            listed = listed.order_by(F("started_at").desc(nulls_first=True), "name", "pk")
        pages[purpose] = Paginator(listed, PER_PAGE).get_page(request.GET.get(purpose))
    fitted = {video["sha256"] for video in scene.current.footage} if scene.current else set()
    context = {"scene": scene, "status": scene_status(scene), "pages": pages, "fitted": fitted}
    context["uploading"] = for_page(request.user, scene)
    return render(request, "scenes/footage.html", context)


@require_POST
def change_purpose(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk)
    if request.POST.get("purpose") not in Purpose.values:
        raise BadRequest("No such purpose")
    purpose = Purpose(request.POST["purpose"])
    with reporting(request, f"{video} is now {purpose.label}."):
        videos.change_purpose(video, request.user, purpose)
    return redirect("footage", video.scene_id)
