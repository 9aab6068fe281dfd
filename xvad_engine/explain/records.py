"""Explanations and alarms as plain records. They are stored and exported as JSON, field for field."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.features.settings import GRID, Box, Size, cell_box
from xvad_engine.maps import heat_levels
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.reference.training import HARMLESS_TROUBLES, Segment
from xvad_engine.trail import Scores, Trail, box_around
from xvad_engine.video.frames import Moment

MEANINGS = {
    "h1": "Median speed",
    "h2": "Upper speed",
    "h3": "Top speed",
    "h4": "Moving area",
    "h5": "Rightward motion",
    "h6": "Downward motion",
    "h7": "Common direction",
    "h8": "Divergence, low tail",
    "h9": "Divergence, high tail",
    "h10": "Curl, low tail",
    "h11": "Curl, high tail",
    "h12": "Shear",
    "h13": "Change over 0.2 s",
}
# The full method's descriptors: each one's channel, its meaning, and how its measurement reads.
CAUSES = {
    "speed": ("motion", "Speed", "{value:.1f}% of the picture's width a second; usually {usual:.1f}%"),
    "direction": ("motion", "Direction", "heading {heading}; usually {usual_heading}"),
    "place": ("motion", "Place", "{value:.1f} s of movement seen here; {usual:.0f} s at the busiest place"),
    "kind": ("appearance", "Kind of thing", "{value:.2f} from the nearest look; usually up to {usual:.2f}"),
    "stay": ("stillness", "Time stayed", "{value:.0f} s; usually up to {usual_stay} s"),
}
LABELS = {  # for an alarm's box, by its cause
    "speed": "Too fast",
    "direction": "Unusual direction",
    "place": "Unusual place",
    "kind": "New kind of thing",
    "stay": "Left or staying",
}
CHANNELS = {name: channel for name, (channel, *_) in CAUSES.items()}
EXAMPLES = {
    "motion": "The closest motion ever seen at or near that spot",
    "appearance": "The most similar thing ever seen moving",
    "stillness": "That spot in normal footage, at its longest stay if it had one",
    "camera": "The scene's usual view",
}
# To be part of an alarm's subject, a cell must reach these shares of the alarm's score and of the threshold.
SUBJECT_OF_SCORE = 0.3
SUBJECT_OF_THRESHOLD = 0.5
LOOK_UNIT = 32  # what 1 is stored as, in the signed bytes of a look
COMPASS = ("right", "down and right", "down", "down and left", "left", "up and left", "up", "up and right")


def compass(degrees: float) -> str:
    return COMPASS[round(degrees / 45) % 8]


def label_of(cause: str) -> str:
    """Return the few words that stand on an alarm's box. The paper's method names no cause, and has none."""
    return LABELS.get(cause, cause.capitalize())


def whole_seconds(longest_stay: float) -> int:
    """Round the longest usual stay as it is shown everywhere. One of under a second is no stay."""
    return math.ceil(longest_stay) if longest_stay >= 1 else 0


def short(value: float) -> float:
    """To single precision's seven digits, so JSON carries no noise."""
    return float(f"{value:.7g}")


@dataclass(frozen=True)
class Deviation:
    name: str  # h1 to h13, or one of CAUSES
    value: float | None  # None where the descriptor is invalid
    usual: float  # the cell's normal median
    z: float  # Equation 8, or for the full method, its part of the score

    @property
    def meaning(self) -> str:
        return MEANINGS.get(self.name) or CAUSES[self.name][1]

    @property
    def reading(self) -> str:
        """Of one of the full method's descriptors."""
        return CAUSES[self.name][2].format(
            **vars(self),
            heading=compass(self.value or 0),
            usual_heading=compass(self.usual),
            usual_stay=whole_seconds(self.usual),
        )


@dataclass(frozen=True)
class Part:
    """What one descriptor at one place gave to a score."""

    channel: str
    descriptor: str
    cell: int | None  # None is the whole picture
    score: float


@dataclass(frozen=True)
class Rarity:
    hours: float  # of normal footage, in which to expect one alarm this high; it may be extrapolated
    text: str


@dataclass(frozen=True)
class NearestNormal:
    video: str
    sha256: str
    frame: int
    time: float
    distance: float
    channel: str = "motion"
    box: Box | None = None  # where in that frame, if not at the top cell
    taught: bool = False  # it is an alarm that was taught as normal

    @property
    def caption(self) -> str:
        return "The closest thing that was taught as normal" if self.taught else EXAMPLES[self.channel]


