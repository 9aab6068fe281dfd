"""What the Teach page shows of a reference."""

import math
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from portal.scenes.models import Reference, Video
from portal.scenes.pictures import loop_url
from portal.scenes.playback import is_counted
from portal.scenes.stored import model_of
from portal.teach.slider import stops
from xvad_engine.explain.figure import heat_colour
from xvad_engine.explain.records import CAUSES
from xvad_engine.features.settings import Box, Size, cell_box
from xvad_engine.reference.training import Segment


@dataclass(frozen=True)
class Shown:
    """A span of footage. It has no links if the footage is not here."""

    segment: Segment
    url: str = ""
    still: str = ""
    loop: str = ""


def learnt(reference: Reference, excluding: list[Segment], period: str = "") -> dict[str, Any]:
    """`excluding` has the spans that drafts are taking out of it."""
    from xvad_engine.explain.overview import overview  # slow to import

    whole = model_of(reference)
    model = whole.during(period)
    recipe = reference.recipe
    hashes = {segment.sha256 for segment in (*model.segments, *recipe.lessons, *recipe.excluded)}
    videos = {video.sha256: video for video in reference.scene.videos.filter(sha256__in=hashes)}
    cells, size = overview(model), (model.settings.width, model.settings.height)
    busiest, fastest = (
        max((getattr(cell, key) for cell in cells), default=1) for key in ("seconds", "speed")
    )
    backdrop = next(iter(videos.values()), None) or reference.scene.videos.first()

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
        "period": model.period,
        "size": size,
        "backdrop": reverse("still", args=[backdrop.pk, int(is_counted(backdrop))]) if backdrop else "",
        "cells": [
            {
                "learnt": cell,
                "outline": _outline(cell.box, size),
                "arrows": _arrows(cell.box, cell.headings, size),
                "coverage": heat_colour(math.log1p(cell.seconds) / math.log1p(busiest), solid=True),
                "speed": heat_colour(cell.speed / fastest, solid=True),
            }
            for cell in cells
        ],
        "busiest": busiest,
        "fastest": fastest,
        "covered": len(cells) / math.prod(model.settings.shape),
        "ignored": "".join(_outline(box, size) for box in ignored),
        "oddest": [
            (
                odd,
                shown(model.segments[odd.segment], odd.peak_frame, odd.box),
                CAUSES.get(odd.cause, ("", ""))[1],
                _outline(odd.box, size),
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
        "lapsed": [lesson for lesson in recipe.lessons if lesson not in whole.segments],
        "excluded": [shown(span) for span in recipe.excluded],
        "zones": recipe.zones,
        "stops": stops(reference),
    }


def _outline(box: Box, size: Size) -> str:
    """An SVG path, as is the next."""
    left, top, right, bottom = (edge * side for edge, side in zip(box, size * 2, strict=True))
    return f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"


def _arrows(box: Box, headings: tuple[float, ...], size: Size) -> str:
    middle, path = complex((box[0] + box[2]) * size[0], (box[1] + box[3]) * size[1]) / 2, ""
    for angle in map(math.radians, headings):
        ahead = 0.42 * (box[3] - box[1]) * size[1] * complex(math.cos(angle), math.sin(angle))
        tip = middle + ahead
        points = middle - ahead, tip, tip - ahead * (0.6 + 0.5j), tip, tip - ahead * (0.6 - 0.5j)
        path += "M" + "L".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)
    return path
