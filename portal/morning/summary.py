"""The summary that the page, the API and the email all give."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, Q, Sum

from portal.morning.coverage import STATES, Cell, Failure, cell_of, footage_between
from portal.morning.flags import Flag, flags
from portal.morning.windows import Window
from portal.review import ranking
from portal.review.models import Alarm
from portal.review.objects import with_objects
from portal.scenes.listing import scored_by
from portal.scenes.models import Scene, Video
from portal.scenes.sequence import dated
from portal.teams.models import Team
from portal.watch.models import Folder
from xvad_engine.durations import spoken

TOP = 10
WEEK = timedelta(days=7)
DAY_SECONDS, LEAST_SECONDS = 86400, 3600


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
    zone, cameras, failures, top = zone_of(scenes), [], [], []
    for scene in sorted(scenes, key=lambda scene: (scene.zone.key != zone.key, scene.zone.key)):
        hours = window.hours(scene.zone)
        start, end = hours[0][0], hours[-1][1]
        pieces, failed = footage_between(scene, start, end)
        cells = [cell_of(first.astimezone(scene.zone), last, pieces, now) for first, last in hours]
        alarms = ranking.raised_by(scene.current_id).filter(
            clock__gte=start.timestamp(), clock__lt=end.timestamp()
        )
        edges = [hour[0].timestamp() for hour in hours]
        for pk, clock, verdict, *rank in alarms.order_by().values_list(
            "pk", "clock", "verdict", *ranking.BY_RARITY
        ):
            cell = cells[bisect_right(edges, clock) - 1]
            cell.alarms, cell.unjudged = cell.alarms + 1, cell.unjudged + (not verdict)
            top += [(rank, -pk)] * (verdict != "normal")
        cameras.append(Camera(scene, cells, *_expected(scene, min(now, end))))
        failures += failed
    best = Alarm.objects.filter(pk__in=[-pk for _, pk in sorted(top, reverse=True)[:TOP]])
    best = with_objects(
        ranking.Ranking(best, ranking.BY_RARITY, few=True).all().select_related("video__scene", "assignee")
    )
    waiting = (
        ranking.raised_by(*(scene.current_id for scene in (*scenes, *unclocked))).filter(verdict="").count()
    )
    return Summary(
        team, window, zone, cameras, unclocked, list(best), waiting, failures, list(flags(scenes, now))
    )


def _expected(scene: Scene, until: datetime) -> tuple[float | None, str]:
    """As counted, once the current reference has scored a whole day; until then, as its fit promised."""
    if scene.current is None:
        return None, "The scene has not been fitted"
    videos = dated(scene.pk).filter(scored_by(scene.current_id), started_at__range=(until - WEEK, until))
    seconds, promised = (
        videos.aggregate(all=Sum("duration", default=0))["all"],
        scene.current.false_alarms_a_day,
    )
    if seconds >= (LEAST_SECONDS if promised is None else 0.95 * DAY_SECONDS):
        count = Alarm.objects.filter(
            video__in=videos.order_by(), reference=scene.current_id, listed=True
        ).count()
        return count * DAY_SECONDS / seconds, f"Counted in {spoken(seconds)} of footage"
    return (
        promised,
        "Too little has been scored to tell" if promised is None else "The false alarms that its fit expects",
    )
