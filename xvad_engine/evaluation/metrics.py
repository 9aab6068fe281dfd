"""Figures for a folder of scores."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Judged, figures, flags_of, spans_of
from xvad_engine.evaluation.labels import label_videos
from xvad_engine.evaluation.tables import read_table
from xvad_engine.evaluation.truth import Truth, agreed
from xvad_engine.observer import Observer
from xvad_engine.results.folder import ResultFolder, VideoFacts


def evaluate(
    folder: str | os.PathLike[str], labels: str | os.PathLike[str], *, observer: Observer | None = None
) -> dict[str, Any]:
    """Compare the scores in `folder` with the labels in a file or folder."""
    folder, labels, observer = Path(folder), Path(labels), observer or Observer()
    files = {p.stem: p for p in natsorted(folder.glob("*.csv")) if p.resolve() != labels.resolve()}
    files = {stem: path for stem, path in files.items() if not stem.startswith("._")}
    if not files:
        raise InputError(folder, "there are no scores here", "Name the folder that `xvad score` wrote")
    scored, known, videos = ResultFolder(folder), label_videos(labels, list(files), observer), {}
    for stem, path in files.items():
        if stem in known.by_video:
            try:
                videos[stem] = _judge(path, known.by_video[stem], scored)
            except InputError as error:
                observer.skip(error)
    if not videos:
        cause = f"none of these labels fits a video scored in {folder}"
        raise InputError(labels, cause, "Check that the names and lengths agree")
    return figures(videos) | {"unlabelled_videos": known.unlabelled, "unmatched_labels": known.unmatched}


def _judge(path: Path, truths: list[Truth], folder: ResultFolder) -> Judged:
    try:
        table = read_table(path, ("frame", "time", "score", "alarm"))
        rows = np.array([[0] * 4, *([float(cell) for cell in cells] for _, cells in table)])
        frames, times, scores, alarming = rows.T
        if len(rows) < 2 or not np.array_equal(frames, np.arange(len(rows))) or not np.isfinite(rows).all():
            raise ValueError("rows are missing")
    except ValueError:
        raise InputError(path, "this is not a whole file of scores", "Score the video again") from None

    facts = folder.videos.get(path.stem, VideoFacts())
    anomalous = agreed(truths, path.stem, len(rows), facts.black_lead)
    counted = (frames > facts.black_lead) & ~flags_of(facts.fitted_on, len(rows))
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
