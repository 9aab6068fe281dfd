"""One or two references against one truth, on the same frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from portal.measure.labels import labelled
from portal.review.anchors import RIVAL, fit, with_origin
from portal.review.models import Annotation, Decision, Verdict
from portal.scenes.models import Purpose, Reference, Result, Scene, Video
from portal.scenes.stored import trace_of
from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Judged, figures, flags_of, roc

SOURCES = {"labels": "Uploaded labels", "verdicts": "The team's verdicts and annotations"}


@dataclass
class Comparison:
    videos: list[Video] = field(default_factory=list)  # those measured
    unscored: list[Video] = field(default_factory=list)  # by one of the references
    notes: list[str] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)  # for each reference; per video by its id
    curves: list[list[tuple[float, float]]] = field(default_factory=list)
    frames: int = 0  # in those videos, counted or not


def with_truth(scene: Scene, source: str) -> QuerySet[Video]:
    if source == "labels":
        return labelled(scene)
    judged, annotated = (Exists(work.objects.filter(video=OuterRef("pk"))) for work in (Verdict, Annotation))
    return scene.videos.filter(judged | annotated | Q(watched_by__isnull=False), purpose=Purpose.TEST)


def compare(scene: Scene, references: Sequence[Reference], source: str) -> Comparison:
    found, videos = Comparison(), list(with_truth(scene, source))
    whole = Result.objects.filter(reference__in=references, video__in=videos, partial=False)
    results = {(r.video_id, r.reference_id): r for r in whole.select_related("video", "reference")}
    judged: list[dict[str, Judged]] = [{} for _ in references]
    for video in videos:
        own = [result for reference in references if (result := results.get((video.pk, reference.pk)))]
        if len(own) < len(references):
            found.unscored.append(video)
            continue
        traces = [trace_of(result) for result in own]
        count = len(traces[0].scores)
        try:
            anomalous, known = _truth(video, traces[0].timeline["time"], source)
        except InputError as error:
            found.notes.append(str(error))
            continue
        counted = known & (np.arange(count) > video.black_lead) & ~_learnt_from(references, video, count)
        found.videos.append(video)
        found.frames += count - 1
        for by_video, result, trace in zip(judged, own, traces, strict=True):
            alarms = list(result.raised.values_list("start_frame", "end_frame"))
            by_video[str(video.pk)] = Judged(
                trace.timeline["time"], trace.scores, trace.alarms, anomalous, counted, alarms
            )
    if found.videos:
        found.figures, found.curves = [*map(figures, judged)], [roc(each.values()) for each in judged]
    return found


def _truth(video: Video, times: np.ndarray, source: str) -> tuple[np.ndarray, np.ndarray]:
    """Which frames are anomalous, and of which anything is known."""
    count = len(times)
    if source == "labels":
        return video.labels.flags(times, video.black_lead), np.ones(count, bool)
    verdicts = list(with_origin(video.verdicts.all()))
    standing = [
        v for n, v in enumerate(verdicts) if not any(_replaces(later, v) for later in verdicts[n + 1 :])
    ]
    real, normal, unsure = (
        flags_of(((v.start_frame, v.end_frame) for v in standing if v.decision == decision), count)
        for decision in (Decision.CONFIRMED, Decision.NORMAL, Decision.UNSURE)
    )
    real |= flags_of(video.annotations.values_list("start_frame", "end_frame"), count)
    return real, real | ((normal | (video.watched_by_id is not None)) & ~unsure)


def _replaces(later: Any, earlier: Any) -> bool:
    if later.made_in is not None and later.made_in == earlier.made_in:
        return bool(later.made_on_id == earlier.made_on_id)
    return fit(later, earlier) >= RIVAL


def _learnt_from(references: Sequence[Reference], video: Video, count: int) -> np.ndarray:
    spans: list[tuple[int, int | None]] = []
    for reference in references:
        spans += ((s.first_frame, s.last_frame) for s in reference.recipe.lessons if s.sha256 == video.sha256)
        # A scan scores each part of its footage without that part.
        if not reference.is_scan and any(video.sha256 == fitted["sha256"] for fitted in reference.footage):
            spans.append((0, None))
    return flags_of(spans, count)
