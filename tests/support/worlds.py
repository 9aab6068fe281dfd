"""Fixtures for the full method."""

import pytest

import xvad_engine
from tests.support.planted import Gravel, Street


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
