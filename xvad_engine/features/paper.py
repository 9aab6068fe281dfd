"""What the paper's method takes from each pair: H13."""

from collections.abc import Sequence

import numpy as np

from xvad_engine.features.chunk import Features, PaperFeatures
from xvad_engine.features.h13 import MAGNITUDE_SAMPLES, History, PairFeatures, describe_pair
from xvad_engine.features.kernels import BINS
from xvad_engine.features.pairing import Pair
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings
from xvad_engine.flow.interface import FlowEstimator


class PaperDescriber:
    def __init__(self, settings: Settings, estimator: FlowEstimator) -> None:
        self._activity, self._estimator = settings.activity, estimator
        self._history = History()

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return self._estimator.prepare(image)

    def measure(self, pairs: Sequence[Pair]) -> list[PairFeatures]:
        flows, activity = self._estimator.flows([(p.earlier, p.later) for p in pairs]), self._activity
        if not self._estimator.device.on_tensors:
            return [
                describe_pair(f, p.interval, activity, p.index) for f, p in zip(flows, pairs, strict=True)
            ]
        from xvad_engine.features.h13_tensors import describe_batch  # PyTorch is slow to import

        return describe_batch(flows, [p.interval for p in pairs], activity, [p.index for p in pairs])

    def follow(self, pair: Pair, measured: PairFeatures) -> PairFeatures:
        if pair.opens_run:
            self._history = History()
        self._history.complete(measured)
        return measured

    def collect(self, base: Features, followed: Sequence[PairFeatures]) -> PaperFeatures:
        return PaperFeatures(
            **vars(base),
            descriptors=_stack([p.descriptors for p in followed], DESCRIPTORS, np.float32),
            valid=_stack([p.valid for p in followed], DESCRIPTORS, bool),
            directions=_stack([p.directions for p in followed], 1 + BINS, np.float32),
            magnitudes=_stack([p.magnitudes for p in followed], MAGNITUDE_SAMPLES, np.float16),
        )


def _stack(rows: list[np.ndarray], width: int, dtype: type) -> np.ndarray:
    return np.array(rows, dtype).reshape(len(rows), CELLS, width)
