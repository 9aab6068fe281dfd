"""The engine as a Python user meets it: a `Reference`, and what it makes of a video."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.explain.rate import doubt_about_rate
from xvad_engine.explain.records import Alarm, Explanation, lesson_of
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor, check_models
from xvad_engine.files import replacing
from xvad_engine.objects.choice import TITLES, settle_labeller
from xvad_engine.objects.labelling import label_image
from xvad_engine.objects.prompts import clean_prompts
from xvad_engine.objects.records import Objects
from xvad_engine.observer import Observer
from xvad_engine.options import check_false_alarms, choose
from xvad_engine.reference.amending import with_false_alarms, with_lessons
from xvad_engine.reference.file import read_model, write_model
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Training
from xvad_engine.search import Searcher
from xvad_engine.stream import Stream
from xvad_engine.trace import Trace
from xvad_engine.video.find import PathLike, one_video
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import Moment


@dataclass(frozen=True)
class Result:
    """One scored video. The arrays have an entry for every frame but the first."""

    trace: Trace
    events: list[Alarm]  # in order of time
    black_lead: bool  # Algorithm A1 dropped the first frame

    @property
    def frames(self) -> np.ndarray:
        return self.trace.timeline["frame"][1:]

    @property
    def times(self) -> np.ndarray:
        return self.trace.timeline["time"][1:]

    @property
    def scores(self) -> np.ndarray:
        return self.trace.scores[1:]


@dataclass(frozen=True)
class Reference:
    """A scene's normal."""

    model: Model

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.model)

    def check_models(self) -> None:
        """Load what scoring needs, or say what is missing."""
        check_models(self.model.settings)

    def with_false_alarms(self, per_hour: float | None) -> "Reference":
        """The same normal, with the threshold for this many false alarms an hour. None changes nothing."""
        if check_false_alarms(per_hour, self.model.method) is None:
            return self
        return Reference(with_false_alarms(self.model, per_hour))

    def teach(self, path: PathLike, alarm: Alarm, *, fps: float | None = None) -> "Reference":
        """A reference to which this alarm of this video is normal, and so are others like it."""
        footage = one_video(path, fps)
        segment = replace(lesson_of(alarm, footage.name, footage.digest(), fps), path=footage.path)
        chunks = Extractor(footage.name, self.model.settings).read(footage, Observer(), alarm.end_frame)
        lesson = Training(segment, lambda wanted: islice(chunks, wanted.start, wanted.stop))
        return Reference(with_lessons(self.model, [lesson]))

    @classmethod
    def load(cls, path: PathLike) -> "Reference":
        try:
            with Path(path).open("rb") as file:
                return cls(read_model(path, file))
        except OSError as error:
            cause = f"the reference can't be opened ({error.strerror})"
            raise InputError(path, cause, "Check the path, or make one with `xvad fit`") from None

    def save(self, path: PathLike) -> None:
        with replacing(Path(path)) as scratch, scratch.open("wb") as file:
            write_model(self.model, file)

    def score(self, path: PathLike, *, fps: float | None = None, observer: Observer | None = None) -> Result:
        return self.score_footage(one_video(path, fps), observer or Observer())

    def score_footage(self, footage: Footage, observer: Observer) -> Result:
        observer.begin(footage.name)
        extractor = Extractor(footage.name, self.model.settings)
        trace, events = self.search(extractor.read(footage, observer))
        causes = [event.explanation.cause for event in events]
        if not footage.fps and (doubt := doubt_about_rate(footage.name, self.model, trace, causes)):
            observer.note(doubt)
        return Result(trace, events, extractor.black_lead)

    def search(self, chunks: Iterable[Features], sha256: str = "") -> tuple[Trace, list[Alarm]]:
        """Score features that were already extracted."""
        search, traces, events = self._searcher.start(sha256), [], []
        for features in chunks:
            trace, ended = search.add(features)
            traces.append(trace)
            events += ended
        return Trace.join(traces), sorted(events + search.finish(), key=lambda e: (e.start_frame, e.slot))

    def explain(self, path: PathLike, frame: int, *, fps: float | None = None) -> Explanation:
        """Why a frame has its score, whether it alarms or not. Analyses the video up to that frame."""
        footage = one_video(path, fps)
        search, reached = self._searcher.start(), -1
        for features in Extractor(footage.name, self.model.settings).read(footage, Observer(), max(frame, 0)):
            reached = features.timeline["frame"][-1]
            search.add(features)
        if (explanation := search.explain()) is None or reached != frame:
            raise InputError(
                footage.name, f"frame {frame} has no score", "Choose one from the video's scores"
            )
        return explanation

    def stream(self) -> Stream:
        return Stream(self._searcher)


def label(
    path: PathLike,
    frame: int,
    *,
    labeller: str = "auto",
    prompts: Iterable[str] = (),
    fps: float | None = None,
) -> Objects:
    """The objects in one frame of a video."""
    name, footage = choose("labeller", settle_labeller(labeller), TITLES), one_video(path, fps)
    for found in footage.frames_at([Moment(frame, 0.0)] if frame >= 0 else []):
        return label_image(name, clean_prompts(prompts), found.image)
    raise InputError(footage.name, f"it has no frame {frame}", "Choose one from the video's scores")
