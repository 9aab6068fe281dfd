"""Generated 1080p footage of any length, with sensor noise, at a steady bit rate as from a recorder.

A few pieces are encoded once, and joined in any order. Each ends as any other of its crowd begins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from xvad_engine.demo.clips import LANES, RUNNER, SHIRTS, TROUSERS
from xvad_engine.demo.drawing import WIDTH, Figure, draw_figure, street

FPS, SECONDS, SIZE = 25, 10, (1920, 1080)
NOISE = 2  # grey levels
CODECS = {
    "H.264": ("libx264", 4_000_000, {}),
    "H.265": ("libx265", 2_500_000, {"x265-params": "log-level=error:open-gop=0"}),
}


@dataclass(frozen=True)
class Piece:
    name: str
    figures: Sequence[Figure]

    def frames(self, size: tuple[int, int]) -> Iterator[av.VideoFrame]:
        background, figures = street(), sorted(self.figures, key=lambda figure: figure.ground)
        noise = np.empty((size[1], size[0]), np.int8)
        for index in range(FPS * SECONDS):
            image = background.copy()
            for figure in figures:
                if -60 < figure.x(index / FPS) < WIDTH + 60:
                    draw_figure(image, figure, index / FPS)
            planes = cv2.cvtColor(cv2.resize(image, size), cv2.COLOR_RGB2YUV_I420)
            planes[: size[1]] = cv2.add(planes[: size[1]], cv2.randn(noise, 0, NOISE), dtype=cv2.CV_8U)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts, frame.time_base = index, Fraction(1, FPS)
            yield frame


def crowd(seed: int) -> Piece:
    """About eight walkers at any time."""
    chance = np.random.default_rng(seed)
    walkers = [
        Figure(
            enters=(place + chance.uniform(0, 0.6)) * SECONDS / 3,
            speed=heading * speed * chance.uniform(0.85, 1.15),
            ground=ground + int(chance.integers(-14, 14)),
            shirt=SHIRTS[chance.integers(len(SHIRTS))],
            trousers=TROUSERS[chance.integers(len(TROUSERS))],
        )
        for ground, heading, speed in LANES
        for place in range(3)
    ]
    again = [replace(each, enters=each.enters - turn * SECONDS) for each in walkers for turn in range(3)]
    return Piece(f"crowd-{seed}", again)


TRAINING = [[crowd(seed)] * 2 for seed in (1, 2, 3)]
BUSY = [crowd(4)] * 5 + [Piece("runner", [*crowd(4).figures, RUNNER])]  # a minute
VISIT = Piece("visit", [Figure(0.1, 116, 500, SHIRTS[0], TROUSERS[0]), RUNNER])
QUIET = [Piece("empty", [])] * 19 + [VISIT]  # 200 seconds


class Recorder:
    def __init__(self, folder: Path, size: tuple[int, int] = SIZE) -> None:
        """What the folder already holds is used again."""
        self._root, self._folder, self._size = folder, folder / f"{size[1]}p", size
        self._folder.mkdir(parents=True, exist_ok=True)

    def record(self, name: str, pieces: Sequence[Piece], codec: str = "H.264") -> Path:
        if (path := self._folder / f"{name}-{codec}.mp4").exists():
            return path
        with av.open(scratch := self._folder / "joining.mp4", "w") as joined:
            stream = None
            for number, piece in enumerate(pieces):
                with av.open(self._encoded(piece, codec)) as source:
                    stream = stream or joined.add_stream_from_template(source.streams.video[0], opaque=True)
                    for packet in filter(lambda packet: packet.size, source.demux()):
                        offset = int(number * SECONDS / packet.time_base)
                        packet.pts, packet.dts, packet.stream = (
                            packet.pts + offset,
                            packet.dts + offset,
                            stream,
                        )
                        joined.mux(packet)
        return scratch.replace(path)

    def small(self) -> "Recorder":
        return Recorder(self._root, (320, 180))

    def training(self) -> list[Path]:
        return [self.record(f"normal-{number}-1", pieces) for number, pieces in enumerate(TRAINING)]

    def _encoded(self, piece: Piece, codec: str) -> Path:
        if (path := self._folder / f"piece-{piece.name}-{codec}.mp4").exists():
            return path
        encoder, rate, options = CODECS[codec]
        rate = str(rate * self._size[0] ** 2 // SIZE[0] ** 2)
        options = options | {
            "preset": "veryfast",
            "g": "50",
            "bf": "0",
            "b": rate,
            "maxrate": rate,
            "bufsize": rate,
        }
        cv2.setRNGSeed(0)
        with av.open(scratch := self._folder / "encoding.mp4", "w") as container:
            stream = container.add_stream(encoder, FPS, options, width=self._size[0], height=self._size[1])
            for frame in piece.frames(self._size):
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return scratch.replace(path)
