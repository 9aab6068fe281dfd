import numpy as np
import pytest

import xvad_engine
from tests.support import nuisances
from tests.support.footage import Recorder, decode
from tests.support.planted import write
from xvad_engine.features.fixed import is_fixed
from xvad_engine.video.find import one_video


@pytest.fixture(scope="module", params=["town", "gravel"])
def world(request):
    world = request.getfixturevalue(request.param)
    world.ordinary = list(world.frames(3, 8))
    return world


@pytest.mark.parametrize("nuisance", nuisances.QUIET)
def test_no_alarm(world, nuisance, tmp_path):
    assert world.reference.score(write(tmp_path / "a.mp4", nuisance(world.ordinary))).events == []


@pytest.mark.parametrize("nuisance", [nuisances.dusk, nuisances.noise, nuisances.shake, nuisances.rain])
def test_a_runner_is_still_seen(town, nuisance, tmp_path):
    frames = list(town.frames(11, 5, town.plant("speed", 1), spacing=6))
    (event,) = town.reference.score(write(tmp_path / "a.mp4", nuisance(frames))).events
    assert event.explanation.cause == "speed"


def test_a_clock_that_was_in_training_may_show_any_time(town, tmp_path):
    reference = xvad_engine.fit(
        write(tmp_path / "a.mp4", nuisances.clock(list(town.frames(1, 20, spacing=0)), 40_000))
    )
    later = nuisances.clock(list(town.frames(1, 30, spacing=0)))
    assert reference.score(write(tmp_path / "b.mp4", later)).events == []


@pytest.mark.parametrize("trouble", nuisances.TROUBLES)
def test_trouble_is_one_alarm_that_names_it(world, trouble, tmp_path):
    if trouble is nuisances.infrared and np.ptp(world.ordinary[0], axis=2).max() == 0:
        trouble, cause = (lambda frames: frames[:30] + [255 - image // 2 for image in frames[30:]]), "light"
    else:
        cause = trouble.__name__
    result = world.reference.score(write(tmp_path / "a.mp4", trouble(world.ordinary)))
    (event,) = result.events
    assert (event.explanation.cause, abs(event.start_frame - 31) <= 5) == (cause, True)
    assert trouble.__name__.replace("<lambda>", "infrared") in event.explanation.sentence
    assert result.scores[event.peak_frame - 1] == event.score == event.explanation.parts[0].score


def test_a_flash_of_one_frame_is_seen_at_thirty_a_second(town, tmp_path):
    frames = list(town.frames(3, 3, fps=30))
    (event,) = town.reference.score(write(tmp_path / "a.mp4", nuisances.flash(frames[2:]), 30)).events
    assert (event.explanation.cause, event.start_frame) == ("flash", 30)


def test_searching_goes_on_after_a_switch_to_infrared(town, tmp_path):
    frames = nuisances.infrared(list(town.frames(11, 9, town.plant("speed", 1, enters=5), spacing=6)))
    events = town.reference.score(write(tmp_path / "a.mp4", frames)).events
    assert [event.explanation.cause for event in events] == ["infrared", "speed"]


def test_the_wrong_camera_is_named_once(town, gravel, tmp_path):
    result = town.reference.score(gravel.film(tmp_path / "a.mp4", 1, 10))
    (event,) = result.events
    assert "wrong camera" in event.explanation.sentence
    assert result.times[result.trace.alarms[1:]].max() == event.end_time < 2.5


def test_trouble_in_training_is_left_out_and_spoils_nothing(town, gravel, runner, tmp_path):
    frames, seen = list(town.frames(1, 70)), Recorder()
    for start, trouble in enumerate(
        (nuisances.cut, nuisances.flash, nuisances.covered, nuisances.infrared, nuisances.moved)
    ):
        frames[130 * start : 130 * start + 70] = trouble(frames[130 * start : 130 * start + 70])
    frames[0] = nuisances.elsewhere(frames[0])
    stray = write(tmp_path / "b.mp4", list(gravel.frames(1, 5)))
    spoilt = xvad_engine.fit([write(tmp_path / "a.mp4", frames), stray], observer=seen)
    assert sorted(note.split(": ")[0] for note in seen.notes) == ["a.mp4", "b.mp4"]
    assert "another camera" in " ".join(seen.notes)
    assert spoilt.model.threshold == pytest.approx(town.reference.model.threshold, rel=0.15)
    ((found,), (clean,)) = (reference.score(runner).events for reference in (spoilt, town.reference))
    assert found.score == pytest.approx(clean.score, rel=0.15)


@pytest.mark.parametrize("carried", [nuisances.handheld, nuisances.dashcam])
def test_a_moving_camera_is_refused(world, carried, tmp_path):
    clip = write(tmp_path / "a.mp4", carried(world.ordinary))
    for work in (xvad_engine.fit, xvad_engine.scan):
        with pytest.raises(
            xvad_engine.InputError, match=r"a\.mp4: the camera is moving, and X-VAD needs a fixed one"
        ):
            work(clip)


@pytest.mark.parametrize("change", [*nuisances.QUIET, *nuisances.TROUBLES])
def test_a_fixed_camera_is_not(town, change, tmp_path):
    assert is_fixed(one_video(write(tmp_path / "a.mp4", change(list(town.frames(3, 8)))), None))


def test_nor_is_one_that_sees_nothing_but_a_crowd(shared, tmp_path):
    strip = [image[100:140] for image in decode(shared / "footage/ped2/train/Train005.mp4", 80)]
    assert is_fixed(one_video(write(tmp_path / "a.mp4", strip), None))


def test_a_cut_within_one_busy_view_is_a_cut(shared, tmp_path):
    clips = [shared / f"footage/ped2/train/Train00{n}.mp4" for n in (1, 2)]
    frames = [image for clip in clips for image in decode(clip, 30)]
    (event,) = xvad_engine.fit(clips).score(write(tmp_path / "a.mp4", frames)).events
    assert (event.explanation.cause, event.start_frame) == ("cut", 30)
