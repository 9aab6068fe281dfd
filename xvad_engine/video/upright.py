"""A decoded frame as a player shows it: RGB, upright, with square pixels and no combing."""

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from xvad_engine.limits import PIXELS

SAME_SHAPE = 0.01


class Upright:
    """If the resolution changes on the way, the picture keeps the shape that it first had."""

    def __init__(self, name: str, stream: VideoStream) -> None:
        self._name, self._reformatter = name, VideoReformatter()
        self._aspect = stream.sample_aspect_ratio or 1
        self._shape = 0.0
        self._mirrored: bool | None = None

    def size(self, frame: av.VideoFrame) -> tuple[int, int]:
        width, height = self._square_size(frame)
        return (height, width) if _quarter_turns(frame) % 2 else (width, height)

    def image(self, frame: av.VideoFrame) -> np.ndarray:
        width, height = self._square_size(frame)
        PIXELS.check(self._name, max(width, frame.width) * height)
        image: np.ndarray = self._reformatter.reformat(frame, width, height, "rgb24", threads=1).to_ndarray()
        if frame.interlaced_frame:  # its two fields are of different moments, so one is enough
            rows = np.array([[1, 0, 0], [0, 0.5, 0]], np.float32)
            how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            image = cv2.warpAffine(
                image[::2], rows, (width, height), flags=how, borderMode=cv2.BORDER_REPLICATE
            )
        if self._mirrored is None:
            self._mirrored = _is_mirrored(frame)
        return np.rot90(image[::-1] if self._mirrored else image, _quarter_turns(frame))

    def _square_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        width = max(1, round(frame.width * self._aspect))
        self._shape = self._shape or width / frame.height
        kept = abs(width / frame.height / self._shape - 1) < SAME_SHAPE
        return width if kept else max(1, round(self._shape * frame.height)), frame.height


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _is_mirrored(frame: av.VideoFrame) -> bool:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return (
        matrix is not None and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0
    )
