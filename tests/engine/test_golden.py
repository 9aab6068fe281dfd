"""Against values from a plain NumPy reading of the paper, computed in double precision."""

from pathlib import Path

import numpy as np
import torch

from tests.support.footage import features, training
from xvad_engine.devices import CPU
from xvad_engine.features.h13 import History, describe_pair
from xvad_engine.features.h13_tensors import describe_batch
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference.fitting import fit_paper
from xvad_engine.scoring import Scorer

GOLDEN = Path(__file__).parent.parent / "golden"


def check_descriptors(describe):
    golden = np.load(GOLDEN / "h13.npz")
    history, pairs = History(), describe(golden["flow"].astype(np.float32), 1 / golden["fps"])
    for pair in pairs:
        history.complete(pair)
    np.testing.assert_array_equal([pair.valid for pair in pairs], golden["valid"])
    np.testing.assert_allclose([p.descriptors for p in pairs], golden["descriptors"], rtol=2e-6, atol=1e-7)


def check_scoring(device):
    golden = np.load(GOLDEN / "scoring.npz")
    videos = enumerate(zip(golden["train_descriptors"], golden["train_valid"], strict=True))
    given = [training(str(index), features(*video)) for index, video in videos]
    model = fit_paper(choose_settings([(640, 360)]), given, Observer(), device)
    np.testing.assert_allclose(model.median, golden["median"], rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(model.scale, golden["scale"], rtol=1e-6)
    scored = Scorer(model, device).score(golden["test_descriptors"], golden["test_valid"])
    np.testing.assert_allclose(scored.percentiles, golden["cell_percentiles"], rtol=1e-7)
    np.testing.assert_allclose(scored.scores, golden["frame_scores"], atol=1e-8)


def test_descriptors_by_the_kernels():
    check_descriptors(lambda flows, interval: [describe_pair(flow, interval) for flow in flows])


def test_descriptors_on_tensors(device):
    check_descriptors(
        lambda flows, dt: describe_batch(torch.from_numpy(flows).to(device.name), [dt] * 5, (), range(5))
    )


def test_scaling_percentiles_and_scores_by_the_kernels():
    check_scoring(CPU)


def test_scaling_percentiles_and_scores_on_tensors(device):
    check_scoring(device)
