"""What moving things look like, anywhere in the scene."""

from copy import copy

import cv2
import numpy as np

from xvad_engine.channels import FOLDS, WHOLE
from xvad_engine.features.chunk import EMBEDDING

MEMORY, DIMENSIONS = 16_000, 128
MIN_MEMORY = 100  # with fewer patches everything would look new, so nothing does
USUAL = 0.65  # the quantile of held-out distances from which evidence starts
MIN_DISTANCE = 0.24  # where everything looks alike, a new pose or shirt is still no new thing
PLAINLY_MOVING = 0.2  # a patch with less weight is mostly ground, and counts for less
SPILL = 0.4  # the model sees all patches together, so one odd thing makes the rest look this much as odd
TAUGHT_PULL = 2  # one example must stand for its kind, so what is nearer to it than to the rest is drawn in
THING = np.ones((5, 5), np.uint8)  # patches

LOOK = np.dtype(
    [
        ("vector", "i1", EMBEDDING),
        ("patch", "<u2"),
        ("grain", "u1"),
        ("origin", "<i4"),
        ("fold", "i1"),
        ("barred", "u1"),
    ]
)
TAUGHT_LOOK = np.dtype([("vector", "i1", EMBEDDING), ("patch", "<u2"), ("origin", "<i4"), ("pulls", "?")])


class Looks:
    def __init__(self, rows: np.ndarray, usual: float | None = None) -> None:
        self.rows = rows
        self._centre = rows["vector"].sum(0, np.float32) / max(len(rows), 1)
        centred = rows["vector"] - self._centre
        self._axes = np.linalg.eigh(centred.T @ centred)[1][:, -DIMENSIONS:].copy()
        self._vectors = self.unit(rows["vector"])
        self._unbarred = [np.flatnonzero(rows["barred"] >> fold & 1 == 0) for fold in range(FOLDS)]
        self._memories: dict[int, np.ndarray] = {WHOLE: self._vectors}
        self._grainiest = 1.5 * np.quantile(np.append(rows["grain"], 0), 0.95) + 1
        self.taught, self._taught_vectors = np.empty(0, TAUGHT_LOOK), self._vectors[:0]
        self.usual = usual or self._usual_distance()

    def with_taught(self, rows: np.ndarray) -> "Looks":
        looks = copy(self)
        looks.taught = np.concatenate([self.taught, rows])
        looks._taught_vectors = self.unit(looks.taught["vector"])
        return looks

    def row(self, index: int) -> np.void:
        """Of those that `nearest` gives."""
        return self.rows[index] if index < len(self.rows) else self.taught[index - len(self.rows)]

    def knows(self, fold: int) -> bool:
        return len(self.rows if fold == WHOLE else self._unbarred[fold]) >= MIN_MEMORY

    def nearest(self, vectors: np.ndarray, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The cosine distance to the nearest row, and that row."""
        units = self.unit(vectors)
        fold = fold if self.knows(fold) else WHOLE
        if fold not in self._memories:
            self._memories[fold] = self._vectors[self._unbarred[fold]]
        similarities = units @ self._memories[fold].T
        rows = similarities.argmax(1)
        distances = 1 - similarities[np.arange(len(rows)), rows]
        rows = rows if fold == WHOLE else self._unbarred[fold][rows]
        if not len(self.taught):
            return distances, rows
        shares = np.clip((1 - units @ self._taught_vectors.T) / np.maximum(distances, 1e-6)[:, None], 0, 1)
        shares **= np.where(self.taught["pulls"], np.float32(1 + TAUGHT_PULL), np.float32(1))
        share = shares.min(1)
        return distances * share, np.where(share < 1, len(self.rows) + shares.argmin(1), rows)

    def evidence(self, patches: np.ndarray, moving: np.ndarray, fold: int) -> np.ndarray:
        """For each patch of the picture; `moving` has their weights.

        There is none if the picture is much noisier than in training, for then everything looks new.
        """
        found = np.zeros_like(moving)
        if len(patches) and self.knows(fold) and patches["grain"][0] <= self._grainiest:
            distances = self.nearest(patches["vector"], fold)[0]
            found.flat[patches["patch"]] = np.log(np.maximum(distances / self.usual, 1))
        found *= np.minimum(moving / PLAINLY_MOVING, 1)
        return np.maximum(found - SPILL * (found.max() - cv2.dilate(found, THING)), 0)

    def unit(self, vectors: np.ndarray) -> np.ndarray:
        centred = (vectors - self._centre) @ self._axes
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + np.float32(1e-6))

    def _usual_distance(self) -> float:
        held_out = [
            self.nearest(self.rows["vector"][self.rows["fold"] == fold][::5], fold)[0]
            for fold in np.unique(self.rows["fold"]).tolist()
            if self.knows(fold)
        ]
        return max(float(np.quantile(np.concatenate(held_out), USUAL)) if held_out else 1.0, MIN_DISTANCE)
