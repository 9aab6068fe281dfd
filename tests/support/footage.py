"""Generated footage and features."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np

from xvad_engine.demo.clips import FPS, RUNNER, WRONG_WAY
from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.observer import Observer
from xvad_engine.reference.training import Segment, Training
from xvad_engine.video.encode import REPEATABLE
from xvad_engine.video.frames import MOMENT_DTYPE

SMALL = 256
RUNNING = round((RUNNER.enters + 1.5) * FPS)  # frames well inside each planted happening
WRONG_WAYING = round((WRONG_WAY.enters + 4) * FPS)


@dataclass
class Street:
    train: list[Path]
    test: Path


class Recorder(Observer):
    def __init__(self):
        self.notes, self.skipped, self.tasks = [], [], []

    def begin(self, task):
        self.tasks.append(task)

    def note(self, message):
        self.notes.append(message)

    def skip(self, error):
        self.skipped.append(str(error))


def decode(path, limit=None):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), limit)]


def encode(
    path, images, *, rate=FPS, stamps=None, codec="libx264", pix_fmt="yuv420p", options=None, setup=None
):
    """`stamps` are in frames of `rate`."""
    with av.open(str(path), "w") as container:
        options = (REPEATABLE if codec == "libx264" else {}) | (options or {})
        stream = container.add_stream(codec, rate=rate, options=options)
        stream.height, stream.width = images[0].shape[:2]
        stream.pix_fmt = pix_fmt
        if setup:
            setup(stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = stamps[index] if stamps else index, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def lossless(path, images, **how):
    return encode(path, images, codec="ffv1", pix_fmt="bgr0", **how)


def numbered(count, width=128, height=64):
    """Frames that show their own index, as black and white stripes."""
    bits = (np.arange(count)[:, None] >> np.arange(16)) & 1
    rows = np.repeat(bits * 200 + 30, width // 16, axis=1).astype(np.uint8)
    return [np.broadcast_to(row[None, :, None], (height, width, 3)) for row in rows]


def number_of(image):
    stripes = image[image.shape[0] // 2, :, 0].reshape(16, -1).mean(1)
    return int(((stripes > 128) << np.arange(16)).sum())


def still(path, level=90, size=(144, SMALL)):
    return encode(path, [np.full((*size, 3), level, np.uint8)] * 24)


def features(descriptors, valid, magnitudes=0.0, fps=10):
    """A video's features with these rows, from frame 1 on."""
    pairs = len(descriptors)
    return PaperFeatures(
        timeline=np.array([(frame, frame / fps, frame) for frame in range(pairs + 1)], MOMENT_DTYPE),
        analysed=np.arange(pairs + 1) > 0,
        intervals=np.full(pairs, 1 / fps),
        descriptors=descriptors,
        valid=valid,
        directions=np.zeros((pairs, 64, 9), np.float32),
        magnitudes=np.broadcast_to(magnitudes, (pairs, 64, 16)).astype(np.float16),
    )


def training(name, chunk, **span):
    return Training(Segment(name, f"hash of {name}", **span), lambda wanted: [chunk])
