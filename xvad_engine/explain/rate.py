"""A file's own timing can be wrong, and then only its alarms show it."""

from collections.abc import Sequence

import numpy as np

from xvad_engine.reference.model import Model
from xvad_engine.trace import Trace

FASTER = 1.3  # times the training footage's rate
SEVERAL, ONE = 0.3, 0.8  # the share of its frames that alarm, if in several alarms or in one


def doubt_about_rate(name: str, model: Model, trace: Trace, causes: Sequence[str]) -> str:
    """A note, or nothing. `causes` has each alarm's; the paper's method names none, and alarms too often."""
    own, usual = _rate(trace.timeline), _rate(model.moments)
    fast = causes.count("speed")
    if not fast or not 0 < FASTER * usual < own or trace.alarms.mean() < (SEVERAL if fast > 1 else ONE):
        return ""
    return (
        f"{name}: it says that it runs at {own:.3g} frames a second, where the normal footage ran at "
        f"{usual:.3g}, and much of it alarms. If it plays too fast, state its true rate (fps)."
    )


def _rate(moments: np.ndarray) -> float:
    frames, seconds = np.diff(moments["frame"]), np.diff(moments["time"])
    return float(np.median(frames[seconds > 0] / seconds[seconds > 0])) if (seconds > 0).any() else 0.0
