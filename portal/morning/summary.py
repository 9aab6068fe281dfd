"""The summary that the page, the API and the email all give."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.db.models import Count, Exists, OuterRef, Q, Sum

from portal.morning.coverage import STATES, Cell, Piece, cell_of, footage_between
from portal.morning.flags import Flag, flags
from portal.morning.windows import Window
from portal.review import ranking
from portal.review.models import Alarm, Decision
from portal.review.objects import with_objects
from portal.scenes.models import Purpose, Result, Scene, Video
from portal.teams.models import Team
from portal.watch.models import Folder
from xvad_engine.durations import spoken

TOP = 10
WEEK = timedelta(days=7)
DAY_SECONDS, LEAST_SECONDS = 86400, 3600


@dataclass(frozen=True)
class Failure:
    scene: str
    scene_id: int
    name: str
    error: str
    started_at: datetime | None
    video: int | None


@dataclass(frozen=True)
class Camera:
    scene: Scene
    cells: list[Cell]
    alarms_a_day: float | None
    basis: str  # of that figure

    @property
    def runs(self) -> list[tuple[str, datetime, datetime]]:
        """Each stretch of hours in one state, in words, with its start and end."""
        stretches = (list(cells) for _, cells in groupby(self.cells, lambda cell: cell.state))
        return [(STATES[cells[0].state], cells[0].start, cells[-1].end) for cells in stretches]

    @property
    def missing_minutes(self) -> int:
        return sum(cell.missing_minutes for cell in self.cells)


@dataclass(frozen=True)
class Summary:
    team: Team
    window: Window
    zone: ZoneInfo  # that most of its cameras have
    cameras: list[Camera]  # by zone, and then by name
    unclocked: list[Scene]
    top: list[Alarm]
    unjudged_in_all: int
    failures: list[Failure]
    flags: list[Flag]

    @property
    def cells(self) -> list[Cell]:
        return [cell for camera in self.cameras for cell in camera.cells]

    @property
    def title(self) -> str:
        return self.window.title(self.zone)

    @property
    def alarms(self) -> int:
        return sum(cell.alarms for cell in self.cells)

    @property
    def unjudged(self) -> int:
        return sum(cell.unjudged for cell in self.cells)

    @property
    def hours(self) -> dict[str, int]:
        counts = Counter(cell.state for cell in self.cells)
        return {state: counts[state] for state in STATES}

    @property
    def alarms_a_day(self) -> float | None:
        known = [camera.alarms_a_day for camera in self.cameras if camera.alarms_a_day is not None]
        return sum(known) if known else None

    @property
    def filters(self) -> str:
        """The inbox's, for these alarms."""
        earliest, latest = (wall.isoformat(timespec="minutes") for wall in self.window.walls(self.zone))
        return urlencode({"team": self.team.pk, "earliest": earliest, "latest": latest})


def cameras_of(team: Team) -> tuple[list[Scene], list[Scene]]:
    """The scenes that are on the clock, or should be, and the others."""
    watched, has_starts = Folder.objects.all(), Video.objects.exclude(started_at=None)
    clocked = (
        Q(time_zone__gt="")
        | Exists(watched.filter(scene=OuterRef("pk")))
        | Exists(has_starts.filter(scene=OuterRef("pk")))
    )
    scenes = team.scenes.select_related("current")
    return list(scenes.filter(clocked).prefetch_related("folders")), list(scenes.exclude(clocked))


def zone_of(scenes: list[Scene]) -> ZoneInfo:
    zones = Counter(scene.time_zone for scene in scenes if scene.time_zone)
    return ZoneInfo(max(zones, key=zones.__getitem__, default="UTC"))


