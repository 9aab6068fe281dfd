"""The `.xvad` file. docs/formats.md describes it."""

from dataclasses import dataclass
from typing import IO, Any

import msgspec
import numpy as np

from xvad_engine.archive import UNREADABLE, NewerFormatError, read_archive, write_archive
from xvad_engine.errors import InputError
from xvad_engine.features.settings import FULL_REVISION, Settings
from xvad_engine.limits import MIN_SIDE
from xvad_engine.options import FLOW_REVISIONS, METHODS
from xvad_engine.reference import full_file, paper_file
from xvad_engine.reference.model import FullModel, Model, PaperModel
from xvad_engine.reference.oddities import Oddity
from xvad_engine.reference.training import Segment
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


def write_model(model: Model, file: IO[bytes]) -> None:
    assert isinstance(model, PaperModel | FullModel)
    arrays, own = paper_file.pack(model) if isinstance(model, PaperModel) else full_file.pack(model)
    header = _Header(model.method, model.settings, model.threshold, model.segments, model.zones, model.oddest)
    arrays |= {"moments": model.moments, "segment_ends": model.segment_ends}
    meta = msgspec.to_builtins(header) | msgspec.to_builtins(own)
    write_archive(file, "reference", arrays, meta, compress=model.settings.is_full)


def read_model(name: object, file: IO[bytes]) -> Model:
    try:
        arrays, meta = read_archive(file, "reference")
        header = msgspec.convert(meta, _Header)
        _check_supported(name, header)
        return _unpack(header, arrays, meta)
    except NewerFormatError:
        raise InputError(name, "this reference was made by a newer X-VAD", "Upgrade, or fit again") from None
    except (*UNREADABLE, IndexError, AttributeError, msgspec.ValidationError):
        raise InputError(
            name, "this is not a reference file, or it is damaged", "Copy it again, or fit a new one"
        ) from None


def _check_supported(name: object, header: _Header) -> None:
    settings = header.settings
    if header.method not in METHODS or FLOW_REVISIONS.get(settings.flow) != settings.flow_revision:
        needs = f"the {header.method} method on {settings.flow} flow, revision {settings.flow_revision}"
    elif settings.is_full and settings.revision != FULL_REVISION:
        needs = f"revision {settings.revision} of the full method"
    else:
        return
    remedy = "Use the X-VAD that made it, or fit again"
    raise InputError(name, f"it needs {needs}, which this installation lacks", remedy)


def _unpack(header: _Header, arrays: dict[str, np.ndarray], meta: Any) -> Model:
    settings, moments, ends = header.settings, arrays["moments"], arrays["segment_ends"]
    base = Model(
        settings, header.threshold, header.segments, moments, ends, zones=header.zones, oddest=header.oddest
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
