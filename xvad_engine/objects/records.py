"""A labeller's answer, as plain records."""

from collections.abc import Iterable
from dataclasses import dataclass

from xvad_engine.features.settings import Box


@dataclass(frozen=True)
class Detection:
    label: str
    confidence: float
    box: Box

    @classmethod
    def tidy(cls, label: str, confidence: float, corners: Iterable[float]) -> "Detection":
        left, top, right, bottom = (round(min(max(corner, 0.0), 1.0), 4) for corner in corners)
        return cls(label, round(confidence, 3), (left, top, right, bottom))


@dataclass(frozen=True)
class Objects:
    """Model-labelled, so fallible. With `error`, the labeller failed and there are no detections."""

    labeller: str
    detections: tuple[Detection, ...] = ()
    error: str | None = None

    def candidate(self, cell: Box) -> Detection | None:
        """The box that overlaps the cell most; of equals, the most confident."""

        def overlap(detection: Detection) -> float:
            box = detection.box
            across, down = (min(box[i + 2], cell[i + 2]) - max(box[i], cell[i]) for i in (0, 1))
            return max(across, 0) * max(down, 0)

        return max(filter(overlap, self.detections), key=lambda d: (overlap(d), d.confidence), default=None)
