"""Explanations and alarms as plain records. They are stored and exported as JSON, field for field."""

from dataclasses import dataclass

from xvad_engine.features.settings import Box, cell_box
from xvad_engine.objects.records import Detection, Objects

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


@dataclass(frozen=True)
class Deviation:
    name: str  # h1 to h13
    value: float | None  # None where the descriptor is invalid
    usual: float  # the cell's normal median
    z: float  # Equation 8

    @property
    def meaning(self) -> str:
        return MEANINGS[self.name]


@dataclass(frozen=True)
class NearestNormal:
    video: str
    sha256: str
    frame: int
    time: float
    distance: float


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

    def cell_box(self, cell: int) -> Box:
        return cell_box(self.grid, cell)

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

    @property
    def rank(self) -> tuple[float, float]:
        """Sorts the highest first. Percentiles saturate, so of equal scores the longer alarm leads."""
        return -self.score, self.start_time - self.end_time
