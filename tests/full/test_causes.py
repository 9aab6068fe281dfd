"""Explanations against planted causes."""

import math
import re
from dataclasses import replace

import pytest

from tests.support.planted import CAUSES, SECONDS
from xvad_engine.demo.clips import LANES, SHIRTS, TROUSERS
from xvad_engine.demo.drawing import HEIGHT, WIDTH, Figure
from xvad_engine.explain.records import CHANNELS
from xvad_engine.trail import MOST_SCORES, ScoreKeeper

OPENINGS = {
    "speed": r"Moving \d\.\d× faster than usual here",
    "direction": "Moving against the usual direction here",
    "place": "Moving in a place where",
    "kind": "A new kind of thing",
    "stay": r"Something was left or has stayed still here for 1\d seconds, where nothing usually stays",
}


@pytest.fixture(scope="module")
def planted(town, gravel, tmp_path_factory):
    """Each cause with the alarms of a clip that has it."""
    path, found = tmp_path_factory.mktemp("planted") / "clip.mp4", []
    for world, seeds in ((town, (0, 3)), (gravel, (1, 2))):
        for cause in CAUSES:
            for seed in seeds:
                world.film(path, 10 + seed, SECONDS[cause], world.plant(cause, seed), spacing=6)
                found.append((cause, world.reference.score(path).events))
    return found


def test_each_planted_thing_is_one_alarm_that_names_its_cause_first(planted):
    assert [(cause, len(events)) for cause, events in planted] == [(cause, 1) for cause, _ in planted]
    for cause, (event,) in planted:
        assert event.explanation.cause == cause
        assert re.match(OPENINGS[cause], event.explanation.sentence)
        assert event.explanation.nearest_normal.channel == CHANNELS[cause]


def test_the_parts_add_up_by_channel_by_descriptor_and_by_place(planted):
    for event in (event for _, events in planted for event in events):
        why = event.explanation
        for by in ("channel", "descriptor", "cell"):
            assert math.fsum(why.totals(by).values()) == pytest.approx(event.score, abs=1e-9)
        assert (next(iter(why.totals("descriptor"))), next(iter(why.totals("cell")))) == (
            why.cause,
            why.top_cells[0],
        )
        assert min(part.score for part in why.parts) > 0


def test_speeds_are_told_truly_and_scores_and_rarity_keep_rising(town, tmp_path):
    (ground, _, usual), events = LANES[1], []
    for times in (1.8, 3, 6):
        figure = Figure(0, times * usual, ground, SHIRTS[0], TROUSERS[0])
        clip = town.film(
            tmp_path / "a.mp4", 0, 3, lambda *now, f=figure: town.draw(now[0], f, now[1]), spacing=0
        )
        (event,) = town.reference.score(clip).events
        assert float(re.search(r"([\d.]+)×", event.explanation.sentence)[1]) == pytest.approx(times, rel=0.2)
        left, top, right, bottom = event.explanation.cell_box(event.explanation.top_cells[0])
        assert left - 0.04 < figure.x(event.peak_time) / WIDTH < right + 0.04
        assert top < ground / HEIGHT < bottom + figure.height / HEIGHT
        left, top, right, bottom = event.explanation.subject_box
        assert left < figure.x(event.peak_time) / WIDTH < right < left + 0.3
        assert top * HEIGHT < ground - 0.85 * figure.height < ground - 0.15 * figure.height < bottom * HEIGHT
        events.append((event.score, event.explanation.rarity.hours))
    for series in zip(*events, strict=True):
        assert series[0] * 1.1 < series[1] < series[2] / 1.1


@pytest.mark.parametrize("times", [6, 9, 12])
def test_what_outruns_the_optical_flow_is_still_too_fast(town, times, tmp_path):
    figure = Figure(0.5, times * LANES[1][2], LANES[1][0], SHIRTS[0], TROUSERS[0])
    clip = town.film(tmp_path / "a.mp4", 0, 3, lambda image, time: town.draw(image, figure, time), spacing=0)
    (event,) = town.reference.score(clip).events
    assert event.explanation.cause == "speed"


def test_two_at_once_are_two_alarms_and_a_stampede_is_one(town, tmp_path):
    both = town.plant("speed", 1), town.plant("place", 2)
    events = town.reference.score(town.film(tmp_path / "a.mp4", 11, 6, *both, spacing=6)).events
    assert sorted(event.explanation.cause for event in events) == ["place", "speed"]
    assert max(event.start_frame for event in events) < min(event.end_frame for event in events)

    crowd = [town.plant("speed", seed, enters=0.35 * seed) for seed in range(10)]
    (event,) = town.reference.score(town.film(tmp_path / "b.mp4", 11, 8, *crowd, spacing=0)).events
    assert event.explanation.cause == "speed"


def test_a_long_alarm_keeps_few_scores_and_its_highest():
    keeper = ScoreKeeper()
    for frame in range(100_000):
        keeper.add(7 if frame == 31_415 else 3, frame)
    scores = keeper.finish(99_999, 12, 9)
    assert len(scores) <= MOST_SCORES + 1
    assert [each for each in scores if each[1] > 3] == [(12, 9), (31_415, 7)]


def test_two_that_cross_stay_two(town, tmp_path):
    both = town.plant("direction", 1, enters=0), town.plant("speed", 3, enters=2)
    events = town.reference.score(town.film(tmp_path / "a.mp4", 11, 8, *both, spacing=0)).events
    assert [event.explanation.cause for event in events] == ["direction", "speed"]
    for event in events:
        known = [(score, frame) for frame, score in event.explanation.own_scores if score is not None]
        assert max(known) == (event.score, event.peak_frame)
        assert len(known) > (event.end_frame - event.start_frame) / 2


def test_a_runner_who_passes_behind_something_is_still_one_alarm(town, tmp_path):
    def pillar(image, _):
        image[:, 380:640] = town.background()[:, 380:640]

    result = town.reference.score(
        town.film(tmp_path / "a.mp4", 0, 6, town.plant("speed", 1), pillar, spacing=0)
    )
    (event,) = result.events
    assert not result.trace.alarms[event.start_frame : event.end_frame].all()


def test_a_lasting_change_is_reported_once_and_its_removal_not_at_all(town, tmp_path):
    bag = town.plant("stay", 1)
    frames = list(town.frames(0, 100, lambda image, time: time < 85 and bag(image, time), spacing=0, fps=2))
    stream = town.reference.stream()
    scored = [stream.push(image, n / 2) for n, image in enumerate(frames)]
    (event,) = [event for each in scored for event in each.events] + stream.finish()
    assert (event.explanation.cause, event.start_time < 12, event.end_time < 70) == ("stay", True, True)


@pytest.mark.parametrize("from_start", [False, True])
def test_a_loiterer_who_shuffles_about_has_stayed(town, tmp_path, from_start):
    def loiterer(image, time):
        figure = Figure(0, 100, 430, SHIRTS[2], TROUSERS[0])
        walked = 3 if from_start else min(time, 3)
        town.draw(image, replace(figure, enters=-2), walked + 0.04 * math.sin(1.3 * time))

    events = town.reference.score(town.film(tmp_path / "a.mp4", 0, 20, loiterer, spacing=0)).events
    assert (events[-1].explanation.cause, events[-1].end_frame) == ("stay", 199)
