"""The footage just before a video, on that video's timeline, so that a search can run up to its start."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from xvad_engine.features.chunk import Features, FullFeatures
from xvad_engine.features.settings import Settings

# The full method's must outlast a stay, so that a thing left earlier has become background again.
FULL_SECONDS, PAPER_SECONDS = 180.0, 5.0
SEAM_SECONDS = 2.0  # names give whole seconds, so a gap this short may be none
FRAME_SECONDS = 0.04

F = TypeVar("F", bound=Features)


@dataclass(frozen=True)
class Lead:
    chunks: tuple[Features, ...] = ()  # their frames and times are below zero
    seamless: bool = False  # the video carries straight on from them


def lead_seconds(settings: Settings) -> float:
    return FULL_SECONDS if settings.is_full else PAPER_SECONDS


def lead_of(earlier: Iterable[tuple[float, Iterable[Features]]], seconds: float) -> Lead:
    """Each earlier video's start, in seconds from this one's, and its chunks. Both go from last to first."""
    chunks: list[Features] = []
    seamless, frame, until = False, 0, 0.0
    for offset, own in earlier:
        shift = None
        for chunk in own:
            if seconds <= 0:
                break
            if shift is None:  # what the next video repeats is left to that one
                if not len(before := chunk.timeline[chunk.timeline["time"] + offset < until - 1e-3]):
                    continue
                chunk, times = chunk.between(0, before["frame"][-1]), before["time"]
                if until - offset - times[-1] <= SEAM_SECONDS:
                    offset = (
                        until - times[-1] - (np.median(np.diff(times)) if len(times) > 1 else FRAME_SECONDS)
                    )
                    seamless |= not chunks
                    chunks[:1] = map(unbroken, chunks[:1])
                shift, until = frame - 1 - int(before["frame"][-1]), times[-1] + offset
            chunks.insert(0, _shifted(chunk, shift, offset))
            frame, first = chunks[0].timeline[0].item()[:2]
            seconds, until = seconds - (until - first), first
    return Lead(tuple(chunks), seamless)


def unbroken(first: F) -> F:
    """A video's first chunk, as if no gap came before it."""
    if not isinstance(first, FullFeatures):
        return first
    soon = (np.arange(len(first.opens_run)) == 0) & (
        first.moments["time"] < first.timeline["time"][0] + SEAM_SECONDS
    )
    return replace(first, opens_run=first.opens_run & ~soon)


def _shifted(chunk: Features, frames: int, seconds: float) -> Features:
    tables = {name: getattr(chunk, name).copy() for name in ("timeline", *chunk.SPARSE)}
    for table in tables.values():
        table["frame"] += frames
    tables["timeline"]["time"] += seconds
    return replace(chunk, **tables)
