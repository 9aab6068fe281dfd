"""A frame number or a time, as people write them. What can't be read for certain gives None."""

import re
import unicodedata
from collections.abc import Collection

GROUPED = r"[1-9][0-9]{0,2}(?P<mark>[,.'’\s])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,3}"
SCIENTIFIC = r"[0-9](?:[.,][0-9]+)?[eE][+-]?0?[0-9]"
FRACTION = r"(?:[.,][0-9]+)?"
MISSING = r"(?i)|-|-1([.,]0+)?|n/?a|nan|nat|null|none|<na>|#n/a"


def plain(cell: str) -> str:
    """Return the cell in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell).casefold())


def is_missing(cell: str) -> bool:
    """Return whether the cell is empty, or holds what a data set or a program writes for no value."""
    return bool(re.fullmatch(MISSING, cell))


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
    """`h:mm:ss` or `m:ss`, with any fraction, in seconds. Days may stand before it, as pandas writes them."""
    days = 0
    if dated := re.fullmatch(r"([0-9]{1,3}) days?,? (.*)", cell):
        days = int(dated[1])
        cell = dated[2]
    if not re.fullmatch(rf"[0-9]{{1,4}}(:[0-5]?[0-9]){{1,2}}{FRACTION}", cell):
        return None
    parts = cell.replace(",", ".").split(":")
    return 86_400 * days + sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))


def may_be_minutes_and_seconds(cell: str) -> bool:
    """Return whether this is what a spreadsheet makes of a time that was typed as `m:ss`."""
    return bool(re.fullmatch(r"[0-9]+:[0-9]{2}:00(\.0+)?", cell))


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


def thousands_mark(cell: str) -> str:
    """Return the mark that this cell proves to separate thousands, by having a fraction as well."""
    found = re.fullmatch(rf"{GROUPED}(?!(?P=mark))[.,][0-9]+", cell)
    return found["mark"] if found else ""


def group_mark(cell: str) -> str:
    """Return the mark that separates this cell's thousands, if it is a whole number."""
    found = re.fullmatch(GROUPED, cell)
    return found["mark"] if found and not re.fullmatch(r"[0-9]+[.,]000", cell) else ""