def summarise(team: Team, window: Window, now: datetime) -> Summary:
    scenes, unclocked = cameras_of(team)
    zone = zone_of(scenes)
    hours = {each: window.hours(each) for each in {zone, *(scene.zone for scene in scenes)}}
    start, end = min(own[0][0] for own in hours.values()), max(own[-1][1] for own in hours.values())
    footage, rates = footage_between(scenes, start, end), _expected(scenes, min(now, end))
    alarms = defaultdict[int | None, list[Any]](list)
    raised = ranking.raised_by(*(scene.current_id for scene in scenes)).filter(
        clock__range=(start.timestamp(), end.timestamp())
    )
    for alarm in raised.order_by().values_list(
        "pk", "reference", "clock", "verdict", *ranking.BY_RARITY, named=True
    ):
        alarms[alarm.reference].append(alarm)

    cameras, failures, ranks = [], list[Failure](), []
    for scene in sorted(scenes, key=lambda scene: (scene.zone != zone, scene.zone.key)):
        own, pieces = hours[scene.zone], footage[scene.pk]
        cells = [cell_of(first.astimezone(scene.zone), last, pieces, now) for first, last in own]
        edges = [edge.timestamp() for edge in (*(first for first, _ in own), own[-1][1])]
        for alarm in (each for each in alarms[scene.current_id] if edges[0] <= each.clock < edges[-1]):
            cell = cells[bisect_right(edges, alarm.clock) - 1]
            cell.alarms, cell.unjudged = cell.alarms + 1, cell.unjudged + (not alarm.verdict)
            ranks += [(*alarm[-len(ranking.BY_RARITY) :], -alarm.pk)] * (alarm.verdict != Decision.NORMAL)
        cameras.append(Camera(scene, cells, *rates[scene.pk]))
        failures += (
            _failure(scene, p)
            for p in pieces
            if p.state == "failed" and p.end > edges[0] and p.start < edges[-1]
        )
    best = Alarm.objects.filter(pk__in=[-rank[-1] for rank in sorted(ranks, reverse=True)[:TOP]])
    top = with_objects(
        ranking.Ranking(best, ranking.BY_RARITY, few=True).all().select_related("video__scene", "assignee")
    )
    waiting = (
        ranking.raised_by(*(scene.current_id for scene in (*scenes, *unclocked))).filter(verdict="").count()
    )
    return Summary(
        team, window, zone, cameras, unclocked, list(top), waiting, failures, list(flags(scenes, now))
    )


def _failure(scene: Scene, piece: Piece) -> Failure:
    at = datetime.fromtimestamp(piece.start, scene.zone) if piece.is_dated else None
    return Failure(scene.name, scene.pk, piece.name, piece.error, at, piece.video)


def _expected(scenes: list[Scene], until: datetime) -> dict[int, tuple[float | None, str]]:
    """As counted, once the current reference has scored a whole day; until then, as its fit promised."""
    week = {
        "video__in": Video.objects.filter(
            scene__in=scenes, purpose=Purpose.TEST, started_at__range=(until - WEEK, until)
        )
    }
    current = {"reference__in": [scene.current_id for scene in scenes]}
    results, alarms = (
        Result.objects.filter(partial=False, **week, **current),
        Alarm.objects.filter(listed=True, **week, **current),
    )
    seconds = dict(results.values_list("reference").annotate(all=Sum("video__duration", default=0)))
    counts = dict(alarms.order_by().values_list("reference").annotate(Count("pk")))
    found: dict[int, tuple[float | None, str]] = {}
    for scene in scenes:
        promised = scene.current.false_alarms_a_day if scene.current else None
        scored = seconds.get(scene.current_id, 0)
        if scored >= (LEAST_SECONDS if promised is None else 0.95 * DAY_SECONDS):
            found[scene.pk] = (
                counts.get(scene.current_id, 0) * DAY_SECONDS / scored,
                f"Counted in {spoken(scored)} of footage",
            )
        else:
            found[scene.pk] = (
                promised,
                "Too little has been scored to tell"
                if promised is None
                else "The false alarms that its fit expects",
            )
    return found
