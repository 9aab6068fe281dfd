"""A few seconds of one spot as a strip of tiles, with arrows for what moves in them."""

import base64
import json
from collections.abc import Iterable
from itertools import pairwise

import cv2
import numpy as np

from xvad_engine.flow.dis import DisFlow
from xvad_engine.video.frames import Frame

TILE = 320, 240
ARROW_STEP, ARROW_SECONDS, SHORTEST_ARROW = (
    20,
    0.3,
    3,
)  # pixels between arrows, the time one spans, and pixels


def loop_json(frames: Iterable[Frame], middle: float, x: float, y: float, height: float) -> bytes:
    """`x`, `y` and `height` are in fractions of the picture. The tiles' times count from `middle`."""
    tiles, times, window = [], [], (0.0, 0.0, 1.0, 1.0)
    for frame in frames:
        rows, columns = frame.image.shape[:2]
        tall = max(1, int(min(height * rows, columns * TILE[1] / TILE[0])))
        wide = min(round(tall * TILE[0] / TILE[1]), columns)
        left = int(np.clip(x * columns - wide / 2, 0, columns - wide))
        top = int(np.clip(y * rows - tall / 2, 0, rows - tall))
        window = left / columns, top / rows, (left + wide) / columns, (top + tall) / rows
        how = cv2.INTER_AREA if wide > TILE[0] else cv2.INTER_CUBIC
        tiles.append(cv2.resize(frame.image[top : top + tall, left : left + wide], TILE, interpolation=how))
        times.append(round(frame.moment.time - middle, 6))

    flow = DisFlow()
    halves = pairwise(flow.prepare(cv2.pyrDown(tile)) for tile in tiles)
    arrows = [_arrows(flow, *pair, seconds) for pair, seconds in zip(halves, np.diff(times), strict=True)]
    _, strip = cv2.imencode(
        ".jpg", cv2.cvtColor(np.vstack(tiles), cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80]
    )
    url = f"data:image/jpeg;base64,{base64.b64encode(strip.tobytes()).decode()}"
    loop = {
        "tile": TILE,
        "window": window,
        "times": times,
        "arrows": (arrows[:1] or [[]]) + arrows,
        "strip": url,
    }
    return json.dumps(loop).encode()


def _arrows(flow: DisFlow, earlier: np.ndarray, later: np.ndarray, seconds: float) -> list[list[int]]:
    """Each one's x, y, and how far right and down, in a tile; these pictures are half its size."""
    back, forth = flow.flows([(later, earlier), (earlier, later)])
    ys, xs = np.mgrid[
        ARROW_STEP // 4 : len(later) : ARROW_STEP // 2, ARROW_STEP // 4 : later.shape[1] : ARROW_STEP // 2
    ]
    places, steps = np.dstack([xs, ys]).astype(np.float32), -back[ys, xs]
    length = np.linalg.norm(steps, axis=2)
    # Flow is wrong where something has just come into view, and there the two directions disagree.
    apart = np.linalg.norm(cv2.remap(forth, places - steps, None, cv2.INTER_LINEAR) - steps, axis=2)
    scale = 2 * ARROW_SECONDS / max(seconds, 1e-3)
    kept = (apart < 0.3 * length) & (length * scale >= SHORTEST_ARROW)
    return np.dstack([2 * places, scale * steps])[kept].round().astype(int).tolist()
