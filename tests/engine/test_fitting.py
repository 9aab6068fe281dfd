import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

import xvad_engine
from tests.support.footage import Recorder, decode, encode, features, still, training
from xvad_engine import InputError
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference import activity, fitting
from xvad_engine.reference.neighbours import search
from xvad_engine.scoring import Scorer

SETTINGS = choose_settings([(320, 240)])  # a diagonal of 400


def random_video(seed, pairs=150, **more):
    descriptors = np.random.default_rng(seed).normal(size=(pairs, 64, 13)).astype(np.float32)
    return features(descriptors, np.ones(descriptors.shape, bool), **more)


@given(st.integers(3, 700), st.integers(0, 2**32 - 1))
def test_neighbours_agree_with_scikit_learn(rows, seed):
    memory, queries = np.split(np.random.default_rng(seed).normal(size=(rows + 9, 13)).astype("f"), [rows])
    distances, indices = NearestNeighbors(n_neighbors=3).fit(memory.astype(float)).kneighbors(queries)
    mean, closest, row = search(queries, memory.T)
    np.testing.assert_allclose(mean, distances.mean(1), rtol=1e-5)
    np.testing.assert_allclose(closest, distances[:, 0], rtol=1e-5)
    assert row.tolist() == indices[:, 0].tolist()


def test_equation_5_rises_above_the_floor_only_where_a_cell_is_restless():
    magnitudes = np.full((64, 16), 0.1)
    magnitudes[5] = [1, 2, 2, 3] * 4  # median 2 and MAD 0.5, in pixels a pair
    raised = activity.with_activity(SETTINGS, [training("a", random_video(0, magnitudes=magnitudes))])
    assert np.flatnonzero(raised.activity).tolist() == [5]
    assert raised.activity[5] == pytest.approx((2 + 3 * 1.4826 * 0.5) * 10 / 400)
    assert activity.with_activity(SETTINGS, [training("a", random_video(0, magnitudes=0.25))]) == SETTINGS


def test_equation_5_takes_pairs_at_a_fixed_stride(monkeypatch):
    monkeypatch.setattr(activity, "TARGET_PAIRS", 50)
    magnitudes = np.where(np.arange(150) % 3 == 0, 2.0, 0)[:, None, None]
    raised = activity.with_activity(SETTINGS, [training("a", random_video(0, magnitudes=magnitudes))])
    assert raised.activity == pytest.approx([2 * 10 / 400] * 64)


def test_a_large_memory_is_thinned_evenly_and_rows_remember_their_frames(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_MEMORY", 120)
    videos = {name: random_video(seed) for seed, name in enumerate("ab")}
    model = fitting.fit_paper(SETTINGS, [training(*item) for item in videos.items()], Observer())
    memory = model.memories[7]
    assert memory.origins.tolist() == np.linspace(0, 299, 120).astype(int).tolist()
    assert len(memory.calibration) == 300
    for row in (0, 59, 60, 119):
        segment, moment = model.origin(model.memories[7].origins[row])
        stored = memory.vectors[:, row] * model.scale[7] + model.median[7]
        assert stored == pytest.approx(videos[segment.name].descriptors[moment.frame - 1, 7], abs=1e-5)


def test_a_segment_leaves_out_the_rest_of_its_video():
    given = [training("a", random_video(0), first_frame=21, last_frame=140), training("b", random_video(1))]
    model = fitting.fit_paper(SETTINGS, given, Observer())
    assert model.moments["frame"].tolist() == [*range(21, 141), *range(1, 151)]


def test_a_scene_with_motion_in_only_two_cells_can_still_alarm():
    videos, seen = [random_video(seed) for seed in range(3)], Recorder()
    for video in videos:
        video.valid[:, 2:] = False
    model = fitting.fit_paper(SETTINGS, [training("a", videos[0]), training("b", videos[1])], seen)
    assert "only 2 of 64 cells" in seen.notes[0]
    usual, odd = (
        Scorer(model).score(videos[2].descriptors + shift, videos[2].valid).scores for shift in (0, 9)
    )
    assert odd.tolist() == [0.5] * 150  # Equation 11, to the letter
    assert np.median(usual) < model.threshold == 0.425


def test_order_and_copies_change_nothing(street, reference, tmp_path):
    copy, seen = shutil.copy(street.train[0], tmp_path / "z copy.mp4"), Recorder()
    again = xvad_engine.fit([copy, *reversed(street.train)], method="paper", observer=seen).model
    assert seen.notes == ["z copy.mp4: the same footage as ordinary-day-1.mp4, so it counts once."]
    assert again.segments == reference.model.segments
    for cell, memory in reference.model.memories.items():
        np.testing.assert_array_equal(again.memories[cell].calibration, memory.calibration)


def test_restless_cells_are_extracted_again_with_their_thresholds(street, tmp_path):
    water = np.random.default_rng(0).integers(0, 255, (18, 40, 1), np.uint8).repeat(4, 1)
    for path in street.train[:2]:
        images = decode(path)
        for index, image in enumerate(images):
            image[:18, :64] = np.roll(water, index, 1)[:, :64]
        encode(tmp_path / path.name, images)
    seen = Recorder()
    model = xvad_engine.fit(tmp_path, method="paper", observer=seen).model
    assert sum("second pass" in task for task in seen.tasks) == 2
    assert model.settings.activity[0] * model.settings.diagonal / 12 > 0.9  # pixels a pair
    assert not any(model.settings.activity[16:])


def test_the_working_size():
    def size(*sizes, **options):
        settings = choose_settings(sizes, **options)
        return (settings.width, settings.height), settings.analysed

    assert size((1920, 1080)) == ((1024, 576), (1024, 576))
    assert size((238, 158)) == ((238, 158), (232, 152))
    assert size((640, 360), max_width=320) == ((320, 180), (320, 176))
    assert size((1280, 720), (100, 100), (640, 360)) == ((640, 360), (640, 360))


def test_too_little_to_fit_on(street, tmp_path):
    with pytest.raises(InputError, match="No training footage"):
        xvad_engine.fit([])
    with pytest.raises(InputError, match=r"ordinary-day-1\.mp4: this is the only usable training video"):
        xvad_engine.fit(street.train[:1], method="paper")
    with pytest.raises(InputError, match=r"a\.mp4, b\.mp4: too little motion.*Add longer or busier"):
        xvad_engine.fit([still(tmp_path / "a.mp4"), still(tmp_path / "b.mp4", 120)], method="paper")


def test_unknown_choices_are_refused(street):
    with pytest.raises(InputError, match="no such method"):
        xvad_engine.fit(street.train, method="magic")
    with pytest.raises(InputError, match="no such flow"):
        xvad_engine.fit(street.train, flow="magic")
