"""The street and its figures, drawn at twice their size so that edges move smoothly."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

WIDTH, HEIGHT = 1024, 576
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Figure:
    enters: float  # seconds
    speed: float  # pixels a second; negative is leftwards
    ground: int  # the y of the feet
    shirt: Colour
    trousers: Colour

    @property
    def height(self) -> float:
        return 0.26 * self.ground

    def x(self, time: float) -> float:
        return (-40 if self.speed > 0 else WIDTH + 40) + self.speed * (time - self.enters)


def street() -> np.ndarray:
    rng = np.random.default_rng(0)
    image = np.full((HEIGHT, WIDTH, 3), (178, 208, 232), np.uint8)
    left = -20
    for wall, awning in (
        ((196, 140, 112), (52, 110, 96)),
        ((226, 208, 176), (178, 62, 54)),
        ((140, 156, 176), (226, 176, 66)),
        ((206, 170, 130), (58, 84, 140)),
        ((170, 116, 104), (226, 222, 210)),
    ):
        right, roof = left + 214, int(rng.integers(-10, 44))
        cv2.rectangle(image, (left, roof), (right, 214), wall, -1)
        cv2.rectangle(image, (left, roof), (right, roof + 8), (84, 78, 80), -1)
        for x in range(left + 22, right - 30, 48):
            cv2.rectangle(image, (x - 3, 61), (x + 29, 109), (238, 234, 224), -1)
            cv2.rectangle(image, (x, 64), (x + 26, 106), (78, 102, 128), -1)
        cv2.rectangle(image, (left + 18, 148), (right - 70, 202), (96, 124, 146), -1)
        cv2.rectangle(image, (right - 54, 148), (right - 20, 214), (82, 62, 54), -1)
        cv2.rectangle(image, (left + 10, 130), (right - 12, 150), awning, -1)
        left = right

    image[214:] = (192, 186, 176)
    image[214:222] = (150, 144, 138)
    y, step = 222, 26
    while y < HEIGHT:
        cv2.line(image, (0, y), (WIDTH, y), (172, 166, 157), 2)
        y, step = y + step, step + 6
    for x in range(-300, WIDTH + 300, 64):
        cv2.line(
            image,
            (x, 222),
            (round(WIDTH / 2 + (x - WIDTH / 2) * 1.7), HEIGHT),
            (172, 166, 157),
            2,
            cv2.LINE_AA,
        )
    for ground, heading in ((318, -1), (492, 1)):  # painted arrows show each lane's way
        for x in (190, 512, 834):
            start, end = (x - 38 * heading, ground), (x + 38 * heading, ground)
            cv2.arrowedLine(image, start, end, (236, 233, 224), 7, cv2.LINE_AA, tipLength=0.3)
    return np.clip(image + rng.normal(0, 4, (HEIGHT, WIDTH, 1)), 0, 255).astype(np.uint8)


def draw_figure(image: np.ndarray, figure: Figure, time: float) -> None:
    x, size, heading = figure.x(time), figure.height, math.copysign(1, figure.speed)
    running = abs(figure.speed) > 1.5 * size
    swing = math.sin(x / size * (3.2 if running else 7)) * (0.26 if running else 0.15)
    lean = 0.09 if running else 0.01

    def stroke(colour: Colour, thickness: float, *points: tuple[float, float]) -> None:
        """Points are (forward, up) in body heights, drawn to a sixteenth of a pixel."""
        path = np.array([(16 * (x + heading * a * size), 16 * (figure.ground - b * size)) for a, b in points])
        cv2.polylines(
            image, [path.round().astype(np.int32)], False, colour, round(thickness * size), cv2.LINE_AA, 4
        )

    stroke((160, 154, 146), 0.06, (-0.16, -0.02), (0.16, -0.02))
    for side in (1, -1):
        stroke(figure.trousers, 0.09, (0, 0.46), (side * swing * 0.6 + 0.03, 0.25), (side * swing, 0.03))
    stroke(figure.shirt, 0.2, (0, 0.52), (lean, 0.72))
    sleeve = (figure.shirt[0] * 2 // 3, figure.shirt[1] * 2 // 3, figure.shirt[2] * 2 // 3)
    stroke(sleeve, 0.065, (lean, 0.75), (-swing * 0.6, 0.61), (0.05 - swing, 0.5))
    stroke((58, 42, 36), 0.16, (lean * 1.4 - 0.01, 0.93), (lean * 1.4 - 0.01, 0.925))
    stroke((214, 166, 134), 0.125, (lean * 1.4 + 0.02, 0.905), (lean * 1.4 + 0.02, 0.9))
