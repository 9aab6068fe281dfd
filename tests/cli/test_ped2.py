import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.support.commands import xvad
from xvad_engine import evaluate

PAPER, PROTOTYPE = 0.857, 0.98


def test_ped2_reaches_the_papers_auroc_as_scikit_learn_counts_it(ped2, shared):
    footage = shared / "footage" / "ped2"
    figures = json.loads(
        xvad("evaluate", ped2, "--labels", footage / "UCSDped2.m", "--json", check=True).stdout
    )
    assert figures["micro_auroc"] >= PAPER

    masks = np.load(footage / "masks.npz")
    flags = [masks[stem].any((1, 2))[1:] for stem in masks]
    scores = [np.loadtxt(ped2 / f"{stem}.csv", delimiter=",", skiprows=1)[:, 2] for stem in masks]
    assert figures["micro_auroc"] == pytest.approx(
        roc_auc_score(np.concatenate(flags), np.concatenate(scores))
    )
    both = [roc_auc_score(f, s) for f, s in zip(flags, scores, strict=True) if not f.all()]
    assert (len(both), figures["macro_auroc"]) == (8, pytest.approx(np.mean(both)))


def test_the_default_beats_the_prototype_on_ped2_and_keeps_quiet(shared, tmp_path):
    footage = shared / "footage" / "ped2"
    xvad("fit", footage / "train", "-o", tmp_path / "ped2.xvad", check=True)
    xvad(
        "score", tmp_path / "ped2.xvad", footage / "test", "-o", tmp_path / "out", "--no-reports", check=True
    )
    figures = evaluate(tmp_path / "out", footage / "UCSDped2.m")
    assert (figures["micro_auroc"] > PROTOTYPE, figures["fpr"] <= 0.04) == (True, True)
    assert (figures["happenings_caught"], figures["happenings"]) == (12, 12)
