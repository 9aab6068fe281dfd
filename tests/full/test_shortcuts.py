"""Work that is saved changes no result."""

from dataclasses import replace
from tempfile import TemporaryFile

import cv2
import numpy as np
import pytest

from tests.support.footage import encode
from xvad_engine.channels.fusion import GAINS, MIN_LEVELS, Units, pool
from xvad_engine.channels.watch import Watch
from xvad_engine.features.extract import Extractor
from xvad_engine.features.sampling import stretch
from xvad_engine.observer import Observer
from xvad_engine.reference.held_out import HeldOut
from xvad_engine.video.find import one_video
from xvad_engine.video.frames import Frame, Moment


@pytest.fixture(scope="module")
def samples(town):
    """A runner on an empty street, which is then empty for long enough to forget."""
    images = town.frames(11, 16, town.plant("speed", 1), spacing=0)
    frames = (Frame(Moment(n, n / 10), image) for n, image in enumerate(images))
    return [s for chunk in Extractor("", town.reference.model.settings).run(frames) for s in chunk.samples()]


def watch(town):
    model = town.reference.model
    return Watch(model.normal, model.settings.cells, model.ignored)


def test_an_empty_scene_is_read_as_if_it_had_been_worked_out(town, samples):
    quick, thorough, last, saved = watch(town), watch(town), None, 0
    for sample in samples + [replace(s, moment=Moment(0, s.moment.time + 16)) for s in samples[1:40]]:
        thorough._at_rest = None
        found, expected = quick.step(sample)[0], thorough.step(sample)[0]
        assert np.array_equal(found.evidence, expected.evidence)
        assert np.array_equal(found.velocity, expected.velocity)
        saved, last = saved + (found.evidence is last), found.evidence
    assert saved > 10


@pytest.mark.parametrize("seed", range(3))
def test_the_few_cells_that_are_kept_hold_each_frames_highest_score(town, samples, seed):
    chance, plain = np.random.default_rng(seed), watch(town)
    units = Units(MIN_LEVELS + 0.05 * chance.random(5, np.float32), GAINS * chance.random(5, np.float32))
    scores = np.array([units.parts(pool(plain.step(s)[0].evidence)).sum(0).ravel() for s in samples])
    with TemporaryFile() as scratch:
        held_out = HeldOut(scratch)
        rows = held_out.score(held_out.read(watch(town), 0, samples), units)
    assert scores.max() > 1
    assert rows["score"] == pytest.approx(scores.max(1), abs=1e-5)
    assert rows["score"] == pytest.approx(scores[np.arange(len(rows)), rows["cell"]], abs=1e-5)


@pytest.mark.parametrize(
    ("size", "pix_fmt", "options"),
    [
        ((1920, 1080), "yuv420p", {"colorspace": "bt709"}),
        ((1280, 720), "yuvj420p", {}),
        ((1298, 730), "yuv420p", {}),
    ],
)
def test_a_large_frame_is_shrunk_before_conversion_to_the_same_picture(
    town, tmp_path, size, pix_fmt, options
):
    image = cv2.resize(next(town.frames(1, 1)), size)
    clip = encode(tmp_path / "a.mp4", [image] * 2, pix_fmt=pix_fmt, options=options)
    for frame in one_video(clip).reader().frames(Observer()):
        quick, plain = (stretch(each, (416, 240)) for each in (frame, Frame(frame.moment, frame.image)))
        assert np.abs(quick.astype(int) - plain).mean() < 1
