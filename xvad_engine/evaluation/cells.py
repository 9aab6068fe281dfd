"""A frame number or a time, as people write them. What can't be read for certain gives None."""

import re
from collections.abc import Collection

GROUPED = r"[1-9][0-9]{0,2}(?P<mark>[,.'’\s])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,3}"
SCIENTIFIC = r"[0-9](?:[.,][0-9]+)?[eE][+-]?0?[0-9]"
FRACTION = r"(?:[.,][0-9]+)?"


def frame_number(cell: str, grouping: Collection[str] = ()) -> int | None:
    """12, 12.0, 12,00, 1.2e+01 and 1,234 pass. 1.000 does only if `grouping` has its mark."""
    if re.fullmatch(r"[0-9]{1,15}([.,](0{1,2}|0{4,}))?|(0|[0-9]{4,15})[.,]000", cell) or re.fullmatch(
        SCIENTIFIC, cell
    ):
        value = float(cell.replace(",", "."))
        return int(value) if value.is_integer() else None
    if re.fullmatch(GROUPED, cell) and (group_mark(cell) or cell[-4] in grouping):
        return int(re.sub(r"\D", "", cell))
    return None


def clock_time(cell: str) -> float | None:
    """`h:mm:ss` or `m:ss`, with any fraction, in seconds."""
    if not re.fullmatch(rf"[0-9]{{1,4}}(:[0-5]?[0-9]){{1,2}}{FRACTION}", cell):
        return None
    parts = cell.replace(",", ".").split(":")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))


def amount(cell: str) -> float | None:
    """1,234 is read as a fraction; see `may_be_thousands`."""
    if re.fullmatch(rf"[0-9]{{1,12}}{FRACTION}|[.,][0-9]+|{SCIENTIFIC}", cell):
        return float(cell.replace(",", "."))
    if grouped := re.fullmatch(rf"(?P<whole>{GROUPED})(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?", cell):
        return float(re.sub(r"\D", "", grouped["whole"]) + "." + (grouped["fraction"] or "0"))
    return None


def may_be_thousands(cell: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", cell))


def decimal_mark(cell: str) -> str:
    """The one that this cell shows its table to use, if it does."""
    found = re.fullmatch(r"[0-9:]*([.,])[0-9]+", cell)
    return found[1] if found and not may_be_thousands(cell) else ""


def group_mark(cell: str) -> str:
    """Likewise, if this cell is a whole number."""
    found = re.fullmatch(GROUPED, cell)
    return found["mark"] if found and not re.fullmatch(r"[0-9]+[.,]000", cell) else ""
