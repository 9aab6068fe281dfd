"""Figures for a folder of scores."""

import os
from pathlib import Path
from typing import Any

from natsort import natsorted

from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Judged, figures, flags_of, spans_of
from xvad_engine.evaluation.labels import Labels, label_videos
from xvad_engine.evaluation.scores import read_scores
from xvad_engine.evaluation.truth import Truth, agreed
from xvad_engine.observer import Observer
from xvad_engine.results.folder import ResultFolder, VideoFacts

PathLike = str | os.PathLike[str]


def evaluate(folder: PathLike, labels: PathLike, *, observer: Observer | None = None) -> dict[str, Any]:
    """Compare the scores in `folder` with the labels in a file, a folder or a zip."""
    videos, known = line_up(Path(folder), Path(labels), observer or Observer())
    return figures(videos) | {"unlabelled_videos": known.unlabelled, "unmatched_labels": known.unmatched}


def line_up(folder: Path, labels: Path, observer: Observer) -> tuple[dict[str, Judged], Labels]:
    files = {p.stem: p for p in natsorted(folder.glob("*.csv")) if p.resolve() != labels.resolve()}
    files = {stem: path for stem, path in files.items() if not stem.startswith("._")}
    if not files:
        raise InputError(folder, "there are no scores here", "Name the folder that `xvad score` wrote")
    scored, videos = ResultFolder(folder), {}
    known = label_videos(labels, {s: scored.videos.get(s, VideoFacts()).source for s in files}, observer)
    for stem, path in files.items():
        if stem in known.by_video:
            try:
                videos[stem] = _judge(path, known.by_video[stem], scored)
            except InputError as error:
                observer.skip(error)
    if not videos:
        cause = f"none of these labels fits a video scored in {folder}"
        raise InputError(labels, cause, "Check that the names and lengths agree")
    return videos, known


def _judge(path: Path, truths: list[Truth], folder: ResultFolder) -> Judged:
    frames, times, scores, alarming = read_scores(path).T
    facts = folder.videos.get(path.stem, VideoFacts())
    anomalous = agreed(truths, path.stem, times, facts.black_lead)
    counted = (frames > facts.black_lead) & ~flags_of(facts.fitted_on, len(frames))
    alarms = [(alarm.start_frame, alarm.end_frame) for alarm in folder.alarms if alarm.video == path.stem]
    # Scores from elsewhere come with no events.
    return Judged(
        times,
        scores,
        alarming > 0,
        anomalous,
        counted,
        alarms if path.stem in folder.videos else spans_of(alarming > 0),
    )
