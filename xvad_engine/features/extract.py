"""The one path from frames to features, for a whole file or a frame at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Protocol

import numpy as np

from xvad_engine import apart
from xvad_engine.features.chunk import CHUNK_FRAMES, Features
from xvad_engine.features.full import FullDescriber
from xvad_engine.features.pairing import Pair, Pairing
from xvad_engine.features.paper import PaperDescriber
from xvad_engine.features.sampling import Sampler, Shot, sample
from xvad_engine.features.settings import Settings
from xvad_engine.flow.interface import FlowEstimator
from xvad_engine.flow.opening import open_estimator
from xvad_engine.observer import Observer
from xvad_engine.parallel import ahead, batched, ordered_map
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import MOMENT_DTYPE, Frame, Moment

Step = tuple[Moment, Any]  # a frame, and what is known so far of the pair that ends at it, if one does


class Describer(Protocol):
    """What a method takes from pairs of frames. One serves one video."""

    def prepare(self, image: np.ndarray) -> Any:
        """Whatever is worth computing once for a frame."""

    def measure(self, pairs: Sequence[Pair]) -> Sequence[Any]:
        """The work that needs no other pair. Several threads call it at once."""

    def follow(self, pair: Pair, measured: Any) -> Any:
        """The work that needs the pairs before."""

    def collect(self, base: Features, followed: Sequence[Any]) -> Features: ...


def _describer(settings: Settings, estimator: FlowEstimator) -> Describer:
    return (FullDescriber if settings.is_full else PaperDescriber)(settings, estimator)


def check_models(settings: Settings) -> None:
    """Load what extraction needs, or say what is missing."""
    Extractor("", settings)


class Extractor:
    """Holds the state of one video."""

    def __init__(self, name: str, settings: Settings, estimator: FlowEstimator | None = None) -> None:
        self._estimator = estimator or open_estimator(settings.chosen_flow, settings.analysed)
        self._describer = _describer(settings, self._estimator)
        self._settings, self._sampler = settings, Sampler(name, settings)
        self._pairing = Pairing(self._describer.prepare)

    @property
    def black_lead(self) -> bool:
        return self._pairing.black_lead

    def push(self, frame: Frame) -> Features:
        return self._collect(
            [self._follow(step) for step in self._measure([self._pair(self._sampler.push(frame))])]
        )

    def run(self, frames: Iterable[Frame]) -> Iterator[Features]:
        """What `push` gives, in chunks."""
        return self._run(map(self._sampler.push, frames))

    def read(self, footage: Footage, observer: Observer, last_frame: int | None = None) -> Iterator[Features]:
        """`run`, with the frames decoded and sampled in a helper process."""
        return self._run(apart.stream(footage.name, sample, observer, footage, self._settings, last_frame))

    def _run(self, shots: Iterable[Shot]) -> Iterator[Features]:
        batches = batched(map(self._pair, shots), self._estimator.batch)
        if self._estimator.threads > 1:
            measured = ordered_map(self._measure, batches, self._estimator.threads)
        else:  # in the caller's thread, because PyTorch keeps its convolution plans by thread
            measured = map(self._measure, ahead(batches))
        return map(self._collect, batched(map(self._follow, chain.from_iterable(measured)), CHUNK_FRAMES))

    def _pair(self, shot: Shot) -> Step:
        return shot.moment, self._pairing.push(shot)

    def _measure(self, batch: Sequence[Step]) -> list[Step]:
        pairs = [pair for _, pair in batch if pair]
        measured = iter(self._describer.measure(pairs) if pairs else [])
        return [(moment, pair and (pair, next(measured))) for moment, pair in batch]

    def _follow(self, step: Step) -> Step:
        moment, measured = step
        return moment, measured and (measured[0].interval, self._describer.follow(*measured))

    def _collect(self, steps: Sequence[Step]) -> Features:
        pairs = [pair for _, pair in steps if pair]
        base = Features(
            timeline=np.array([moment for moment, _ in steps], MOMENT_DTYPE),
            analysed=np.array([pair is not None for _, pair in steps]),
            intervals=np.array([interval for interval, _ in pairs], np.float64),
        )
        return self._describer.collect(base, [followed for _, followed in pairs])
