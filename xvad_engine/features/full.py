"""What the full method takes from each pair: tracked motion, and twice a second a glance and its patches."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from xvad_engine.features.change import Change, compare, may_differ
from xvad_engine.features.chunk import MOTION, PATCH, Features, FullFeatures
from xvad_engine.features.pairing import Pair
from xvad_engine.features.pictures import Picture, is_speckled, shrink
from xvad_engine.features.settings import Settings
from xvad_engine.features.tracks import Tracks
from xvad_engine.flow.interface import FlowEstimator

GLANCE_SECONDS = 0.45  # a little under half a second, so that every common rate gives about two a second
UPSET_SHARE, UPSET_SUDDENNESS = 0.3, 3  # of the picture, and times what the pairs before changed
UPSET_GAIN = 1.3
JUMPS = 7  # things that vanish or appear together, at a cut within one view
MOVING_PATCH = 0.06  # the weight from which a patch is looked at


@dataclass(frozen=True)
class _Followed:
    frame: int
    opens_run: bool
    upset: bool
    motion: np.ndarray
    grain: int = 0
    glance: np.ndarray | None = None
    patches: Future[tuple[np.ndarray, np.ndarray]] | None = None


class FullDescriber:
    def __init__(self, settings: Settings, estimator: FlowEstimator) -> None:
        from xvad_engine.features.dino import load_dino  # PyTorch is slow to import

        self._settings = settings
        self._estimator = estimator
        self._dino = load_dino(settings.appearance, settings.precision)
        self._tracks = Tracks(settings.analysed)
        self._glanced_at, self._usual_share, self._usual_jumps = -math.inf, 0.0, 0.0

    def prepare(self, image: np.ndarray) -> Picture:
        return Picture(image, self._estimator.prepare)

    def measure(self, pairs: Sequence[Pair]) -> list[Change]:
        speckled = [is_speckled(pair.earlier, pair.later) for pair in pairs]
        forms = [
            (p.earlier.form(cleaned=s), p.later.form(cleaned=s)) for p, s in zip(pairs, speckled, strict=True)
        ]
        # Flow runs backwards, so that it says where each pixel of the newest frame came from.
        needed = {
            n: (after.for_flow(), before.for_flow())
            for n, (before, after) in enumerate(forms)
            if may_differ(before.half, after.half)
        }
        flows: Any = self._estimator.flows(list(needed.values())) if needed else []
        if needed and self._estimator.device.on_tensors:
            flows = flows.cpu().numpy()
        found = dict(zip(needed, flows, strict=True))
        return [
            compare(before.half, after.half, found.get(n), pairs[n].interval, speckled=speckled[n])
            for n, (before, after) in enumerate(forms)
        ]

    def follow(self, pair: Pair, measured: Change) -> _Followed:
        sudden = measured.share > max(UPSET_SHARE, UPSET_SUDDENNESS * self._usual_share)
        jumped = measured.jumps >= JUMPS + UPSET_SUDDENNESS * self._usual_jumps and not pair.opens_run
        self._usual_jumps = max(measured.jumps, 0.95 * self._usual_jumps)
        upset = sudden or jumped or not 1 / UPSET_GAIN < measured.gain < UPSET_GAIN
        if pair.opens_run or upset:
            self._tracks.restart(eager=not upset)
        self._usual_share += 0.1 * (measured.share - self._usual_share)
        velocity, weights = self._tracks.step(None if upset else measured, pair.interval)

        (cells,) = np.nonzero(weights.ravel())
        motion = np.empty(len(cells), MOTION)
        motion["frame"], motion["cell"] = pair.moment.frame, cells
        motion["velocity"], motion["weight"] = velocity.reshape(-1, 2)[cells], weights.ravel()[cells]
        if not (upset or pair.opens_run or pair.moment.time - self._glanced_at >= GLANCE_SECONDS):
            return _Followed(pair.moment.frame, pair.opens_run, upset, motion)
        self._glanced_at = pair.moment.time
        moving = shrink(weights, 2)
        moving[moving <= MOVING_PATCH] = 0
        legible = moving.any() and not measured.speckled  # through rain everything looks new
        patches = self._dino.describe(pair.later.grey, moving) if legible else None
        return _Followed(
            pair.moment.frame, pair.opens_run, upset, motion, measured.grain, pair.later.glance(), patches
        )

    def collect(self, base: Features, followed: Sequence[_Followed]) -> FullFeatures:
        return FullFeatures(
            **vars(base),
            opens_run=np.array([f.opens_run for f in followed], bool),
            upsets=np.array([f.upset for f in followed], bool),
            motion=np.concatenate([np.empty(0, MOTION), *(f.motion for f in followed)]),
            glances=np.array(
                [(f.frame, f.glance) for f in followed if f.glance is not None],
                [("frame", "<i4"), ("image", "u1", self._settings.glance_shape)],
            ),
            patches=np.concatenate(
                [np.empty(0, PATCH), *(_rows(f, *f.patches.result()) for f in followed if f.patches)]
            ),
        )


def _rows(followed: _Followed, patches: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    rows = np.empty(len(patches), PATCH)
    rows["frame"], rows["patch"], rows["grain"] = followed.frame, patches, followed.grain
    rows["vector"] = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True)))
    return rows
