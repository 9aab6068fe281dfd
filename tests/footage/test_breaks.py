"""Gaps, freezes and repeats, in the middle of what happens."""

import cv2
import numpy as np
import pytest

from tests.support.footage import Recorder, decode, lossless
from tests.support.variants import at, save, steady


def test_an_alarm_is_not_drawn_out_across_a_gap(town, tmp_path):
    times = steady()
    path = save(tmp_path / "a.mp4", at([*times[:35], *times[:10]]), [*times[:35], *times[:10] + 600])
    (alarm,) = town.reference.score(path).events
    assert (alarm.end_frame, alarm.end_time) == (34, pytest.approx(3.4))


def test_a_bag_is_one_alarm_through_a_motion_triggered_recording(town, tmp_path):
    frames = list(town.frames(22, 32, town.plant("stay", 1), spacing=6))
    times = np.arange(len(frames)) / 10
    stamps = times + 240 * np.searchsorted([12.95, 22.95], times)
    (alarm,) = town.reference.score(save(tmp_path / "a.mp4", frames, stamps)).events
    assert (alarm.explanation.cause, alarm.start_time < 13, alarm.end_frame) == (
        "stay",
        True,
        len(frames) - 1,
    )


def test_a_frozen_crowd_is_a_gap_and_no_stay(town, tmp_path):
    frames, seen = decode(town.train, 180), Recorder()
    frames[30:150] = [frames[30]] * 120
    assert town.reference.score(save(tmp_path / "a.mp4", frames), observer=seen).events == []
    assert seen.notes == [
        "a.mp4: the picture is frozen for 12 seconds from 0:03.0. That is taken as a gap in the recording."
    ]


def test_a_ticking_clock_over_a_still_scene_is_no_freeze_and_hides_no_bag(town, tmp_path):
    frames, seen = list(town.frames(22, 16, town.plant("stay", 1), spacing=0)), Recorder()
    for number, frame in enumerate(frames):
        cv2.putText(frame, f"12:00:{number // 10:02}", (8, 22), 0, 0.7, (0, 0, 0), 2)
    (alarm,) = town.reference.score(save(tmp_path / "a.mp4", frames), observer=seen).events
    assert (alarm.explanation.cause, seen.notes) == ("stay", [])


def test_a_wrong_rate_that_nothing_else_shows_is_named(town, tmp_path):
    seen = Recorder()
    town.reference.score(save(tmp_path / "a.avi", decode(town.train, 100), rate=30), observer=seen)
    (note,) = seen.notes
    assert "runs at 30 frames a second, where the normal footage ran at 10" in note


def test_the_papers_method_is_not_misled_by_repeats_or_gaps(reference, street, result, tmp_path):
    frames = decode(street.test)
    twice = lossless(tmp_path / "a.mkv", [frame for frame in frames for _ in range(2)], rate=24)
    same = np.isclose(reference.score(twice).scores[1::2], result.scores, atol=1e-6)
    assert same.mean() > 0.95

    last, times = result.events[0].peak_frame, np.arange(len(frames)) / 12
    broken = save(tmp_path / "c.mp4", frames, times + 600 * (times > times[last]), rate=12)
    events = reference.score(broken).events
    assert last in [event.end_frame for event in events]
    assert max(event.end_time - event.start_time for event in events) < 60
