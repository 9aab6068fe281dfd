"""The paper's studies (§5.6 and §5.7): its method with one thing changed at a time, from stored features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xvad_engine.devices import CPU
from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Judged, figures
from xvad_engine.explain.records import MEANINGS
from xvad_engine.features.chunk import Features, PaperFeatures
from xvad_engine.features.h13 import DEFORMATIONS, VELOCITIES, History, PairFeatures
from xvad_engine.features.settings import Settings
from xvad_engine.observer import Observer
from xvad_engine.reference.fitting import PAPER, TOP_CELLS, Variant, fit_paper
from xvad_engine.reference.training import Training
from xvad_engine.scoring import Scorer
from xvad_engine.trace import SCORE_DECIMALS

GROUPS = {
    "speed and extent (h1–h4)": range(4),
    "direction (h5–h7)": range(4, 7),
    "deformation (h8–h12)": range(7, 12),
    "temporal change (h13)": range(12, 13),
}
VARIANTS = [
    *(("Descriptor groups", f"Without {name}", Variant(dropped=tuple(own))) for name, own in GROUPS.items()),
    *(
        ("Single descriptors", f"Without {meaning.lower()} ({name})", Variant(dropped=(j,)))
        for j, (name, meaning) in enumerate(MEANINGS.items())
    ),
    *(("Neighbours", f"k = {k}", Variant(k=k)) for k in (1, 5)),
    *(("Calibration", f"{folds} folds", Variant(folds=folds)) for folds in (2, 8)),
    ("Calibration", "Leave self out", Variant(folds=None)),
]
TOPS, SMOOTHING_SECONDS, RATES = (1, 2, 8), (0.2, 0.5, 1.0), (5, 10, 15, 25, 30)


@dataclass(frozen=True)
class Labelled:
    footage: Training
    truth: Callable[
        [np.ndarray, bool], np.ndarray
    ]  # frames' flags, given their times and if a black one leads


@dataclass(frozen=True)
class Finding:
    study: str
    variant: str
    micro_auroc: float | None = None
    change: float | None = None  # from the paper's method
    macro_auroc: float | None = None
    tpr: float | None = None
    fpr: float | None = None


@dataclass(frozen=True)
class _Cells:
    """One video, scored."""

    timeline: np.ndarray
    analysed: np.ndarray
    percentiles: np.ndarray  # (pairs, 8), the highest first
    distances: np.ndarray  # (pairs, 4), likewise

    def scores(self, values: np.ndarray, top: int = TOP_CELLS) -> np.ndarray:
        return np.append(0, values[:, :top].mean(1).round(SCORE_DECIMALS))[np.cumsum(self.analysed)]


def run_studies(
    settings: Settings, training: Sequence[Training], tests: Sequence[Labelled], observer: Observer
) -> list[Finding]:
    """The first finding is the paper's method itself. Labels meet only finished scores."""
    rounds, quiet = iter(range(len(VARIANTS) + len(RATES) + 1)), _Quiet()

    def score(variant: Variant = PAPER, factor: float = 1) -> tuple[list[_Cells], float]:
        observer.progress(next(rounds) / (len(VARIANTS) + len(RATES) + 1))
        model = fit_paper(settings, [_at_rate(item, factor) for item in training], quiet, CPU, variant)
        scorer = Scorer(model, CPU, variant.k)
        return [_score(scorer, _at_rate(test.footage, factor)) for test in tests], model.threshold

    base, threshold = score()
    leads = [not video.analysed[1] for video in base]
    truths = [test.truth(v.timeline["time"], lead) for test, v, lead in zip(tests, base, leads, strict=True)]
    fitted = {item.segment.sha256 for item in training}
    findings: list[Finding] = []

    def report(study: str, variant: str, scores: Iterable[np.ndarray], threshold: float | None) -> None:
        judged = {}
        for n, own in enumerate(scores):
            counted = (np.arange(len(own)) > leads[n]) & (tests[n].footage.segment.sha256 not in fitted)
            judged[str(n)] = Judged(
                base[n].timeline["time"], own, own >= (threshold or 0), truths[n], counted, ()
            )
        found = figures(judged)
        if (micro := found["micro_auroc"]) is None:
            raise InputError(
                "The labels",
                "they lack normal or anomalous frames outside the training footage",
                "Label both kinds",
            )
        rates = (found["tpr"], found["fpr"]) if threshold else (None, None)
        change = micro - (findings[0].micro_auroc or 0) if findings else None
        findings.append(Finding(study, variant, micro, change, found["macro_auroc"], *rates))

    def refit(study: str, name: str, variant: Variant = PAPER, factor: float = 1) -> None:
        videos, own_threshold = score(variant, factor)
        report(study, name, (video.scores(video.percentiles) for video in videos), own_threshold)

    plain = [video.scores(video.percentiles) for video in base]
    report("The paper's method", "As published", plain, threshold)
    for study, name, variant in VARIANTS:
        try:
            refit(study, name, variant)
        except InputError:  # with other folds, too little may be left to calibrate by
            findings.append(Finding(study, name))
    report("Calibration", "Raw distances", (video.scores(video.distances) for video in base), None)
    for top in TOPS:
        report("Top cells", f"Top {top}", (video.scores(video.percentiles, top) for video in base), threshold)
    rate = 1 / float(np.median(np.concatenate([np.diff(video.timeline["time"]) for video in base])))
    for seconds in SMOOTHING_SECONDS:
        frames = max(2, round(seconds * rate))
        smoothed = (_smoothed(own, frames, 1 + lead) for own, lead in zip(plain, leads, strict=True))
        report("Smoothing", f"{seconds:g} s ({frames} frames)", smoothed, threshold)
    for assumed in RATES:
        if abs(assumed - rate) > 0.5:
            refit("Assumed frame rate", f"{assumed} fps, not {rate:.3g}", factor=assumed / rate)
    return findings


