"""Each hour of a camera: whether there is footage of it, and what has become of that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from portal.morning.footage import Piece

STATES = {
    "scored": "Scored",
    "waiting": "Waiting",
    "failed": "Failed",
    "missing": "Missing",
    "normal": "Normal footage",
    "coming": "Still to come",
}
WORST_FIRST = "failed", "waiting", "scored", "normal"
SLACK_SECONDS = 120  # of an hour, that the cuts between files may take
DUE_SECONDS = 1800  # from an hour's end, for its file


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


def cell_of(start: datetime, end: datetime, pieces: Sequence[Piece], now: datetime) -> Cell:
    """The worst that holds for a real part of the hour, unless other footage of it has been scored."""
    first, last = start.timestamp(), end.timestamp()
    inside = [piece for piece in pieces if piece.start < last and piece.end > first]
    done = [piece for piece in inside if piece.state == "scored"]

    def counts(piece: Piece) -> bool:
        own = _covered([piece], first, last)
        if own <= min(SLACK_SECONDS, _covered([piece], piece.start, piece.end) / 4):
            return False  # it begins a moment early, and belongs to the next hour
        return piece in done or _covered([*done, piece], first, last) - _covered(done, first, last) > own / 20

    own, is_due = [piece for piece in inside if counts(piece)], now.timestamp() >= last + DUE_SECONDS
    shown = min(own, key=lambda piece: WORST_FIRST.index(piece.state), default=None)
    state, lacking = (
        shown.state if shown else "missing" if is_due else "coming",
        last - first - _covered(inside, first, last),
    )
    cell = Cell(
        start,
        end.astimezone(start.tzinfo),
        state,
        round(lacking / 60) if is_due and lacking > SLACK_SECONDS else 0,
    )
    if shown:
        cell.video, cell.time = shown.video, round(max(first - shown.start, 0))
    return cell


def _covered(pieces: Iterable[Piece], first: float, last: float) -> float:
    seconds, reached = 0.0, first
    for start, end in sorted(span for piece in pieces for span in piece.spans):
        seconds += max(min(end, last) - max(start, reached), 0)
        reached = max(reached, end)
    return seconds
