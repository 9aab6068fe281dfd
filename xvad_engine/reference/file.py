"""The `.xvad` file. docs/formats.md describes it."""

from dataclasses import dataclass, field, replace
from typing import IO, Any
from zoneinfo import ZoneInfo

import msgspec
import numpy as np

from xvad_engine.archive import UNREADABLE, NewerFormatError, read_archive, write_archive
from xvad_engine.errors import InputError
from xvad_engine.features.settings import FULL_REVISION, PRECISIONS, Settings
from xvad_engine.limits import MIN_SIDE
from xvad_engine.options import FLOW_REVISIONS, METHODS
from xvad_engine.reference import full_file, paper_file
from xvad_engine.reference.model import FullModel, Model, PaperModel
from xvad_engine.reference.oddities import Oddity
from xvad_engine.reference.training import Segment
from xvad_engine.schedule import Schedule
from xvad_engine.video.frames import MOMENT_DTYPE
from xvad_engine.zones import Zone, check_zones


@dataclass(frozen=True)
class _Header:
    """The part that every method has."""

    method: str
    settings: Settings
    threshold: float
    segments: tuple[Segment, ...]
    zones: tuple[Zone, ...] = ()
    oddest: tuple[Oddity, ...] = ()
    schedule: Schedule | None = None
    lacking: dict[str, str] = field(default_factory=dict)
    period: str = ""


def write_model(model: Model, file: IO[bytes]) -> None:
    (arrays, meta), metas = _pack(model), []
    for number, (own_arrays, own_meta) in enumerate(map(_pack, model.periods)):
        arrays |= {f"period{number}.{name}": array for name, array in own_arrays.items()}
        metas.append(own_meta)
    write_archive(file, "reference", arrays, meta | {"periods": metas}, compress=model.settings.is_full)


def _pack(model: Model) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    assert isinstance(model, PaperModel | FullModel)
    arrays, own = paper_file.pack(model) if isinstance(model, PaperModel) else full_file.pack(model)
    header = _Header(**{name: getattr(model, name) for name in _Header.__dataclass_fields__})
    arrays |= {"moments": model.moments, "segment_ends": model.segment_ends}
    return arrays, msgspec.to_builtins(header) | msgspec.to_builtins(own)


def read_model(name: object, file: IO[bytes]) -> Model:
    try:
        arrays, meta = read_archive(file, "reference")
        header = msgspec.convert(meta, _Header)
        _check_supported(name, header)
        periods = tuple(
            _unpack(msgspec.convert(own, _Header), _within(arrays, f"period{number}."), own)
            for number, own in enumerate(meta.get("periods", []))
        )
        return _with_periods(_unpack(header, arrays, meta), periods)
    except NewerFormatError:
        raise InputError(name, "this reference was made by a newer X-VAD", "Upgrade, or fit again") from None
    except (*UNREADABLE, IndexError, AttributeError, msgspec.ValidationError):
        raise InputError(
            name, "this is not a reference file, or it is damaged", "Copy it again, or fit a new one"
        ) from None


def _within(arrays: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _with_periods(model: Model, periods: tuple[Model, ...]) -> Model:
    names = set(model.schedule.hours_a_week()) if model.schedule and ZoneInfo(model.schedule.zone) else set()
    if names != {*model.lacking, *(own.period for own in periods)} or any(
        own.settings != model.settings for own in periods
    ):
        raise ValueError("its periods disagree")
    return replace(model, periods=periods)


def _check_supported(name: object, header: _Header) -> None:
    settings = header.settings
    if header.method not in METHODS or FLOW_REVISIONS.get(settings.flow) != settings.flow_revision:
        needs = f"the {header.method} method on {settings.flow} flow, revision {settings.flow_revision}"
    elif settings.is_full and settings.revision != FULL_REVISION:
        needs = f"revision {settings.revision} of the full method"
    elif settings.precision not in ("", *PRECISIONS):
        needs = f"{settings.precision} precision"
    else:
        return
    remedy = "Use the X-VAD that made it, or fit again"
    raise InputError(name, f"it needs {needs}, which this installation lacks", remedy)


def _unpack(header: _Header, arrays: dict[str, np.ndarray], meta: Any) -> Model:
    settings, moments, ends = header.settings, arrays["moments"], arrays["segment_ends"]
    base = Model(
        moments=moments,
        segment_ends=ends,
        **{name: value for name, value in vars(header).items() if name != "method"},
    )
    check_zones(header.zones)
    if not (
        header.method == settings.method
        and min(settings.width, settings.height) >= MIN_SIDE
        and header.threshold > 0
        and moments.dtype == np.dtype(MOMENT_DTYPE)
        and ends.shape == (len(header.segments),)
        and ends[-1] == len(moments)
        and all(0 <= oddity.segment < len(ends) for oddity in header.oddest)
    ):
        raise ValueError("its arrays disagree")
    return (full_file if settings.is_full else paper_file).unpack(base, arrays, meta)