@dataclass(frozen=True)
class Explanation:
    """Equation 1's tuple. Without motion in a scorable cell, there are no cells, departures or neighbour."""

    frame: int
    time: float
    score: float
    threshold: float
    sentence: str
    picture: tuple[int, int]  # the working size
    grid: Box  # the part of the picture that the cells cover
    percentiles: tuple[float, ...]  # each cell's, row by row
    top_cells: tuple[int, ...]  # the highest first
    descriptors: tuple[Deviation, ...]  # of the highest cell
    departures: tuple[str, ...]  # the two with the largest |z|
    nearest_normal: NearestNormal | None
    shape: Size = (GRID, GRID)  # columns and rows of cells
    # The full method has these, and no percentiles.
    cause: str = ""  # the descriptor with the largest share, or the trouble with the camera
    heat: tuple[float, ...] = ()  # each cell's own score
    parts: tuple[Part, ...] = ()  # they add up to the score; the largest first
    rarity: Rarity | None = None
    causes: tuple[str, ...] = ()  # every one that had a real part in its alarm, at any time
    period: str = ""  # of the week, if it was compared with that one's own normal
    own_scores: Scores = ()  # of its alarm's subject alone, whatever else is in the picture

    def cell_box(self, cell: int) -> Box:
        return cell_box(self.grid, cell, self.shape)

    @property
    def label(self) -> str:
        return label_of(self.cause)

    @property
    def subject(self) -> np.ndarray:
        """A (rows, columns) mask of what is explained: the top cell, and the odd cells joined to it."""
        odd = np.zeros(self.shape[::-1], bool)
        if self.heat:
            least = max(SUBJECT_OF_SCORE * self.score, SUBJECT_OF_THRESHOLD * self.threshold)
            odd.flat[:] = np.array(self.heat) >= least
        odd.flat[list(self.top_cells)] = True
        found = np.zeros_like(odd)
        waiting = [divmod(cell, self.shape[0]) for cell in self.top_cells[:1]]
        while waiting:
            row, column = waiting.pop()
            if 0 <= row < self.shape[1] and 0 <= column < self.shape[0] and odd[row, column]:
                odd[row, column] = False
                found[row, column] = True
                waiting += [(row + down, column + across) for down, across in product((-1, 0, 1), repeat=2)]
        return found

    @cached_property
    def subject_box(self) -> Box:
        """The box around the whole subject. Trouble with the camera is of the whole picture."""
        return box_around(self.subject, self.grid) if self.top_cells else self.grid

    @property
    def levels(self) -> list[float]:
        """Each cell's place on the heat-map's scale. By the full method, only the subject has any heat."""
        scores = np.array(self.heat) * self.subject.ravel() if self.heat else np.array(self.percentiles)
        return heat_levels(scores, self.threshold).tolist() if len(scores) else []

    @property
    def nearest_box(self) -> Box | None:
        """Where to look in the nearest normal frame."""
        own = self.cell_box(self.top_cells[0]) if self.top_cells else None
        return (self.nearest_normal.box or own) if self.nearest_normal else None

    def totals(self, by: str) -> dict[str | int | None, float]:
        """The score by `channel`, `descriptor` or `cell`, the largest first."""
        totals: dict[str | int | None, float] = {}
        for part in self.parts:
            totals[getattr(part, by)] = totals.get(getattr(part, by), 0) + part.score
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def candidate(self, objects: Objects | None) -> Detection | None:
        """The object associated with the top cell (§4.4)."""
        return objects.candidate(self.cell_box(self.top_cells[0])) if objects and self.top_cells else None


@dataclass(frozen=True)
class Alarm:
    start_frame: int
    end_frame: int  # inclusive
    peak_frame: int
    start_time: float
    end_time: float
    peak_time: float
    score: float
    box: Box  # around every cell that took part
    explanation: Explanation
    slot: int = field(default=0, kw_only=True)  # tells apart alarms that start at the same frame
    trail: Trail = field(default=(), kw_only=True)  # empty: it fills its box throughout
    look: bytes = field(default=b"", kw_only=True)  # for `alike`
    # If it began in the footage before: its trail there, by seconds (below zero) instead of frames.
    lead: tuple[tuple[float, float, float, float, float], ...] = field(default=(), kw_only=True)

    @property
    def rank(self) -> tuple[float, float]:
        """Sorts the highest first. Percentiles saturate, so of equal scores the longer alarm leads."""
        return -self.score, self.start_time - self.end_time


def alike(look: bytes, others: list[bytes]) -> int | None:
    """Of the looks of other alarms with its cause, the nearest, if it is alike."""
    if not others or not look:
        return 0 if others else None
    vectors = np.frombuffer(b"".join(others), np.int8).reshape(len(others), -1).astype(np.float32)
    distances = np.linalg.norm(vectors - np.frombuffer(look, np.int8), axis=1)
    return int(distances.argmin()) if distances.min() <= LOOK_UNIT else None


def lesson_of(alarm: Alarm, name: str, sha256: str, fps: float | None = None) -> Segment:
    """An alarm in this video, to be taught as normal."""
    cause = alarm.explanation.cause
    if cause and cause not in CAUSES and cause not in HARMLESS_TROUBLES:
        remedy = "If this is the camera's view now, fit on normal footage that shows it"
        raise InputError(name, f"“{cause}” can't be taught as normal, as it hides the scene", remedy)
    causes = alarm.explanation.causes or ((cause,) if cause else ())
    trail = alarm.trail or ((alarm.start_frame, *alarm.box),)
    return Segment(name, sha256, None, fps, alarm.start_frame, alarm.end_frame, trail, causes)


def alarm_of(start: Moment, end: Moment, box: Box, explanation: Explanation, **more: Any) -> Alarm:
    return Alarm(
        start_frame=start.frame,
        end_frame=end.frame,
        peak_frame=explanation.frame,
        start_time=start.time,
        end_time=end.time,
        peak_time=explanation.time,
        score=explanation.score,
        box=box,
        explanation=explanation,
        **more,
    )
