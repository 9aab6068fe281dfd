"""All the channels, following one video: each sample becomes a map of evidence for every cause."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from xvad_engine.channels import WHOLE, motion, stillness
from xvad_engine.channels.appearance import Looks
from xvad_engine.channels.blocks import Blocks
from xvad_engine.channels.camera import Trouble
from xvad_engine.channels.fusion import POOLS
from xvad_engine.channels.scenery import Scenery
from xvad_engine.channels.views import Views
from xvad_engine.features.chunk import Sample
from xvad_engine.features.pictures import coordinates, shrink
from xvad_engine.features.settings import CELL_SIDE, Size

CAUSES = ("speed", "direction", "place", "kind", "stay")
SPEED, DIRECTION, PLACE, KIND, STAY = range(len(CAUSES))
# Evidence travels with the thing that caused it and is averaged over this long, so one odd pose is nothing.
MEMORY_SECONDS = np.array([0.1, 0.8, 0.4, 0.9], np.float32)
HEAD_START = 0.2  # a video's first evidence is averaged with this much of a quiet past
SMALL = 0.06  # the share of its surroundings that a small thing fills
FIRST_GLANCE = 0.3  # the most evidence from one glance alone, which may be of an insect over a walker
LOOK_TO_STAY = 0.4
LEAVING, LEAVING_SECONDS = 0.7, 0.3  # what is about to leave counts for less, so that a peak shows it whole


@dataclass(frozen=True)
class Normal:
    views: Views
    traffic: motion.Traffic
    looks: Looks
    stays: stillness.Stays


@dataclass(frozen=True)
class Reading:
    sample: Sample
    fold: int
    evidence: np.ndarray  # (causes, rows, columns)
    velocity: np.ndarray  # (rows, columns, 2) cells a second
    patches: np.ndarray  # at the latest glance that had any
    dwell: np.ndarray  # seconds, for each pixel of a glance
    longest: np.ndarray  # what that is compared with


class Watch:
    def __init__(
        self, normal: Normal, cells: Size, ignored: np.ndarray, blocks: Blocks | None = None
    ) -> None:
        """`ignored` has a flag for each patch.

        With `blocks`, the video is one that `normal` came from, and each block is held out in turn.
        """
        self._watched_patches, self._ignored = ~ignored.ravel(), ignored.repeat(2, 0).repeat(2, 1)
        self._normal, self._cells, self._blocks = normal, cells, blocks
        self.scenery = Scenery(normal.views)
        self._grid = coordinates(cells[1], cells[0])
        self._carried = np.zeros((cells[1], cells[0], STAY), np.float32)
        self._filled = np.zeros(STAY, np.float32)  # how much of each average's window has been seen
        self._stay, self._stayed_near = np.zeros(cells[::-1], np.float32), np.zeros(cells[::-1], bool)
        self._longest = normal.stays.longest[0 if blocks else WHOLE]
        self._patches = np.empty(0)
        self._glanced_at = 0.0
        self._at_rest: Reading | None = (
            None  # the last, if nothing moved in it and no evidence was on its way
        )

    def use(self, normal: Normal) -> None:
        """Another period's, from now on. The camera is still known by the views that it began with."""
        if normal is not self._normal:
            self._normal, self._longest, self._at_rest = normal, normal.stays.longest[WHOLE], None
            self._carried[:] = 0  # it was evidence against the other

    def step(self, sample: Sample) -> tuple[Reading | None, Trouble | None]:
        """No reading while the camera has trouble; and the trouble, once it is over."""
        over, time = self.scenery.step(sample), sample.moment.time
        opens = sample.opens_run or not self._filled.any()  # a segment may begin in mid-run
        if opens or over:
            self._at_rest = None
            self._carried[:], self._filled[:], self._stay[:] = 0, HEAD_START if opens else 1, 0
            self._glanced_at = time - 0.5
        if self.scenery.camera.trouble:
            return None, over

        fold = self._blocks.fold(time) if self._blocks else WHOLE
        elapsed = np.array([sample.interval] * KIND + [0], np.float32)
        if sample.glance is not None:
            elapsed[KIND], self._glanced_at = time - self._glanced_at, time
        taken = 1 - np.exp(-elapsed / MEMORY_SECONDS)
        self._filled += taken * (1 - self._filled)
        if self._at_rest and sample.glance is None and not len(sample.motion):
            return replace(self._at_rest, sample=sample, fold=fold), over
        reading = self._read(sample, fold, taken / self._filled)
        self._at_rest = None if len(sample.motion) or self._carried.any() else reading
        return reading, over

    def _read(self, sample: Sample, fold: int, shares: np.ndarray) -> Reading:
        """`shares` says how much of each average this sample makes up."""
        velocity, weights = self._flow(sample.motion)
        sources = self._grid - velocity * np.float32(sample.interval)
        carried = cv2.remap(self._carried, sources, None, cv2.INTER_LINEAR)
        fresh = np.zeros_like(self._carried)
        found = motion.evidence(self._normal.traffic, fold, sample.motion)
        fresh.reshape(-1, STAY)[sample.motion["cell"], :KIND] = found.T
        # Being somewhere strange is as strange for a small thing as for a large one.
        fresh[..., PLACE] /= SMALL + cv2.GaussianBlur(weights, (0, 0), POOLS[PLACE])
        ahead = self._grid + velocity * np.float32(LEAVING_SECONDS)
        inside = cv2.inRange(ahead, (0, 0), (self._cells[0] - 1, self._cells[1] - 1))
        fresh[inside == 0] *= LEAVING
        if sample.glance is not None:
            confirmed = FIRST_GLANCE + 3 * cv2.dilate(carried[..., KIND], stillness.AROUND)
            fresh[..., KIND] = np.minimum(self._kind(sample.patches, weights, fold), confirmed)
            self._measure_stays()

        fresh[self._ignored] = 0
        self._carried = carried + (fresh - carried) * shares
        self._carried[self._carried < 1e-4] = 0
        evidence = np.concatenate([self._carried.transpose(2, 0, 1), self._stay[None]])
        # An unfamiliar look where something has stayed is that thing's, and adds to its stay.
        evidence[STAY] += LOOK_TO_STAY * evidence[KIND] * self._stayed_near
        evidence[KIND] *= ~self._stayed_near
        evidence[:, self._ignored] = 0
        return Reading(sample, fold, evidence, velocity, self._patches, self.scenery.dwell, self._longest)

    def _flow(self, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's velocity, shared with its neighbours, and its own weight."""
        sums = np.zeros((self._grid.size // 2, 3), np.float32)
        sums[moving["cell"], 2] = moving["weight"]
        sums[moving["cell"], :2] = moving["velocity"] * (sums[moving["cell"], 2:] / CELL_SIDE)
        sums = sums.reshape(*self._grid.shape[:2], 3)
        near = cv2.blur(sums, (3, 3))
        return near[..., :2] / (near[..., 2:] + np.float32(1e-3)), sums[..., 2].copy()

    def _kind(self, patches: np.ndarray, weights: np.ndarray, fold: int) -> np.ndarray:
        if len(patches := patches[self._watched_patches[patches["patch"]]]):
            self._patches = patches
        found = self._normal.looks.evidence(patches, shrink(weights, 2), fold)
        # A patch holds ground too, which is unfamiliar where nothing has moved.
        trodden = self._normal.traffic.trodden[fold].reshape(weights.shape)
        return cv2.resize(found, self._cells, interpolation=cv2.INTER_NEAREST) * trodden

    def _measure_stays(self) -> None:
        dwell = self.scenery.dwell
        self._stay = shrink(stillness.evidence(dwell, self._longest), 2)
        stayed = shrink((dwell > stillness.PAUSE_SECONDS).astype(np.float32), 2)
        self._stayed_near = cv2.dilate(stayed, stillness.AROUND, iterations=2) > 0.7
