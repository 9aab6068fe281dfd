from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.review import anchors, deciding, discussion, parts, ranking
from portal.review.filters import Filters
from portal.review.models import Alarm, Decision
from portal.review.nearest import nearest_urls
from portal.review.objects import standing, with_objects
from portal.review.ranking import PUBLISHED
from portal.review.views.threads import show_threads
from portal.scenes.models import Purpose
from portal.scenes.playback import playback, watchable
from portal.teams import audit
from portal.teams.members import judges

ALARMS = with_objects(PUBLISHED.select_related("video__scene__team", "reference", "result", "assignee"))


@require_safe
def alarm(request: Request, pk: int) -> HttpResponse:
    alarm = fetch(request.user, ALARMS, pk=pk)
    video, scene = alarm.video, alarm.video.scene
    audit.viewed(request.user, video, f"opened {alarm.title}", str(alarm.pk))
    if "inbox" in request.GET:
        filters = Filters(request.user, request.GET)
        ranked, links = filters.ranked(), f"?{filters.query(inbox=1)}"
        back = f"{reverse('inbox')}?{filters.query() or 'verdict='}"
    else:
        ranked, links, back = (
            ranking.Ranking(ranking.raised_by(alarm.reference_id)),
            "",
            scene.get_absolute_url(),
        )
    before, after = ranked.neighbours(alarm)
    held = anchors.held(anchors.verdicts_on(alarm))

    superseded, why = alarm.reference_id != scene.current_id, alarm.explanation
    objects = standing(video, alarm.peak_frame, is_peak=True)
    nearest_still, nearest_loop = nearest_urls(scene.pk, why.nearest_normal, why.nearest_box, alarm.zoom)
    alike = ranking.raised_by(alarm.reference_id).filter(group=alarm.group).count()
    current = Alarm.objects.filter(reference=scene.current_id, withdrawn=False, video__purpose=Purpose.TEST)
    files, outline = parts.outline(alarm)
    context = {
        "alarm": alarm,
        "scene": scene,
        "video": video,
        "result": alarm.result,
        "role": alarm.my_role,  # type: ignore[attr-defined]
        "figure": alarm.figure(nearest_still, "" if scene.labeller == "none" else objects.note),
        "nearest_loop": nearest_loop,
        "playback": playback(video, alarm.peak_frame),
        "unwatchable": watchable(video, alarm.result),
        **show_threads(request, scene.team_id, discussion.comments_on(alarm)),
        "supporters": deciding.supporters(held),
        "teammates_verdict": deciding.decision_of(deciding.without(held, request.user)),
        "history": deciding.history(alarm),
        "annotations": video.annotations.select_related("author"),
        "decisions": Decision.choices,
        "judges": judges({scene.team_id}),
        "alike": 0 if superseded else alike - 1,
        "before": before,
        "after": after,
        "upcoming": _loops(after) if after else [],
        "links": links,
        "back": back,
        "superseded": superseded,
        "successor": anchors.same_as(alarm, current) if superseded or alarm.withdrawn else None,
        "files": files,
        "parts": outline if files > 1 else [],
    }
    return render(request, "review/alarm.html", context)


def _loops(alarm: Alarm) -> list[str]:
    """For the browser to fetch while this alarm is being judged."""
    why = alarm.explanation
    nearest = nearest_urls(alarm.video.scene_id, why.nearest_normal, why.nearest_box, alarm.zoom)[1]
    return [alarm.loop_url, *([nearest] if nearest else [])]
