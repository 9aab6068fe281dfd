"""One way to fit, whichever the method."""

from collections.abc import Sequence

from xvad_engine.features.settings import Settings
from xvad_engine.observer import Observer
from xvad_engine.reference.amending import with_zones
from xvad_engine.reference.fitting import fit_paper
from xvad_engine.reference.full_fitting import fit_full
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Training
from xvad_engine.zones import Zone


def fit_model(
    settings: Settings,
    training: Sequence[Training],
    observer: Observer,
    *,
    false_alarms: float | None = None,
    zones: tuple[Zone, ...] = (),
    scan: bool = False,
) -> Model:
    """`training` comes from `in_order`, with features extracted under `settings`."""
    if settings.is_full:
        return with_zones(
            fit_full(settings, training, observer, false_alarms=false_alarms, zones=zones, scan=scan), zones
        )
    return with_zones(fit_paper(settings, training, observer), zones)
