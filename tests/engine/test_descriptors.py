"""What the maths of §4.1 and §4.2 promises."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from xvad_engine.features.h13 import History, describe_pair

HEIGHT, WIDTH = 96, 128
DIAGONAL = 160
Y, X = np.mgrid[:HEIGHT, :WIDTH] - np.array([HEIGHT / 2, WIDTH / 2])[:, None, None]
INNER = [row * 8 + column for row in range(1, 7) for column in range(1, 7)]  # clear of the mirrored border

rates = st.sampled_from([5, 10, 12.5, 25, 30])
signed = st.floats(0.1, 0.5).flatmap(lambda size: st.sampled_from([size, -size]))


def field(u, v):
    return np.dstack(np.broadcast_arrays(u + 0 * X, v + 0 * Y))


@given(st.floats(0.5, 20), st.floats(0, 2 * math.pi), rates)
def test_a_translation_has_a_speed_and_no_deformation(speed, angle, fps):
    u, v = speed * math.cos(angle), speed * math.sin(angle)
    h = describe_pair(field(u, v), 1 / fps).descriptors
    unit = fps / DIAGONAL
    expected = [speed * unit] * 3 + [1, u * unit, v * unit, 1] + [0] * 6
    assert h == approx(np.tile(expected, (64, 1)), rel=1e-5, abs=1e-4)


@given(signed, rates)
def test_a_rotation_has_twice_its_rate_as_curl(turn, fps):
    h = describe_pair(field(-turn * Y, turn * X), 1 / fps).descriptors[INNER]
    assert h[:, 9:11] == approx(2 * turn * fps, rel=1e-3)
    assert h[:, [7, 8, 11]] == approx(0, abs=1e-3)


@given(signed, rates)
def test_a_zoom_has_only_divergence(growth, fps):
    h = describe_pair(field(growth * X, growth * Y), 1 / fps).descriptors[INNER]
    assert h[:, 7:9] == approx(2 * growth * fps, rel=1e-3)
    assert h[:, 9:12] == approx(0, abs=1e-3)


@given(signed, rates)
def test_a_squeeze_has_only_shear(strain, fps):
    h = describe_pair(field(strain * X, -strain * Y), 1 / fps).descriptors[INNER]
    assert h[:, 11] == approx(2 * abs(strain) * fps, rel=1e-3)
    assert h[:, 7:11] == approx(0, abs=1e-3)


@given(st.integers(0, 2**32 - 1))
def test_a_mirror_image_negates_rightward_motion_and_curl(seed):
    flow = np.random.default_rng(seed).normal(0, 0.4, (HEIGHT, WIDTH, 2))
    h = describe_pair(flow, 0.1).descriptors.reshape(8, 8, 13)
    mirrored = describe_pair(flow[:, ::-1] * [-1, 1], 0.1).descriptors.reshape(8, 8, 13)[:, ::-1]
    expected = h[..., [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 9, 11, 12]] * [1, 1, 1, 1, -1, 1, 1, 1, 1, -1, -1, 1, 1]
    assert mirrored == approx(expected, rel=1e-4, abs=1e-6)


@given(st.integers(0, 16))
def test_eight_moving_pixels_make_a_cell_valid(count):
    flow = np.zeros((HEIGHT, WIDTH, 2))
    flow[5, :count, 0] = 2
    pair = describe_pair(flow, 0.1)
    assert pair.valid[0, :7].tolist() == [count >= 8] * 7
    assert pair.descriptors[0, 3] == approx(count / 192)
    assert (pair.descriptors[0, 0] > 0) == (count >= 8)
    assert pair.directions.sum(1) == approx(1)


def test_a_raised_threshold_quiets_only_its_own_cell():
    activity = tuple(0.2 if cell == 9 else 0.0 for cell in range(64))  # 3.2 pixels a pair
    valid = describe_pair(field(3.0, 0.0), 0.1, activity).valid[:, 0]
    assert np.flatnonzero(~valid).tolist() == [9]


@given(rates)
def test_a_reversal_is_the_largest_change_for_a_fifth_of_a_second(fps):
    gap, history = max(1, round(0.2 * fps)), History()
    pairs = [describe_pair(field(u, 0.0), 1 / fps) for u in [2.0] * 10 + [-2.0] * 10]
    for pair in pairs:
        history.complete(pair)
    assert [pair.valid[0, 12] for pair in pairs] == [index >= gap for index in range(20)]
    assert [p.descriptors[0, 12] for p in pairs] == approx(
        [int(10 <= i < 10 + gap) for i in range(20)], abs=1e-5
    )
