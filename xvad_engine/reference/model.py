"""What a fit learns."""

from dataclasses import dataclass

import numpy as np

from xvad_engine.features.settings import Settings
from xvad_engine.video.footage import Moment

ALARM_THRESHOLD = 0.85  # θ, §4.3.3


@dataclass(frozen=True)
class Segment:
    """A span of a video that stands for normal. It names the footage and holds none of it."""

    name: str
    sha256: str
    path: str | None = None
    fps: float | None = None  # only if the user stated it
    first_frame: int = 0
    last_frame: int | None = None  # inclusive; None is the video's end


@dataclass(frozen=True)
class Memory:
    """One scorable cell."""

    vectors: np.ndarray  # (13, rows) float32, standardised; a row is a column so that searches vectorise
    origins: np.ndarray  # (rows,) int32, into `Model.moments`
    calibration: np.ndarray  # out-of-fold distances, ascending


@dataclass(frozen=True)
class Model:
    method: str
    settings: Settings
    threshold: float
    segments: tuple[Segment, ...]
    moments: np.ndarray  # every training pair, segment after segment
    segment_ends: np.ndarray  # (segments,) where each one stops in `moments`
    median: np.ndarray  # (cells, 13), μ in Equation 8
    scale: np.ndarray  # (cells, 13), ŝ in Equation 8
    memories: dict[int, Memory]

    def origin(self, cell: int, row: int) -> tuple[Segment, Moment]:
        index = self.memories[cell].origins[row]
        segment = self.segments[np.searchsorted(self.segment_ends, index, side="right")]
        return segment, Moment(*self.moments[index].item())

    def locate(self, sha256: str, frame: int) -> tuple[Segment, Moment]:
        """Where to find a training frame that an explanation names."""
        for segment, moments in zip(self.segments, np.split(self.moments, self.segment_ends), strict=False):
            if segment.sha256 == sha256:
                for moment in moments[moments["frame"] == frame]:
                    return segment, Moment(*moment.item())
        raise KeyError((sha256, frame))


def standardise(
    descriptors: np.ndarray, valid: np.ndarray, median: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """Equation 8. Invalid descriptors are 0."""
    return np.where(valid, (descriptors - median) / scale, 0).astype(np.float32)
