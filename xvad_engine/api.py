"""The engine as a Python user meets it: `fit`, the `Reference` that it gives, and `scan`."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor, check_models
from xvad_engine.features.fixed import require_fixed
from xvad_engine.features.settings import Settings, choose_settings
from xvad_engine.files import replacing
from xvad_engine.flow.interface import settle_flow
from xvad_engine.objects.choice import TITLES, settle_labeller
from xvad_engine.objects.labelling import label_image
from xvad_engine.objects.prompts import clean_prompts
from xvad_engine.objects.records import Objects
from xvad_engine.observer import Observer
from xvad_engine.options import DEFAULT_METHOD, MAX_WIDTH, METHODS, check_false_alarms, choose
from xvad_engine.reference.activity import with_activity
from xvad_engine.reference.file import read_model, write_model
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.model import FullModel, Model
from xvad_engine.reference.training import Segment, Training, in_order, require_enough
from xvad_engine.search import Searcher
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
    def _searcher(self) -> Searcher:
        return Searcher(self.model)

    def check_models(self) -> None:
        """Load what scoring needs, or say what is missing."""
        check_models(self.model.settings)

    def with_false_alarms(self, per_hour: float | None) -> "Reference":
        """The same normal, with the threshold for this many false alarms an hour. None changes nothing."""
        model = self.model
        if check_false_alarms(per_hour, model.method) is None or not isinstance(model, FullModel):
            return self
        return Reference(replace(model, threshold=model.tail.threshold(per_hour)))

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
        trace, events = self._search(extractor.run(footage.frames(observer)))
        return Result(trace, events, extractor.black_lead)

    def _search(self, chunks: Iterable[Features], sha256: str = "") -> tuple[Trace, list[Alarm]]:
        search, traces, events = self._searcher.start(sha256), [], []
        for features in chunks:
            trace, ended = search.add(features)
            traces.append(trace)
            events += ended
        return Trace.join(traces), sorted(events + search.finish(), key=lambda e: (e.start_frame, e.slot))

    def explain(self, path: PathLike, frame: int, *, fps: float | None = None) -> Explanation:
        """Why a frame has its score, whether it alarms or not. Analyses the video up to that frame."""
        footage = one_video(path, fps)
        frames = takewhile(lambda f: f.moment.frame <= frame, footage.frames(Observer()))
        search, reached = self._searcher.start(), -1
        for features in Extractor(footage.name, self.model.settings).run(frames):
            reached = features.timeline["frame"][-1]
            search.add(features)
        if (explanation := search.explain()) is None or reached != frame:
            raise InputError(
                footage.name, f"frame {frame} has no score", "Choose one from the video's scores"
            )
        return explanation

    def stream(self) -> Stream:
        return Stream(self._searcher)


def fit(
    paths: PathLike | Iterable[PathLike],
    *,
    method: str = DEFAULT_METHOD,
    flow: str = "auto",
    fps: float | None = None,
    width: int = MAX_WIDTH,
    false_alarms: float | None = None,
    observer: Observer | None = None,
) -> Reference:
    """Learn normal from these videos, or the videos in these folders."""
    observer = observer or Observer()
    check_false_alarms(false_alarms, choose("method", method, METHODS))
    settled, usable, sizes = settle_flow(flow, method), [], []
    for footage in find_footage([paths] if isinstance(paths, str | os.PathLike) else paths, fps, observer):
        try:
            sizes.append(_vet(footage, method))
            usable.append((footage, Segment(footage.name, footage.digest(), footage.path, fps)))
        except InputError as error:
            observer.skip(error)
    require_enough({segment.sha256: segment.name for _, segment in usable}.values(), method)
    settings = choose_settings(sizes, settled, width, method)
    check_models(settings)  # a bad checkpoint stops the fit here, and isn't blamed on each video

    with TemporaryDirectory(prefix="xvad-") as scratch:
        training = in_order(_extract_all(usable, settings, Path(scratch), observer), method, observer)
        raised = with_activity(settings, training)
        if raised != settings:
            sources = {segment: footage for footage, segment in usable}
            again = [(sources[item.segment], item.segment) for item in training]
            training = in_order(_extract_all(again, raised, Path(scratch), observer), method, observer)
        observer.begin("Calibrating")
        return Reference(fit_model(raised, training, observer, false_alarms=false_alarms))


def scan(path: PathLike, *, fps: float | None = None, observer: Observer | None = None) -> Result:
    """A video's oddest moments, with no other footage: each block of time is scored against the rest."""
    return scan_footage(one_video(path, fps), fps, observer or Observer())[1]


def scan_footage(footage: Footage, fps: float | None, observer: Observer) -> tuple[Reference, Result]:
    settings = choose_settings([_vet(footage, "full")], method="full")
    segment, extractor = (
        Segment(footage.name, footage.digest(), footage.path, fps),
        Extractor(footage.name, settings),
    )
    with TemporaryDirectory(prefix="xvad-") as scratch:
        observer.begin(footage.name)
        training = _spool(segment, extractor.run(footage.frames(observer)), Path(scratch))
        observer.begin("Comparing each part with the rest")
        reference = Reference(fit_model(settings, [training], observer, scan=True))
        return reference, Result(*reference._search(training.read(), segment.sha256), extractor.black_lead)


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


def _vet(footage: Footage, method: str) -> tuple[int, int]:
    """Its size, if normal can be learnt from it."""
    info = footage.probe()
    if method == "full":
        require_fixed(footage)
    return info.width, info.height


def _extract_all(
    videos: Sequence[tuple[Footage, Segment]], settings: Settings, scratch: Path, observer: Observer
) -> Iterator[Training]:
    for number, (footage, segment) in enumerate(videos, 1):
        observer.begin(
            f"{footage.name} ({number} of {len(videos)}{', second pass' if settings.activity else ''})"
        )
        try:
            yield _spool(segment, Extractor(footage.name, settings).run(footage.frames(observer)), scratch)
        except InputError as error:
            observer.skip(error)


def _spool(segment: Segment, chunks: Iterable[Features], scratch: Path) -> Training:
    files = []
    for features in chunks:
        files.append(scratch / uuid.uuid4().hex)
        with files[-1].open("wb") as file:
            features.write(file, compress=False)
    return Training.stored(segment, files, lambda path: path.open("rb"))
