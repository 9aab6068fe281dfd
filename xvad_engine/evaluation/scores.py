"""Reading a video's file of scores, which `xvad score` or another program wrote."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.evaluation.tables import text_of, text_tables

COLUMNS = "frame", "time", "score", "alarm"
LAYOUT = (
    f"Give the columns {','.join(COLUMNS)}, with a row for each frame from 1 on, "
    "times in seconds, and 0 or 1 for the alarm"
)


def read_scores(path: Path) -> np.ndarray:
    """Return a row of `COLUMNS` for each frame. The first frame has no score, so its row is zeros."""
    tables = text_tables(path.name, text_of(path.name, path.read_bytes()), _header)
    header = tables[0].columns if tables else []
    if lacking := [column for column in COLUMNS if column not in header]:
        raise InputError(path, f"this file of scores has no column called {' or '.join(lacking)}", LAYOUT)
    places = {column: header.index(column) for column in COLUMNS}
    rows = [[0.0] * len(COLUMNS)]
    for at, cells in tables[0].rows:
        row = [_number(path, at, column, cells[place]) for column, place in places.items()]
        if row[0] != len(rows):
            raise InputError(path, f"{at} has frame {row[0]:.15g} where frame {len(rows)} belongs", LAYOUT)
        rows.append(row)
    if len(rows) < 2:
        raise InputError(path, "this file of scores has no rows", LAYOUT)
    return np.array(rows)


def _header(row: list[str]) -> list[str] | None:
    names = [name.casefold() for name in row]
    return names if set(names) & set(COLUMNS) else None


def _number(path: Path, at: str, column: str, cell: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(cell)):
            return number
    raise InputError(path, f"{at} has “{cell}” under {column}", LAYOUT)
