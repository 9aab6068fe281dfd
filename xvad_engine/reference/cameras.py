"""Naming training videos that show another place than the rest, for a method that can't tell."""

from collections.abc import Sequence

import cv2
import numpy as np

from xvad_engine import apart
from xvad_engine.channels.views import CLEAR, Matcher
from xvad_engine.errors import InputError
from xvad_engine.observer import Listener, Observer
from xvad_engine.video.footage import Footage

GLANCE, SECONDS = (96, 64), 1.0
CANDIDATES = 12  # for the commonest view, spread over the videos


def name_other_cameras(videos: Sequence[Footage], observer: Observer) -> None:
    seen = []
    for footage in videos:
        observer.progress(0)
        try:
            first, later = apart.ask(footage.name, _glances, Listener(), footage)
        except InputError:  # reading it whole says why
            continue
        if (matcher := Matcher([first])).match(later).here >= CLEAR:  # or else it has nothing to be known by
            seen.append((footage.name, matcher, later))
    candidates = seen[:: len(seen) // CANDIDATES + 1]
    others = [
        [name for name, _, glance in seen if not view.match(glance).is_home] for _, view, _ in candidates
    ]
    for name in min(others, key=len, default=[]):
        observer.note(
            f"{name}: it seems to come from another camera than the rest. Fit each camera by itself."
        )


def _glances(observer: Observer, footage: Footage) -> list[np.ndarray]:
    found: list[np.ndarray] = []
    for frame in footage.reader().frames(observer):
        found[1:] = [cv2.resize(frame.reduced(GLANCE[0]), GLANCE, interpolation=cv2.INTER_AREA)]
        if frame.moment.time >= SECONDS:
            break
    return [found[0], found[-1]]
