"""One way to fit, whichever the method."""

from collections.abc import Sequence

from xvad_engine.features.settings import Settings
from xvad_engine.observer import Observer
from xvad_engine.reference.amending import with_zones
from xvad_engine.reference.fitting import fit_paper
from xvad_engine.reference.full_fitting import fit_full
from xvad_engine.reference.model import Model
from xvad_engine.reference.periods import fit_periods
from xvad_engine.reference.training import Training, require_enough
from xvad_engine.schedule import Schedule
from xvad_engine.zones import Zone


def fit_model(
    settings: Settings,
    training: Sequence[Training],
    observer: Observer,
    *,
    false_alarms: float | None = None,
    zones: tuple[Zone, ...] = (),
    schedule: Schedule | None = None,
    scan: bool = False,
) -> Model:
    """`training` comes from `in_order`, with features extracted under `settings`."""

    def fit(part: Sequence[Training], told: Observer) -> Model:
        require_enough({item.segment.sha256: item.segment.name for item in part}.values(), settings.method)
        if settings.is_full:
            return with_zones(
                fit_full(settings, part, told, false_alarms=false_alarms, zones=zones, scan=scan), zones
            )
        return with_zones(fit_paper(settings, part, told), zones)

    return fit_periods(fit, training, schedule, observer) if schedule else fit(training, observer)
