"""The engine as a Python user meets it: `fit`, and the `Reference` that it gives."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.events import Sample
from xvad_engine.explain.build import explain
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.extract import Extractor, estimator_for
from xvad_engine.features.settings import Settings, choose_settings
from xvad_engine.files import replacing
from xvad_engine.flow.interface import settle_flow
from xvad_engine.objects.choice import TITLES, settle_labeller
from xvad_engine.objects.labelling import label_image
from xvad_engine.objects.prompts import clean_prompts
from xvad_engine.objects.records import Objects
from xvad_engine.observer import Observer
from xvad_engine.options import DEFAULT_METHOD, MAX_WIDTH, METHODS, choose
from xvad_engine.reference.activity import with_activity
from xvad_engine.reference.file import read_model, write_model
from xvad_engine.reference.fitting import fit_model
from xvad_engine.reference.model import Model, Segment
from xvad_engine.reference.training import Training, in_order, require_enough
from xvad_engine.scoring import Scorer
from xvad_engine.search import Search
from xvad_engine.stream import Stream
from xvad_engine.trace import Trace
from xvad_engine.video.find import PathLike, find_footage, one_video
from xvad_engine.video.footage import Footage, Moment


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
    def _scorer(self) -> Scorer:
        return Scorer(self.model)

    def check_models(self) -> None:
        """Load what scoring needs, or say what is missing."""
        estimator_for(self.model.settings)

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
        extractor, search = Extractor(footage.name, self.model.settings), Search(self._scorer)
        traces, events = [], []
        for features in extractor.run(footage.frames(observer)):
            trace, ended = search.add(features)
            traces.append(trace)
            events += ended
        return Result(Trace.join(traces), events + search.finish(), extractor.black_lead)

    def explain(self, path: PathLike, frame: int, *, fps: float | None = None) -> Explanation:
        """Why a frame has its score, whether it alarms or not. Analyses the video up to that frame."""
        footage = one_video(path, fps)
        frames = takewhile(lambda f: f.moment.frame <= frame, footage.frames(Observer()))
        sample, reached = None, -1
        for features in Extractor(footage.name, self.model.settings).run(frames):
            reached = features.timeline["frame"][-1]
            sample = Sample.of(features, -1) if features.analysed.any() else sample
        if sample is None or reached != frame:
            raise InputError(
                footage.name, f"frame {frame} has no score", "Choose one from the video's scores"
            )
        return explain(self._scorer, sample)

    def stream(self) -> Stream:
        return Stream(self._scorer)


def fit(
    paths: PathLike | Iterable[PathLike],
    *,
    method: str = DEFAULT_METHOD,
    flow: str = "auto",
    fps: float | None = None,
    width: int = MAX_WIDTH,
    observer: Observer | None = None,
) -> Reference:
    """Learn normal from these videos, or the videos in these folders."""
    observer = observer or Observer()
    method, settled = choose("method", method, METHODS), settle_flow(flow)
    usable, sizes = [], []
    for footage in find_footage([paths] if isinstance(paths, str | os.PathLike) else paths, fps, observer):
        try:
            info = footage.probe()
            usable.append((footage, Segment(footage.name, footage.digest(), footage.path, fps)))
            sizes.append((info.width, info.height))
        except InputError as error:
            observer.skip(error)
    require_enough({segment.sha256: segment.name for _, segment in usable}.values())
    settings = choose_settings(sizes, settled, width)
    estimator_for(settings)  # a bad checkpoint stops the fit here, and isn't blamed on each video

    with TemporaryDirectory(prefix="xvad-") as scratch:
        training = in_order(_extract(usable, settings, Path(scratch), observer), observer)
        raised = with_activity(settings, training)
        if raised != settings:
            sources = {segment: footage for footage, segment in usable}
            again = [(sources[item.segment], item.segment) for item in training]
            training = in_order(_extract(again, raised, Path(scratch), observer), observer)
        observer.begin("Calibrating")
        return Reference(fit_model(method, raised, training, observer))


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


def _extract(
    videos: Sequence[tuple[Footage, Segment]], settings: Settings, scratch: Path, observer: Observer
) -> Iterator[Training]:
    for number, (footage, segment) in enumerate(videos, 1):
        observer.begin(
            f"{footage.name} ({number} of {len(videos)}{', second pass' if settings.activity else ''})"
        )
        files = []
        try:
            for features in Extractor(footage.name, settings).run(footage.frames(observer)):
                files.append(scratch / uuid.uuid4().hex)
                with files[-1].open("wb") as file:
                    features.write(file, compress=False)
        except InputError as error:
            observer.skip(error)
        else:
            yield Training.stored(segment, files, lambda path: path.open("rb"))
