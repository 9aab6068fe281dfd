"""Each hour of a camera: whether there is footage of it, and what has become of that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from django.db.models import Max
from django.db.models.functions import Coalesce

from portal.jobs.models import State
from portal.scenes.listing import with_standing
from portal.scenes.models import Purpose, Scene, Video
from portal.watch.models import Stage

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
    """A video, or a file that is none yet."""

    state: str
    start: float
    end: float
    video: int | None = None


@dataclass(frozen=True)
class Failure:
    scene: str
    scene_id: int
    name: str
    error: str
    started_at: datetime | None
    video: int | None = None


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


def footage_between(scene: Scene, start: datetime, end: datetime) -> tuple[list[Piece], list[Failure]]:
    """A failed file with no start is listed by when it arrived, and marks no hour."""
    longest = scene.videos.aggregate(seconds=Max("duration"))["seconds"] or 0
    since = start - timedelta(seconds=max(longest, USUAL_SECONDS))
    dated = scene.videos.filter(started_at__gte=since, started_at__lt=end)
    undated = scene.videos.filter(
        started_at=None, purpose=Purpose.TEST, created_at__gte=start, created_at__lt=end
    )
    videos = [video for part in (dated, undated) for video in with_standing(scene, part)]
    usual = median([video.duration for video in videos if video.duration and video.start] or [USUAL_SECONDS])
    found = [(_state(v), v.name, v.job_error, v.started_at, v.duration or usual, v.pk) for v in videos]  # type: ignore[attr-defined]

    files = scene.arrivals.filter(stage__in=(Stage.WAITING, Stage.FAILED)).alias(
        at=Coalesce("starts_at", "written_at")
    )
    files = files.filter(at__gte=since, at__lt=end).exclude(starts_at=None, written_at__lt=start)
    found += [(file.stage, file.name, file.error, file.starts_at, usual, None) for file in files]  # type: ignore[misc]
    pieces, failures = [], []
    for state, name, error, at, seconds, pk in found:
        if at is not None and at.timestamp() + seconds <= start.timestamp():
            continue
        if at is not None:
            pieces.append(Piece(state, at.timestamp(), at.timestamp() + seconds, pk))
        if state == "failed":
            failures.append(Failure(scene.name, scene.pk, name, error, at and at.astimezone(scene.zone), pk))
    return sorted(pieces, key=lambda piece: piece.start), failures


def _state(video: Video) -> str:
    """It must have been fetched `with_standing`."""
    standing = vars(video)
    if video.purpose == Purpose.TRAIN:
        return "normal"
    return (
        "scored" if standing["scored"] else "failed" if standing["job_state"] == State.FAILED else "waiting"
    )


def cell_of(start: datetime, end: datetime, pieces: Sequence[Piece], now: datetime) -> Cell:
    """The worst that holds for a real part of the hour, unless other footage of it has been scored."""
    first, last = start.timestamp(), end.timestamp()
    # A file that begins a moment early belongs to the next hour, not to this one.
    own = [
        p
        for p in pieces
        if min(p.end, last) - max(p.start, first) > min(SLACK_SECONDS, (p.end - p.start) / 4)
    ]
    inside = [piece for piece in pieces if piece.start < last and piece.end > first]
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
