"""Telling whether a glance shows the scene, by where its edges are and which way they run.

That survives dusk, infrared and most of a crowd, as brightness and colour don't.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

SAME = 0.2  # the correlation from which two pictures show one place; unrelated ones reach about 0.1
ALIKE = 0.6  # and from which they show it in the same light
CLEAR = 0.35  # a scene whose own glances agree less than this has too few edges to be recognised by
SLACK = 2  # pixels of a glance that the camera may sway
MOST_VIEWS = 6
COLOURLESS = 1.0


@dataclass(frozen=True)
class Match:
    view: int
    here: float  # the correlation in place, give or take the slack
    anywhere: float
    shift: tuple[int, int]  # of the best correlation, right and down
    sway: tuple[int, int]  # of the best one in place

    @property
    def is_shifted(self) -> bool:
        return self.anywhere > max(1.25 * SAME, 1.5 * self.here)

    @property
    def is_home(self) -> bool:
        return self.here >= SAME and not self.is_shifted


def gradients(glance: np.ndarray) -> np.ndarray:
    grey = cv2.GaussianBlur(cv2.cvtColor(glance.astype(np.float32), cv2.COLOR_RGB2GRAY), (3, 3), 0.6)
    return cv2.Sobel(grey, -1, 1, 0, scale=1 / 8) + 1j * cv2.Sobel(grey, -1, 0, 1, scale=1 / 8)


def edges(glance: np.ndarray) -> np.ndarray:
    """Complex, with the angle doubled so that light on dark equals dark on light."""
    gradient = gradients(glance)
    size = np.abs(gradient)
    field = gradient**2 / (size**2 + max(0.25, 0.5 * size.mean()) ** 2)
    parts = np.ascontiguousarray(field, np.complex64).view(np.float32).reshape(*field.shape, 2)
    field = (parts - cv2.blur(parts, (9, 9))).view(np.complex64)[..., 0]
    return field / (np.linalg.norm(field) + 1e-6)


def colourfulness(glance: np.ndarray) -> float:
    """Neither a tint over the whole picture, which some infrared has, nor one bright thing counts."""
    chroma = cv2.cvtColor(glance, cv2.COLOR_RGB2YCrCb)[::3, ::3, 1:].reshape(-1, 2).astype(np.float32)
    apart = np.sort(np.abs(chroma - np.sort(chroma, 0)[len(chroma) // 2]).sum(1))
    return float(apart[: int(0.85 * len(apart))].mean())


def changes_colour(one: float, other: float) -> bool:
    return min(one, other) < COLOURLESS and max(one, other) > 2.5 * min(one, other) + 0.8


class Matcher:
    def __init__(self, views: Sequence[np.ndarray]) -> None:
        self._spectra = np.fft.fft2([edges(view) for view in views]).conj()

    def match(self, glance: np.ndarray) -> Match:
        found = np.fft.fftshift(np.fft.ifft2(np.fft.fft2(edges(glance)) * self._spectra).real, (1, 2))
        y, x = found.shape[1] // 2, found.shape[2] // 2
        near = found[:, y - SLACK : y + SLACK + 1, x - SLACK : x + SLACK + 1]
        view, down, across = map(int, np.unravel_index(near.argmax(), near.shape))
        _, top, left = map(int, np.unravel_index(found.argmax(), found.shape))
        return Match(
            view, float(near.max()), float(found.max()), (left - x, top - y), (across - SLACK, down - SLACK)
        )


@dataclass(frozen=True)
class Views:
    """The empty scene, in each kind of light that training had."""

    images: np.ndarray
    origins: np.ndarray  # for each, the training moment most like it
    recognisable: bool


def learn_views(glances: np.ndarray, origins: np.ndarray) -> Views:
    """The commonest view and those that resemble it. Cuts, covers and other cameras are left over."""
    fields = np.array([edges(cv2.blur(glance, (3, 3))).ravel().view(np.float32) for glance in glances])
    colours = [colourfulness(glance) for glance in glances]
    likeness = fields @ fields.T
    np.fill_diagonal(likeness, 1)
    alike = (likeness > ALIKE) & ~np.array([[changes_colour(a, b) for a in colours] for b in colours])
    left = np.ones(len(glances), bool)
    groups: list[tuple[np.ndarray, int, np.ndarray]] = []
    while left.any():
        leader = int(((alike & left).sum(1) * left).argmax())
        members = left & alike[leader]
        left &= ~members
        if not groups or members.sum() >= max(3, len(glances) / 50):
            groups.append((np.median(glances[members], 0).astype(np.uint8), origins[leader], members))

    kept = groups[:1]
    while len(kept) < MOST_VIEWS:
        matcher = Matcher([image for image, *_ in kept])
        joins = [g for g in groups if not any(g is k for k in kept) and matcher.match(g[0]).is_home]
        if not joins:
            break
        kept.append(joins[0])
    matcher = Matcher([kept[0][0]])
    agreement = np.median([matcher.match(glance).here for glance in glances[kept[0][2]]])
    recognisable = bool(agreement >= CLEAR and kept[0][2].sum() > 1)
    return Views(np.array([g[0] for g in kept]), np.array([g[1] for g in kept], np.int32), recognisable)
