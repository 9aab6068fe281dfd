"""The one path from frames to features, for a whole file or a frame at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from xvad_engine.features.chunk import Features
from xvad_engine.features.h13 import MAGNITUDE_SAMPLES, History, PairFeatures, describe_pair
from xvad_engine.features.kernels import BINS
from xvad_engine.features.pairing import Pair, Pairing
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings
from xvad_engine.flow.interface import FlowEstimator
from xvad_engine.flow.opening import open_estimator
from xvad_engine.parallel import ahead, batched, ordered_map
from xvad_engine.video.footage import MOMENT_DTYPE, Frame, Moment

CHUNK_FRAMES = 256

Measured = tuple[Moment, PairFeatures | None, bool]  # the flag: the pair opens a run


def estimator_for(settings: Settings) -> FlowEstimator:
    return open_estimator(settings.chosen_flow, settings.analysed)


class Extractor:
    """Holds the state of one video."""

    def __init__(self, name: str, settings: Settings, estimator: FlowEstimator | None = None) -> None:
        self._settings = settings
        self._estimator = estimator or estimator_for(settings)
        self._pairing = Pairing(name, settings, self._estimator)
        self._history = History()

    @property
    def black_lead(self) -> bool:
        return self._pairing.black_lead

    def push(self, frame: Frame) -> Features:
        return self._collect(self._measure([self._pair(frame)]))

    def run(self, frames: Iterable[Frame]) -> Iterator[Features]:
        """What `push` gives, in chunks. Decoding overlaps measuring."""
        batches = batched(map(self._pair, frames), self._estimator.batch)
        if self._estimator.threads > 1:
            measured = ordered_map(self._measure, batches, self._estimator.threads)
        else:  # in the caller's thread, because PyTorch keeps its convolution plans by thread
            measured = map(self._measure, ahead(batches))
        return map(self._collect, batched(chain.from_iterable(measured), CHUNK_FRAMES))

    def _pair(self, frame: Frame) -> tuple[Moment, Pair | None]:
        return frame.moment, self._pairing.push(frame)

    def _measure(self, batch: Sequence[tuple[Moment, Pair | None]]) -> list[Measured]:
        pairs = [pair for _, pair in batch if pair]
        described = iter(self._describe(pairs) if pairs else [])
        return [
            (moment, next(described), pair.opens_run) if pair else (moment, None, False)
            for moment, pair in batch
        ]

    def _describe(self, pairs: Sequence[Pair]) -> list[PairFeatures]:
        flows, activity = (
            self._estimator.flows([(p.earlier, p.later) for p in pairs]),
            self._settings.activity,
        )
        if not self._estimator.device.on_tensors:
            return [
                describe_pair(f, p.interval, activity, p.index) for f, p in zip(flows, pairs, strict=True)
            ]
        from xvad_engine.features.h13_tensors import describe_batch  # PyTorch is slow to import

        return describe_batch(flows, [p.interval for p in pairs], activity, [p.index for p in pairs])

    def _collect(self, measured: Sequence[Measured]) -> Features:
        pairs = []
        for _, pair, opens_run in measured:
            if opens_run:
                self._history = History()
            if pair is not None:
                self._history.complete(pair)
                pairs.append(pair)
        return Features(
            timeline=np.array([moment for moment, _, _ in measured], MOMENT_DTYPE),
            analysed=np.array([pair is not None for _, pair, _ in measured]),
            intervals=np.array([p.interval for p in pairs], np.float64),
            descriptors=_stack([p.descriptors for p in pairs], DESCRIPTORS, np.float32),
            valid=_stack([p.valid for p in pairs], DESCRIPTORS, bool),
            directions=_stack([p.directions for p in pairs], 1 + BINS, np.float32),
            magnitudes=_stack([p.magnitudes for p in pairs], MAGNITUDE_SAMPLES, np.float16),
        )


def _stack(rows: list[np.ndarray], width: int, dtype: type) -> np.ndarray:
    return np.array(rows, dtype).reshape(len(rows), CELLS, width)
