"""The full method's channels: what each learns of normal, and the evidence that it finds against it.

What motion learns has a leading axis of folds. Row f has not seen fold f's blocks of time, and the last row
has seen everything. `barred` is a bit mask of the folds that a sample must not teach.
"""

import numpy as np

FOLDS = 8
WHOLE = -1


def taught(barred: int) -> np.ndarray:
    """Which rows a sample teaches."""
    return (barred >> np.arange(FOLDS + 1)) & 1 == 0
