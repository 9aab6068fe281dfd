"""The moments of the training footage that the rest of it explains least."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xvad_engine.features.settings import Box

KEPT = 12
PAUSE_SECONDS, REACH_SECONDS, MARGIN_SECONDS = 1.0, 30.0, 1.0

# A held-out pair, with the cell and the cause that scored highest in it.
HELD_OUT = np.dtype(
    [("segment", int), ("frame", int), ("time", float), ("score", float), ("cell", int), ("cause", int)]
)


@dataclass(frozen=True)
class Oddity:
    segment: int
    first_frame: int
    last_frame: int
    peak_frame: int
    peak_time: float
    seconds: float
    score: float
    box: Box
    cause: str = ""


def find_oddities(rows: np.ndarray, box: Callable[[int], Box], causes: tuple[str, ...]) -> tuple[Oddity, ...]:
    """The highest first. Each spans the stretch around its peak that scores well over the usual."""
    scores, usual, found = rows["score"].copy(), float(np.median(rows["score"])), list[Oddity]()
    while len(found) < KEPT and scores.max() > usual:
        peak = rows[scores.argmax()]
        apart = np.where(rows["segment"] == peak["segment"], rows["time"] - peak["time"], np.inf)
        high = apart[(np.abs(apart) <= REACH_SECONDS) & (scores >= (peak["score"] + 2 * usual) / 3)]
        runs = np.split(high, np.flatnonzero(np.diff(high) > PAUSE_SECONDS) + 1)
        run = next(run for run in runs if run[0] <= 0 <= run[-1])
        span = rows[(apart >= run[0] - MARGIN_SECONDS) & (apart <= run[-1] + MARGIN_SECONDS)]
        scores[(apart >= run[0] - 2 * MARGIN_SECONDS) & (apart <= run[-1] + 2 * MARGIN_SECONDS)] = -1
        segment, frame, time, score, cell, cause = peak.item()
        first, last, seconds = int(span["frame"][0]), int(span["frame"][-1]), float(np.ptp(span["time"]))
        found.append(
            Oddity(
                segment,
                first,
                last,
                frame,
                time,
                round(seconds, 3),
                round(score, 3),
                box(cell),
                causes[cause],
            )
        )
    return tuple(found)
