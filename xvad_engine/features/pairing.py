"""From the pictures that were sampled to pairs of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xvad_engine.features.sampling import Shot
from xvad_engine.video.frames import Moment


@dataclass(frozen=True)
class Pair:
    moment: Moment  # of the later frame
    earlier: Any  # as the method prepared them
    later: Any
    interval: float
    index: int  # among the video's pairs
    opens_run: bool  # the first pair of the video, or after a gap


class Pairing:
    def __init__(self, prepare: Callable[[np.ndarray], Any]) -> None:
        self._prepare, self._previous, self._count = prepare, None, 0
        self.black_lead = False

    def push(self, shot: Shot) -> Pair | None:
        """The pair that ends at this frame, if there is one."""
        self.black_lead |= shot.black_lead
        if shot.image is None:
            return None
        earlier, self._previous = self._previous, self._prepare(shot.image)
        if not shot.interval:
            return None
        self._count += 1
        return Pair(shot.moment, earlier, self._previous, shot.interval, self._count - 1, shot.opens_run)
