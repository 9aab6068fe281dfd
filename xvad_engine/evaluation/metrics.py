"""AUROC and alarm rates for a folder of scores."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from xvad_engine.errors import InputError
from xvad_engine.evaluation.labels import read_labels
from xvad_engine.evaluation.tables import read_table
from xvad_engine.evaluation.truth import Truth
from xvad_engine.observer import Observer
from xvad_engine.results.folder import VideoFacts, read_facts

JUDGED = np.dtype([("score", float), ("alarm", bool), ("anomalous", bool)])


def auroc(scores: np.ndarray, anomalous: np.ndarray) -> float | None:
    """Equation 12, with half credit for ties. None unless both kinds of frame are present."""
    normal, positive = np.sort(scores[~anomalous]), scores[anomalous]
    if not normal.size or not positive.size:
        return None
    halves = (
        np.searchsorted(normal, positive, "left").sum() + np.searchsorted(normal, positive, "right").sum()
    )
    return int(halves) / (2 * normal.size * positive.size)


def evaluate(
    folder: str | os.PathLike[str], labels: str | os.PathLike[str], *, observer: Observer | None = None
) -> dict[str, Any]:
    """Compare the scores in `folder` with the labels in a file or folder."""
    folder, labels, observer = Path(folder), Path(labels), observer or Observer()
    files = {p.stem: p for p in natsorted(folder.glob("*.csv")) if p.resolve() != labels.resolve()}
    files = {stem: path for stem, path in files.items() if not stem.startswith("._")}
    if not files:
        raise InputError(folder, "there are no scores here", "Name the folder that `xvad score` wrote")
    facts = read_facts(folder)
    known = read_labels(labels, list(files), observer)
    if known.unmatched:
        observer.note(f"{labels}: no scored video matches the labels for {', '.join(known.unmatched)}.")
    # With a name unmatched, a video without rows may be that name misspelt, so it isn't taken as normal.
    if known.table and not known.unmatched:
        for stem in files:
            known.by_video.setdefault(stem, [Truth(known.table)])
    unlabelled = [stem for stem in files if stem not in known.by_video]

    videos = {}
    for stem, path in files.items():
        if stem in known.by_video:
            try:
                videos[stem] = _judge(path, known.by_video[stem], facts.get(stem, VideoFacts()))
            except InputError as error:
                observer.skip(error)
    if not videos:
        cause = f"none of these labels fits a video scored in {folder}"
        raise InputError(labels, cause, "Check that the names and lengths agree")
    if unlabelled:
        observer.note(f"{labels}: there are no labels for {', '.join(unlabelled)}, so they are left out.")

    per_video = {stem: _figures(judged) for stem, judged in videos.items()}
    pooled = _figures(np.concatenate(list(videos.values())))
    defined = [figures["auroc"] for figures in per_video.values() if figures["auroc"] is not None]
    return {
        "micro_auroc": pooled.pop("auroc"),
        "macro_auroc": _mean(np.array(defined)),
        **pooled,
        "videos": per_video,
        "unlabelled_videos": unlabelled,
        "unmatched_labels": known.unmatched,
    }


def _judge(path: Path, truths: list[Truth], facts: VideoFacts) -> np.ndarray:
    """The video's frames that count: not the first, nor any that the reference was fitted on."""
    try:
        rows = [[float(cell) for cell in cells] for _, cells in read_table(path, ("frame", "score", "alarm"))]
        frames, scores, alarms = np.array(rows).T
        if not np.array_equal(frames, np.arange(1, len(frames) + 1)) or not np.isfinite(scores).all():
            raise ValueError("rows are missing")
    except ValueError:
        raise InputError(path, "this is not a whole file of scores", "Score the video again") from None

    flags, *others = (t.per_frame(path.stem, len(frames) + 1, black_lead=facts.black_lead) for t in truths)
    for truth, other in zip(truths[1:], others, strict=True):
        if not np.array_equal(flags, other):
            cause = f"it disagrees with {truths[0].source.name} about {path.stem}"
            raise InputError(truth.source, cause, "Name just one of them")

    counted = frames > facts.black_lead
    for first, last in facts.fitted_on:
        counted &= (frames < first) | (frames > (np.inf if last is None else last))
    judged = np.empty(len(frames), JUDGED)
    judged["score"], judged["alarm"], judged["anomalous"] = scores, alarms > 0, flags[1:]
    return judged[counted]


def _figures(judged: np.ndarray) -> dict[str, Any]:
    anomalous = judged["anomalous"]
    return {
        "auroc": auroc(judged["score"], anomalous),
        "tpr": _mean(judged["alarm"][anomalous]),
        "fpr": _mean(judged["alarm"][~anomalous]),
        "frames": len(judged),
        "anomalous_frames": int(anomalous.sum()),
    }


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if values.size else None
