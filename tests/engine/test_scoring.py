"""From footage to scores and events."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.footage import RUNNING, WRONG_WAYING, decode, encode, features, lossless
from xvad_engine import InputError
from xvad_engine.demo.clips import FPS
from xvad_engine.events import EventTracker
from xvad_engine.scoring import PairScores
from xvad_engine.trace import Trace


@pytest.fixture(scope="module")
def images(street):
    return decode(street.test)


def test_the_planted_happenings_rank_first(result):
    top = sorted(result.events, key=lambda event: event.rank)[:2]
    for frame in (RUNNING, WRONG_WAYING):
        assert sum(event.start_frame <= frame <= event.end_frame for event in top) == 1


def test_every_frame_but_the_first_has_a_score_and_a_time(result, images):
    assert result.frames.tolist() == list(range(1, len(images)))
    assert result.times == pytest.approx(result.frames / FPS)
    assert ((result.scores >= 0) & (result.scores <= 1)).all()


def test_frame_by_frame_gives_the_same_numbers(reference, result, images):
    stream = reference.stream()
    pushed = [stream.push(image, 1000 + index / FPS) for index, image in enumerate(images)]
    assert [p.score for p in pushed] == [0, *result.scores]
    events = [event for p in pushed for event in p.events] + stream.finish()
    spans = [
        [(e.start_frame, e.peak_frame, e.end_frame, e.box) for e in found]
        for found in (events, result.events)
    ]
    assert spans[0] == spans[1]


@settings(max_examples=6)
@given(st.integers(2, 300))
def test_cutting_off_later_frames_changes_no_score(reference, result, images, tmp_path_factory, kept):
    cut = lossless(tmp_path_factory.mktemp("cut") / "cut.mkv", images[:kept])
    assert reference.score(cut).scores.tolist() == result.scores[: kept - 1].tolist()


def test_no_pair_spans_a_gap(reference, result, images, tmp_path):
    stamps = [*range(40), *range(2000, 2040)]
    scored = reference.score(lossless(tmp_path / "gap.mkv", images[:40] + images[130:170], stamps=stamps))
    assert scored.times[39] == pytest.approx(2000 / FPS)
    assert scored.scores[39] == scored.scores[38]
    assert scored.scores[42:].tolist() == result.scores[132:169].tolist()  # once h13 has a history again


def test_a_black_lead_frame_is_dropped(reference, result, images, tmp_path):
    scored = reference.score(lossless(tmp_path / "lead.mkv", [images[0] * 0 + 7, *images[:30]]))
    assert scored.black_lead
    assert scored.scores.tolist() == [0, *result.scores[:29]]


def test_another_resolution_is_scaled_and_another_shape_refused(reference, result, images, tmp_path):
    doubled = [cv2.resize(image, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST) for image in images[:30]]
    assert (
        reference.score(lossless(tmp_path / "big.mkv", doubled)).scores.tolist()
        == result.scores[:29].tolist()
    )
    with pytest.raises(InputError, match=r"square\.mp4: its aspect ratio \(144×144\) is not the scene's"):
        reference.score(encode(tmp_path / "square.mp4", [image[:, :144] for image in images[:5]]))


def test_a_stream_refuses_bad_frames_and_carries_on(reference, result, images):
    stream = reference.stream()
    stream.push(images[0], 5)
    for image, time in ((images[1] / 255, 6), (images[1], 4), (images[1], np.nan), (images[1][:, :100], 6)):
        with pytest.raises(InputError):
            stream.push(image, time)
    assert stream.push(images[1], 5 + 1 / FPS).score == result.scores[0]
    assert stream.push(images[9], 5 + 1 / FPS).score == result.scores[0]  # a repeated timestamp


def track(scores, chunk=1000):
    """(start, peak, end) of each event, for scores from frame 1 on at 10 frames a second."""
    scores, tracker, events = np.array([0, *scores]), EventTracker((0, 0, 1, 1)), []
    whole = features(
        np.zeros((len(scores) - 1, 64, 13), np.float32), np.ones((len(scores) - 1, 64, 13), bool)
    )
    for first in range(0, len(scores), chunk):
        part, part_scores = whole.between(first, first + chunk - 1), scores[first : first + chunk]
        count = len(part.intervals)
        pairs = PairScores(
            part_scores[part.analysed], *np.ones((2, count, 64)), np.ones((count, 4), int), np.ones(count)
        )
        events += tracker.add(part, pairs, Trace(part.timeline, part_scores, 0.85))
    return [(e.start.frame, e.peak.moment.frame, e.end.frame) for e in events + tracker.finish()]


def test_runs_half_a_second_apart_are_one_event():
    assert track([0.1, 0.85, 0.9, 0, 0, 0, 0, 0.95, 0.2]) == [(2, 8, 8)]
    assert track([0.1, 0.85, 0.9, 0, 0, 0, 0, 0, 0.95]) == [(2, 3, 3), (9, 9, 9)]
    assert track([0.84999] * 5) == []


@given(st.lists(st.sampled_from([0, 0, 0, 0.5, 0.85, 0.9, 1]), min_size=1, max_size=60), st.integers(1, 9))
def test_events_cover_the_alarm_frames_however_the_video_is_chunked(scores, chunk):
    events = track(scores, chunk)
    assert events == track(scores)
    for frame, score in enumerate(scores, 1):
        assert score < 0.85 or sum(start <= frame <= end for start, _, end in events) == 1
    for start, peak, end in events:
        assert min(scores[start - 1], scores[end - 1]) >= 0.85
        assert scores[peak - 1] == max(scores[start - 1 : end])


def test_an_outline_keeps_a_one_frame_peak():
    scores = np.full(100_000, 0.3)
    scores[54_321] = 0.99
    outline = Trace(np.empty(len(scores)), scores, 0.85).outline(200)
    assert 54_321 in outline
    assert len(outline) <= 202
