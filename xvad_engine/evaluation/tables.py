"""CSV tables, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from xvad_engine.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(path, "this is not UTF-8 text", "Save it as “CSV UTF-8”") from None


def read_table(path: Path, columns: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and its cells in these columns. The header may stand below a title."""
    text = read_text(path)
    try:
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for row in rows:
                header = [re.sub(r"[\s_-]+", "_", cell.strip().casefold()) for cell in row]
                if all(header.count(column) == 1 for column in columns):
                    places = [header.index(column) for column in columns]
                    for cells in rows:
                        if any(cell.strip() for cell in cells) and cells != row:
                            yield rows.line_num, [cells[i].strip() if i < len(cells) else "" for i in places]
                    return
    except csv.Error as error:
        raise InputError(path, f"this is not a CSV table ({error})", "Save it as “CSV UTF-8”") from None
    raise InputError(path, f"no row names the columns {', '.join(columns)}, once each", "Add that header")
