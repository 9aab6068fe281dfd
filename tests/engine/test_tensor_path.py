"""The descriptors and search that run on a GPU, held to the kernels. Without one they run on CPU tensors."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.footage import decode
from xvad_engine.features import h13_tensors
from xvad_engine.features.extract import Extractor
from xvad_engine.features.h13 import describe_pair
from xvad_engine.flow.dis import DisFlow
from xvad_engine.reference.index import build_index
from xvad_engine.reference.neighbours import KernelIndex
from xvad_engine.scoring import Scorer
from xvad_engine.video.frames import Frame, Moment

same_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def assert_same(found, expected):
    for name, values in vars(expected).items():
        rtol = 2e-3 if name == "magnitudes" else 1e-4  # half precision
        np.testing.assert_allclose(np.array(getattr(found, name), float), values, rtol, 1e-5, err_msg=name)


def out_of_memory(*_):
    raise torch.OutOfMemoryError


@same_fixture
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([(32, 32), (48, 64), (240, 360)]),
    st.sampled_from([0, 0.12, 2]),
)
def test_descriptors(device, seed, size, spread):
    rng = np.random.default_rng(seed)
    flows = rng.normal(0, spread, (2, *size, 2)).astype(np.float32)
    activity, intervals, indices = tuple(rng.choice([0, 0.02], 64).tolist()), [0.1, 0.04], [3, 77]
    found = h13_tensors.describe_batch(torch.from_numpy(flows).to(device.name), intervals, activity, indices)
    for pair, flow, interval, index in zip(found, flows, intervals, indices, strict=True):
        assert_same(pair, describe_pair(flow, interval, activity, index))


@same_fixture
@given(
    st.integers(0, 2**32 - 1),
    st.lists(st.tuples(st.integers(3, 400), st.integers(0, 9)), min_size=1, max_size=5),
)
def test_neighbours_even_far_from_the_origin(device, seed, sizes):
    rng = np.random.default_rng(seed)
    memories = [rng.normal(500, 0.1, (13, rows)).astype(np.float32) for rows, _ in sizes]
    queries = [rng.normal(500, 0.1, (count, 13)).astype(np.float32) for _, count in sizes]
    found, expected = (
        index.distances(queries) for index in (build_index(memories, device), KernelIndex(memories))
    )
    for mine, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=1e-5)


def test_with_no_memory_at_all_the_kernels_do_the_work(device, monkeypatch):
    rng = np.random.default_rng(0)
    flows = rng.normal(0, 1, (3, 32, 32, 2)).astype(np.float32)
    monkeypatch.setattr(h13_tensors, "_describe", out_of_memory)
    found = h13_tensors.describe_batch(torch.from_numpy(flows).to(device.name), [0.1] * 3, (), [0, 1, 2])
    assert_same(found[2], describe_pair(flows[2], 0.1, (), 2))

    memories, queries = [rng.normal(size=(13, 50)).astype("f")], [rng.normal(size=(5, 13)).astype("f")]
    index = build_index(memories, device)
    monkeypatch.setattr(index, "_search", out_of_memory)
    assert index.distances(queries)[0].tolist() == KernelIndex(memories).distances(queries)[0].tolist()


def test_batches_of_tensors_through_the_whole_pipeline(device, reference, street):
    class OnDevice(DisFlow):
        def flows(self, pairs):
            return torch.from_numpy(np.stack(super().flows(pairs))).to(device.name)

    estimator, settings = OnDevice(), reference.model.settings
    estimator.device, estimator.batch, estimator.threads = device, 7, 1
    frames = [
        Frame(Moment(n, n / 12 + 60 * (n > 30)), image) for n, image in enumerate(decode(street.test, 90))
    ]
    ((found,), (expected,)) = (Extractor("", settings, chosen).run(frames) for chosen in (estimator, None))
    assert found.timeline.tolist() == expected.timeline.tolist()
    assert_same(replace(found, timeline=0), replace(expected, timeline=0))
    scores = Scorer(reference.model, device).score(found.descriptors, found.valid).scores
    assert scores == pytest.approx(
        Scorer(reference.model).score(expected.descriptors, expected.valid).scores, abs=2e-3
    )
