"""Video in, explained alarms out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xvad_engine.api import Reference, label
    from xvad_engine.errors import InputError
    from xvad_engine.evaluation.ablation import ablate
    from xvad_engine.evaluation.metrics import evaluate
    from xvad_engine.fits import fit, scan

__all__ = ["InputError", "Reference", "ablate", "evaluate", "fit", "label", "scan"]

_HOMES = {
    "InputError": "errors",
    "Reference": "api",
    "ablate": "evaluation.ablation",
    "evaluate": "evaluation.metrics",
    "fit": "fits",
    "label": "api",
    "scan": "fits",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: Numba and OpenCV take a second to import, and most callers need neither.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
