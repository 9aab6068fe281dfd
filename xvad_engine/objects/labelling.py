"""The labellers' one interface."""

from functools import lru_cache
from typing import Protocol

import numpy as np

from xvad_engine.devices import find_device
from xvad_engine.errors import InputError, printable
from xvad_engine.objects.choice import TITLES
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.weights import DETR


class Labeller(Protocol):
    def detect(self, image: np.ndarray) -> list[Detection]:
        """What is in an RGB frame, with boxes in fractions of the picture."""


@lru_cache(maxsize=1)
def load_labeller(name: str, prompts: tuple[str, ...]) -> Labeller:
    """`name` is a settled one. Each imports its own heavy libraries."""
    if name == "detr":
        DETR.require(download=True)  # before seconds of imports
        from xvad_engine.objects.detr import Detr

        return Detr(find_device())
    from xvad_engine.objects.yolo_world import YoloWorld

    return YoloWorld(find_device(), prompts)


def label_image(name: str, prompts: tuple[str, ...], image: np.ndarray) -> Objects:
    detections = load_labeller(name, prompts).detect(np.ascontiguousarray(image))
    return Objects(TITLES[name], tuple(sorted(detections, key=lambda detection: -detection.confidence)))


def failed(name: str, error: Exception) -> Objects:
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return Objects(TITLES[name], error=printable(" ".join(cause.split())[:500]))
