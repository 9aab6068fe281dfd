"""Telling a moving camera from a fixed one, by a video's first seconds."""

import cv2
import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.features.pairing import stretch
from xvad_engine.observer import Observer
from xvad_engine.video.footage import Footage

SECONDS, EVERY, LAG = 8.0, 0.5, 4  # pictures two seconds apart are compared
SIZE, BLOCK, SWAY = (192, 128), 16, 3
TEXTURE, MATCH = 3.0, 0.75
STEADY_SHARE = 0.3  # of the textured blocks; a crowd leaves more than this, and a dashcam's bonnet less
MOVING_SHARE = 0.7  # of the comparisons; a cut or a knock spoils fewer


def require_fixed(footage: Footage) -> None:
    if not is_fixed(footage):
        remedy = "Use footage from a camera on a wall, a pole or a tripod"
        raise InputError(footage.name, "the camera is moving, and X-VAD needs a fixed one", remedy)


def is_fixed(footage: Footage) -> bool:
    pictures, due = [], 0.0
    for frame in footage.frames(Observer()):
        if frame.moment.time > SECONDS:
            break
        if frame.moment.time >= due:
            grey = cv2.cvtColor(stretch(frame.image, SIZE), cv2.COLOR_RGB2GRAY)
            pictures.append(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1))
            due = frame.moment.time + EVERY - 1e-3
    lag = max(1, min(LAG, len(pictures) // 3))
    verdicts = [v for a, b in zip(pictures, pictures[lag:], strict=False) if (v := _moved(a, b)) is not None]
    return bool(len(verdicts) < 2 or np.mean(verdicts) < MOVING_SHARE)


def _moved(earlier: np.ndarray, later: np.ndarray) -> bool | None:
    """None if there is too little texture to tell."""
    steady = []
    for top in range(SWAY, SIZE[1] - BLOCK - SWAY + 1, BLOCK):
        for left in range(SWAY, SIZE[0] - BLOCK - SWAY + 1, BLOCK):
            block = earlier[top : top + BLOCK, left : left + BLOCK]
            # A straight edge matches itself wherever it slides to, so texture must run both ways.
            if min(np.abs(np.diff(block, axis=axis)).mean() for axis in (0, 1)) * BLOCK / 2 > TEXTURE:
                around = later[top - SWAY : top + BLOCK + SWAY, left - SWAY : left + BLOCK + SWAY]
                fit = cv2.matchTemplate(around, block, cv2.TM_CCOEFF_NORMED)
                steady.append(fit[1:-1, 1:-1].max() >= max(MATCH, fit.max()))
    enough = len(steady) >= 0.3 * (SIZE[0] // BLOCK - 1) * (SIZE[1] // BLOCK - 1)
    return bool(np.mean(steady) < STEADY_SHARE) if enough else None
