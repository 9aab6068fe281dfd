"""What searching is for either method. A search keeps only what is still open, so it can run for ever."""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

import numpy as np

from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.chunk import Features
from xvad_engine.features.lead import Lead, unbroken
from xvad_engine.maps import MapMaker, Maps
from xvad_engine.reference.model import Model
from xvad_engine.trace import Trace

M = TypeVar("M", bound=Model)


class Search(ABC, Generic[M]):
    def __init__(self, model: M, start: float | None, maker: MapMaker | None) -> None:
        """`start` is the instant of the video's first frame. Without it, no period's own normal is used."""
        self._whole, self._start, self._maker = model, start, maker
        self._model, self._last_score = model, 0.0  # that of the latest frame's period
        self._seamless, self._slots = False, count()
        self._before: np.ndarray = np.empty(0)  # the lead's timeline

    def follow(self, lead: Lead) -> None:
        """Before the first chunk: run through the footage before, and keep what is under way at its end."""
        if lead.chunks:
            maker, self._maker = self._maker, None
            for chunk in lead.chunks:
                self._add_by_period(chunk)
            self._maker, self._last_score, self._seamless = maker, 0.0, lead.seamless
            self._before = np.concatenate([chunk.timeline for chunk in lead.chunks])
            self._cross()

    def add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        """The chunk's scores, and the alarms that have ended by its last frame."""
        if self._seamless:
            features, self._seamless = unbroken(features), False
        trace, alarms = self._add_by_period(features)
        return trace, self._own(alarms)

    def finish(self) -> list[Alarm]:
        """The alarms that were still open when the footage ended."""
        return self._own(self._finish())

    @abstractmethod
    def explain(self) -> Explanation | None:
        """Why the latest frame has its score; None until a pair has been analysed."""

    def maps(self) -> Maps:
        """Of the chunks since the last call. The search must have been started `mapped`."""
        assert self._maker is not None
        return self._maker.take()

    @abstractmethod
    def _add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        """By `_model`."""

    @abstractmethod
    def _finish(self) -> list[Alarm]: ...

    @abstractmethod
    def _cross(self) -> None:
        """The lead is over. What is open must find its peak in this video."""

    def _add_by_period(self, features: Features) -> tuple[Trace, list[Alarm]]:
        if self._whole.schedule is None or self._start is None:
            return self._add(features)
        parts = []
        for period, first, last in self._whole.schedule.stretches(self._start, features.timeline):
            self._model = self._whole.during(period)
            parts.append(self._add(features.between(first, last)))
        return Trace.join([trace for trace, _ in parts]), [alarm for _, ended in parts for alarm in ended]

    def _model_at(self, time: float) -> M:
        return self._whole.at(self._start, time)

    def _own(self, alarms: list[Alarm]) -> list[Alarm]:
        return [
            self._cut(alarm) if alarm.start_frame < 0 else alarm for alarm in alarms if alarm.peak_frame >= 0
        ]

    def _cut(self, alarm: Alarm) -> Alarm:
        """To its part in this video."""
        steps = [step for step in alarm.trail if step[0] < 0] or [(alarm.start_frame, *alarm.box)]
        times = np.interp([step[0] for step in steps], self._before["frame"], self._before["time"]).round(3)
        return replace(
            alarm,
            start_frame=0,
            start_time=0.0,
            slot=next(self._slots),
            trail=tuple(step for step in alarm.trail if step[0] >= 0),
            lead=tuple((time, *step[1:]) for time, step in zip(times.tolist(), steps, strict=True)),
        )

    def _trace(self, features: Features, pair_scores: np.ndarray) -> Trace:
        scores = np.append(self._last_score, pair_scores)[np.cumsum(features.analysed)]
        self._last_score = scores[-1]
        return Trace(features.timeline, scores, self._model.threshold)
