"""The one path from frames to features, for a whole file or a frame at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from xvad_engine.features.chunk import Features
from xvad_engine.features.h13 import MAGNITUDE_SAMPLES, History, PairFeatures, describe_pair
from xvad_engine.features.kernels import BINS
from xvad_engine.features.pairing import Pair, Pairing
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings
from xvad_engine.flow import ESTIMATORS
from xvad_engine.parallel import ordered_map
from xvad_engine.video.footage import MOMENT_DTYPE, Frame, Moment

CHUNK_FRAMES = 256

Measured = tuple[Moment, PairFeatures | None, bool]  # the flag: the pair opens a run


class Extractor:
    """Holds the state of one video."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._settings = settings
        self._estimator = ESTIMATORS[settings.flow]()
        self._pairing = Pairing(name, settings, self._estimator)
        self._history = History()

    @property
    def black_lead(self) -> bool:
        return self._pairing.black_lead

    def push(self, frame: Frame) -> Features:
        return self._collect([self._measure(self._pair(frame))])

    def run(self, frames: Iterable[Frame]) -> Iterator[Features]:
        """What `push` gives, in chunks, with pairs measured on every core."""
        measured = ordered_map(self._measure, map(self._pair, frames))
        while chunk := list(islice(measured, CHUNK_FRAMES)):
            yield self._collect(chunk)

    def _pair(self, frame: Frame) -> tuple[Moment, Pair | None]:
        return frame.moment, self._pairing.push(frame)

    def _measure(self, paired: tuple[Moment, Pair | None]) -> Measured:
        moment, pair = paired
        if pair is None:
            return moment, None, False
        flow = self._estimator.flow(pair.earlier, pair.later)
        return moment, describe_pair(flow, pair.interval, self._settings.activity, pair.index), pair.opens_run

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
