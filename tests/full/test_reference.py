"""Fitting, storing and streaming."""

import json
from dataclasses import replace

import cv2
import msgspec
import numpy as np
import pytest
import torch

import xvad_engine
from tests.support.commands import xvad
from tests.support.footage import decode, still
from tests.support.planted import write
from xvad_engine import InputError, Reference
from xvad_engine.archive import read_archive, write_archive
from xvad_engine.features.chunk import FullFeatures
from xvad_engine.features.dino import DEVIATION, MEAN, Dino, load_file
from xvad_engine.features.extract import Extractor
from xvad_engine.flow.dis import DisFlow
from xvad_engine.tensors import half_precision
from xvad_engine.video.frames import Frame, Moment
from xvad_engine.weights import DINO


def test_a_stream_gives_a_files_scores_so_nothing_looks_ahead(town, tmp_path):
    frames = list(town.frames(11, 6, town.plant("speed", 1), spacing=6, fps=25))
    clip = write(tmp_path / "a.mp4", frames, 25)
    result, stream = town.reference.score(clip), town.reference.stream()
    pushed = [stream.push(image, n / 25) for n, image in enumerate(decode(clip))]
    assert [each.score for each in pushed[1:]] == result.scores.tolist()
    (event,) = [event for each in pushed for event in each.events] + stream.finish()
    assert [event] == result.events
    assert np.flatnonzero(result.trace.alarms)[[0, -1]].tolist() == [event.start_frame, event.end_frame]
    of_the_frame = replace(event.explanation, causes=(), own_scores=())  # those two are of the whole alarm
    assert town.reference.explain(clip, event.peak_frame) == of_the_frame


def test_a_saved_reference_scores_the_same(town, runner, tmp_path):
    town.reference.save(tmp_path / "a.xvad")
    loaded, fitted = Reference.load(tmp_path / "a.xvad").score(runner), town.reference.score(runner)
    assert (loaded.scores.tolist(), loaded.events) == (fitted.scores.tolist(), fitted.events)


def test_a_reference_with_any_array_cut_short_is_refused(town, tmp_path):
    path = tmp_path / "a.xvad"
    town.reference.save(path)
    with path.open("rb") as file:
        arrays, meta = read_archive(file, "reference")
    for name in arrays.keys() - {"looks", "taught_looks", "examples"}:
        with path.open("wb") as file:
            write_archive(file, "reference", arrays | {name: arrays[name][:-1]}, meta)
        with pytest.raises(InputError, match="damaged"):
            Reference.load(path)


def test_an_empty_room_is_enough_and_any_motion_in_it_alarms(town, tmp_path):
    reference = xvad_engine.fit(town.film(tmp_path / "empty.mp4", 0, 60, spacing=0, fps=2))
    assert reference.score(town.film(tmp_path / "a.mp4", 0, 3, spacing=0)).events == []
    (event,) = reference.score(
        town.film(tmp_path / "b.mp4", 0, 5, town.plant("direction", 1), spacing=0)
    ).events
    assert event.explanation.sentence == "Moving in a place where nothing usually moves."
    assert event.explanation.nearest_normal.video == "empty.mp4"


def test_even_a_blank_picture_can_be_fitted_and_a_thing_in_one_corner_alarms(tmp_path):
    blank = np.full((120, 160, 3), 90, np.uint8)
    reference = xvad_engine.fit(write(tmp_path / "a.mp4", [blank] * 80))
    frames = [
        cv2.circle(blank.copy(), (10 + round(5 * np.sin(n / 4)), 8), 4, (230,) * 3, -1) for n in range(40)
    ]
    (event,) = reference.score(write(tmp_path / "b.mp4", frames)).events
    assert (event.explanation.cause, event.box[2] < 0.25, event.box[3] < 0.25) == ("place", True, True)


