"""Widening normal by one happening.

One example would vanish in the statistics of hours of footage, so it sets limits instead: near its path, for
the causes that it raised, anything up to what it did and a little more is normal.
"""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from xvad_engine.channels import WHOLE
from xvad_engine.channels.appearance import TAUGHT_LOOK
from xvad_engine.channels.learning import EXAMPLE
from xvad_engine.channels.motion import CRAWL, HEADINGS, Traffic, polar
from xvad_engine.channels.stillness import ABSORB_SECONDS, Stays
from xvad_engine.channels.watch import Normal
from xvad_engine.features.chunk import MOTION, Sample
from xvad_engine.features.settings import Size
from xvad_engine.trail import Trail, boxes_at

SLACK = 1.0  # cells around the trail's box that belong to the thing
REACH = {"speed": 12.0, "direction": 4.0, "place": 4.0, "stay": 3.0}  # cells from its path, and FADE more
FADE = 2.0
FASTER = 1.3  # than the example, that another of its kind may go
TOP_SPEED = 0.9  # the quantile of the example's speeds that counts
OWN_WAY = 0.005  # of the example's movement, for a heading to be one of its own
STRAIGHT = 0.7  # its mean velocity over its mean speed, from which it keeps to a line
PLAIN = 0.15  # the weight from which a cell's motion is the thing's


def teach(
    normal: Normal, cells: Size, samples: Iterable[Sample], trail: Trail, causes: tuple[str, ...], origin: int
) -> tuple[Normal, np.ndarray]:
    """The wider normal, and new examples of motion. The samples become training moments from `origin` on."""
    visited, moved, looks, examples = np.zeros(cells[::-1], bool), [np.empty(0, MOTION)], [], []
    last = origin
    for last, sample in enumerate(samples, origin):
        inside = _inside(trail, sample.moment.frame, cells)
        visited |= inside
        moving = sample.motion[inside.flat[sample.motion["cell"]] & (sample.motion["weight"] > PLAIN)]
        patches = sample.patches[
            inside.reshape(len(inside) // 2, 2, -1, 2).any((1, 3)).flat[sample.patches["patch"]]
        ]
        moved.append(moving)
        examples.append(_rows(EXAMPLE, moving, ("cell", "velocity"), last))
        looks.append(_rows(TAUGHT_LOOK, patches, ("vector", "patch"), last))

    seen = np.concatenate([np.empty(0, TAUGHT_LOOK), *looks])
    seen["pulls"] = "kind" in causes  # otherwise they are ordinary looks, over ground that may be new
    wider = replace(
        normal,
        traffic=_traffic(normal.traffic, np.concatenate(moved), causes, cells),
        looks=normal.looks.with_taught(seen),
        stays=_stays(normal.stays, visited, last) if "stay" in causes and visited.any() else normal.stays,
    )
    return wider, np.concatenate([np.empty(0, EXAMPLE), *examples])


def _inside(trail: Trail, frame: int, cells: Size) -> np.ndarray:
    left, top, right, bottom = boxes_at(trail, np.array(frame)) * (cells * 2)
    rows, columns = np.ogrid[0.5 : cells[1], 0.5 : cells[0]]
    return (
        (rows > top - SLACK) & (rows < bottom + SLACK) & (columns > left - SLACK) & (columns < right + SLACK)
    )


def _rows(dtype: np.dtype, source: np.ndarray, columns: tuple[str, ...], origin: int) -> np.ndarray:
    rows = np.zeros(len(source), dtype)
    for name in columns:
        rows[name] = source[name]
    rows["origin"] = origin
    return rows


def _near(path: np.ndarray, cause: str) -> np.ndarray:
    """For each cell: 1 within reach of the path, fading to 0."""
    apart = cv2.distanceTransform((~path).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.clip(1 + (REACH[cause] - apart) / FADE, 0, 1)


def _line(moved: np.ndarray, cells: Size) -> np.ndarray:
    """Where it would have gone on, and come from: a clip may show only part of a crossing."""
    velocity, weights = moved["velocity"].astype(float), moved["weight"].astype(float)
    right, down = np.average(velocity, 0, weights)
    if (pace := np.hypot(right, down)) <= STRAIGHT * np.average(np.hypot(*velocity.T), weights=weights):
        return np.zeros(cells[::-1], bool)
    row, column = np.average(np.divmod(moved["cell"], cells[0]), 1, weights)
    rows, columns = np.indices(cells[::-1])
    return np.abs((rows - row) * right - (columns - column) * down) <= pace


def _traffic(traffic: Traffic, moved: np.ndarray, causes: tuple[str, ...], cells: Size) -> Traffic:
    if not len(moved):
        return traffic
    (speed, heading), weights = polar(moved["velocity"]), moved["weight"].astype(float)
    path = np.zeros(cells[::-1], bool)
    path.flat[moved["cell"]] = True
    lane = path | _line(moved, cells)

    if "speed" in causes or "place" in causes:  # where nothing had moved, the limit was only a guess
        excess = (speed + CRAWL) / (traffic.brisk[WHOLE, moved["cell"], heading] + CRAWL)
        top = float(np.quantile(excess, TOP_SPEED, weights=weights, method="inverted_cdf"))
        if top > 1:
            factor = (FASTER * top) ** _near(lane, "speed").reshape(-1, 1)
            traffic = replace(traffic, brisk=traffic.brisk + (traffic.brisk + CRAWL) * (factor - 1))
    if "direction" in causes:
        own = np.bincount(heading, weights, HEADINGS) >= OWN_WAY * weights.sum()
        ways = (own | np.roll(own, 1) | np.roll(own, -1)) * _near(lane, "direction").reshape(-1, 1)
        common = np.float32(0.1) * traffic.seconds.max(2, keepdims=True) * ways
        traffic = replace(traffic, seconds=np.maximum(traffic.seconds, common))
    if "place" in causes:
        near = _near(path, "place").ravel()
        # Only the ground that it crossed has been seen under a moving thing, so looks count only there.
        crossed = cv2.erode(path.view(np.uint8), np.ones((3, 3), np.uint8)).ravel().astype(np.float32)
        traffic = replace(
            traffic, strange=traffic.strange * (1 - near), trodden=np.maximum(traffic.trodden, crossed)
        )
    return traffic


def _stays(stays: Stays, visited: np.ndarray, origin: int) -> Stays:
    """Whatever stays there may stay for good."""
    allowed = cv2.resize(_near(visited, "stay"), stays.origins.shape[::-1]) * np.float32(ABSORB_SECONDS)
    origins = np.where(allowed > stays.longest[WHOLE], np.int32(origin), stays.origins)
    return Stays(np.maximum(stays.longest, allowed), origins)
