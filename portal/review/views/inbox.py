"""The ranked list: of every scene, or of one."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from portal.access import Request, fetch, role_on, visible
from portal.jobs.status import scene_status
from portal.review import ranking
from portal.review.filters import CAUSE_FILTERS, Filters
from portal.review.models import Alarm, Decision
from portal.scenes.listing import CURRENT, scored_by
from portal.scenes.models import Purpose, Scene, Video
from portal.teams.members import judges
from portal.teams.models import Role

PER_PAGE, ALIKE_SHOWN, CHOICES_SHOWN, MOST_ROWS = 25, 15, 500, 1000
THUMBNAILS = 64  # on a page, from which no further group is begun
FEW = 2000  # alarms, that are quicker to sort than to find in an index


@require_safe
def inbox(request: Request) -> HttpResponse:
    if not request.GET:
        return redirect(f"{reverse('inbox')}?verdict={ranking.UNJUDGED}")
    filters = Filters(request.user, request.GET)
    if "ids" in request.GET:
        return _standings(request, filters)
    context = _listing(request, filters, filters.query(inbox=1), filters.query())
    return render(
        request, "review/inbox.html", context | {"revision": sum(s.revision for s in filters.scenes)}
    )


@require_safe
def scene_alarms(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team", "current"), pk=pk)
    filters = Filters(request.user, request.GET, scene)
    if "ids" in request.GET:
        return _standings(request, filters)
    links = filters.query(inbox=1, scene=pk) if filters.given.keys() - {"flat", "after"} else ""
    context = _listing(request, filters, links, filters.query(scene=pk))
    return render(request, "review/alarms.html", context | {"scene": scene, "status": scene_status(scene)})


def _listing(request: Request, filters: Filters, links: str, exports: str) -> dict[str, Any]:
    chips, scenes = _chips(filters), {scene.pk: scene for scene in filters.chosen_scenes}
    count = chips["count"]
    ranked = replace(filters.ranked(), few=count < FEW)
    mark = Alarm.objects.filter(pk=filters.given.get("after", 0), video__scene__in=scenes).first()
    grouped = not (filters.given.get("flat") or filters.given.get("group"))
    listed = ranked.leading(ranked.after(mark)) if grouped else ranked.after(mark)
    rows = list(listed.select_related("video", "assignee")[: min(PER_PAGE + 1, count)])
    sizes = ranked.group_sizes(rows) if grouped else {}
    shown = accumulate((min(sizes.get(row.group, 1), 1 + ALIKE_SHOWN) for row in rows), initial=0)
    length = min(sum(before < THUMBNAILS for before in shown), PER_PAGE)
    rows, more = rows[:length], rows[length:]
    alike = defaultdict(list)
    for alarm in ranked.followers(rows, ALIKE_SHOWN).select_related("video", "assignee") if grouped else ():
        alike[alarm.group].append(alarm)
    for alarm in chain(rows, *alike.values()):
        alarm.video.scene = scenes[alarm.video.scene_id]  # for its zone

    videos = Video.objects.filter(scene__in=scenes, purpose=Purpose.TEST).values_list("name", "pk", "scene")
    offered = {*videos.order_by("-pk")[:CHOICES_SHOWN], *videos.filter(pk=filters.given.get("video", 0))}
    return {
        "filters": filters,
        "rows": [
            (
                alarm,
                alarm.video.scene,
                alike[alarm.group],
                sizes.get(alarm.group),
                filters.query(group=alarm.group),
            )
            for alarm in rows
        ],
        "unscored": [] if rows else _unscored(filters),
        "links": f"?{links}" if links else "",
        "exports": exports,
        "next_page": filters.query(after=rows[-1].pk) if more else None,
        "first_page": filters.query(verdict=filters.given.get("verdict", "")) if mark else None,
        **chips,
        "decisions": Decision.choices,
        "may_judge": any(role_on(scene).includes(Role.REVIEWER) for scene in scenes.values()),
        "may_teach": any(role_on(scene).includes(Role.EDITOR) for scene in scenes.values()),
        "judges": judges({scene.team_id for scene in scenes.values()}),
        "videos": [
            (str(pk), f"{name} ({scenes[its]})" if len(scenes) > 1 else name)
            for name, pk, its in sorted(offered)
        ],
        "causes": CAUSE_FILTERS,
        "subjects": sorted({subject for scene in scenes.values() for subject in scene.subjects}),
    }


def _unscored(filters: Filters) -> list[tuple[Scene, int]]:
    """Return each scene in which an empty list is no all-clear, with its number of unscored videos."""
    videos = Video.objects.filter(~scored_by(CURRENT), scene__in=filters.chosen_scenes, purpose=Purpose.TEST)
    if "video" in filters.given:
        videos = videos.filter(pk=filters.given["video"])
    counts = dict(videos.order_by().values_list("scene").annotate(Count("pk")))
    return [(scene, counts[scene.pk]) for scene in filters.chosen_scenes if scene.pk in counts]


def _standings(request: Request, filters: Filters) -> HttpResponse:
    """The counts, and where the alarms with these `ids` stand now, for a list whose rows must stay put."""
    ids = [int(pk) for pk in request.GET["ids"].split(",")[:MOST_ROWS] if pk.isdecimal() and len(pk) < 16]
    alarms = (
        visible(request.user, Alarm.objects.select_related("assignee")).filter(pk__in=ids).defer("details")
    )
    return render(request, "review/_standings.html", {"alarms": alarms, **_chips(filters)})


def _chips(filters: Filters) -> dict[str, Any]:
    counts, chosen = ranking.verdict_counts(filters.of_any_verdict()), filters.given.get("verdict", "")
    counts[""] = sum(counts.values())
    chips = [
        (label, counts.get(value, 0), filters.query(verdict=value), value == chosen)
        for value, label in {"": "All", **ranking.VERDICT_FILTERS}.items()
    ]
    return {"chips": chips, "total": counts[""], "count": counts.get(chosen, 0)}