def test_too_little_footage_and_wrong_settings_are_refused(town, reference, tmp_path):
    with pytest.raises(InputError, match=r"a\.mp4: only 1\.9 s shows one steady view"):
        xvad_engine.fit(still(tmp_path / "a.mp4"))
    for wrong in (0, float("nan"), 1e9):
        with pytest.raises(InputError, match="out of range"):
            xvad_engine.fit(town.train, false_alarms=wrong)
    with pytest.raises(InputError, match="fixed threshold"):
        reference.with_false_alarms(2)


def test_other_weights_are_refused(town, runner, tmp_path, monkeypatch):
    (tmp_path / "w.safetensors").write_bytes(b"other")
    monkeypatch.setenv(DINO.variable, str(tmp_path / "w.safetensors"))
    with pytest.raises(InputError, match="not the DINOv2 weights"):
        town.reference.score(runner)


def test_patches_match_the_librarys_model(device):
    from transformers import Dinov2Config, Dinov2Model

    path = DINO.require(download=True)
    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(path.parent, config=config)
    image = cv2.resize(np.random.default_rng(0).random((12, 16), np.float32), (112, 84))
    pixels = (torch.from_numpy(image) - torch.tensor(MEAN)[:, None, None]) / torch.tensor(DEVIATION)[
        :, None, None
    ]
    expected = model(pixels[None]).last_hidden_state[0, 1:].detach().numpy()
    tolerances = {half_precision(device) or torch.float32: 0.05, torch.float32: 1e-3}
    for dtype, tolerance in (tolerances | ({} if device.is_gpu else {torch.int8: 0.12})).items():
        found = Dino(load_file(path, device.name), dtype, device).embed(image, np.arange(48))
        assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def test_flow_in_batches_of_tensors_gives_the_same_features(device, town, runner):
    class OnDevice(DisFlow):
        def flows(self, pairs):
            return torch.from_numpy(np.stack(super().flows(pairs))).to(device.name)

    estimator = OnDevice()
    estimator.device, estimator.batch, estimator.threads = device, 7, 1
    frames = [Frame(Moment(n, n / 10), image) for n, image in enumerate(decode(runner, 30))]
    (found,), (expected,) = (
        Extractor("", town.reference.model.settings, e).run(frames) for e in (estimator, None)
    )
    assert (len(found.motion) > 100, found.motion.tobytes()) == (True, expected.motion.tobytes())
    part = found.between(10, 19)
    assert isinstance(part, FullFeatures)
    assert [len(s.motion) for s in part.samples()] == [len(s.motion) for s in found.samples()][9:19]


def test_it_fits_and_scores_on_sea_raft(checkpoint, town, tmp_path):
    """The weights are synthetic, so this shows that the path runs, and nothing of what it sees."""
    clip = write(tmp_path / "a.mp4", list(town.frames(1, 6, fps=2)), 2)
    reference = xvad_engine.fit(clip, flow="sea-raft", width=128)
    assert (reference.model.method, reference.model.settings.flow) == ("full", "sea-raft")
    assert len(scores := reference.score(clip).scores) == np.isfinite(scores).sum() == 11


def test_the_command_line_states_the_rate_and_takes_another(town, runner, tmp_path):
    fitted = xvad("fit", town.train, "-o", tmp_path / "a.xvad", "--false-alarms", 2, check=True).stdout
    assert "full method, dis flow" in fitted
    assert "70 seconds of normal footage is too short to measure one under 130" in fitted
    xvad(
        "score",
        tmp_path / "a.xvad",
        runner,
        "-o",
        tmp_path,
        "--false-alarms",
        0.01,
        "--labeller",
        "none",
        check=True,
    )
    (event,) = town.reference.with_false_alarms(0.01).score(runner).events
    (written,) = json.loads((tmp_path / "events.json").read_text())
    assert written["explanation"] == json.loads(msgspec.json.encode(event.explanation))
    assert event.explanation.threshold > town.reference.model.threshold
    page = (tmp_path / "report" / "runner.html").read_text()
    assert (event.explanation.rarity.text in page, page.count("<img")) == (True, 2)
