import numpy as np
import pytest

from tests.support import nuisances
from tests.support.planted import write
from xvad_engine import InputError, Reference


@pytest.fixture(scope="module")
def real(town, runner, tmp_path_factory):
    van = town.film(
        tmp_path_factory.mktemp("van") / "van.mp4", 12, 6, town.plant("kind", 3, enters=-1), spacing=6
    )
    return {"speed": runner, "kind": van}


@pytest.mark.parametrize(
    ("harmless", "anomaly"), [("direction", "speed"), ("place", "kind"), ("kind", "speed")]
)
def test_one_lesson_covers_its_kind_and_no_other(town, real, tmp_path, harmless, anomaly):
    seeds = {"direction": (1, 3), "place": (0, 2), "kind": (3, 7)}[harmless]
    taught, other = (
        town.film(tmp_path / f"{n}.mp4", 20 + n, 8, town.plant(harmless, n), spacing=5) for n in seeds
    )
    (alarm,) = town.reference.score(taught).events
    assert [event.explanation.cause for event in town.reference.score(other).events] == [harmless]

    town.reference.teach(taught, alarm).save(tmp_path / "taught.xvad")
    wiser = Reference.load(tmp_path / "taught.xvad")
    assert wiser.score(other).events == []
    assert [event.explanation.cause for event in wiser.score(real[anomaly]).events] == [anomaly]


def test_a_switch_to_infrared_can_be_taught_but_a_covered_camera_cannot(town, tmp_path):
    frames = list(town.frames(5, 6))
    night = write(tmp_path / "night.mp4", nuisances.infrared(frames))
    (alarm,) = town.reference.score(night).events
    wiser = town.reference.teach(night, alarm)
    assert (alarm.explanation.cause, wiser.score(night).events) == ("infrared", [])

    covered = write(tmp_path / "covered.mp4", frames[:30] + [np.zeros_like(frames[0])] * 30)
    (alarm,) = wiser.score(covered).events
    with pytest.raises(InputError, match="can't be taught as normal"):
        wiser.teach(covered, alarm)


@pytest.mark.parametrize("enters", [0.9, 1.5, 2.1])
def test_a_runner_just_before_a_harmless_cut_still_alarms(town, tmp_path, enters):
    lesson = write(tmp_path / "cut.mp4", nuisances.cut(list(town.frames(5, 7, spacing=0))))
    (cut,) = town.reference.score(lesson).events
    wiser = town.reference.teach(lesson, cut)
    assert wiser.score(lesson).events == []

    frames = list(town.frames(5, 3, town.plant("speed", 1, enters=enters), spacing=0))
    frames += [nuisances.elsewhere(frames[0])] * 5
    (event,) = wiser.score(write(tmp_path / "runner.mp4", frames)).events
    assert event.explanation.cause == "speed"
    assert 1 <= event.start_time < 3


def test_a_runner_a_second_before_a_cut_is_not_passed_off_as_the_cut(town, tmp_path):
    frames = list(town.frames(5, 7, town.plant("speed", 1, enters=1.2), spacing=0))
    events = town.reference.score(write(tmp_path / "a.mp4", nuisances.cut(frames))).events
    assert [event.explanation.cause for event in events[:2]] == ["speed", "cut"]
    assert events[0].start_time > 1
