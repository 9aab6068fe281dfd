"""A decoded frame as a player shows it: RGB, upright, with square pixels and no combing."""

from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from xvad_engine.limits import PIXELS
from xvad_engine.video.frames import HALVED_FROM, Decoded, Frame, Moment, sketch_of

SAME_SHAPE = 0.01
LARGE = 1200  # pixels along the longer side, from which converting a frame costs as much as decoding it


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

    def decoded(self, moment: Moment, frame: av.VideoFrame) -> Decoded:
        size = self.size(frame)
        planar = frame.format.name in ("yuv420p", "yuvj420p") and not frame.interlaced_frame
        return (
            Planar(moment, size, frame, self)
            if planar and max(size) >= LARGE
            else Frame(moment, self.image(frame))
        )

    def image(self, frame: av.VideoFrame, halvings: int = 0) -> np.ndarray:
        width, height = (side >> halvings for side in self._square_size(frame))
        source = _halved(frame, halvings) if halvings else frame
        image: np.ndarray = self._reformatter.reformat(source, width, height, "rgb24", threads=1).to_ndarray()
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
        width = width if kept else max(1, round(self._shape * frame.height))
        PIXELS.check(self._name, max(width, frame.width) * frame.height)
        return width, frame.height


@dataclass(frozen=True)
class Planar:
    """A large frame, still as the decoder left it."""

    moment: Moment
    size: tuple[int, int]
    frame: av.VideoFrame
    upright: Upright

    @property
    def image(self) -> np.ndarray:
        return self.upright.image(self.frame)

    def sketch(self) -> np.ndarray:
        return sketch_of(_pixels(self.frame.planes[0]))

    def reduced(self, width: int) -> np.ndarray:
        halvings, sides = 0, self.frame.width | self.frame.height
        # The colour planes are half the size already, and must stay whole.
        while self.size[0] >> halvings >= HALVED_FROM * width and sides % (4 << halvings) == 0:
            halvings += 1
        return self.upright.image(self.frame, halvings)


def _pixels(plane: VideoPlane) -> np.ndarray:
    rows: np.ndarray = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


def _halved(frame: av.VideoFrame, times: int) -> av.VideoFrame:
    small = av.VideoFrame(frame.width >> times, frame.height >> times, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for source, target in zip(frame.planes, small.planes, strict=True):
        pixels = _pixels(source)
        for _ in range(times):
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        _pixels(target)[:] = pixels
    return small


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _is_mirrored(frame: av.VideoFrame) -> bool:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return (
        matrix is not None and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0
    )
