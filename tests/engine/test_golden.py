"""Against values from a plain NumPy reading of the paper, computed in double precision."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.footage import features, training
from xvad_engine.features.h13 import History, describe_pair
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference.fitting import fit_model
from xvad_engine.scoring import score_pairs

GOLDEN = Path(__file__).parent.parent / "golden"


def test_descriptors():
    golden = np.load(GOLDEN / "h13.npz")
    history = History()
    pairs = [describe_pair(flow, 1 / golden["fps"]) for flow in golden["flow"]]
    for pair in pairs:
        history.complete(pair)
    np.testing.assert_array_equal([pair.valid for pair in pairs], golden["valid"])
    np.testing.assert_allclose([p.descriptors for p in pairs], golden["descriptors"], rtol=2e-6, atol=1e-7)


@pytest.fixture(scope="module")
def golden():
    return np.load(GOLDEN / "scoring.npz")


@pytest.fixture(scope="module")
def model(golden):
    videos = enumerate(zip(golden["train_descriptors"], golden["train_valid"], strict=True))
    given = [training(str(index), features(*video)) for index, video in videos]
    return fit_model("paper", choose_settings([(640, 360)]), given, Observer())


def test_scaling(model, golden):
    np.testing.assert_allclose(model.median, golden["median"], rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(model.scale, golden["scale"], rtol=1e-6)


def test_percentiles_and_scores(model, golden):
    scored = score_pairs(model, golden["test_descriptors"], golden["test_valid"])
    np.testing.assert_allclose(scored.percentiles, golden["cell_percentiles"], rtol=1e-7)
    np.testing.assert_allclose(scored.scores, golden["frame_scores"], atol=1e-8)
