"""The promised rate of false alarms. `benchmarks.false_alarms` does the same from pixels."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import training
from tests.support.planted import Gravel
from xvad_engine import Reference
from xvad_engine.channels.blocks import deal
from xvad_engine.explain.rarity import rarity
from xvad_engine.features.chunk import MOTION, PATCH, FullFeatures
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.sensitivity import Tail, find_peaks
from xvad_engine.search import Searcher
from xvad_engine.video.frames import MOMENT_DTYPE

SETTINGS = choose_settings([(384, 128)], max_width=192, method="full")


def hours_of_walkers(seed, hours):
    """Features at a frame a second: one walker at a time, whose speeds have a long tail."""
    rng, frames, rows, start = np.random.default_rng(seed), round(3600 * hours), [], 1
    columns = SETTINGS.cells[0]
    while start < frames - 30:
        speed = 24 * np.exp(0.3 * rng.normal())
        for step, x in enumerate(np.arange(0, columns - 2, speed / 8).astype(int)):
            rows += [(start + step, y * columns + x + n, (speed, 0), 1) for y in (3, 4, 5) for n in (0, 1)]
        start += step + 8
    view = cv2.resize(Gravel.background(), (columns * 2, SETTINGS.cells[1] * 2), interpolation=cv2.INTER_AREA)
    return FullFeatures(
        timeline=np.array([(n, n, n) for n in range(frames)], MOMENT_DTYPE),
        analysed=np.arange(frames) > 0,
        intervals=np.ones(frames - 1),
        opens_run=np.arange(frames - 1) == 0,
        upsets=np.zeros(frames - 1, bool),
        motion=np.array(rows, MOTION),
        glances=np.array(
            [(n, view) for n in range(1, frames, 30)], [("frame", "<i4"), ("image", "u1", view.shape)]
        ),
        patches=np.empty(0, PATCH),
    )


def test_hours_of_normal_footage_alarm_at_about_the_promised_rate():
    reference = Reference(fit_model(SETTINGS, [training("a", hours_of_walkers(0, 3.1))], Observer()))
    assert reference.model.summary in (
        "Expect about 1 false alarm an hour.",
        "Expect fewer than 1 false alarm an hour.",
    )
    fresh, hours = hours_of_walkers(1, 8), 8
    for asked, most in ((None, 2), (5, 1.5)):
        model = reference.with_false_alarms(asked).model
        promised, search = model.tail.per_hour(model.threshold), Searcher(model).start()
        assert promised == pytest.approx(asked or promised, rel=0.02)
        assert promised / most <= len(search.add(fresh)[1]) / hours <= promised * most


def tail(hours, seed=0):
    peaks = 1 + np.random.default_rng(seed).pareto(3, round(200 * hours))
    return Tail(tuple(sorted(peaks.tolist(), reverse=True)), hours, 0)


def test_the_default_tightens_as_footage_grows_and_says_when_it_cannot_be_measured():
    tails = [tail(hours) for hours in (0.02, 0.5, 1, 3, 24)]
    rates = [each.per_hour(each.threshold(None)) for each in tails]
    assert rates == pytest.approx([30, 8.2, 3.6, 1, 1], rel=0.03)
    assert ["too short" in each.promise(each.threshold(None)) for each in tails] == [True] + [False] * 4
    assert "too short" in tails[1].promise(tails[1].threshold(1))


@pytest.mark.parametrize(
    ("hours", "asked", "words"),
    [
        (1 / 150, 0.1, "The rate of false alarms is not known: 24 seconds of normal footage is too short"),
        (1 / 150, 30, "The rate of false alarms is not known"),
        (1, 1, "too short to measure one under 2.5 an hour."),
        (1, 10, "Expect about 10 false alarms an hour."),
        (3, 0.01, "Expect fewer than 1 false alarm an hour."),
        (24, 0.5, "Expect about 0.5 false alarms an hour."),
    ],
)
def test_a_rate_is_promised_only_if_the_footage_can_measure_it(hours, asked, words):
    curve = tail(hours)
    promise = curve.promise(curve.threshold(asked))
    assert words in promise
    assert ("Expect" in promise) != ("too short" in promise)


def test_a_rarity_is_never_worded_as_longer_than_the_footage(town, runner):
    (event,) = town.reference.score(runner).events
    assert event.explanation.rarity.hours > town.reference.model.tail.hours
    assert event.explanation.rarity.text == "too rare to measure in 70 seconds of normal footage"
    assert rarity(town.reference.model, 1 / 120).text == "about once in 30 seconds of normal footage"


def test_one_real_happening_in_training_barely_moves_the_threshold():
    clean = tail(1 / 6)
    assert Tail((500, *clean.peaks), 1 / 6, 0).threshold(None) < 1.15 * clean.threshold(None)


@given(st.lists(st.floats(0, 50), max_size=60), st.floats(0, 100), st.floats(0, 100))
def test_a_higher_score_is_never_commoner(peaks, one, other):
    curve = Tail(tuple(sorted(peaks, reverse=True)), 0.5, 0)
    assert curve.per_hour(min(one, other)) >= curve.per_hour(max(one, other)) > 0


def test_a_flickering_stretch_is_one_peak():
    scores = np.array([0, 5, 3, 0, 6, 4, 0, 0, 0, 0, 2, 1.5, 0.5])
    assert find_peaks(np.arange(len(scores), dtype=float), scores) == [6, 2]


@given(st.lists(st.floats(1, 4000), min_size=1, max_size=5), st.floats(0, 1), st.floats(-1, 1))
def test_nothing_near_a_moment_teaches_its_fold(lengths, where, offset):
    for length, blocks in zip(lengths, deal([(0, length) for length in lengths]), strict=True):
        time = where * length
        near = np.clip(time + 0.999 * offset * min(5, blocks.length / 2), 0, length)
        assert blocks.barred(near) >> blocks.fold(time) & 1
