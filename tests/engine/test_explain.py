import numpy as np
import pytest

from tests.support.footage import RUNNING, decode, lossless, still
from xvad_engine import InputError
from xvad_engine.demo.clips import FPS, RUNNER
from xvad_engine.demo.drawing import WIDTH
from xvad_engine.explain.figure import clock
from xvad_engine.explain.records import Deviation
from xvad_engine.explain.sentence import sentence


def test_an_explanation_is_true_to_the_scores(result):
    for event in result.events:
        why = event.explanation
        assert (why.frame, why.score) == (event.peak_frame, result.scores[event.peak_frame - 1])
        assert [why.percentiles[cell] for cell in why.top_cells] == sorted(why.percentiles)[:-5:-1]
        assert np.mean([why.percentiles[cell] for cell in why.top_cells]) == pytest.approx(
            why.score, abs=1e-6
        )
        assert why.departures == tuple(d.name for d in sorted(why.descriptors, key=lambda d: -abs(d.z))[:2])


def test_any_frame_can_be_explained(reference, result, street):
    quiet = int(np.argmin(np.where(result.scores > 0, result.scores, 1))) + 1
    assert reference.explain(street.test, quiet).score == result.scores[quiet - 1] < 0.85
    assert reference.explain(street.test, result.events[0].peak_frame) == result.events[0].explanation
    for frame in (0, 10_000):
        with pytest.raises(InputError, match=f"frame {frame} has no score"):
            reference.explain(street.test, frame)


def test_the_runner_is_found_where_it_is_and_too_fast(reference, street):
    why = reference.explain(street.test, RUNNING)
    row, column = divmod(why.top_cells[0], 8)
    assert row >= 5
    assert abs(column + 0.5 - 8 * RUNNER.x(RUNNING / FPS) / WIDTH) < 1.3
    top_speed = why.descriptors[2]
    assert top_speed.value > 2 * top_speed.usual


def test_a_training_frame_is_its_own_nearest_normal(reference, street):
    nearest = reference.explain(street.train[1], 100).nearest_normal
    assert (nearest.video, nearest.frame, nearest.distance) == (street.train[1].name, 100, 0)


def test_a_still_frame_says_that_nothing_moves(reference, tmp_path):
    why = reference.explain(lossless(tmp_path / "s.mkv", decode(still(tmp_path / "s.mp4"))), 5)
    assert (why.score, why.top_cells, why.nearest_normal) == (0, (), None)
    assert why.sentence.startswith("Nothing moves")


@pytest.mark.parametrize(
    ("departures", "words"),
    [
        ([("h2", 3.3, 1, 9), ("h1", 3.1, 1, 8)], "3.1× as fast as usual"),
        (
            [("h1", 0.2, 1, -4), ("h4", 0.9, 0.2, 3)],
            "slower than usual and covering more of the spot than usual",
        ),
        ([("h5", -1, 1, -10)], "heading left where it usually heads right"),
        ([("h5", -1, 0.1, -3)], "heading left more than usual"),
        ([("h6", 0.5, 1, -5)], "heading down less than usual"),
        ([("h6", 0.01, -1, 5)], "heading up less than usual"),
        ([("h11", 9, 1, 8)], "turning clockwise more than usual"),
    ],
)
def test_sentences(departures, words):
    assert sentence(56, [Deviation(*d) for d in departures]) == f"Movement at the bottom left is {words}."


def test_clock():
    assert [clock(t) for t in (0, 7.26, 59.96, 3727.3)] == ["0:00.0", "0:07.3", "1:00.0", "1:02:07.3"]
