"""Frames out again, in forms that browsers show: JPEG stills and H.264 copies."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from xvad_engine.video.frames import COPY_TICKS, Frame

MAX_WIDTH = 1280
REPEATABLE = {"x264-params": "cpu-independent=1"}  # with AVX-512, x264 otherwise differs from run to run
TICK = Fraction(1, COPY_TICKS)


def _shown_size(frame: Frame) -> tuple[int, int]:
    height, width = frame.image.shape[:2]
    scale = min(1.0, MAX_WIDTH / width)
    return round(width * scale), round(height * scale)


def jpeg(frame: Frame) -> bytes:
    image = cv2.resize(frame.image, _shown_size(frame), interpolation=cv2.INTER_AREA)
    _, data = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return data.tobytes()


def write_h264(frames: Iterable[Frame], path: Path, *, quality: int = 23) -> None:
    """An MP4 with one frame for each frame given, at that frame's time less the first one's."""
    frames = iter(frames)
    first = next(frames)
    width, height = (side + side % 2 for side in _shown_size(first))  # 4:2:0 needs even sides
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        # Short groups and no B-frames make seeking quick and exact.
        options = {"preset": "veryfast", "crf": str(quality), "g": "50", "bf": "0"}
        options |= REPEATABLE
        stream = container.add_stream("libx264", options=options)
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        stream.time_base = stream.codec_context.time_base = TICK
        stream.codec_context.colorspace = Colorspace.ITU709
        reformatter = VideoReformatter()
        stamp = -1
        for frame in chain([first], frames):
            picture = reformatter.reformat(
                av.VideoFrame.from_ndarray(frame.image, "rgb24"),
                width,
                height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            stamp = max(stamp + 1, round((frame.moment.time - first.moment.time) / TICK))
            picture.pts, picture.time_base = stamp, TICK
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
