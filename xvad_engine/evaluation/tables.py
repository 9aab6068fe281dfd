"""Tables, as spreadsheets save them: rows of text under a header that may stand below a title."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import time, timedelta
from typing import Generic, TypeVar

from charset_normalizer import from_bytes

from xvad_engine.errors import InputError
from xvad_engine.limits import TABLE_SIZE

T = TypeVar("T")
Rows = Iterator[tuple[str, list[str]]]  # where each is, such as "line 3", and its cells

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken
HEADER_WITHIN = 200  # rows
ODS_DURATION = r"PT([0-9]+)H([0-9]+)M([0-9.]+)S?"  # Calamine hands over one of a day or more as this text


@dataclass(frozen=True)
class Table(Generic[T]):
    columns: T
    width: int
    rows: Rows


def text_of(name: str, data: bytes) -> str:
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1, language_threshold=1)
    # Not the library's best guess, which takes a few Cyrillic names in UTF-8 for Windows-1252.
    found = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if found is None:
        raise InputError(name, "this is not text in a known encoding", "Save it as “CSV UTF-8”")
    return str(found)


def text_tables(name: str, text: str, understand: Callable[[list[str]], T | None]) -> list[Table[T]]:
    """One or none. `understand` tells the header from other rows."""
    for delimiter in ",;\t|":
        if table := _below_header(_lines(name, text, delimiter), understand):
            return [table]
    return []


def workbook_tables(name: str, data: bytes, understand: Callable[[list[str]], T | None]) -> list[Table[T]]:
    """One for each sheet that has the header."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(file := io.BytesIO(data)):
            TABLE_SIZE.check(name, sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {s: book.get_sheet_by_name(s).to_python(skip_empty_area=False) for s in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile):
        cause = "this is not a workbook, or it is damaged or locked"
        raise InputError(name, cause, "Save it again, with no password") from None
    tables = []
    for title, rows in sheets.items():
        texts = [(f"row {n} of “{title}”", [*map(_text, row)]) for n, row in enumerate(rows, 1)]
        tables.append(_below_header(iter(texts), understand))
    return [table for table in tables if table]


def _lines(name: str, text: str, delimiter: str) -> Rows:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            yield f"line {rows.line_num}", [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(name, f"this is not a CSV table ({error})", "Save it as “CSV UTF-8”") from None


def _below_header(rows: Rows, understand: Callable[[list[str]], T | None]) -> Table[T] | None:
    for _, (_, header) in zip(range(HEADER_WITHIN), rows, strict=False):
        if (columns := understand(header)) is not None:
            break
    else:
        return None
    padding = [""] * len(header)
    body = ((at, cells + padding[len(cells) :]) for at, cells in rows if any(cells) and cells != header)
    return Table(columns, len(header), body)


def _text(cell: object) -> str:
    """In a form that can be read in only one way."""
    if isinstance(cell, str) and (parts := re.fullmatch(ODS_DURATION, cell)):
        return ":".join(parts.groups())
    if isinstance(cell, timedelta) and cell >= timedelta():
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:09.6f}"
    if isinstance(cell, time):
        return cell.isoformat()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.6f}"
    return str(cell).strip()
