"""The contract that every flow back end keeps."""

import cv2
import numpy as np
import pytest

from xvad_engine.devices import CPU
from xvad_engine.flow.interface import settle_flow
from xvad_engine.flow.opening import open_estimator
from xvad_engine.options import FLOW_REVISIONS
from xvad_engine.parallel import ordered_map
from xvad_engine.weights import SEA_RAFT


def flow_of(name):
    estimator = open_estimator(settle_flow(name, "paper"), (128, 96), CPU)

    def flow(earlier, later):
        return estimator.flows([(estimator.prepare(earlier), estimator.prepare(later))])[0]

    flow.threads = estimator.threads
    return flow


@pytest.fixture(params=FLOW_REVISIONS)
def flow(request, checkpoint):
    return flow_of(request.param)


@pytest.fixture(params=FLOW_REVISIONS)
def true_flow(request):
    """Synthetic weights see no motion, so this needs the released ones."""
    if request.param == "sea-raft" and not SEA_RAFT.find():
        pytest.skip("the released SEA-RAFT weights are not here; `xvad models fetch` gets them")
    return flow_of(request.param)


def texture(height=96, width=128):
    noise = cv2.GaussianBlur(np.random.default_rng(1).normal(size=(height, width)), (0, 0), 2)
    return np.dstack([np.clip(128 + 50 * noise / noise.std(), 0, 255).astype(np.uint8)] * 3)


@pytest.mark.parametrize(("right", "down"), [(3, 0), (0, 2), (-2, -1)])
def test_flow_is_in_pixels_from_earlier_to_later(true_flow, right, down):
    found = true_flow(texture(), np.roll(texture(), (down, right), (0, 1)))
    assert np.median(found, (0, 1)) == pytest.approx([right, down], abs=0.15)


def test_nothing_moves_on_still_ground_beside_a_moving_thing(true_flow):
    earlier, later = np.full((2, 96, 128, 3), 120, np.uint8)
    earlier[40:60, 40:60] = later[40:60, 43:63] = texture()[:20, :20]
    found = true_flow(earlier, later)
    assert np.median(found[44:56, 46:58, 0]) == pytest.approx(3, abs=0.5)
    assert np.abs(found[:, 72:]).max() < 0.3


def test_a_pair_does_not_depend_on_what_came_before_or_on_the_thread(flow):
    shifts = [1, 4, 1, -3] * 3
    found = list(
        ordered_map(lambda shift: flow(texture(), np.roll(texture(), shift, 1)), shifts, flow.threads)
    )
    assert all(np.array_equal(f, found[shifts.index(shift)]) for f, shift in zip(found, shifts, strict=True))


@pytest.mark.parametrize("size", [(32, 32), (32, 1024), (1024, 32), (40, 320)])
def test_the_smallest_and_narrowest_pictures_work(flow, size):
    found = flow(texture(*size), np.roll(texture(*size), 1, 1))
    assert (found.shape, found.dtype) == ((*size, 2), np.float32)
    assert np.isfinite(found).all()
