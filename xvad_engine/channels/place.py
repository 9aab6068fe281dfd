"""How surprising it is that anything moves in a cell."""

import math

import cv2
import numpy as np

from xvad_engine.features.pictures import shrink

REACHES = 1.0, 2.5  # cells over which traffic counts for its neighbours
QUIET = 0.3  # of a busy place's traffic, from which surprise starts
UNSEEN = 0.05  # and of that, where it levels off
BUSY_SECONDS = 1.0, 30.0
STRANGEST = -math.log(UNSEEN)

TRODDEN_SECONDS = 0.3
STRAY_SHARE, STRAY_SECONDS = 3e-4, 3.0  # so much held-out traffic must have strayed for straying to be usual
WIDEST_MARGIN = 9.0  # cells
GROUND_LEVELS = 3.0  # a difference in the ground's colour that is as far as a cell


def blurred(seconds: np.ndarray, reach: float = REACHES[0]) -> np.ndarray:
    return cv2.GaussianBlur(seconds, (0, 0), reach, borderType=cv2.BORDER_REPLICATE)


def strangeness(seconds: np.ndarray) -> np.ndarray:
    """From each fold's seconds of movement by cell, (folds, rows, columns), to (folds, cells)."""
    surprise = np.array([[_surprise(blurred(fold, reach)) for reach in REACHES] for fold in seconds]).mean(1)
    return (surprise**2 / STRANGEST).reshape(len(seconds), -1)  # squared, as "never" outweighs "seldom"


def beyond_margin(seconds: np.ndarray, view: np.ndarray) -> np.ndarray:
    """If held-out traffic strayed from the trodden ground, straying as far over like ground is usual.

    For each cell: 0 within that margin, and 1 beyond it.
    """
    rows, columns = seconds.shape[1:]
    places = np.indices((rows, columns), np.float32).reshape(2, -1).T
    ground = shrink(view, 2).reshape(-1, 3) / np.float32(GROUND_LEVELS)
    points = np.hstack([places, ground / math.sqrt(3)])
    apart = np.sqrt(sum(np.subtract.outer(axis, axis) ** 2 for axis in points.T))
    off = np.array(
        [apart[:, blurred(fold).ravel() > TRODDEN_SECONDS].min(1, initial=np.inf) for fold in seconds]
    )

    held_out = (seconds[-1] - seconds[:-1]).reshape(len(seconds) - 1, -1)
    enough = max(STRAY_SECONDS, STRAY_SHARE * held_out.sum())
    strayed = (m for m in np.arange(WIDEST_MARGIN, 2, -1) if held_out[off[:-1] >= m].sum() >= enough)
    margin = next(strayed, 0)
    return np.clip((off[-1] - margin) / 2, 0, 1) if margin else np.ones(rows * columns)


def _surprise(seen: np.ndarray) -> np.ndarray:
    quiet = QUIET * np.clip((seen**2).sum() / max(seen.sum(), 1e-9), *BUSY_SECONDS)
    return np.maximum(np.log(quiet / (seen + UNSEEN * quiet)), 0)
