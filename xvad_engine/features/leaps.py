"""Flow for things that jump further than their own width between frames, which flow back ends lose."""

import cv2
import numpy as np

from xvad_engine.features.pictures import CROSS, SHARP

# In half-size pixels
MIN_AREA = 60  # anything smaller and this fast is an insect
SHORTEST, LONGEST = 8, 48
MOST_GROUPS = 4
LIKENESS = 0.25  # between where it was and where it is; a perfect jump gives at least 0.5
GROUP = np.ones((9, 9), np.uint8)
AROUND = np.ones((5, 5), np.uint8)


def follow_leaps(before: np.ndarray, after: np.ndarray, lost: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """`flow`, corrected around the `lost` pixels: those that changed strongly and that it doesn't explain."""
    lost = cv2.morphologyEx(lost.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    if cv2.countNonZero(lost) < MIN_AREA:
        return flow
    groups = cv2.dilate(lost, GROUP)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(groups)
    corrected = flow.copy()
    for group in np.argsort(-boxes[1:, 4], kind="stable")[:MOST_GROUPS] + 1:
        left, top, width, height = boxes[group, :4].tolist()
        box = np.s_[
            max(top - LONGEST, 0) : top + height + LONGEST, max(left - LONGEST, 0) : left + width + LONGEST
        ]
        own = (labels[box] == group) & (lost[box] > 0)
        if np.count_nonzero(own) >= MIN_AREA:
            _correct(before[box], after[box], own, corrected[box])
    return corrected


def _correct(before: np.ndarray, after: np.ndarray, lost: np.ndarray, flow: np.ndarray) -> None:
    change = after.astype(np.float32) - before
    changed = np.abs(change) > 16
    # What arrived somewhere is the negative of what left somewhere else.
    shape = [cv2.getOptimalDFTSize(side + LONGEST) for side in change.shape]
    part, whole = (np.fft.rfft2(change * mask, shape) for mask in (lost, changed))
    steps = np.r_[: LONGEST + 1, -LONGEST:0]
    likeness = np.fft.irfft2(part * whole.conj(), shape)[np.ix_(steps, steps)]
    down, across = steps[list(np.unravel_index(likeness.argmin(), likeness.shape))]
    if likeness.min() > -LIKENESS * likeness[0, 0] or np.hypot(down, across) < SHORTEST:
        return

    # That fits either way round. The thing is where the edges are now.
    now, then = (cv2.morphologyEx(each, cv2.MORPH_GRADIENT, AROUND) for each in (after, before))
    arrived = changed & (cv2.subtract(now, then) > 16) & (cv2.dilate(lost.view(np.uint8), AROUND) > 0)
    fits = {way: arrived & _fits(before, after, way * across, way * down) for way in (1, -1)}
    (other, _), (count, way) = sorted((int(fit.sum()), way) for way, fit in fits.items())
    if count < max(MIN_AREA * 2 / 3, 3 * other, 0.3 * int(arrived.sum())):
        return
    sharpness = cv2.morphologyEx(after, cv2.MORPH_GRADIENT, CROSS)[fits[way]]
    if np.quantile(sharpness, 0.8) >= SHARP * np.quantile(np.abs(change[fits[way]]), 0.8):
        flow[cv2.dilate(fits[way].view(np.uint8), AROUND) > 0] = -2 * way * across, -2 * way * down


def _fits(before: np.ndarray, after: np.ndarray, across: int, down: int) -> np.ndarray:
    shift = np.array([[1, 0, across], [0, 1, down]], np.float32)
    moved = cv2.warpAffine(before, shift, before.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.blur(cv2.absdiff(moved, after), (5, 5)) < cv2.blur(cv2.absdiff(before, after), (5, 5)) // 2
