"""Alarms and annotations as tables, and one alarm as a page, a figure or a clip."""

import base64
import csv
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

import msgspec
import numpy as np

from portal.clock.zones import iso
from portal.review import deciding, discussion
from portal.review.models import Alarm, Annotation
from portal.review.nearest import source_of
from portal.review.subjects import with_own_scores
from portal.scenes import pictures
from portal.scenes.models import Video
from portal.scenes.stored import timeline_of, trace_of
from xvad_engine.errors import InputError
from xvad_engine.explain.figure import TRACE_POINTS, Figure, page, trace_panel

LEAD_SECONDS, CLIP_SECONDS = 2, 60
BOX = "left", "top", "right", "bottom"
SPAN = "video", "start_frame", "end_frame", "start_time", "end_time"
ALARM_COLUMNS = (
    *(
        "id",
        "scene",
        *SPAN,
        "peak_frame",
        "peak_time",
        "score",
        "rarity_hours",
        "cause",
        "sentence",
        "object",
    ),
    *("verdict", "assignee", "comments", "group", *BOX, "url", "started_at", "peaked_at", "ended_at"),
)
ANNOTATION_COLUMNS = ("id", *SPAN, "category", "note", *BOX, "author", "created_at", "started_at", "ended_at")
WHEN = "%Y-%m-%d %H:%M UTC"

Row = dict[str, Any]


def alarm_rows(alarms: Iterable[Alarm], site: str) -> Iterator[Row]:
    for a in alarms:
        values = (
            *(a.pk, a.video.scene.name, a.video.name, a.start_frame, a.end_frame, a.start_time, a.end_time),
            *(
                a.peak_frame,
                a.peak_time,
                a.score,
                a.rarity or None,
                a.cause,
                str(a),
                a.subject,
                a.verdict or None,
            ),
            *(a.assignee and a.assignee.email, a.comment_count, a.group, *a.box, site + a.get_absolute_url()),
            *map(iso, (a.started_at, a.peaked_at, a.ended_at)),
        )
        nested = {"trail": a.trail, "explanation": msgspec.to_builtins(a.explanation)}
        yield dict(zip(ALARM_COLUMNS, values, strict=True)) | nested


def annotation_rows(annotations: Iterable[Annotation]) -> Iterator[Row]:
    for a in annotations:
        times = timeline_of(a.video)["time"]
        start, end = (float(times[min(frame, len(times) - 1)]) for frame in (a.start_frame, a.end_frame))
        values = a.pk, a.video.name, a.start_frame, a.end_frame, start, end, a.category, a.note, *a.box
        more = a.author.email, a.created_at.isoformat(), iso(a.video.local(start)), iso(a.video.local(end))
        yield dict(zip(ANNOTATION_COLUMNS, (*values, *more), strict=True))


def as_csv(columns: tuple[str, ...], rows: Iterable[Row]) -> Iterator[str]:
    """With a byte-order mark, without which Excel garbles accents."""

    def line(cells: Iterable[object]) -> str:
        csv.writer(text := io.StringIO()).writerow(map(_inert, cells))
        return text.getvalue()

    yield "\ufeff" + line(columns)
    yield from (line(row[column] for column in columns) for row in rows)


def as_json(rows: Iterable[Row]) -> Iterator[str]:
    yield "["
    yield from (f"{',' if number else ''}\n{json.dumps(row)}" for number, row in enumerate(rows))
    yield "\n]\n"


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gains an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@＝＋－＠") else cell


def alarm_page(alarm: Alarm) -> IO[bytes]:
    frame, nearest = (
        jpeg and f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in _stills(alarm)
    )
    trace, comments = trace_of(alarm.result), discussion.threads(discussion.comments_on(alarm))
    sections = {
        "Discussion": [
            (f"{c.author}, {'in reply, ' if c.parent_id else ''}{c.created_at:{WHEN}}", c.text or "(deleted)")
            for thread in comments
            for c in thread.comments
        ],
        "History": [(f"{e.created_at:{WHEN}}", f"{e.author} {e}") for e in deciding.history(alarm)],
    }
    html = page(
        "report_alarm.html",
        title=_title(alarm),
        facts=[
            f"Verdict: {alarm.verdict or 'none yet'}",
            alarm.reference,
            f"SHA-256 of the video: {alarm.video.sha256}",
        ],
        alarm=alarm.record,
        figure=Figure(alarm.explanation, frame or None, nearest or None, alarm.found_objects),
        trace=trace_panel(trace, trace.outline(TRACE_POINTS), with_own_scores(alarm)),
        sections=sections,
    )
    return io.BytesIO(html.encode())


def alarm_figure(alarm: Alarm) -> IO[bytes]:
    from xvad_engine.explain.png import figure_png  # Matplotlib is slow to import

    frame, nearest = _stills(alarm)
    record = with_own_scores(alarm)
    return io.BytesIO(
        figure_png(_title(alarm), record, trace_of(alarm.result), frame, nearest, alarm.found_objects)
    )


def alarm_clip(alarm: Alarm) -> IO[bytes]:
    first, last = alarm.start_time - LEAD_SECONDS, alarm.end_time + LEAD_SECONDS
    start = float(np.clip(alarm.peak_time - CLIP_SECONDS / 2, first, max(first, last - CLIP_SECONDS)))
    return pictures.clip(alarm.video, start, min(last, start + CLIP_SECONDS))


def _title(alarm: Alarm) -> str:
    title = f"{alarm.video.scene}: {alarm.title}"
    if alarm.score > alarm.explanation.score:  # lists give the highest score of all its parts
        title += f", which reaches {alarm.score:.3f} in a later file"
    return title


def _stills(alarm: Alarm) -> tuple[bytes, bytes]:
    """Of its peak and of its nearest normal example; empty where the footage is gone."""

    def read(video: Video | None, frame: int) -> bytes:
        with suppress(InputError):
            if video:
                with pictures.still(video, frame) as file:
                    return file.read()
        return b""

    nearest = alarm.explanation.nearest_normal
    normal = read(source_of(alarm.video.scene_id, nearest.sha256), nearest.frame) if nearest else b""
    return read(alarm.video, alarm.peak_frame), normal
