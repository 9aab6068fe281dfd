"""Scoring frames as they are handed in."""

import math
from dataclasses import dataclass

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.extract import Extractor
from xvad_engine.flow.interface import FlowEstimator
from xvad_engine.search import Searcher
from xvad_engine.video.frames import Frame, Moment


@dataclass(frozen=True)
class FrameScore:
    frame: int
    time: float  # seconds since the first frame
    score: float
    alarm: bool
    events: list[Alarm]  # the ones that this frame shows to be over


class Stream:
    def __init__(self, searcher: Searcher, estimator: FlowEstimator | None = None) -> None:
        self._extractor = Extractor("The stream", searcher.model.settings, estimator)
        self._search = searcher.start()
        self._origin = 0.0
        self._last = Moment(-1, 0.0)

    def push(self, image: np.ndarray, time: float) -> FrameScore:
        """Score the next frame: uint8, RGB (H, W, 3) or grey (H, W), at `time` seconds on any clock."""
        frame = self._last.frame + 1
        if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
            cause = f"it is {image.dtype} of shape {image.shape}"
            raise InputError(f"Frame {frame}", cause, "Give uint8 pixels, as (H, W, 3) RGB or (H, W) grey")
        origin = time if frame == 0 else self._origin
        if not math.isfinite(time) or time - origin < self._last.time:
            raise InputError(
                f"Frame {frame}", f"its time, {time}, is out of order", "Give frames in time order"
            )

        moment = Moment(frame, float(time - origin))
        features = self._extractor.push(Frame(moment, image if image.ndim == 3 else np.dstack([image] * 3)))
        self._origin, self._last = origin, moment
        trace, events = self._search.add(features)
        return FrameScore(frame, moment.time, float(trace.scores[0]), bool(trace.alarms[0]), events)

    def explain(self) -> Explanation | None:
        """Why the latest frame has its score; None until a pair has been analysed."""
        return self._search.explain()

    def finish(self) -> list[Alarm]:
        """The events that are still open."""
        return self._search.finish()
