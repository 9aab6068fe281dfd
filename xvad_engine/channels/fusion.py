"""Evidence to a score: pooled over a thing's size, weighted by how calm normal footage is, and added."""

from dataclasses import dataclass
from functools import cache

import numpy as np

# By cause, in the order of `watch.CAUSES`
POOLS = (1.0, 1.25, 1.25, 1.5, 2.25)  # cells
GAINS = np.array([26, 15, 8, 18, 32], np.float32)  # where normal footage is calm
CALM = np.array([0.053, 0.07, 0.35, 0.056, 0.04], np.float32)  # the spread up to which it is
MIN_LEVELS = np.array([0, 0.05, 0.45, 0, 0.055], np.float32)  # a step aside or a pause is nothing
DISTRUST = 1.5  # the power of its spread by which a cause loses weight
PLAINLY_ODD = 3.0  # the score that light, noise and insects stay under, at full gain


@dataclass(frozen=True)
class Units:
    """A cause scores its pooled evidence above `level`, times `gain`."""

    level: np.ndarray
    gain: np.ndarray

    @classmethod
    def of(cls, highest: np.ndarray, *, scan: bool) -> "Units":
        """From each cause's highest pooled evidence in every held-out frame.

        A short happening in the footage must not set the spread, and a scan's footage may hold a long one.
        """
        low, level, high, top = np.quantile(highest, (0.25, 0.5, 0.9, 0.98), 0).astype(np.float32)
        if scan:
            low[-1] = level[-1] = 0  # something left may well stay to the end
            return cls(np.maximum(level, MIN_LEVELS), GAINS * CALM / np.maximum(level - low, CALM))
        spread = np.minimum(top, 3 * high) - level
        return cls(np.maximum(level, MIN_LEVELS), GAINS * (CALM / np.maximum(spread, CALM)) ** DISTRUST)

    @property
    def floor(self) -> float:
        """Under this score nothing is plainly odd, however quiet the training footage was."""
        return PLAINLY_ODD * float(np.mean(self.gain / GAINS))

    def parts(self, pooled: np.ndarray) -> np.ndarray:
        """(causes, rows, columns). A cell's score is their sum, and a frame's is its highest cell's."""
        return np.maximum(pooled - self.level[:, None, None], 0) * self.gain[:, None, None]


@cache
def _kernels(length: int) -> np.ndarray:
    """(causes, length, length), cut off at three deviations."""
    apart = np.subtract.outer(np.arange(length), np.arange(length)) / np.array(POOLS)[:, None, None]
    bell = np.exp(-(apart**2) / 2) * (np.abs(apart) <= 3) / np.sqrt(2 * np.pi)
    return (bell / np.array(POOLS)[:, None, None]).astype(np.float32)


def pool(evidence: np.ndarray) -> np.ndarray:
    return _kernels(evidence.shape[1]) @ evidence @ _kernels(evidence.shape[2])


def contributions(evidence: np.ndarray, row: int, column: int) -> np.ndarray:
    """What each cell gave to one cell's pooled evidence."""
    return (
        _kernels(evidence.shape[1])[:, row, :, None] * evidence * _kernels(evidence.shape[2])[:, None, column]
    )
