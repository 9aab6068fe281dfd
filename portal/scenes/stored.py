"""Reading what jobs have stored. What can't change any more is kept in memory for the next request."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from portal.scenes.models import Reference, Result, Video
from portal.scenes.originals import address_of
from portal.storage import open_stored, storage
from xvad_engine.archive import read_archive
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import Features
from xvad_engine.maps import Maps
from xvad_engine.trace import Trace
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import MOMENT_DTYPE
from xvad_engine.video.suffixes import ZIP_SUFFIX

if TYPE_CHECKING:
    from xvad_engine.reference.model import Model


def footage_of(video: Video, *, copy: bool = False) -> Footage:
    if copy:
        return Footage(video.name, storage.address(video.copy_file))
    return Footage(video.name, address_of(video), video.fps, video.suffix == ZIP_SUFFIX)


def model_of(reference: Reference, zone: str = "") -> "Model":
    """Return the reference's model. Its periods hold in `zone`, which by default is the scene's."""
    model = _model(reference.file, reference.created_at, str(reference))
    if model.schedule is None:
        return model
    return replace(model, schedule=replace(model.schedule, zone=zone or reference.period_zone))


def trace_of(result: Result) -> Trace:
    read = _trace.__wrapped__ if result.partial else _trace
    return read(result.file, _born(result))


def maps_of(result: Result, chunk: int) -> Maps:
    return _maps(result.maps_file(chunk), _born(result))


def _born(result: Result) -> object:
    return result.reference.created_at, str(result.basis)


@lru_cache(maxsize=8)
def features_in(file: str) -> Features:
    with open_stored(file) as content:
        return Features.read(content)


def timeline_of(video: Video) -> np.ndarray:
    """A moment for every frame that has been read so far, which may be none."""
    result = video.results.select_related("reference").order_by("partial").first()
    if result and not result.partial:
        return trace_of(result).timeline
    if extraction := video.extractions.first():
        return _timeline("features", tuple(extraction.files))
    if storage.exists(video.timeline_file):
        return _timeline("timeline", (video.timeline_file,))
    return trace_of(result).timeline if result else np.empty(0, MOMENT_DTYPE)


# Ids can come round again, as after restoring a backup, so `born` tells such files apart.
@lru_cache(maxsize=3)
def _model(file: str, born: object, name: str) -> "Model":
    from xvad_engine.reference.file import read_model  # slow to import, and most pages need no model

    try:
        with open_stored(file) as content:
            return read_model(name, content)
    except FileNotFoundError:
        raise InputError(name, "its file is missing", "Fit again") from None


@lru_cache(maxsize=6)
def _trace(file: str, born: object) -> Trace:
    with open_stored(file) as content:
        return Trace.read(content)


@lru_cache(maxsize=8)
def _maps(file: str, born: object) -> Maps:
    with open_stored(file) as content:
        return Maps.read(content)


@lru_cache(maxsize=6)
def _timeline(kind: str, files: tuple[str, ...]) -> np.ndarray:
    parts = []
    for file in files:
        with open_stored(file) as content:
            parts.append(read_archive(content, kind, ["timeline"])[0]["timeline"])
    return np.concatenate(parts)
