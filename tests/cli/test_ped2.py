import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.support.commands import xvad

PAPER = 0.857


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
