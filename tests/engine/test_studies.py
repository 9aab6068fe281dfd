"""The paper's studies and figures, against plain arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from tests.support.footage import Recorder, features, training
from xvad_engine.evaluation.figures import Judged, auroc, figures, roc
from xvad_engine.evaluation.studies import Labelled, _at_rate, run_studies
from xvad_engine.features.chunk import PaperFeatures
from xvad_engine.features.extract import Extractor
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference.fitting import fit_paper
from xvad_engine.video.find import one_video

CELLS, SETTINGS = 9, choose_settings([(256, 144)])


def test_each_variant_gives_what_brute_force_does():
    rng, valid = np.random.default_rng(0), np.zeros((150, 64, 13), bool)
    valid[:, :CELLS] = True
    *videos, test = rng.normal(size=(6, 150, 64, 13)).astype(np.float32) * rng.uniform(
        0.5, 2, (64, 13)
    ).astype(np.float32)
    truth = np.arange(151) > 100
    test[100:, :3, 4] += 3
    fitted = [training(str(n), features(video, valid)) for n, video in enumerate(videos)]
    labelled = Labelled(training("test", features(test, valid)), lambda count, lead: truth)
    found = {f.variant: f for f in run_studies(SETTINGS, fitted, [labelled], Recorder())}
    model = fit_paper(SETTINGS, fitted, Recorder())

    def expected(*, kept=range(13), k=3, folds=4, top=4, raw=False, window=1):
        cells = []
        for cell in range(CELLS):
            z, queries = (
                ((x[:, cell] - model.median[cell]) / model.scale[cell])[:, kept]
                for x in (np.vstack(videos), test)
            )
            fold = np.repeat(np.arange(5) % folds, 150) if folds else np.arange(len(z))
            held_out = np.sort(np.where(fold[:, None] == fold, np.inf, cdist(z, z)))[:, :k].mean(1)
            distances = np.sort(cdist(queries, z))[:, :k].mean(1)
            cells.append(distances if raw else (1 + (held_out < distances[:, None]).sum(1)) / (len(z) + 1))
        scores = np.sort(cells, 0)[-top:].mean(0)
        smoothed = [scores[max(0, n + 1 - window) : n + 1].mean() for n in range(150)]
        return roc_auc_score(truth[1:], np.round(smoothed, 8))

    for name, options in {
        "As published": {},
        "Without direction (h5–h7)": {"kept": [0, 1, 2, 3, 7, 8, 9, 10, 11, 12]},
        "Without shear (h12)": {"kept": [*range(11), 12]},
        "k = 1": {"k": 1},
        "k = 5": {"k": 5},
        "2 folds": {"folds": 2},
        "8 folds": {"folds": 8},
        "Leave self out": {"folds": None},
        "Raw distances": {"raw": True},
        "Top 1": {"top": 1},
        "Top 8": {"top": 8},
        "0.5 s (5 frames)": {"window": 5},
    }.items():
        assert found[name].micro_auroc == pytest.approx(expected(**options), abs=3e-4), name
    assert found["Without rightward motion (h5)"].change < -0.1


def test_an_assumed_rate_gives_the_descriptors_of_reading_the_footage_at_that_rate(street):
    def read(fps):
        return list(Extractor("", SETTINGS).run(one_video(street.test, fps).frames(Observer())))

    stored = replace(training("", None), read=read(12).__getitem__)
    for derived, true in zip(_at_rate(stored, 25 / 12).chunks(PaperFeatures), read(25), strict=True):
        assert np.array_equal(derived.valid, true.valid)
        np.testing.assert_allclose(derived.descriptors, true.descriptors, rtol=1e-4, atol=1e-6)


def test_happenings_false_alarms_and_the_curve():
    frames, scores = np.arange(100), np.random.default_rng(0).integers(0, 6, 100).astype(float)
    anomalous, counted = (
        (frames // 10 == 1) | (frames // 10 == 4) | (frames // 10 == 9),
        (frames > 0) & (frames < 90),
    )
    times = frames / 10 + 600 * (frames > 60)  # with ten minutes unrecorded
    video = Judged(
        times, scores + anomalous, scores > 3, anomalous, counted, [(5, 10), (12, 13), (20, 30), (92, 95)]
    )
    found = figures({"a": video})
    assert [found[name] for name in ("happenings", "happenings_caught", "false_alarms")] == [2, 1, 1]
    assert found["false_alarms_per_hour"] == pytest.approx(3600 / 7.2)
    xs, ys = np.array(roc([video])).T
    assert (xs[0], ys[0], xs[-1], ys[-1]) == (0, 0, 1, 1)
    assert np.trapezoid(ys, xs) == pytest.approx(auroc(video.scores[counted], anomalous[counted]))
