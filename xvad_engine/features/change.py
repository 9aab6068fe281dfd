"""What changed between two frames, once light, noise, rain and shake are taken out."""

from dataclasses import dataclass

import cv2
import numpy as np

from xvad_engine.features.leaps import follow_leaps
from xvad_engine.features.pictures import CROSS, SHARP, coordinates, shrink
from xvad_engine.features.settings import PATCH_SIDE

CHANGE_LEVEL = 4  # grey levels, or more where the footage is noisier
NOISE_MULTIPLE = 4
STRONG_CHANGE = 24
TEXTURE = 10  # grey levels across a patch, below which its flow says nothing of the camera
SHAKEN_SHARE = 0.15  # of all patches, and a third of the textured ones, must agree that the camera moved
SHAKE_PIXELS = 0.15, 10
UNEXPLAINED = {False: 0.9, True: 0.7}  # the share of a change that flow may leave; less in rain
LOST = 0.6
THING = 20  # half-size pixels
DARTING = 60  # pixels a second, from which a thing must be in focus to count
FILL, NEARBY = np.ones((3, 3), np.uint8), np.ones((13, 13), np.uint8)


@dataclass(frozen=True)
class Change:
    """At half size. Where nothing changed there are no arrays."""

    speckled: bool
    gain: float
    share: float  # of the picture, that changed strongly
    grain: int = 0  # the median change, in grey levels
    jumps: int = 0  # how many separate things changed in a way that no flow explains
    moving: np.ndarray | None = None
    origins: np.ndarray | None = None  # the way back to where each pixel was, in full-size pixels
    own: np.ndarray | None = None  # the same, less the camera's part


def may_differ(before: np.ndarray, after: np.ndarray) -> bool:
    return bool(_changed(before, after, 0).any())


def compare(
    before: np.ndarray, after: np.ndarray, flow: np.ndarray | None, interval: float, *, speckled: bool
) -> Change:
    """Of two pictures at half size, and the full-size flow from the later to the earlier."""
    slack = CHANGE_LEVEL * speckled
    if flow is None:
        return Change(speckled, _gain(before, after), _strong_share(before, after))
    origins = own = shrink(flow, 2)
    still, moving = before, _changed(before, after, slack)
    if (camera := _camera_flow(after, moving, origins)) is not None:
        steadied = _warp(before, camera)
        # Resampling softens edges, so an edge must change by more.
        steady = _changed(steadied, after, cv2.morphologyEx(after, cv2.MORPH_GRADIENT, FILL) // 4 + slack)
        rim = int(np.abs(camera).max() / 2) + 1
        steady[:rim] = steady[-rim:] = steady[:, :rim] = steady[:, -rim:] = 0
        if steady.sum() < moving.sum():
            still, moving, own = steadied, steady, origins - camera
    gain, share = _gain(still, after), _strong_share(still, after)
    still, before = _lit(still, gain), _lit(before, gain)
    followed = _warp(before, origins)
    difference = cv2.absdiff(still, after)
    whole, left = _around(difference), _around(cv2.absdiff(followed, after))
    lost = (difference > STRONG_CHANGE) & (left >= LOST * whole)
    if (corrected := follow_leaps(still, after, lost, own)) is not own:
        origins, own = origins + (corrected - own), corrected
        followed = _warp(before, origins)
        left = _around(cv2.absdiff(followed, after))
    # Following the flow must account for the change, as it doesn't for rain, flicker or a digit.
    moving = cv2.morphologyEx(moving, cv2.MORPH_CLOSE, FILL) & (left < UNEXPLAINED[speckled] * whole)
    fast = cv2.magnitude(*cv2.split(own)) > DARTING * interval
    if (moving & fast).any():
        moving &= ~fast | _is_in_focus(still, followed, after)
    grain = int(_middle(difference[::4, ::4]))
    return Change(speckled, gain, share, grain, _count(lost), moving, origins, own)


def _count(mask: np.ndarray) -> int:
    if np.count_nonzero(mask) < THING:
        return 0
    return int(
        (cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:, cv2.CC_STAT_AREA] >= THING).sum()
    )


def _around(difference: np.ndarray) -> np.ndarray:
    return cv2.boxFilter(difference, cv2.CV_32F, (5, 5))


def _is_in_focus(still: np.ndarray, followed: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where a sharp edge moves. Something on the lens has none."""
    change = after.astype(np.int16) - still
    edges = [cv2.morphologyEx(each, cv2.MORPH_GRADIENT, CROSS) for each in (change, followed, after)]
    sharpest = cv2.dilate(np.minimum(edges[0], cv2.min(edges[1], edges[2])), NEARBY)
    return sharpest > np.float32(SHARP) * cv2.dilate(np.abs(change), NEARBY)


def _warp(image: np.ndarray, flow: np.ndarray) -> np.ndarray:
    sources = cv2.scaleAdd(flow, 0.5, coordinates(*image.shape))
    return cv2.remap(image, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _lit(image: np.ndarray, gain: float) -> np.ndarray:
    return cv2.convertScaleAbs(image, alpha=gain, beta=16 * (gain - 1))


def _middle(values: np.ndarray) -> float:
    return float(np.partition(values, values.size // 2, None)[values.size // 2])


def _gain(before: np.ndarray, after: np.ndarray) -> float:
    """The offset keeps the noise of a dark picture from passing for a change of light."""
    return _middle((after[::4, ::4] + np.float32(16)) / (before[::4, ::4] + np.float32(16)))


def _strong_share(before: np.ndarray, after: np.ndarray) -> float:
    return np.count_nonzero(cv2.absdiff(before, after) > STRONG_CHANGE) / before.size


def _changed(before: np.ndarray, after: np.ndarray, slack: np.ndarray | int) -> np.ndarray:
    difference = cv2.absdiff(_lit(before, _gain(before, after)), after)
    level = min(max(CHANGE_LEVEL, NOISE_MULTIPLE * _middle(difference[::4, ::4])), STRONG_CHANGE / 2)
    return (difference > slack + int(level)).view(np.uint8)


def _camera_flow(image: np.ndarray, moving: np.ndarray, flow: np.ndarray) -> np.ndarray | None:
    """The flow of a shaken camera, if most of the textured picture moved as one."""
    side = PATCH_SIDE // 2
    if np.count_nonzero(shrink(moving * np.uint8(255), side)) < SHAKEN_SHARE * moving.size / side**2:
        return None
    centres = slice(side // 2, None, side), slice(side // 2, None, side)
    textured = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))[centres] > TEXTURE
    if (needed := max(SHAKEN_SHARE * textured.size, textured.sum() / 3)) > textured.sum():
        return None
    pixels = coordinates(*image.shape)
    points, seen = 2 * pixels[centres][textured], flow[centres][textured]
    matrix, agree = cv2.estimateAffinePartial2D(points, points + seen, None, cv2.RANSAC, 0.75, 50)
    if matrix is None or agree.sum() < needed:
        return None
    camera = cv2.transform(2 * pixels, matrix) - 2 * pixels
    return camera if SHAKE_PIXELS[0] < np.abs(camera[centres]).max() < SHAKE_PIXELS[1] else None
