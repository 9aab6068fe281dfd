"""Searching by the paper's method."""

import numpy as np

from xvad_engine.events import Event, EventTracker, Sample
from xvad_engine.explain.build import explain, explain_event
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.chunk import Features, PaperFeatures
from xvad_engine.features.settings import CELLS
from xvad_engine.maps import MapMaker
from xvad_engine.reference.model import PaperModel
from xvad_engine.scoring import Scorer
from xvad_engine.search.base import Search
from xvad_engine.trace import Trace


class PaperSearch(Search[PaperModel]):
    def __init__(self, scorers: dict[str, Scorer], start: float | None, mapped: bool) -> None:
        """`scorers` has one for each period's model, by its name."""
        maker = MapMaker(np.zeros((1, CELLS), np.float32), np.zeros((0, 0))) if mapped else None
        super().__init__(scorers[""].model, start, maker)
        self._scorers, self._events = scorers, EventTracker(self._whole.settings.grid)
        self._latest: Sample | None = None

    def _add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        assert isinstance(features, PaperFeatures)
        pairs = self._scorers[self._model.period].score(features.descriptors, features.valid)
        trace = self._trace(features, pairs.scores)
        if len(pairs.scores):
            self._latest = Sample.of(features, -1)
        if self._maker:
            for frame, cells, top in zip(
                features.moments["frame"], pairs.percentiles, pairs.top_cells, strict=True
            ):
                self._maker.add(frame, cells[None], top[cells[top] > 0])
        return trace, self._explained(self._events.add(features, pairs, trace))

    def _finish(self) -> list[Alarm]:
        return self._explained(self._events.finish())

    def _cross(self) -> None:
        self._events.forget_peak()

    def explain(self) -> Explanation | None:
        return explain(self._scorer_of(self._latest), self._latest) if self._latest else None

    def _explained(self, events: list[Event]) -> list[Alarm]:
        return [explain_event(self._scorer_of(event.peak), event) for event in events]

    def _scorer_of(self, sample: Sample) -> Scorer:
        return self._scorers[self._model_at(sample.moment.time).period]
