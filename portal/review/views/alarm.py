from django.core.exceptions import BadRequest
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.jobs.status import scene_status
from portal.review import discussion, ranking
from portal.review.models import Alarm, Decision, overlapping
from portal.review.objects import standing, with_objects
from portal.scenes.models import Scene
from portal.scenes.playback import playback
from portal.teams.models import Role
from xvad_engine.errors import InputError

PER_PAGE = 25
ALARMS = with_objects(Alarm.objects.select_related("video__scene__team", "reference"))


@require_safe
def alarms(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team", "current"), pk=pk)
    verdict = request.GET.get("verdict") if request.GET.get("verdict") in ranking.VERDICT_FILTERS else None
    counts = ranking.verdict_counts(scene)
    listed = with_objects(ranking.ranked(scene, verdict=verdict).select_related("video"))
    context = {
        "scene": scene,
        "status": scene_status(scene),
        "page": Paginator(listed, PER_PAGE).get_page(request.GET.get("page")),
        "verdict": verdict,
        "total": sum(counts.values()),
        "filters": [(value, label, counts.get(value, 0)) for value, label in ranking.VERDICT_FILTERS.items()],
    }
    return render(request, "review/alarms.html", context)


@require_safe
def alarm(request: Request, pk: int) -> HttpResponse:
    return _page(request, fetch(request.user, ALARMS, pk=pk))


def _page(request: Request, alarm: Alarm, draft: str = "", error: str = "") -> HttpResponse:
    scene = alarm.video.scene
    superseded = alarm.reference_id != scene.current_id
    objects = standing(alarm.video, alarm.peak_frame, is_peak=True)
    before, after = ranking.neighbours(alarm)
    context = {
        "alarm": alarm,
        "scene": scene,
        "video": alarm.video,
        "figure": alarm.figure(_nearest_url(alarm), "" if scene.labeller == "none" else objects.note),
        "objects_pending": objects.pending,
        "playback": playback(alarm.video, alarm.peak_frame),
        "thread": discussion.thread(alarm),
        "decisions": Decision.choices,
        "before": before,
        "after": after,
        "superseded": superseded,
        "successor": ranking.ranked(scene).filter(overlapping(alarm.anchor)).first() if superseded else None,
        "draft": draft,
        "error": error,
    }
    return render(request, "review/alarm.html", context)


def _nearest_url(alarm: Alarm) -> str | None:
    if nearest := alarm.explanation.nearest_normal:
        for video in alarm.video.scene.videos.filter(sha256=nearest.sha256):
            if default_storage.exists(video.still_file(nearest.frame)):
                return reverse("still", args=[video.pk, nearest.frame])
    return None


@require_POST
def comment(request: Request, pk: int) -> HttpResponse:
    alarm = fetch(request.user, ALARMS, Role.REVIEWER, pk=pk)
    text = request.POST.get("text", "")
    try:
        discussion.add_comment(alarm, request.user, text)
    except InputError as error:
        return _page(request, alarm, text, str(error))
    return redirect(alarm)


@require_POST
def verdict(request: Request, pk: int) -> HttpResponse:
    alarm = fetch(request.user, ALARMS, Role.REVIEWER, pk=pk)
    if request.POST.get("verdict") not in Decision.values:
        raise BadRequest("No such verdict")
    discussion.judge(alarm, request.user, Decision(request.POST["verdict"]))
    return redirect(alarm)
