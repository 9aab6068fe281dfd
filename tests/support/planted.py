"""Generated scenes with ordinary traffic, and one odd thing planted in it."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from tests.support.footage import encode
from xvad_engine.demo.clips import LANES, SHIRTS, TROUSERS, Clip
from xvad_engine.demo.drawing import HEIGHT, WIDTH, Figure, draw_figure, street

FPS = 10
CAUSES = ("speed", "direction", "place", "kind", "stay")
SECONDS = dict.fromkeys(CAUSES, 9) | {"stay": 16}  # for a planted thing to show


def _fine(*values):
    return tuple(round(16 * value) for value in values)


def _box(image, x, y, width, height, colour):
    cv2.rectangle(
        image, _fine(x - width / 2, y - height), _fine(x + width / 2, y), colour, -1, cv2.LINE_AA, 4
    )


def _disc(image, x, y, radius, colour, thickness=-1):
    cv2.circle(image, _fine(x, y), *_fine(radius), colour, thickness, cv2.LINE_AA, 4)


def write(path, frames, fps=FPS):
    return encode(path, frames, rate=fps, options={"preset": "veryfast", "crf": "20"})


class World:
    """Drawn at 1024×576, with a far lane that goes left and a near one that goes right."""

    size = 416, 234

    def frames(self, seed, seconds, *extras, spacing=3.2, fps=FPS, hurry=0, times=None):
        """An extra is called with each picture and its time. `hurry` gives speeds a long tail."""
        walkers = list(Clip("", "", seed, seconds, spacing, variety=1).walkers()) if spacing else []
        paces = np.exp(hurry * np.random.default_rng(seed).normal(size=len(walkers)))
        walkers = [replace(w, speed=w.speed * pace) for w, pace in zip(walkers, paces, strict=True)]
        background = self.background()
        for time in times or [index / fps for index in range(round(seconds * fps))]:
            image = background.copy()
            for walker in walkers:
                if time > walker.enters and -60 < walker.x(time) < WIDTH + 60:
                    self.draw(image, walker, time)
            for extra in extras:
                extra(image, time)
            image = cv2.resize(image, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
            yield cv2.resize(image, self.size)

    def film(self, path, *args, **options):
        return write(path, list(self.frames(*args, **options)))

    def plant(self, cause, seed, *, enters=1.0, lane=None):
        rng = np.random.default_rng(seed)
        ground, heading, speed = LANES[seed % 2 if lane is None else lane]
        figure = Figure(enters, heading * speed, ground, SHIRTS[seed % 6], TROUSERS[seed % 3])
        if cause == "stay":
            x, size = rng.uniform(200, 800), rng.uniform(40, 60)
            return lambda image, time: (
                time >= enters and _box(image, x, ground + 45, size, 0.8 * size, figure.shirt)
            )
        if cause == "kind":
            return lambda image, time: self.draw_stranger(image, figure, time, seed)
        changes = {
            "walk": {},
            "speed": {"speed": figure.speed * rng.uniform(2.4, 3.2)},
            "direction": {"speed": -figure.speed},
            "place": {"ground": int(rng.integers(170, 205)), "speed": heading * 74},
        }
        return lambda image, time: self.draw(image, replace(figure, **changes[cause]), time)


class Street(World):
    background, draw = staticmethod(cache(street)), staticmethod(draw_figure)

    def draw_stranger(self, image, figure, time, seed):
        """A van or a cart, no taller than the walkers."""
        x, y, size = figure.x(time), figure.ground, figure.height
        if seed // 2 % 2:
            _box(image, x, y - 0.15 * size, 1.3 * size, 0.75 * size, figure.shirt)
            for side in (-0.35, 0.1):
                _box(image, x + side * size, y - 0.55 * size, 0.3 * size, 0.25 * size, (220, 230, 240))
        else:
            _box(image, x, y - 0.3 * size, 0.9 * size, 0.08 * size, figure.shirt)
        for side in (-0.42, 0.42):
            wheel = (0.16, -1) if seed // 2 % 2 else (0.3, round(0.07 * size))
            _disc(image, x + side * size, y - wheel[0] * size, wheel[0] * size, (25, 25, 25), wheel[1])


class Gravel(World):
    """Plain discs on mottled ground: no limbs, no perspective and no colour."""

    size = 320, 180

    @staticmethod
    @cache
    def background():
        rng = np.random.default_rng(5)
        coarse, fine = (
            cv2.resize(rng.normal(size=(9 * n, 16 * n)), (WIDTH, HEIGHT), interpolation=2) for n in (2, 12)
        )
        return np.dstack([np.clip(110 + 14 * coarse + 9 * fine, 0, 255).astype(np.uint8)] * 3)

    def draw(self, image, figure, time):
        _disc(image, figure.x(time), figure.ground - 40, 30, (200 + figure.shirt[0] // 4,) * 3)

    def draw_stranger(self, image, figure, time, seed):
        x, y = figure.x(time), figure.ground - 40
        for width, height in [(70, 18), (18, 70)] if seed // 2 % 2 else [(66, 66)]:
            _box(image, x, y + height / 2, width, height, (20, 20, 20))
