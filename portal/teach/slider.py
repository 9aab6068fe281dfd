"""The sensitivity slider's stops: how many alarms each would leave, from the peaks of the present scores."""

import math
from bisect import bisect_left
from typing import TYPE_CHECKING, Any

from portal.review.models import Decision
from portal.review.ranking import raised_by
from portal.scenes.models import Purpose, Reference
from portal.scenes.stored import model_of
from xvad_engine.explain.records import CAUSES
from xvad_engine.options import FALSE_ALARMS
from xvad_engine.reference.sensitivity import count_false_alarms

if TYPE_CHECKING:
    from xvad_engine.reference.model import Model

RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 450, 600)


def stops(reference: Reference) -> dict[str, Any] | None:
    """None for the paper's method, whose threshold is fixed."""
    from xvad_engine.reference.amending import with_false_alarms  # slow to import

    model = model_of(reference)
    if (tail := getattr(model, "tail", None)) is None:
        return None
    alarms = list(raised_by(reference.pk).values_list("score", "rarity", "cause", "verdict"))
    misses = reference.results.filter(video__purpose=Purpose.TEST, video__binned_at=None).values_list(
        "near_misses", flat=True
    )
    # Trouble with the camera alarms at any threshold.
    # A period's scores are in units of its own, and compare by how rare they are.
    scores = [
        (math.inf if cause not in CAUSES else tail.score_at(1 / rarity) if model.periods else score, verdict)
        for score, rarity, cause, verdict in alarms
    ]
    peaks = sorted([*(score for score, _ in scores), *(peak for own in misses for peak in own)])
    confirmed = sorted(score for score, verdict in scores if verdict == Decision.CONFIRMED)
    thresholds: dict[float, float] = {rate: tail.threshold(rate) for rate in RATES}
    present = reference.recipe.false_alarms or float(
        f"{min(max(tail.per_hour(model.threshold), FALSE_ALARMS[0]), FALSE_ALARMS[1]):.2g}"
    )
    thresholds[present] = model.threshold
    listed = [
        {
            "rate": rate,
            "threshold": level,
            "alarms": len(peaks) - bisect_left(peaks, level),
            "lost": bisect_left(confirmed, level),
            "words": _words(with_false_alarms(model, rate), f"Aims for {count_false_alarms(rate)} an hour"),
        }
        for rate, level in sorted(thresholds.items())
    ]
    place = sorted(thresholds).index(present)
    listed[place] |= {"alarms": len(alarms), "lost": 0}
    if reference.recipe.false_alarms is None:  # nobody chose its rate
        listed[place]["words"] = _words(model, "The default")
    return {"stops": listed, "present": place, "last": len(listed) - 1}


def _words(model: "Model", setting: str) -> str:
    """Describe a stop: what it asks for, and what the footage shows that it gives."""
    from xvad_engine.reference.periods import overall_summary  # slow to import

    return f"{setting}, at a threshold of {model.threshold:.1f}. {overall_summary(model)}"
