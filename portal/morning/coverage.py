"""Each hour of a camera: whether there is footage of it, and what has become of that."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.db.models import Max, Q
from django.db.models.functions import Coalesce

from portal.jobs.models import State
from portal.scenes.listing import with_standing
from portal.scenes.models import Purpose, Scene, Video
from portal.watch.models import Arrival, Stage

STATES = {
    "scored": "Scored",
    "waiting": "Waiting",
    "failed": "Failed",
    "missing": "Missing",
    "normal": "Normal footage",
    "coming": "Still to come",
}
SLACK_SECONDS = 120  # of an hour, that the cuts between files may take
DUE_SECONDS = 1800  # from an hour's end, for its file
USUAL_SECONDS = 3600.0


@dataclass(frozen=True)
class Piece:
    """A video, or a file that is none yet. One with no start is placed by its arrival, and marks no hour."""

    state: str
    start: float
    end: float
    name: str
    error: str
    video: int | None
    is_dated: bool


@dataclass
class Cell:
    start: datetime
    end: datetime
    state: str
    missing_minutes: int  # of an hour that is due
    video: int | None = None  # the first in it, and how many seconds into that it starts
    time: int = 0
    alarms: int = 0
    unjudged: int = 0

    @property
    def words(self) -> str:
        said = [STATES[self.state]]
        said += [f"{self.missing_minutes} min missing"] * bool(
            self.missing_minutes and self.state != "missing"
        )
        said += [f"{self.alarms} alarm{'s' * (self.alarms > 1)}"] * bool(self.alarms)
        return ", ".join(said + [f"{self.unjudged} to review"] * bool(self.unjudged))


def footage_between(scenes: Sequence[Scene], start: datetime, end: datetime) -> dict[int, list[Piece]]:
    """By each scene's id, in order. Some from just before come with it."""
    own = Video.objects.filter(scene__in=scenes)
    since = start - timedelta(
        seconds=max(own.aggregate(seconds=Max("duration", default=0))["seconds"], USUAL_SECONDS)
    )
    near = Q(started_at__range=(since, end)) | Q(started_at=None, created_at__range=(start, end))
    facts = (
        "pk",
        "scene",
        "name",
        "purpose",
        "started_at",
        "created_at",
        "duration",
        "scored",
        "job_state",
        "job_error",
    )
    videos: list[Any] = list(with_standing(own.filter(near)).order_by().values_list(*facts, named=True))
    lengths, found = defaultdict[int, list[float]](list), defaultdict[int, list[Piece]](list)
    for video in videos:
        lengths[video.scene] += [video.duration] * bool(video.duration and video.started_at)
    usual = {scene.pk: median(lengths[scene.pk] or [USUAL_SECONDS]) for scene in scenes}

    def add(scene: int, at: datetime | None, arrived: datetime, seconds: float | None, **more: Any) -> None:
        first = (at or arrived).timestamp()
        last = first + (seconds or usual[scene]) if at else first
        found[scene].append(Piece(start=first, end=last, is_dated=at is not None, **more))

    for v in videos:
        state = "scored" if v.scored else "failed" if v.job_state == State.FAILED else "waiting"
        state = "normal" if v.purpose == Purpose.TRAIN else state
        add(
            v.scene,
            v.started_at,
            v.created_at,
            v.duration,
            state=state,
            name=v.name,
            error=v.job_error,
            video=v.pk,
        )
    files = Arrival.objects.filter(scene__in=scenes, stage__in=(Stage.WAITING, Stage.FAILED))
    for f in files.alias(at=Coalesce("starts_at", "written_at")).filter(at__range=(since, end)):
        add(
            f.scene_id, f.starts_at, f.written_at, None, state=f.stage, name=f.name, error=f.error, video=None
        )
    return {scene.pk: sorted(found[scene.pk], key=lambda piece: piece.start) for scene in scenes}


def cell_of(start: datetime, end: datetime, pieces: Sequence[Piece], now: datetime) -> Cell:
    """The worst that holds for a real part of the hour, unless other footage of it has been scored."""
    first, last = start.timestamp(), end.timestamp()
    inside = [piece for piece in pieces if piece.is_dated and piece.start < last and piece.end > first]
    # A file that begins a moment early belongs to the next hour, not to this one.
    own = [
        p
        for p in inside
        if min(p.end, last) - max(p.start, first) > min(SLACK_SECONDS, (p.end - p.start) / 4)
    ]
    done = [piece for piece in inside if piece.state == "scored"]

    def counts(piece: Piece) -> bool:
        span = max(piece.start, first), min(piece.end, last)
        return piece.state == "scored" or _covered(done, *span) < 0.95 * (span[1] - span[0])

    states, is_due = {piece.state for piece in own if counts(piece)}, now.timestamp() >= last + DUE_SECONDS
    state = next(
        (s for s in ("failed", "waiting", "scored", "normal") if s in states),
        "missing" if is_due else "coming",
    )
    lacking = last - first - _covered(inside, first, last)
    cell = Cell(
        start,
        end.astimezone(start.tzinfo),
        state,
        round(lacking / 60) if is_due and lacking > SLACK_SECONDS else 0,
    )
    if shown := next((piece for piece in own if piece.video and piece.state == state), None):
        cell.video, cell.time = shown.video, round(max(first - shown.start, 0))
    return cell


def _covered(pieces: Iterable[Piece], first: float, last: float) -> float:
    """Seconds. They are in order of their starts."""
    seconds, reached = 0.0, first
    for piece in pieces:
        seconds += max(min(piece.end, last) - max(piece.start, reached), 0)
        reached = max(reached, piece.end)
    return seconds
