"""SEA-RAFT with synthetic weights, against values from the original code."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from tests.support.sea_raft import as_input, plain_flow
from xvad_engine import InputError
from xvad_engine.devices import CPU
from xvad_engine.flow.interface import settle_flow
from xvad_engine.flow.opening import open_estimator
from xvad_engine.flow.sea_raft import estimator as tuned
from xvad_engine.flow.sea_raft.correlation import Correlation
from xvad_engine.flow.sea_raft.network import build
from xvad_engine.options import Flow
from xvad_engine.tensors import Batches

GOLDEN = np.load(Path(__file__).parent.parent / "golden" / "sea_raft.npz")
FRAMES, FLOWS = list(GOLDEN["frames"]), GOLDEN["flow"].transpose(0, 2, 3, 1)
PAIRS = list(pairwise(FRAMES))


@pytest.fixture(scope="module")
def network(tensors):
    return build("synthetic", tensors)


@pytest.fixture
def start(network, device, monkeypatch):
    """An estimator on the device, in single precision or in this half type."""
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)

    def start(half=None):
        monkeypatch.setattr(tuned, "half_precision", lambda device: half)
        estimator = tuned.SeaRaftFlow(tuned.Networks(network, device), (200, 136))
        estimator._batches = Batches(2)
        return estimator

    return start


def error(flows, expected=FLOWS):
    return np.linalg.norm(flows.cpu().numpy() - expected, axis=-1)


@torch.inference_mode()
def test_each_stage(network):
    earlier, later = map(as_input, FRAMES[:2])
    correlation = Correlation(network.fnet(earlier), network.fnet(later))
    (_, flow), (hidden, _), *_ = network.estimates(earlier, later, correlation)
    found = {
        "features": network.fnet(earlier)[0, ::16],
        "context": network.start(earlier, later)[0, ::16],
        "lookup": correlation.lookup(flow)[0, :, 8, 12],
        "hidden": hidden[0, ::16],
    }
    for name, values in found.items():
        np.testing.assert_allclose(values, GOLDEN[name].squeeze(), rtol=1e-4, atol=1e-3, err_msg=name)
    assert sum(parameter.numel() for parameter in network.parameters()) == 19_663_876


def test_plain_flow(network):
    np.testing.assert_allclose([plain_flow(network, *pair) for pair in PAIRS], FLOWS, atol=1e-3)


def test_tuned_flow_in_a_batch_and_pair_by_pair_encodes_each_frame_once(start):
    assert error(start().flows(PAIRS)).max() < 1e-3
    estimator, encoded = start(), []
    estimator._network.fnet.register_forward_pre_hook(lambda _, given: encoded.append(len(given[0])))
    assert error(torch.cat([estimator.flows([pair]) for pair in PAIRS])).max() < 1e-3
    assert encoded == [2, 1]
    assert error(estimator.flows(PAIRS[:1]), FLOWS[:1]).max() < 1e-3  # after a gap, nothing stale is reused


def test_half_precision_is_kept_while_it_stays_close(start, device):
    estimator = start(torch.float16 if device.is_gpu else torch.bfloat16)
    assert 0 < error(estimator.flows(PAIRS)).mean() < 0.05
    assert estimator.in_half


@pytest.mark.parametrize("factor", [1.5, torch.inf])
def test_half_precision_is_dropped_when_it_strays_or_overflows(start, factor):
    estimator = start(torch.bfloat16)
    estimator._network.init_conv.weight.mul_(factor)
    assert error(estimator.flows(PAIRS)).max() < 1e-3
    assert not estimator.in_half


@pytest.mark.parametrize("room", [1, 0])
def test_running_out_of_memory_shrinks_the_batch_and_at_worst_uses_the_cpu(start, monkeypatch, room):
    estimator, tried = start(), []
    audited = estimator._audited

    def cramped(pairs):
        tried.append(len(pairs))
        if len(pairs) > room:
            raise torch.OutOfMemoryError
        return audited(pairs)

    monkeypatch.setattr(estimator, "_audited", cramped)
    assert error(estimator.flows(PAIRS)).max() < 1e-3
    assert tried == [2, 1, 1]


def test_a_shortcuts_batch_norm_may_have_either_name_or_both(tensors, network):
    renamed = {name.replace(".bn3.", ".downsample.1."): tensor for name, tensor in tensors.items()}
    counters = {
        name.replace("running_var", "num_batches_tracked"): torch.tensor(9)
        for name in renamed
        if "_var" in name
    }
    for given in (renamed, renamed | tensors, renamed | counters):
        loaded = build("x", given).state_dict()
        assert all(torch.equal(loaded[name], tensor) for name, tensor in tensors.items())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"flow_head.2.bias": None}, "lacks tensor flow_head.2.bias"),
        ({"fnet.bn1.running_var": None}, "lacks tensor fnet.bn1.running_var"),
        ({"extra.weight": torch.zeros(1)}, "has the unexpected tensor extra.weight"),
        ({"init_conv.bias": torch.zeros(3)}, "has the wrong shape for tensor init_conv.bias"),
        ({"init_conv.bias": torch.full([256], torch.nan)}, "has values that are not numbers"),
        ({"fnet.layer2.0.downsample.1.bias": torch.zeros(128)}, "has two different tensors"),
    ],
)
def test_any_other_checkpoint_is_refused(tensors, tmp_path, monkeypatch, change, cause):
    save_file(
        {name: t for name, t in (tensors | change).items() if t is not None}, tmp_path / "w.safetensors"
    )
    monkeypatch.setenv("XVAD_SEA_RAFT_WEIGHTS", str(tmp_path / "w.safetensors"))
    with pytest.raises(InputError, match=rf"w\.safetensors: this is not SEA-RAFT spring-M: it {cause}"):
        open_estimator(settle_flow("sea-raft", "paper"), (200, 136), CPU)


def test_other_weights_than_the_references_or_a_damaged_file_are_refused(checkpoint, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not the SEA-RAFT weights that the reference was fitted with"):
        open_estimator(Flow("sea-raft", "0" * 64), (200, 136), CPU)
    (tmp_path / "model.safetensors").write_bytes(checkpoint.read_bytes()[:100_000])
    monkeypatch.setenv("XVAD_SEA_RAFT_WEIGHTS", str(tmp_path))
    with pytest.raises(InputError, match="not a safetensors file, or it is damaged"):
        open_estimator(settle_flow("sea-raft", "paper"), (200, 136), CPU)
