"""Periods of the week, and searches that carry on from the footage before."""

import io
from dataclasses import replace
from datetime import datetime, time
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import Recorder
from tests.support.planted import Gravel
from xvad_engine.explain.records import lesson_of
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor
from xvad_engine.features.lead import lead_of
from xvad_engine.reference.amending import with_false_alarms, with_lessons
from xvad_engine.reference.file import read_model, write_model
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.periods import false_alarms_a_day, overall_summary, period_facts
from xvad_engine.reference.sensitivity import Tail
from xvad_engine.reference.training import Segment, Training
from xvad_engine.schedule import OTHER, Hours, Schedule
from xvad_engine.search import Searcher
from xvad_engine.trace import Trace
from xvad_engine.video.frames import MOMENT_DTYPE, Frame, Moment

WEEK = Schedule(
    "Europe/Berlin",
    (Hours("Work", (0, 1, 2, 3, 4), time(8), time(18)), Hours("Night", tuple(range(7)), time(22), time(6))),
)


def at(text, fold=0):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(WEEK.zone), fold=fold).timestamp()


def test_periods_follow_the_wall_clock_through_midnight_and_daylight_saving():
    names = {
        "2026-10-23 07:59:59": OTHER,
        "2026-10-23 08:00": "Work",
        "2026-10-23 17:59:59": "Work",
        "2026-10-24 12:00": OTHER,
        "2026-10-26 05:59": "Night",
        "2026-10-26 08:00": "Work",  # an hour later than on Friday, by the sun
    }
    assert {when: WEEK.name_at(at(when)) for when in names} == names
    assert WEEK.hours_a_week() == {"Work": 50, "Night": 56, OTHER: 62}
    minutes = np.array([(n, 60.0 * n, 0) for n in range(12 * 60)], MOMENT_DTYPE)
    assert WEEK.stretches(at("2026-10-24 21:00"), minutes)[1] == ("Night", 60, 60 + 9 * 60 - 1)
    assert WEEK.stretches(at("2026-03-28 21:00"), minutes)[1] == ("Night", 60, 60 + 7 * 60 - 1)


@given(st.integers(0, 6), st.times(), st.times())
def test_a_span_lasts_from_its_start_to_its_end_and_a_day_at_most(day, start, end):
    minutes = (60 * end.hour + end.minute - 60 * start.hour - start.minute) % 1440 or 1440
    assert Schedule("UTC", (Hours("It", (day,), start, end),)).hours_a_week()["It"] == minutes / 60


@pytest.fixture(scope="module")
def features(town):
    @cache
    def of(seed, first, last, *extras, spacing=0):
        """From `first` to `last` seconds of a scene, as a video of its own."""
        images = town.frames(
            seed, last, *extras, spacing=spacing, times=[n / 10 for n in range(10 * first, 10 * last)]
        )
        frames = (Frame(Moment(n, n / 10), image) for n, image in enumerate(images))
        return list(Extractor("", town.reference.model.settings).run(frames))

    return of


def search(model, chunks, start=None, earlier=()):
    searching = Searcher(model).start(start=start, mapped=True)
    searching.follow(lead_of([(offset, own[::-1]) for offset, own in earlier], 180))
    parts = [searching.add(chunk) for chunk in chunks]
    assert searching.maps().frames.min() == 0
    return Trace.join([trace for trace, _ in parts]), [
        a for _, ended in parts for a in ended
    ] + searching.finish()


def training(name, chunks, start):
    return Training(Segment(name, name), chunks.__getitem__, start and at(start))


@pytest.fixture(scope="module")
def weekly(town, features):
    """Walkers by day and empty at night. The day's video runs two seconds into the evening."""
    footage = [
        training("day", features(1, 0, 32, spacing=7), "2026-10-20 17:59:30"),
        training("night", features(2, 0, 12), "2026-10-21 03:00"),
    ]
    model = fit_model(town.reference.model.settings, footage, Recorder(), schedule=WEEK)
    write_model(model, file := io.BytesIO())
    return read_model("", io.BytesIO(file.getvalue()))


@pytest.fixture(scope="module")
def walk(town, features):
    return features(3, 0, 8, town.plant("walk", 1, enters=0))


def test_each_period_has_its_own_normal_or_says_what_it_is_compared_with(weekly, walk):
    found = {
        when: search(weekly, walk, at(when))[1]
        for when in ("2026-10-22 12:00", "2026-10-25 03:00", "2026-10-25 12:00")
    }
    assert [[a.explanation.period for a in alarms] for alarms in found.values()] == [[], ["Night"], []]
    assert search(weekly, walk)[1] == []
    work, night, other = period_facts(weekly)
    assert (work.has_own_normal, night.has_own_normal, other.has_own_normal) == (True, True, False)
    assert other.summary.startswith("Only 2 seconds of footage falls in it, so it is compared with all the")


