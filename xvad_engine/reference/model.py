"""What a fit learns."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from xvad_engine.channels.blocks import Blocks
from xvad_engine.channels.fusion import Units
from xvad_engine.channels.watch import Normal
from xvad_engine.durations import spoken
from xvad_engine.features.settings import CELLS, Settings
from xvad_engine.reference.oddities import Oddity
from xvad_engine.reference.sensitivity import Tail
from xvad_engine.reference.training import Segment
from xvad_engine.schedule import Schedule
from xvad_engine.video.frames import Moment
from xvad_engine.zones import Zone, ignored_cells

ALARM_THRESHOLD = 0.85  # θ, §4.3.3


@dataclass(frozen=True)
class Memory:
    """One scorable cell."""

    vectors: np.ndarray  # (13, rows) float32, standardised; a row is a column so that searches vectorise
    origins: np.ndarray  # (rows,) int32, into `Model.moments`
    calibration: np.ndarray  # out-of-fold distances, ascending

    def percentiles(self, distances: np.ndarray) -> np.ndarray:
        """Equation 10."""
        return (1 + np.searchsorted(self.calibration, distances, side="left")) / (len(self.calibration) + 1)


@dataclass(frozen=True)
class Model:
    settings: Settings
    threshold: float
    segments: tuple[Segment, ...]
    moments: np.ndarray  # every training pair, segment after segment
    segment_ends: np.ndarray  # (segments,) where each one stops in `moments`
    zones: tuple[Zone, ...] = field(default=(), kw_only=True)  # to ignore
    oddest: tuple[Oddity, ...] = field(default=(), kw_only=True)
    # With a schedule, this model of all the footage stands in for each period that has none of its own.
    schedule: Schedule | None = field(default=None, kw_only=True)
    periods: tuple[Self, ...] = field(default=(), kw_only=True)
    lacking: dict[str, str] = field(default_factory=dict, kw_only=True)  # why each of the others has none
    period: str = field(default="", kw_only=True)  # its name, if this is one of `periods`

    def during(self, period: str) -> Self:
        return next((own for own in self.periods if own.period == period), self)

    def at(self, start: float | None, time: float) -> Self:
        """For this time in a video that began at the instant `start`."""
        return (
            self.during(self.schedule.name_at(start + time)) if self.schedule and start is not None else self
        )

    @property
    def ignored(self) -> np.ndarray:
        """(rows, columns) of the cells that explanations name."""
        return ignored_cells(self.zones, self.settings.grid, self.settings.shape)

    @property
    def footage(self) -> dict[str, str]:
        """The name of each video fitted on, by its hash."""
        return {segment.sha256: segment.name for segment in self.segments if not segment.is_lesson}

    @property
    def method(self) -> str:
        return self.settings.method

    @property
    def seconds(self) -> float:
        """Of the footage fitted on."""
        parts = zip(self.segments, np.split(self.moments["time"], self.segment_ends), strict=False)
        return float(sum(np.ptp(times) for segment, times in parts if len(times) and not segment.is_lesson))

    @property
    def false_alarms(self) -> float | None:
        """An hour, to expect; None where that isn't known."""
        return None

    @property
    def summary(self) -> str:
        """What the fit came to, in a sentence or two."""
        raise NotImplementedError

    def origin(self, index: int) -> tuple[Segment, Moment]:
        segment = self.segments[np.searchsorted(self.segment_ends, index, side="right")]
        return segment, Moment(*self.moments[index].item())

    def locate(self, sha256: str, frame: int) -> tuple[Segment, Moment]:
        """Where to find a training frame that an explanation names."""
        return self.origin(self.index_of(sha256, frame))

    def index_of(self, sha256: str, frame: int) -> int:
        for segment, first, end in zip(
            self.segments, [0, *self.segment_ends], self.segment_ends, strict=False
        ):
            if segment.sha256 == sha256:
                for index in np.flatnonzero(self.moments["frame"][first:end] == frame):
                    return int(first + index)
        raise KeyError((sha256, frame))


@dataclass(frozen=True)
class PaperModel(Model):
    median: np.ndarray  # (cells, 13), μ in Equation 8
    scale: np.ndarray  # (cells, 13), ŝ in Equation 8
    memories: dict[int, Memory]

    @property
    def summary(self) -> str:
        return f"{len(self.memories)} of {CELLS} cells can score."


@dataclass(frozen=True)
class FullModel(Model):
    normal: Normal
    examples: np.ndarray
    units: Units
    tail: Tail
    blocks: tuple[Blocks, ...]  # a scan's, for each segment. Otherwise none, and `normal` has no folds.

    def blocks_of(self, sha256: str) -> Blocks | None:
        """If it is a scan of this video."""
        return next((b for s, b in zip(self.segments, self.blocks, strict=False) if s.sha256 == sha256), None)

    @property
    def false_alarms(self) -> float | None:
        return None if self.blocks else self.tail.measured_per_hour(self.threshold)

    @property
    def summary(self) -> str:
        if self.blocks:
            return f"Scanned {spoken(3600 * self.tail.hours)}, comparing each part with the rest."
        return self.tail.promise(self.threshold)


def standardise(
    descriptors: np.ndarray, valid: np.ndarray, median: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """Equation 8. Invalid descriptors are 0."""
    return np.where(valid, (descriptors - median) / scale, 0).astype(np.float32)
