from django.db.models import Count, F, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch, visible
from portal.feedback import reporting
from portal.jobs.models import Job
from portal.jobs.requests import request_demo
from portal.review.models import Alarm
from portal.review.ranking import searched
from portal.scenes import manage
from portal.scenes.models import Scene
from portal.teams.models import Role, Team
from portal.uploads.views import for_page


@require_safe
def home(request: Request) -> HttpResponse:
    listed = searched(Alarm.objects.filter(reference=OuterRef("current")))
    unjudged = listed.filter(verdict="").order_by().values("reference").annotate(count=Count("*"))
    scenes = list(
        Scene.objects.filter(team__in=visible(request.user, Team.objects.all()).values("pk"))
        .annotate(
            video_count=Count("videos", filter=Q(videos__binned_at=None)),
            unjudged=Subquery(unjudged.values("count")),
            cover_video=Subquery(listed.values("video")[:1]),
            cover_frame=Subquery(listed.values("peak_frame")[:1]),
            working=Subquery(Job.objects.active().asked().filter(scene=OuterRef("pk")).values("pk")[:1]),
        )
        .order_by(F("name"), "pk")
    )
    teams = []
    for team in visible(request.user, Team.objects.all()):
        own = [scene for scene in scenes if scene.team_id == team.pk]
        teams.append((team, own, any(scene.is_demo for scene in own)))
    return render(request, "scenes/home.html", {"teams": teams, "uploading": for_page(request.user, None)})


@require_POST
def create_scene(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk)
    with reporting(request):
        return redirect("footage", manage.create_scene(team, request.user, request.POST.get("name", "")).pk)
    return redirect("home")


@require_POST
def create_demo(request: Request, pk: int) -> HttpResponse:
    return redirect(request_demo(fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk), request.user))
