"""What searching is for either method. A search keeps only what is still open, so it can run for ever."""

from abc import ABC, abstractmethod

import numpy as np

from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.chunk import Features
from xvad_engine.maps import MapMaker, Maps
from xvad_engine.trace import Trace


class Search(ABC):
    def __init__(self, threshold: float, maker: MapMaker | None) -> None:
        self._maker = maker
        self._threshold, self._last_score = threshold, 0.0

    @abstractmethod
    def add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        """The chunk's scores, and the alarms that have ended by its last frame."""

    @abstractmethod
    def finish(self) -> list[Alarm]:
        """The alarms that were still open when the footage ended."""

    @abstractmethod
    def explain(self) -> Explanation | None:
        """Why the latest frame has its score; None until a pair has been analysed."""

    def maps(self) -> Maps:
        """Of the chunks since the last call. The search must have been started `mapped`."""
        assert self._maker is not None
        return self._maker.take()

    def _trace(self, features: Features, pair_scores: np.ndarray) -> Trace:
        scores = np.append(self._last_score, pair_scores)[np.cumsum(features.analysed)]
        self._last_score = scores[-1]
        return Trace(features.timeline, scores, self._threshold)
