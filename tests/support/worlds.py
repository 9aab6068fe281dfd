"""Fixtures for the full method."""

from types import SimpleNamespace

import pytest

import xvad_engine
from tests.support.once import made_once
from tests.support.planted import Gravel, Street
from tests.support.recorder import export


def _fitted(world, folder):
    world.train = world.film(folder / "ordinary.mp4", 1, 70)
    world.reference = xvad_engine.fit(world.train)
    return world


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """A generated street with its `train` video and its `reference`."""
    return _fitted(Street(), tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="session")
def gravel(tmp_path_factory):
    return _fitted(Gravel(), tmp_path_factory.mktemp("gravel"))


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    world = Street()
    return world.film(
        tmp_path_factory.mktemp("runner") / "runner.mp4", 11, 6, world.plant("speed", 1), spacing=6
    )


@pytest.fixture(scope="session")
def lone_clip(tmp_path_factory):
    """Someone runs from 14 s to about 18 s."""
    world = Street()
    return world.film(tmp_path_factory.mktemp("lone") / "lone.mp4", 4, 30, world.plant("speed", 1, enters=14))


@pytest.fixture(scope="session")
def joggers():
    """A street where six people jog, which is new but harmless, and one leaves a bag.

    Its normal footage isn't quite normal: someone walks along the wall, from 20 s on.
    """

    def film(folder):
        world = Street()
        world.film(folder / "ordinary.mp4", 1, 40, world.plant("place", 3, enters=20))
        for seed in range(6):
            world.film(
                folder / f"jogger-{seed}.mp4", 20 + seed, 5, world.plant("speed", seed, enters=0.3), spacing=6
            )
        world.film(folder / "bag.mp4", 22, 14, world.plant("stay", 1), spacing=6)

    folder = made_once("joggers", film)
    return SimpleNamespace(
        train=folder / "ordinary.mp4", test=[*sorted(folder.glob("jogger-*")), folder / "bag.mp4"]
    )


@pytest.fixture(scope="session")
def split_bag(tmp_path_factory):
    """From 01:59:46, in three files of which the last two overlap. A bag is left at 2 s and lies there, and
    someone runs through the overlap.
    """
    world = Street()
    frames = list(
        world.frames(
            22, 26, world.plant("stay", 1, enters=2), world.plant("speed", 0, enters=18.3), spacing=0
        )
    )
    return export(
        tmp_path_factory.mktemp("split"), frames, "2026-10-20 01:59:46", [(0, 14), (14, 22), (18, 26)]
    )