def test_false_alarms_a_day_are_given_only_if_every_period_has_measured_them(weekly):
    def as_if_for_a_week(model):
        peaks = tuple(np.linspace(9, 1.1, 500).tolist())
        return replace(model, tail=Tail(peaks, 168, 0), periods=tuple(map(as_if_for_a_week, model.periods)))

    known = with_false_alarms(as_if_for_a_week(weekly), 0.5)
    assert false_alarms_a_day(known) == pytest.approx(12, rel=0.01)
    assert overall_summary(known) == "Over its periods, expect about 12 false alarms a day."

    partly_known = replace(known, periods=(known.periods[0], with_false_alarms(weekly.periods[1], 0.5)))
    assert false_alarms_a_day(partly_known) is None
    assert overall_summary(partly_known).startswith("Not every period has enough normal footage")
    assert [facts.false_alarms is None for facts in period_facts(partly_known)] == [False, True, False]


def test_a_period_can_begin_in_mid_video(weekly, walk):
    night = replace(weekly.during("Night"), threshold=1.5)
    trace, alarms = search(replace(weekly, periods=(night,)), walk, at("2026-10-22 21:59:56"))
    assert len(alarms) == 1
    assert 4 <= alarms[0].start_time < 5
    trace.write(file := io.BytesIO())
    assert Trace.read(io.BytesIO(file.getvalue())).levels == [(0, 4, weekly.threshold), (4, 7.9, 1.5)]
    assert not trace.alarms[:40].any()


def test_a_lesson_stays_in_its_period(weekly, walk):
    night = at("2026-10-25 03:00")
    lesson = lesson_of(search(weekly, walk, night)[1][0], "walk", "walk")
    by_day, by_night = (
        with_lessons(weekly, [Training(lesson, walk.__getitem__, start)])
        for start in (at("2026-10-22 12:00"), night)
    )
    assert [len(search(model, walk, night)[1]) for model in (by_day, by_night)] == [1, 0]


def test_a_bag_left_at_the_end_of_one_video_alarms_when_it_would_have_in_one_long_video(town, features):
    bag, model = town.plant("stay", 1, enters=6), town.reference.model
    (whole,) = search(model, features(5, 0, 24, bag))[1]
    first, second = features(5, 0, 8, bag), features(5, 8, 24, bag)
    assert search(model, first)[1] == []
    (carried,) = search(model, second, earlier=[(-8.7, first)])[1]  # as a name would round it
    assert 8 + carried.start_time == pytest.approx(whole.start_time, abs=0.6)
    assert search(model, second)[1][0].start_time > carried.start_time + 1


def test_what_was_left_long_before_is_not_raised_again_and_what_goes_on_says_so(town, features):
    bag, model = town.plant("stay", 1, enters=2), town.reference.model
    first, second, third = (features(5, *span, bag) for span in ((0, 20), (18, 80), (80, 95)))
    (begun,), (carried,) = search(model, first)[1], search(model, second, earlier=[(-18, first)])[1]
    assert (carried.start_frame, carried.peak_frame > 0) == (0, True)
    assert carried.lead[0][0] == pytest.approx(begun.start_time - 18, abs=0.11)
    assert len(search(model, third)[1]) == 1
    assert search(model, third, earlier=[(-62, second), (-80, first)])[1] == []


def test_a_camera_that_stays_covered_is_named_in_each_video(town, features):
    def cover(image, time):
        image[:] = image if time < 4 else 60

    first, second, third = (features(5, *span, cover) for span in ((0, 8), (8, 12), (12, 16)))
    for chunks, earlier in ((second, [(-8, first)]), (third, [(-4, second)])):
        (alarm,) = search(town.reference.model, chunks, earlier=earlier)[1]
        assert (alarm.explanation.cause, alarm.lead) == ("covered", ())


@given(st.lists(st.tuples(st.integers(2, 700), st.floats(-5, 9)), min_size=1, max_size=4))
def test_a_lead_rises_steadily_to_zero_whatever_overlaps_or_is_missing(videos):
    earlier, start = [], 0
    for frames, gap in videos:
        start -= max(frames / 10 + gap, 0.1)
        timeline = np.array([(n, n / 10, 0) for n in range(frames)], MOMENT_DTYPE)
        whole = Features(timeline, np.ones(frames, bool), np.ones(frames))
        earlier.append((start, [whole.between(n, n + 255) for n in range(0, frames, 256)][::-1]))
    timeline = np.concatenate([chunk.timeline for chunk in lead_of(earlier, 60).chunks])
    assert timeline["frame"].tolist() == list(range(-len(timeline), 0))
    assert (np.diff([*timeline["time"], 0]) > 0).all()


def test_a_night_that_looks_nothing_like_the_day_is_no_trouble_with_the_camera(town, features):
    def dark(image, time):
        image[:] = Gravel.background() // 2

    footage = [
        training("day", features(1, 0, 32, spacing=7), "2026-10-20 12:00"),
        training("night", features(2, 0, 8, dark), "2026-10-21 03:00"),
    ]
    model = fit_model(town.reference.model.settings, footage, told := Recorder(), schedule=WEEK)
    assert [note[:26] for note in told.notes if note.startswith("night")] == ["night: it doesn't look lik"]
    walk = features(3, 0, 4, dark, town.plant("walk", 1, enters=0))
    assert [alarm.explanation.cause for alarm in search(model, walk, at("2026-10-25 03:00"))[1]] == ["place"]
