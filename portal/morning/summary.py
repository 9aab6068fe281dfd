"""The summary that the page, the API and the email all give."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, Q

from portal.morning.coverage import STATES, Cell, cell_of
from portal.morning.expected import expected
from portal.morning.flags import Flag, flags
from portal.morning.footage import Piece, footage_between
from portal.morning.windows import Window
from portal.review import ranking
from portal.review.models import Alarm, Decision
from portal.review.objects import with_objects
from portal.scenes.models import Scene, Video
from portal.teams.models import Team
from portal.watch.models import Folder

TOP = 10


@dataclass(frozen=True)
class Remark:
    """On a file."""

    scene: str
    scene_id: int
    name: str
    text: str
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
    failures: list[Remark]
    warnings: list[Remark]  # on files that were scored, such as that one was cut short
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
    def unmeasured(self) -> int:
        """The number of cameras that `alarms_a_day` leaves out, as their rates are not known yet."""
        return sum(camera.alarms_a_day is None for camera in self.cameras)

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
    footage, alarms = footage_between(scenes, start, end), _alarms_between(scenes, start, end)
    rates, cameras, shown, remarks = expected(scenes, min(now, end)), [], [], defaultdict(list)
    for scene in sorted(scenes, key=lambda scene: (scene.zone != zone, scene.zone.key)):
        own, pieces = hours[scene.zone], footage[scene.pk]
        cells = [cell_of(first.astimezone(scene.zone), last, pieces, now) for first, last in own]
        edges = [edge.timestamp() for edge in (*(first for first, _ in own), own[-1][1])]
        for alarm in (each for each in alarms[scene.current_id] if edges[0] <= each.clock < edges[-1]):
            cell = cells[bisect_right(edges, alarm.clock) - 1]
            cell.alarms, cell.unjudged = cell.alarms + 1, cell.unjudged + (not alarm.verdict)
            shown.append(alarm)
        for piece in (
            each for each in pieces if each.remark and each.end > edges[0] and each.start < edges[-1]
        ):
            remarks[piece.state].append(_remark(scene, piece))
        cameras.append(Camera(scene, cells, *rates[scene.pk]))
    return Summary(
        team,
        window,
        zone,
        cameras,
        unclocked,
        top=_top(shown),
        unjudged_in_all=ranking.raised_by(*(s.current_id for s in (*scenes, *unclocked)))
        .filter(verdict="")
        .count(),
        failures=remarks["failed"],
        warnings=remarks["scored"] + remarks["waiting"],
        flags=list(flags(scenes, now)),
    )


def _alarms_between(scenes: list[Scene], start: datetime, end: datetime) -> dict[int | None, list[Any]]:
    """A few facts of each, by its reference's id."""
    found, raised = (
        defaultdict[int | None, list[Any]](list),
        ranking.raised_by(*(s.current_id for s in scenes)),
    )
    within = raised.filter(clock__range=(start.timestamp(), end.timestamp())).order_by()
    for alarm in within.values_list("pk", "reference", "clock", "verdict", "rarity", "score", named=True):
        found[alarm.reference].append(alarm)
    return found


def _top(alarms: list[Any]) -> list[Alarm]:
    ranked = sorted(
        (a for a in alarms if a.verdict != Decision.NORMAL), key=lambda a: (-a.rarity, -a.score, a.pk)
    )
    best = ranking.Ranking(
        Alarm.objects.filter(pk__in=[a.pk for a in ranked[:TOP]]), ranking.BY_RARITY, few=True
    )
    return list(with_objects(best.all().select_related("video__scene", "assignee")))


def _remark(scene: Scene, piece: Piece) -> Remark:
    at = datetime.fromtimestamp(piece.start, scene.zone) if piece.spans else None
    return Remark(scene.name, scene.pk, piece.name, piece.remark, at, piece.video)
