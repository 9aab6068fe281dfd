"""The paper's events: runs of alarm frames, each with a start, a peak and an end."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.features.settings import GRID, Box
from xvad_engine.scoring import PairScores
from xvad_engine.trace import Trace
from xvad_engine.trail import TrailMaker, box_around
from xvad_engine.video.frames import Moment

BRIDGE_SECONDS = 0.5  # alarm frames this close together belong to one happening


@dataclass(frozen=True)
class Sample:
    """One analysed pair, which is enough to explain it."""

    moment: Moment
    descriptors: np.ndarray
    valid: np.ndarray

    @classmethod
    def of(cls, features: PaperFeatures, row: int) -> "Sample":
        moment = Moment(*features.moments[row].item())
        return cls(moment, features.descriptors[row].copy(), features.valid[row].copy())


@dataclass
class Event:
    start: Moment
    end: Moment
    peak: Sample
    score: float
    area: float  # scores saturate as soon as something enters the picture; this finds where it is plainest
    cells: set[int] = field(default_factory=set)  # every cell that was among a frame's top four
    trail: TrailMaker = field(default_factory=TrailMaker)


def box_of_cells(grid: Box, cells: Iterable[int]) -> Box:
    mask = np.zeros((GRID, GRID), bool)
    mask.flat[list(cells)] = True
    return box_around(mask, grid)


class EventTracker:
    def __init__(self, grid: Box) -> None:
        self._grid = grid
        self._open: Event | None = None

    def add(self, features: PaperFeatures, pairs: PairScores, trace: Trace) -> list[Event]:
        """Take the next chunk, and give the events that can no longer grow."""
        ended: list[Event] = []
        rows = np.cumsum(features.analysed) - 1
        for index in np.flatnonzero(trace.alarms).tolist():
            moment, score, row = trace.moment(index), float(trace.scores[index]), rows[index]
            # Nor does the frame after a gap in the recording draw an event out across it.
            if self._open and (moment.frame > self._open.end.frame + 1 or not features.analysed[index]):
                ended += self._end_before(moment.time)
            # A frame that wasn't analysed repeats the one before, so it never opens an event or peaks.
            if features.analysed[index]:
                area = float(pairs.areas[row])
                event = self._open = self._open or Event(
                    moment, moment, Sample.of(features, row), score, area
                )
                if (score, area) > (event.score, event.area):
                    event.peak, event.score, event.area = Sample.of(features, row), score, area
                cells = [c for c in pairs.top_cells[row].tolist() if pairs.percentiles[row, c]]
                event.cells.update(cells)
                event.trail.add(moment.time, moment.frame, box_of_cells(self._grid, cells))
            if self._open:
                self._open.end = moment
        return ended + self._end_before(trace.moment(-1).time)

    def forget_peak(self) -> None:
        if self._open:
            self._open.score = 0.0

    def finish(self) -> list[Event]:
        return self._end_before(float("inf"))

    def _end_before(self, time: float) -> list[Event]:
        event = self._open
        if event is None or round(time - event.end.time, 6) <= BRIDGE_SECONDS:
            return []
        self._open = None
        return [event]
