"""How rare a score is, in words that claim no more than the normal footage shows."""

import re
from dataclasses import replace

from xvad_engine.durations import spoken
from xvad_engine.explain.records import Rarity, short
from xvad_engine.reference.model import FullModel

TOO_RARE = "too rare to measure in {length} of {footage}"
# Version 0.1.0 stored extrapolated figures in these words.
EXTRAPOLATED = re.compile(
    r".* (?P<footage>normal footage|footage like this), estimated from only (?P<length>.+)"
)


def rarity(model: FullModel, hours: float) -> Rarity:
    """Describe a score that is expected once in `hours`. More hours than the footage has only rank it."""
    footage = "footage like this" if model.blocks else "normal footage"
    if hours > model.tail.hours:
        return Rarity(short(hours), TOO_RARE.format(length=spoken(3600 * model.tail.hours), footage=footage))
    return Rarity(short(hours), f"about once in {spoken(3600 * hours)} of {footage}")


def reworded(stored: Rarity) -> Rarity:
    """Return a stored rarity as `rarity` would word it."""
    found = EXTRAPOLATED.fullmatch(stored.text)
    return replace(stored, text=TOO_RARE.format(**found.groupdict())) if found else stored
