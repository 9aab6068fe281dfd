"""What the Teach page shows of a reference."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from portal.review.models import Decision
from portal.review.ranking import raised_by
from portal.scenes.models import Reference, Video
from portal.scenes.pictures import loop_url
from portal.scenes.playback import is_counted
from portal.scenes.stored import model_of
from xvad_engine.explain.figure import heat_colour
from xvad_engine.explain.records import CAUSES
from xvad_engine.features.settings import cell_box
from xvad_engine.reference.training import Segment

if TYPE_CHECKING:
    from xvad_engine.reference.model import Model

RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 450, 600)


@dataclass(frozen=True)
class Shown:
    """A span of footage. It has no links if the footage is not here."""

    segment: Segment
    url: str = ""
    still: str = ""
    loop: str = ""


def learnt(reference: Reference, excluding: list[Segment]) -> dict[str, Any]:
    """`excluding` has the spans that drafts are taking out of it."""
    from xvad_engine.explain.overview import overview  # slow to import

    model, recipe = model_of(reference), reference.recipe
    hashes = {segment.sha256 for segment in (*model.segments, *recipe.lessons, *recipe.excluded)}
    videos = {video.sha256: video for video in reference.scene.videos.filter(sha256__in=hashes)}
    cells, (width, height) = overview(model), (model.settings.width, model.settings.height)
    busiest, fastest = (
        max((getattr(cell, key) for cell in cells), default=1) for key in ("seconds", "speed")
    )
    backdrop = next(iter(videos.values()), None) or reference.scene.videos.first()

    def rectangle(box: tuple[float, ...]) -> str:
        return "M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}Z".format(
            *(a * b for a, b in zip((*box, box[0]), (width, height) * 2 + (width,), strict=True))
        )

    def arrows(box: tuple[float, ...], headings: tuple[float, ...]) -> str:
        middle, path = complex((box[0] + box[2]) * width, (box[1] + box[3]) * height) / 2, ""
        for angle in map(math.radians, headings):
            ahead = 0.42 * (box[3] - box[1]) * height * complex(math.cos(angle), math.sin(angle))
            tip = middle + ahead
            points = middle - ahead, tip, tip - ahead * (0.6 + 0.5j), tip, tip - ahead * (0.6 - 0.5j)
            path += "M" + "L".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)
        return path

    def shown(segment: Segment, frame: int | None = None, box: Any = None) -> Shown:
        video: Video | None = videos.get(segment.sha256)
        if video is None:
            return Shown(segment)
        url = f"{video.get_absolute_url()}?frame={segment.first_frame if frame is None else frame}"
        if frame is None or not is_counted(video):
            return Shown(segment, url)
        return Shown(segment, url, reverse("still", args=[video.pk, frame]), loop_url(video.pk, frame, box))

    ignored = [
        cell_box(model.settings.grid, int(c), model.settings.shape)
        for c in model.ignored.ravel().nonzero()[0]
    ]
    return {
        "size": (width, height),
        "backdrop": reverse("still", args=[backdrop.pk, int(is_counted(backdrop))]) if backdrop else "",
        "cells": [
            {
                "learnt": cell,
                "outline": rectangle(cell.box),
                "arrows": arrows(cell.box, cell.headings),
                "coverage": heat_colour(math.log1p(cell.seconds) / math.log1p(busiest), solid=True),
                "speed": heat_colour(cell.speed / fastest, solid=True),
            }
            for cell in cells
        ],
        "busiest": busiest,
        "fastest": fastest,
        "covered": len(cells) / math.prod(model.settings.shape),
        "ignored": "".join(map(rectangle, ignored)),
        "oddest": [
            (
                odd,
                shown(model.segments[odd.segment], odd.peak_frame, odd.box),
                CAUSES.get(odd.cause, ("", ""))[1],
                rectangle(odd.box),
            )
            for odd in model.oddest
        ],
        "excluding": [
            index
            for index, odd in enumerate(model.oddest)
            if any(
                (s.sha256, s.first_frame) == (model.segments[odd.segment].sha256, odd.first_frame)
                for s in excluding
            )
        ],
        "lessons": [shown(lesson) for lesson in recipe.lessons],
        "excluded": [shown(span) for span in recipe.excluded],
        "zones": recipe.zones,
        "stops": _stops(reference, model),
    }


def _stops(reference: Reference, model: "Model") -> dict[str, Any] | None:
    """The slider's: how many alarms each rate would leave, from the peaks of the present scores."""
    if (tail := getattr(model, "tail", None)) is None:
        return None
    alarms = list(raised_by(reference.pk).values_list("score", "cause", "verdict"))
    misses = reference.results.filter(video__purpose="test").values_list("near_misses", flat=True)
    # Trouble with the camera alarms at any threshold.
    scores = [(score if cause in CAUSES else math.inf, verdict) for score, cause, verdict in alarms]
    peaks = sorted([*(score for score, _ in scores), *(peak for own in misses for peak in own)])
    confirmed = sorted(score for score, verdict in scores if verdict == Decision.CONFIRMED)
    thresholds: dict[float, float] = {rate: tail.threshold(rate) for rate in RATES}
    present = reference.recipe.false_alarms or float(
        f"{min(max(tail.per_hour(model.threshold), 0.001), 600):.2g}"
    )
    thresholds[present] = model.threshold
    stops = [
        {
            "rate": rate,
            "threshold": level,
            "alarms": len(peaks) - bisect_left(peaks, level),
            "lost": bisect_left(confirmed, level),
        }
        for rate, level in sorted(thresholds.items())
    ]
    return {"stops": stops, "present": sorted(thresholds).index(present), "last": len(stops) - 1}
