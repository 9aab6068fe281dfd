"""A table of spans: a row for each happening, with its video, its start and its end."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from xvad_engine.errors import InputError
from xvad_engine.evaluation import cells, normal_rows
from xvad_engine.evaluation.names import Names
from xvad_engine.evaluation.tables import Table
from xvad_engine.evaluation.truth import SPREADSHEET_TIMES, Truth
from xvad_engine.observer import Observer

# Headers are compared in lower case, without spaces or punctuation. The earlier pattern wins.
VIDEO = "video(name|file|filename|path)?", "(file|clip|recording)(name|path)?", "(video|clip)id", "name|path"
SIDES = "start|begin|from|first", "end|stop|to|until|last"
UNITS = {
    "frames": "frames?(no|number|index|idx)?",
    "seconds": "time(stamp)?|(time)?(in)?(s|secs?|seconds?|h{0,2}m{1,2}ss)",
    "ms": "(time)?(in)?(ms|milliseconds?)",
    "minutes": "(time)?(in)?(mins?|minutes?)",
    "": "",
}
SECONDS = {"seconds": 1.0, "ms": 0.001, "minutes": 60.0}
HEADER = "Add a header such as video,start_frame,end_frame or video,start_seconds,end_seconds"


@dataclass(frozen=True)
class Columns:
    video: int | None
    ends: tuple[int, int]
    unit: str
    normal: dict[int, Callable[[str], bool]]  # for each of these columns, whether a cell means normal
    twice: bool  # it has more than one start or end


@dataclass(frozen=True)
class _Row:
    at: str
    ends: tuple[str, str]
    unit: str


@dataclass(frozen=True)
class _Marks:
    """What a table's plain cells show its unclear ones to mean."""

    decimal: set[str]
    grouping: set[str]  # if the cells are frames
    thousands: set[str]  # even if they may have fractions


def columns_of(header: list[str]) -> Columns | None:
    plain = [cells.plain(cell) for cell in header]

    def called(pattern: str) -> list[int]:
        return [place for place, name in enumerate(plain) if re.fullmatch(pattern, name)]

    for unit, words in UNITS.items():
        starts, ends = (called(rf"(({side})\d?({words})|({words})({side}))\d?") for side in SIDES)
        if starts and ends:
            videos = next(filter(None, map(called, VIDEO)), [])
            normal = {place: test for pattern, test in normal_rows.TESTS.items() for place in called(pattern)}
            twice = bool(starts[1:] or ends[1:] or videos[1:])
            return Columns(videos[0] if videos else None, (starts[0], ends[0]), unit, normal, twice)
    return None


def read_spans(
    name: str, tables: Sequence[Table[Columns]], names: Names, observer: Observer
) -> dict[str, Truth]:
    """By each video, or by the name in the table where no video has it."""
    named: dict[str, list[_Row]] = defaultdict(list)
    normal = 0
    for table in tables:
        columns = table.columns
        if columns.twice:
            cause = "its header has more than one column for a span's video, start or end"
            raise InputError(name, cause, "Keep one of each, and give each span a row of its own")
        for at, row in table.rows:
            video = _sole_video(name, names) if columns.video is None else row[columns.video]
            start, end = (unicodedata.normalize("NFKC", row[place]) for place in columns.ends)
            ends = start, end
            if row[0].startswith("#") and not any(map(str.isdecimal, "".join(ends))):
                continue
            if any(row[table.width :]):
                cause = f"{at} has more cells than the header, as if a comma had split one"
                raise InputError(name, cause, "Put that cell in quotes, or use a decimal point")
            if not video:
                raise InputError(name, f"{at} names no video", "Give the video's name in every row")
            is_normal = any(test(row[place]) for place, test in columns.normal.items())
            has_span = not all(map(cells.is_missing, ends))
            normal += is_normal and has_span
            named[video] += [_Row(at, ends, columns.unit)] if has_span and not is_normal else []
    if not named:
        raise InputError(
            name, "the table has no rows", "Add one for each happening, or for a video with none"
        )
    if normal:
        observer.note(f"{name}: it calls {normal} of its spans normal, so those are no happenings.")

    written = [end for rows in named.values() for row in rows for end in row.ends]
    if written and all(map(cells.may_be_minutes_and_seconds, written)):
        observer.note(f"{name}: all its times are whole minutes. {SPREADSHEET_TIMES}.")

    by_video: dict[str, list[_Row]] = defaultdict(list)
    for video, key in names.match_all(named).items():
        by_video[key or video] += named[video]
    marks = _Marks(
        decimal={cells.decimal_mark(end) for end in written},
        grouping={cells.group_mark(end) for end in written},
        thousands={cells.thousands_mark(end) for end in written},
    )
    return {video: _truth(name, rows, marks) for video, rows in by_video.items()}


def _sole_video(name: str, names: Names) -> str:
    """A table with no column for it is about the video that it is named after, or else the only one."""
    stem = PurePath(name).stem
    if key := names.match(stem) or names.match(re.sub(r"(?i)[\W_]*(labels?|annotations?|gt)$", "", stem)):
        return key
    if len(names.videos) > 1:
        raise InputError(name, "no column says which video a span is in", "Add one called video")
    return next(iter(names.videos), stem)


def _truth(name: str, rows: list[_Row], marks: _Marks) -> Truth:
    frames, seconds, doubts = [], [], []
    for row in rows:
        start, end = (_value(name, row, cell, marks) for cell in row.ends)
        if start > end:
            cause = f"{row.at} ends, at {row.ends[1]}, before it starts, at {row.ends[0]}"
            raise InputError(name, cause, "Give the earlier one first")
        if row.unit == "frames":
            frames.append((int(start), int(end)))
            continue
        seconds.append((start, end))
        for cell, value in zip(row.ends, (start, end), strict=True):
            if cells.may_be_thousands(cell) and cell[-4] not in marks.decimal | marks.thousands:
                doubts.append((1000 * value, f"“{cell}” in {row.at}"))
    return Truth(name, tuple(frames), seconds=tuple(seconds), doubt=max(doubts, default=None))


def _value(name: str, row: _Row, cell: str, marks: _Marks) -> float:
    """A frame, or seconds."""
    if row.unit == "frames":
        if (frame := cells.frame_number(cell, marks.grouping - marks.decimal)) is None:
            remedy = "Give whole numbers from 0, with no separator"
            raise InputError(name, f"{row.at} has “{cell}” for a frame", remedy)
        return frame
    if (time := cells.clock_time(cell)) is not None:
        return time
    if row.unit in ("", "seconds") and (said := re.fullmatch(r"(?i)(.*?)\s*(s|secs?|seconds?)", cell)):
        cell, row = said[1], _Row(row.at, row.ends, "seconds")
    if cells.may_be_thousands(cell) and cell[-4] in marks.thousands - marks.decimal:
        cell = cell[:-4] + cell[-3:]
    if (value := cells.amount(cell)) is None:
        remedy = "Give seconds or h:mm:ss, counted from the video's first frame"
        raise InputError(name, f"{row.at} has “{cell}” for a time", remedy)
    if not row.unit:
        cause = f"“{cell}” in {row.at} could be a frame or a number of seconds"
        raise InputError(
            name, cause, "Call the columns start_frame and end_frame, or start_seconds and end_seconds"
        )
    return value * SECONDS[row.unit]
