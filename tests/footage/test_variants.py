import pytest

from tests.support.footage import Recorder
from tests.support.variants import VARIANTS, save


@pytest.fixture(scope="module")
def clean(town, tmp_path_factory):
    (alarm,) = town.reference.score(save(tmp_path_factory.mktemp("clean") / "a.mp4")).events
    assert 1.5 < alarm.start_time < 2.5
    assert alarm.explanation.cause == "speed"
    return alarm


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_gives_the_clean_clips_alarm_and_no_other(town, clean, tmp_path, name):
    variant, seen = VARIANTS[name], Recorder()
    events = town.reference.score(variant.write(tmp_path), fps=variant.fps, observer=seen).events
    expected = variant.moved(clean.start_time), variant.moved(clean.end_time)
    assert [(e.start_time, e.end_time) for e in events] == [pytest.approx(expected, abs=0.201)]
    assert events[0].explanation.cause == "speed"
    assert events[0].box == pytest.approx(clean.box, abs=0.1)
    assert [variant.note in note for note in seen.notes] == [True] * bool(variant.note), seen.notes