class _Quiet(Observer):
    def note(self, message: str) -> None:
        """Thirty fits would say the same thirty times."""


def _score(scorer: Scorer, footage: Training) -> _Cells:
    parts = []
    for chunk in footage.chunks(PaperFeatures):
        pairs = scorer.score(chunk.descriptors, chunk.valid)
        percentiles, distances = (
            -np.sort(-pairs.percentiles)[:, : max(TOPS)],
            -np.sort(-pairs.distances)[:, :TOP_CELLS],
        )
        parts.append((chunk.timeline, chunk.analysed, percentiles.copy(), distances.copy()))
    return _Cells(*map(np.concatenate, zip(*parts, strict=True)))


def _smoothed(scores: np.ndarray, frames: int, first: int) -> np.ndarray:
    """A causal mean, from the first frame that has a score, of as much history as there is."""
    sums = np.convolve(scores[first:], np.ones(frames))[: len(scores) - first]
    return np.append(scores[:first], sums / np.minimum(np.arange(1, len(sums) + 1), frames)).round(
        SCORE_DECIMALS
    )


def _at_rate(item: Training, factor: float) -> Training:
    """The same pairs, taken for footage with `factor` times the frame rate."""

    def read(wanted: slice) -> Iterator[Features]:
        history, ended = History(), -np.inf
        for chunk in item.read(wanted):
            assert isinstance(chunk, PaperFeatures)
            descriptors, valid = chunk.descriptors.copy(), chunk.valid.copy()
            descriptors[..., VELOCITIES] *= factor
            descriptors[..., DEFORMATIONS] *= factor
            descriptors[..., 12], valid[..., 12] = 0, False
            for n, (time, interval) in enumerate(zip(chunk.moments["time"], chunk.intervals, strict=True)):
                history, ended = History() if time - interval > ended + 1e-6 else history, time
                history.complete(
                    PairFeatures(
                        interval / factor, descriptors[n], valid[n], chunk.directions[n], chunk.magnitudes[n]
                    )
                )
            yield replace(chunk, descriptors=descriptors, valid=valid)

    return item if factor == 1 else replace(item, read=read)
