"""Who walks when. The far lane goes left and the near lane right; in the test clip, two figures differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from xvad_engine.demo.drawing import HEIGHT, WIDTH, Figure, draw_figure, street
from xvad_engine.video.encode import write_h264
from xvad_engine.video.frames import Frame, Moment

FPS = 12
LANES = ((330, -1, 74), (500, 1, 106))  # ground, heading, usual speed
SHIRTS = ((44, 92, 168), (46, 128, 96), (112, 72, 150), (54, 60, 72), (24, 116, 140), (140, 84, 44))
TROUSERS = ((40, 46, 66), (70, 62, 56), (34, 34, 38))

RUNNER = Figure(enters=5, speed=340, ground=492, shirt=(214, 48, 40), trousers=TROUSERS[0])
WRONG_WAY = Figure(enters=15, speed=-116, ground=496, shirt=(226, 128, 16), trousers=TROUSERS[2])


@dataclass(frozen=True)
class Clip:
    name: str
    purpose: str
    seed: int
    seconds: float
    spacing: float  # seconds between a lane's walkers, on average
    variety: float  # how far their speed and path stray
    extras: Sequence[Figure] = ()

    def frames(self, width: int = WIDTH // 2) -> Iterator[Frame]:
        background, figures = street(), sorted([*self.walkers(), *self.extras], key=lambda f: f.ground)
        for index in range(round(self.seconds * FPS)):
            image, time = background.copy(), index / FPS
            for figure in figures:
                if -60 < figure.x(time) < WIDTH + 60:
                    draw_figure(image, figure, time)
            size = width, width * HEIGHT // WIDTH
            yield Frame(Moment(index, time), cv2.resize(image, size, interpolation=cv2.INTER_AREA))

    def write(self, folder: Path, width: int = WIDTH // 2) -> Path:
        write_h264(self.frames(width), folder / self.name, quality=20)
        return folder / self.name

    def walkers(self) -> Iterator[Figure]:
        rng = np.random.default_rng(self.seed)
        for ground, heading, speed in LANES:
            enters = -14 + rng.uniform(0, self.spacing)
            while enters < self.seconds:
                yield Figure(
                    enters=enters,
                    speed=heading * speed * (1 + self.variety * rng.uniform(-0.2, 0.2)),
                    ground=ground + round(self.variety * rng.uniform(-14, 14)),
                    shirt=SHIRTS[rng.integers(len(SHIRTS))],
                    trousers=TROUSERS[rng.integers(len(TROUSERS))],
                )
                enters += self.spacing * rng.uniform(0.7, 1.3)


TRAINING = tuple(Clip(f"ordinary-day-{n}.mp4", "train", n, 20, spacing=3.2, variety=1) for n in (1, 2, 3, 4))
TEST = Clip("saturday.mp4", "test", 8, 28, spacing=11, variety=0.4, extras=(RUNNER, WRONG_WAY))
CLIPS = (*TRAINING, TEST)
