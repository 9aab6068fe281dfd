"""An alarm's look: a short vector, within 1 of that of any alarm with its cause that looks alike."""

import math

import numpy as np

from xvad_engine.channels.appearance import DIMENSIONS
from xvad_engine.explain.records import LOOK_UNIT, Explanation
from xvad_engine.happenings import Peak
from xvad_engine.reference.model import FullModel

# How much of each difference is too much by itself.
APPEARANCE, MIX, PACE = 1.08, 1.2, math.log(5)
PLACE = {"stay": 0.15, "place": 1.2, "direction": 2.0}  # of the picture; other causes are alike anywhere
PAPER_PROFILE, PAPER_PLACE = 0.8, 0.6
NEAR = 2.0  # cells around the peak, whose patches are the thing's


def paper_look(explanation: Explanation) -> bytes:
    z = np.array([deviation.z for deviation in explanation.descriptors])
    return _packed(_unit(z) / PAPER_PROFILE, _middle(explanation) / PAPER_PLACE)


def full_look(model: FullModel, peak: Peak, explanation: Explanation) -> bytes:
    looks, patches, cause = model.normal.looks, peak.reading.patches, explanation.cause
    appearance = np.zeros(DIMENSIONS)
    if len(patches) and cause != "stay":  # only what moves is described
        rows, columns = np.divmod(patches["patch"].astype(int), model.settings.patches[0])
        apart = np.hypot(2 * rows + 0.5 - peak.cell[0], 2 * columns + 0.5 - peak.cell[1])
        appearance = _unit(np.exp(-0.5 * (apart / NEAR) ** 2) @ looks.unit(patches["vector"]))
    pace = next((d.value / d.usual for d in explanation.descriptors if d.name == "speed" and d.value), 1)
    return _packed(
        appearance / APPEARANCE,
        _unit(peak.parts[:, *peak.cell]) / MIX,
        np.array([math.log(max(pace, 1)) / PACE]),
        _middle(explanation) / PLACE.get(cause, math.inf),
    )


def _middle(explanation: Explanation) -> np.ndarray:
    """Of the top cell, from the middle of the picture."""
    return np.reshape(explanation.cell_box(explanation.top_cells[0]), (2, 2)).mean(0) - 0.5


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-6)


def _packed(*parts: np.ndarray) -> bytes:
    return np.clip(np.rint(LOOK_UNIT * np.concatenate(parts)), -127, 127).astype(np.int8).tobytes()
