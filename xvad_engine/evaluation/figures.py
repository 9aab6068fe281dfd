"""Scores and alarms against what was really there: AUROC, rates, happenings caught and false alarms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

ROC_POINTS = 200

Span = tuple[int, int]  # of frames, inclusive


@dataclass(frozen=True)
class Judged:
    """One video. The arrays have an entry for every frame."""

    times: np.ndarray
    scores: np.ndarray
    alarming: np.ndarray
    anomalous: np.ndarray
    counted: np.ndarray  # not the first, nor any that the reference learnt from or that nobody has judged
    alarms: Sequence[Span]


def flags_of(spans: Iterable[tuple[int, int | None]], count: int) -> np.ndarray:
    flags = np.zeros(count, bool)
    for first, last in spans:
        flags[first : None if last is None else last + 1] = True
    return flags


def spans_of(flags: np.ndarray) -> list[Span]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(first, stop - 1) for first, stop in edges.tolist()]


def auroc(scores: np.ndarray, anomalous: np.ndarray) -> float | None:
    """Equation 12, with half credit for ties. None unless both kinds of frame are present."""
    normal, positive = np.sort(scores[~anomalous]), scores[anomalous]
    if not normal.size or not positive.size:
        return None
    halves = (
        np.searchsorted(normal, positive, "left").sum() + np.searchsorted(normal, positive, "right").sum()
    )
    return int(halves) / (2 * normal.size * positive.size)


def roc(videos: Iterable[Judged]) -> list[tuple[float, float]]:
    """False and true positive rates, from (0, 0) to (1, 1). Empty unless both kinds of frame are present."""
    scores, anomalous = _pooled(list(videos), "scores", "anomalous")
    normal, positive = np.sort(scores[~anomalous]), np.sort(scores[anomalous])
    if not normal.size or not positive.size:
        return []
    shares = np.linspace(0, 1, ROC_POINTS // 2)
    levels = np.unique([np.quantile(kind, shares, method="lower") for kind in (normal, positive)])[::-1]
    # Just above each level and then at it, so that tied scores are one straight stretch.
    rates = [
        np.column_stack(
            [1 - np.searchsorted(kind, levels, side) / len(kind) for side in ("right", "left")]
        ).ravel()
        for kind in (normal, positive)
    ]
    return list(dict.fromkeys(zip(rates[0].tolist(), rates[1].tolist(), strict=True)))


def figures(videos: Mapping[str, Judged]) -> dict[str, Any]:
    per_video = {name: _figures([judged]) for name, judged in videos.items()}
    pooled = _figures(list(videos.values()))
    defined = [own["auroc"] for own in per_video.values() if own["auroc"] is not None]
    return {
        "micro_auroc": pooled.pop("auroc"),
        "macro_auroc": _mean(np.array(defined)),
        **pooled,
        "videos": per_video,
    }


def _figures(videos: Sequence[Judged]) -> dict[str, Any]:
    scores, alarming, anomalous = _pooled(videos, "scores", "alarming", "anomalous")
    caught, false_alarms, seconds = list[bool](), 0, 0.0
    for video in videos:
        raised, real = flags_of(video.alarms, len(video.scores)), video.anomalous
        happenings = (slice(first, last + 1) for first, last in spans_of(real))
        caught += (bool(raised[span].any()) for span in happenings if video.counted[span].any())
        alarms = (slice(first, last + 1) for first, last in video.alarms)
        false_alarms += sum(bool(video.counted[span].any() and not real[span].any()) for span in alarms)
        intervals = np.diff(video.times, prepend=video.times[0])
        # A gap in the recording is no footage.
        seconds += float(np.minimum(intervals, 4 * np.median(intervals[1:]))[video.counted & ~real].sum())
    return {
        "auroc": auroc(scores, anomalous),
        "tpr": _mean(alarming[anomalous]),
        "fpr": _mean(alarming[~anomalous]),
        "frames": len(scores),
        "anomalous_frames": int(anomalous.sum()),
        "happenings": len(caught),
        "happenings_caught": sum(caught),
        "false_alarms": false_alarms,
        "false_alarms_per_hour": 3600 * false_alarms / seconds if seconds else None,
    }


def _pooled(videos: Sequence[Judged], *names: str) -> list[np.ndarray]:
    return [np.concatenate([getattr(video, name)[video.counted] for video in videos]) for name in names]


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if values.size else None
