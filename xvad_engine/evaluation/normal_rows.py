"""The ways in which a row of a label table says that its span is normal."""

from collections.abc import Callable
from contextlib import suppress

from xvad_engine.evaluation.cells import plain

# Words are compared in lower case, without spaces or punctuation.
NORMAL_WORDS = {
    *("normal", "none", "noanomaly", "nonanomalous", "notanomalous", "negative"),
    *("falsealarm", "falsepositive", "dismissed"),
}
# A spreadsheet writes its truth values to a CSV in its own language.
NO_WORDS = {"no", "n", "false", "f", "nein", "non", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь"}
YES_WORDS = {
    *("yes", "y", "true", "t", "ja", "oui"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина"),
}


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return None


def _names_normal(cell: str) -> bool:
    return plain(cell) in NORMAL_WORDS


def _says_no(cell: str) -> bool:
    return _number(cell) == 0 or plain(cell) in NO_WORDS or _names_normal(cell)


def _says_yes(cell: str) -> bool:
    return _number(cell) == 1 or plain(cell) in YES_WORDS or _names_normal(cell)


# A pattern for a column's header, and what tells that a cell below it means normal.
TESTS: dict[str, Callable[[str], bool]] = {
    "category|class|type|kind|event|verdict|status": _names_normal,  # class 0 is a class like any other
    "labels?|groundtruth|gt|(is|has)?(anomaly|anomalous|abnormal)(label|flag)?": _says_no,
    "(is)?normal": _says_yes,
}
