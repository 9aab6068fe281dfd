"""Searching by the full method."""

import math
from dataclasses import replace

import numpy as np

from xvad_engine.channels.camera import Trouble
from xvad_engine.channels.fusion import pool
from xvad_engine.channels.watch import CAUSES, Watch
from xvad_engine.explain.full import apportion, explain_happening, explain_peak, patch_scores, top_places
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.explain.trouble import explain_trouble, trouble_alarm, trouble_score
from xvad_engine.features.chunk import Features, FullFeatures, Sample
from xvad_engine.happenings import FAINT, Happening, Happenings, Peak, highest_cell
from xvad_engine.maps import MapMaker
from xvad_engine.reference.model import FullModel
from xvad_engine.search.base import Search
from xvad_engine.trace import Trace
from xvad_engine.video.frames import Moment

DECIMALS = 5  # single precision holds no more


class FullSearch(Search):
    def __init__(self, model: FullModel, sha256: str, mapped: bool) -> None:
        settings = model.settings
        nothing = np.zeros((len(CAUSES), math.prod(settings.patches)), np.float16)
        maker = MapMaker(nothing, np.zeros(settings.glance_shape[:2], np.float16)) if mapped else None
        super().__init__(model.threshold, maker)
        self._model, self._watch = (
            model,
            Watch(model.normal, settings.cells, model.ignored, model.blocks_of(sha256)),
        )
        self._excused = {
            cause for segment in model.segments if segment.is_trouble for cause in segment.causes
        }
        self._happenings = Happenings(model.threshold)
        self._parts = self._scores = np.empty(0)
        self._prelude: Moment | None = None
        self._latest: Peak | Moment | None = None  # a moment, while the camera has trouble

    def add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        assert isinstance(features, FullFeatures)
        samples, scores, alarms = features.samples(), [], list[Alarm]()
        for moment, analysed in zip(features.timeline.tolist(), features.analysed.tolist(), strict=True):
            if analysed:
                scores.append(self._step(sample := next(samples), alarms))
                if self._maker:
                    self._map(self._maker, sample)
            else:
                self._happenings.extend(Moment(*moment))
                self._watch.scenery.camera.extend(Moment(*moment))
        return self._trace(features, np.array(scores)), alarms

    def finish(self) -> list[Alarm]:
        camera = self._watch.scenery.camera
        trouble, camera.trouble = camera.trouble, None
        return self._explained(self._happenings.finish()) + self._troubled(trouble)

    def explain(self) -> Explanation | None:
        trouble = self._watch.scenery.camera.trouble
        if isinstance(self._latest, Peak):
            return explain_peak(self._model, self._latest)
        if trouble is None or self._latest is None:
            return None
        return explain_trouble(self._model, trouble, self._latest, float(self._last_score))

    def _step(self, sample: Sample, alarms: list[Alarm]) -> float:
        reading, over = self._watch.step(sample)
        alarms += self._troubled(over)
        if reading is None:
            standing, prelude = self._happenings.interrupt(sample.moment.time)
            alarms += self._explained(standing)
            self._prelude, self._latest = self._prelude or prelude, sample.moment
            trouble = self._watch.scenery.camera.trouble
            return trouble_score(self._model) if trouble and trouble.alarming else 0.0
        if not (isinstance(self._latest, Peak) and self._latest.reading.evidence is reading.evidence):
            self._parts = self._model.units.parts(pool(reading.evidence))
            self._scores = self._parts.sum(0, np.float64).round(DECIMALS)
        parts, scores = self._parts, self._scores
        cell = highest_cell(scores)
        self._latest = Peak(reading, parts, cell, float(scores[cell]))
        alarms += self._explained(self._happenings.step(reading, parts, scores))
        return self._latest.score

    def _map(self, maker: MapMaker, sample: Sample) -> None:
        if not isinstance(peak := self._latest, Peak):
            return maker.add(sample.moment.frame, None, ())
        top = top_places(apportion(peak)[2]) if peak.score >= FAINT * self._threshold else ()
        dwell = peak.reading.dwell  # whoever walks by leaves half a second, which would only take up space
        stays = None if sample.glance is None else dwell * (dwell >= 1)
        maker.add(sample.moment.frame, patch_scores(peak.parts), top, stays)

    def _explained(self, happenings: list[Happening]) -> list[Alarm]:
        return [explain_happening(self._model, happening) for happening in happenings]

    def _troubled(self, trouble: Trouble | None) -> list[Alarm]:
        if trouble is None:
            return []
        alarm, start, self._prelude = trouble_alarm(self._model, trouble), self._prelude, None
        if alarm.explanation.cause in self._excused:
            return []
        return [replace(alarm, start_frame=start.frame, start_time=start.time) if start else alarm]
