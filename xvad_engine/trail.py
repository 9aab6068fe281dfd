"""Where a happening was and what it scored, frame by frame."""

from dataclasses import dataclass

import numpy as np

from xvad_engine.features.settings import Box

STEP_SECONDS, MOST_STEPS = 0.2, 150
MOST_SCORES = 200  # that are kept of one happening
HIDDEN = float("inf")  # stands for a score that is unknown, like any that is above the peak
SAMPLES = 200  # frames at which two trails are compared

Step = tuple[int, float, float, float, float]  # a frame and a box
Trail = tuple[Step, ...]  # in order of frames; the box glides from each step to the next
Scores = tuple[tuple[int, float | None], ...]  # each a frame and its score if that is known, in order


def boxes_at(trail: Trail, frames: np.ndarray) -> np.ndarray:
    """(frames, 4). Beyond its ends, a trail stays where it was."""
    steps, *edges = np.array(trail).T
    return np.stack([np.interp(frames, steps, edge) for edge in edges], -1)


@dataclass(frozen=True)
class Extent:
    """A span of frames, and the box through it."""

    first: int
    last: int
    trail: Trail

    @property
    def frames(self) -> int:
        return self.last - self.first + 1

    def frames_with(self, other: "Extent") -> float:
        """For how many frames the two boxes overlap."""
        first, last = max(self.first, other.first), min(self.last, other.last)
        if first > last:
            return 0.0
        frames = np.linspace(first, last, min(last - first + 1, SAMPLES))
        one, two = boxes_at(self.trail, frames), boxes_at(other.trail, frames)
        overlap = (np.minimum(one, two)[:, 2:] > np.maximum(one, two)[:, :2]).all(1)
        return float(overlap.mean()) * (last - first + 1)


class TrailMaker:
    """Keeps few steps however long the happening lasts, by making each cover more time."""

    def __init__(self) -> None:
        self._seconds = STEP_SECONDS
        self._steps: dict[int, tuple[float, int, Box]] = {}

    def add(self, time: float, frame: int, box: Box) -> None:
        slot = int(time / self._seconds)
        if held := self._steps.get(slot):
            time, frame, box = min(time, held[0]), min(frame, held[1]), union(box, held[2])
        self._steps[slot] = time, frame, box
        if len(self._steps) > MOST_STEPS:
            steps, self._steps, self._seconds = self._steps, {}, 2 * self._seconds
            for step in steps.values():
                self.add(*step)

    def absorb(self, other: "TrailMaker") -> None:
        for step in other._steps.values():
            self.add(*step)

    def finish(self) -> Trail:
        return tuple((frame, *box) for _, frame, box in sorted(self._steps.values()))


class ScoreKeeper:
    """Keeps few scores however long the happening lasts: the highest of each stretch of frames."""

    def __init__(self) -> None:
        self._frames = 1  # in a stretch
        self._highest: dict[int, tuple[float, int]] = {}

    def add(self, score: float, frame: int) -> None:
        stretch = frame // self._frames
        self._highest[stretch] = max(self._highest.get(stretch, (score, frame)), (score, frame))
        if len(self._highest) > MOST_SCORES:
            held = self._highest.values()
            self._highest = {}
            self._frames *= 2
            for each in held:
                self.add(*each)

    def absorb(self, other: "ScoreKeeper") -> None:
        for each in other._highest.values():
            self.add(*each)

    def finish(self, last_frame: int, peak_frame: int, peak: float) -> Scores:
        """Return the scores up to the last frame, of which the peak is the highest.

        A higher one is unknown: something odd was near, and two scores that add up say nothing of either.
        """
        own = {frame: score if score <= peak else None for score, frame in self._highest.values()}
        own[peak_frame] = peak
        return tuple((frame, own[frame]) for frame in sorted(own) if frame <= last_frame)


def union(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


def box_around(mask: np.ndarray, grid: Box = (0, 0, 1, 1)) -> Box:
    """Of the cells that are set, where the cells cover `grid`."""
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    across, down = grid[2] / mask.shape[1], grid[3] / mask.shape[0]
    edges = columns[0] * across, rows[0] * down, (columns[-1] + 1) * across, (rows[-1] + 1) * down
    left, top, right, bottom = np.round(edges, 6).tolist()
    return left, top, right, bottom
