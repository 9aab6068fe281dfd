"""Searching by the paper's method."""

import numpy as np

from xvad_engine.events import EventTracker, Sample
from xvad_engine.explain.build import explain, explain_event
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.chunk import Features, PaperFeatures
from xvad_engine.features.settings import CELLS
from xvad_engine.maps import MapMaker
from xvad_engine.scoring import Scorer
from xvad_engine.search.base import Search
from xvad_engine.trace import Trace


class PaperSearch(Search):
    def __init__(self, scorer: Scorer, mapped: bool) -> None:
        maker = MapMaker(np.zeros((1, CELLS), np.float32), np.zeros((0, 0))) if mapped else None
        super().__init__(scorer.model.threshold, maker)
        self._scorer, self._events = scorer, EventTracker(scorer.model.settings.grid)
        self._latest: Sample | None = None

    def add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        assert isinstance(features, PaperFeatures)
        pairs = self._scorer.score(features.descriptors, features.valid)
        trace = self._trace(features, pairs.scores)
        if len(pairs.scores):
            self._latest = Sample.of(features, -1)
        if self._maker:
            for frame, cells, top in zip(
                features.moments["frame"], pairs.percentiles, pairs.top_cells, strict=True
            ):
                self._maker.add(frame, cells[None], top[cells[top] > 0])
        return trace, [explain_event(self._scorer, e) for e in self._events.add(features, pairs, trace)]

    def finish(self) -> list[Alarm]:
        return [explain_event(self._scorer, event) for event in self._events.finish()]

    def explain(self) -> Explanation | None:
        return explain(self._scorer, self._latest) if self._latest else None
