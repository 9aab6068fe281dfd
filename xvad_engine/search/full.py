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
# Trouble with the camera can look like something odd before it is recognised. What began this shortly before
# is taken for its start. A hand or a pan takes a while to change the view; the rest shows by the next glance.
GRADUAL_ONSET_SECONDS = 2.0
SUDDEN_ONSET_SECONDS = 0.5
GRADUAL_TROUBLES = ("covered", "moved")


class FullSearch(Search[FullModel]):
    def __init__(self, model: FullModel, sha256: str, start: float | None, mapped: bool) -> None:
        settings = model.settings
        nothing = np.zeros((len(CAUSES), math.prod(settings.patches)), np.float16)
        maker = MapMaker(nothing, np.zeros(settings.glance_shape[:2], np.float16)) if mapped else None
        super().__init__(model, start, maker)
        self._blocks = model.blocks_of(sha256)
        self._begin()

    def _begin(self) -> None:
        model = self._whole
        self._watch = Watch(model.normal, model.settings.cells, model.ignored, self._blocks)
        self._happenings = Happenings(model.threshold)
        self._parts = self._scores = np.empty(0)
        self._interrupted: list[Happening] = []  # these wait until the trouble's cause is known
        self._latest: Peak | Moment | None = None  # a moment, while the camera has trouble

    def _cross(self) -> None:
        self._happenings.forget_peaks()
        trouble = self._watch.scenery.camera.trouble
        if trouble and trouble.before is None:  # it would stay quiet about footage that it can't search
            self._begin()

    def _add(self, features: Features) -> tuple[Trace, list[Alarm]]:
        assert isinstance(features, FullFeatures)
        self._watch.use(self._model.normal)
        self._happenings.threshold = self._model.threshold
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

    def _finish(self) -> list[Alarm]:
        camera = self._watch.scenery.camera
        trouble, camera.trouble = camera.trouble, None
        return self._explained(self._happenings.finish()) + self._troubled(trouble)

    def explain(self) -> Explanation | None:
        trouble = self._watch.scenery.camera.trouble
        if isinstance(self._latest, Peak):
            return explain_peak(self._model_of(self._latest), self._latest)
        if trouble is None or self._latest is None:
            return None
        return explain_trouble(self._for_trouble(), trouble, self._latest, float(self._last_score))

    def _step(self, sample: Sample, alarms: list[Alarm]) -> float:
        reading, over = self._watch.step(sample)
        alarms += self._troubled(over)
        if reading is None:
            for happening in self._happenings.finish():
                if sample.moment.time - happening.start.time <= GRADUAL_ONSET_SECONDS:
                    self._interrupted.append(happening)
                else:
                    alarms += self._explained([happening])
            self._latest = sample.moment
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
        top = top_places(apportion(peak)[2]) if peak.score >= FAINT * self._model.threshold else ()
        dwell = peak.reading.dwell  # whoever walks by leaves half a second, which would only take up space
        stays = None if sample.glance is None else dwell * (dwell >= 1)
        maker.add(sample.moment.frame, patch_scores(peak.parts), top, stays)

    def _explained(self, happenings: list[Happening]) -> list[Alarm]:
        return [explain_happening(self._model_of(each.peak), each) for each in happenings if each.peak.score]

    def _model_of(self, peak: Peak) -> FullModel:
        return self._model_at(peak.reading.sample.moment.time)

    def _for_trouble(self) -> FullModel:
        """The camera is known by the views of all the footage."""
        return replace(self._whole, threshold=self._model.threshold)

    def _troubled(self, trouble: Trouble | None) -> list[Alarm]:
        """Return the alarms for trouble that is over, and for what it interrupted."""
        if trouble is None:
            return []
        interrupted = self._interrupted
        self._interrupted = []
        if any(segment.is_trouble and trouble.cause in segment.causes for segment in self._model.segments):
            return self._explained(interrupted)  # it is harmless, so no alarm of its own stands for them
        onset = GRADUAL_ONSET_SECONDS if trouble.cause in GRADUAL_TROUBLES else SUDDEN_ONSET_SECONDS
        first = trouble.first.moment
        separate = [each for each in interrupted if first.time - each.start.time > onset]
        start = min((each.start for each in interrupted if each not in separate), default=first)
        if trouble.shown.moment.frame < 0:  # that is in the lead
            trouble.shown = trouble.latest
        if start.frame < 0 and not trouble.latest.home:  # none of this video was searched, which it must say
            start = Moment(1, 0.0)
        alarm = trouble_alarm(self._for_trouble(), trouble)
        return [*self._explained(separate), replace(alarm, start_frame=start.frame, start_time=start.time)]
