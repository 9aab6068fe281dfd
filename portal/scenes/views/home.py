from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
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
from portal.scenes.listing import scored_by
from portal.scenes.models import Purpose, Scene, Video
from portal.teams.models import Role, Team
from portal.uploads.views import for_page
from portal.watch.models import Arrival, Stage


@require_safe
def home(request: Request) -> HttpResponse:
    listed = searched(Alarm.objects.filter(reference=OuterRef("current")))
    unjudged = listed.filter(verdict="").order_by().values("reference").annotate(count=Count("*"))
    videos = Video.objects.filter(scene=OuterRef("pk"))
    to_search = videos.filter(purpose=Purpose.TEST)
    unscored = to_search.filter(~scored_by(OuterRef(OuterRef("current"))))
    unread = Arrival.objects.filter(scene=OuterRef("pk"), stage=Stage.FAILED)
    scenes = list(
        Scene.objects.filter(team__in=visible(request.user, Team.objects.all()).values("pk"))
        .annotate(
            video_count=_count(videos),
            unjudged=Subquery(unjudged.values("count")),
            has_footage_to_search=Exists(to_search),
            unsearched=_count(unscored) + _count(unread),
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


def _count(rows: QuerySet[Any]) -> Coalesce:
    """Return an expression for the number of these rows, which belong to the outer query's scene."""
    return Coalesce(Subquery(rows.order_by().values("scene").annotate(count=Count("*")).values("count")), 0)


@require_POST
def create_scene(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk)
    with reporting(request):
        return redirect("footage", manage.create_scene(team, request.user, request.POST.get("name", "")).pk)
    return redirect("home")


@require_POST
def create_demo(request: Request, pk: int) -> HttpResponse:
    return redirect(request_demo(fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk), request.user))
