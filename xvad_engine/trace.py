"""A video's score, frame by frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import IO

import numpy as np

from xvad_engine.archive import read_archive, write_archive
from xvad_engine.video.frames import Moment

SCORE_DECIMALS = 8  # scores are rounded to what a CSV holds, so one read back alarms exactly when it did here


@dataclass(frozen=True)
class Trace:
    timeline: np.ndarray  # a moment for every frame
    scores: np.ndarray  # a frame that wasn't analysed repeats the last score, 0 at the start
    threshold: float  # at its start
    changes: tuple[tuple[int, float], ...] = ()  # a frame, and the threshold from there on

    @classmethod
    def join(cls, parts: Sequence["Trace"]) -> "Trace":
        timeline, scores = (
            np.concatenate([p.timeline for p in parts]),
            np.concatenate([p.scores for p in parts]),
        )
        steps = [step for p in parts for step in ((int(p.timeline["frame"][0]), p.threshold), *p.changes)]
        changes = tuple(step for before, step in pairwise(steps) if step[1] != before[1])
        return cls(timeline, scores, parts[0].threshold, changes)

    def threshold_at(self, frames: np.ndarray | int) -> np.ndarray:
        levels = np.array([self.threshold, *(level for _, level in self.changes)])
        return levels[np.searchsorted([frame for frame, _ in self.changes], frames, "right")]

    @property
    def alarms(self) -> np.ndarray:
        return self.scores >= self.threshold_at(self.timeline["frame"])

    @property
    def top(self) -> float:
        """The height to draw all of it to."""
        return self.top_for(float(self.scores.max()))

    def top_for(self, score: float) -> float:
        """Return a height that shows this score and every threshold.

        Only the paper's thresholds are under 1, and its scores stop there.
        """
        highest = max(level for *_, level in self.levels)
        return 1.0 if highest < 1 else round(max(score, 1.5 * highest), 1)

    @property
    def levels(self) -> list[tuple[float, float, float]]:
        """Each threshold, after the times from and to which it holds."""
        times = self.timeline["time"][[0, *(frame for frame, _ in self.changes), -1]].tolist()
        levels = self.threshold, *(level for _, level in self.changes)
        return [(*span, level) for span, level in zip(pairwise(times), levels, strict=True)]

    def moment(self, frame: int) -> Moment:
        return Moment(*self.timeline[frame].item())

    def csv(self) -> Iterator[str]:
        """The scores file, a few thousand rows at a time. The first frame has no score, and no row."""
        yield "frame,time,score,alarm\n"
        columns = self.timeline["frame"], self.timeline["time"], self.scores, self.alarms
        for start in range(1, len(self.scores), 4096):
            rows = zip(*(column[start : start + 4096].tolist() for column in columns), strict=True)
            yield "".join(f"{f},{t:.6f},{s:.{SCORE_DECIMALS}f},{a:d}\n" for f, t, s, a in rows)

    def outline(self, points: int, first: int = 1, last: int | None = None) -> np.ndarray:
        """About `points` frames to draw at most: each stretch's lowest and highest, so no peak is lost."""
        frames = np.arange(1, len(self.scores))[max(first, 1) - 1 : last]
        if len(frames) <= points:
            return frames
        stretches = np.array_split(frames, points // 2)
        extremes = [s[pick(self.scores[s])] for s in stretches for pick in (np.argmin, np.argmax)]
        return np.unique([frames[0], *extremes, frames[-1]])

    def write(self, file: IO[bytes]) -> None:
        arrays = {"timeline": self.timeline, "scores": self.scores, "changes": np.array(self.changes)}
        write_archive(file, "trace", arrays, self.threshold)

    @classmethod
    def read(cls, file: IO[bytes]) -> "Trace":
        arrays, threshold = read_archive(file, "trace")
        changes = tuple((int(frame), float(level)) for frame, level in arrays.get("changes", ()))
        return cls(arrays["timeline"], arrays["scores"], threshold, changes)
