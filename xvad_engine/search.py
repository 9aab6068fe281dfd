"""Features of one video in, scores and explained alarms out, a chunk at a time."""

import numpy as np

from xvad_engine.events import EventTracker
from xvad_engine.explain.build import explain_event
from xvad_engine.explain.records import Alarm
from xvad_engine.features.chunk import Features
from xvad_engine.scoring import Scorer
from xvad_engine.trace import Trace


class Search:
    """Keeps only the last score and the open event, so it can run for ever."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._events = EventTracker()
        self._last_score = 0.0

    def add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        """The chunk's scores, and the alarms that have ended by its last frame."""
        pairs = self._scorer.score(features.descriptors, features.valid)
        scores = np.append(self._last_score, pairs.scores)[np.cumsum(features.analysed)]
        self._last_score = scores[-1]
        trace = Trace(features.timeline, scores, self._scorer.model.threshold)
        return trace, [explain_event(self._scorer, e) for e in self._events.add(features, pairs, trace)]

    def finish(self) -> list[Alarm]:
        """The alarm that was still open when the footage ended, if any."""
        return [explain_event(self._scorer, event) for event in self._events.finish()]
