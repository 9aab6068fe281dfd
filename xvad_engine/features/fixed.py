"""Telling a moving camera from a fixed one, by a video's first seconds."""

import cv2
import numpy as np

from xvad_engine import apart
from xvad_engine.errors import InputError
from xvad_engine.features.sampling import stretch
from xvad_engine.observer import Listener, Observer
from xvad_engine.video.footage import Footage

SECONDS, EVERY = 8.0, 0.5  # pictures half that time apart are compared
STEP, ORDERLY = 0.09, 0.6  # seconds over which motion is measured, and the most disorder that a camera gives
SIZE, BLOCK, SWAY = (192, 128), 16, 3
TEXTURE, MATCH = 3.0, 0.75
STEADY_SHARE = 0.3  # of the textured blocks; a crowd leaves more than this, and a dashcam's bonnet less
MOVING_SHARE = 0.7  # of the comparisons


def require_fixed(footage: Footage) -> None:
    if not is_fixed(footage):
        remedy = "Use footage from a camera on a wall, a pole or a tripod"
        raise InputError(footage.name, "the camera is moving, and X-VAD needs a fixed one", remedy)


def is_fixed(footage: Footage) -> bool:
    return apart.ask(footage.name, _is_fixed, Listener(), footage)  # reading it whole will say the same


def _is_fixed(observer: Observer, footage: Footage) -> bool:
    """A crowd, a cut or a knock also leaves little where it was, but doesn't keep moving as one."""
    pictures, steps, due = list[np.ndarray](), list[tuple[np.ndarray, np.ndarray]](), 0.0
    for frame in footage.reader().frames(observer):
        if frame.moment.time > SECONDS:
            break
        wants_step = len(steps) < len(pictures) and frame.moment.time >= due - EVERY + STEP
        if wants_step or frame.moment.time >= due:
            grey = cv2.GaussianBlur(cv2.cvtColor(stretch(frame, SIZE), cv2.COLOR_RGB2GRAY), (0, 0), 1)
            if wants_step:
                steps.append((pictures[-1], grey))
            if frame.moment.time >= due:
                pictures.append(grey)
                due = frame.moment.time + EVERY - 1e-3
    lag = max(1, len(pictures) // 2)
    verdicts = [v for a, b in zip(pictures, pictures[lag:], strict=False) if (v := _moved(a, b)) is not None]
    if len(verdicts) < 2 or np.mean(verdicts) < MOVING_SHARE:
        return True
    return bool(np.median([_disorder(*step) for step in steps]) > ORDERLY)


def _disorder(earlier: np.ndarray, later: np.ndarray) -> float:
    """How much of the motion is left once one smooth field is taken out."""
    corners = cv2.goodFeaturesToTrack(earlier, 200, 0.002, 6)
    if corners is None or len(corners) < 12:
        return 1.0
    found = cv2.calcOpticalFlowPyrLK(earlier, later, corners, None, winSize=(11, 11))[0]
    (x, y), flow = (corners[:, 0] / SIZE).T, (found - corners)[:, 0]
    terms, weights = np.stack([x**0, x, y, x * x, x * y, y * y], 1), np.ones((len(x), 1))
    for _ in range(6):
        left = np.linalg.norm(flow - terms @ np.linalg.lstsq(terms * weights, flow * weights)[0], axis=1)
        weights = 1 / np.sqrt(left[:, None] + 0.05)
    return float(np.median(left) / (np.median(np.linalg.norm(flow, axis=1)) + 1e-9)) if flow.any() else 1.0


def _moved(earlier: np.ndarray, later: np.ndarray) -> bool | None:
    """None if there is too little texture to tell."""
    steady = []
    for top in range(SWAY, SIZE[1] - BLOCK - SWAY + 1, BLOCK):
        for left in range(SWAY, SIZE[0] - BLOCK - SWAY + 1, BLOCK):
            block = earlier[top : top + BLOCK, left : left + BLOCK]
            # A straight edge matches itself wherever it slides to, so texture must run both ways.
            if (
                min(np.abs(np.diff(block.astype(int), axis=axis)).mean() for axis in (0, 1)) * BLOCK / 2
                > TEXTURE
            ):
                around = later[top - SWAY : top + BLOCK + SWAY, left - SWAY : left + BLOCK + SWAY]
                fit = cv2.matchTemplate(around, block, cv2.TM_CCOEFF_NORMED)
                steady.append(fit[1:-1, 1:-1].max() >= max(MATCH, fit.max()))
    enough = len(steady) >= 0.3 * (SIZE[0] // BLOCK - 1) * (SIZE[1] // BLOCK - 1)
    return bool(np.mean(steady) < STEADY_SHARE) if enough else None
