"""Finding devices, and finding and fetching weights."""

import hashlib
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import constants

from xvad_engine import InputError, devices
from xvad_engine.flow import interface
from xvad_engine.weights import ALL, YOLO_WORLD

GPU = devices.Device("cuda:0", "A GPU", on_tensors=True)
CONTENT = b"weights" * 100


def test_auto_is_sea_raft_only_with_a_gpu_and_the_weights(checkpoint, monkeypatch):
    monkeypatch.setattr(interface, "find_device", lambda: devices.CPU)
    assert interface.settle_flow("auto", "paper").name == "dis"
    monkeypatch.setattr(interface, "find_device", lambda: GPU)
    assert (interface.settle_flow("auto", "paper").name, interface.settle_flow("dis", "paper").name) == (
        "sea-raft",
        "dis",
    )
    assert interface.settle_flow("auto", "full").name == "dis"
    monkeypatch.setenv("XVAD_SEA_RAFT_WEIGHTS", "/no/such/file")
    assert interface.settle_flow("auto", "paper").name == "dis"
    with pytest.raises(InputError, match="/no/such/file: XVAD_SEA_RAFT_WEIGHTS names this"):
        interface.settle_flow("sea-raft", "paper")


@pytest.mark.parametrize(("name", "cause"), [("cuda:99", "finds no such GPU"), ("gpu", "no such device")])
def test_a_device_that_was_asked_for_is_never_swapped_for_another(monkeypatch, name, cause):
    monkeypatch.setenv("XVAD_DEVICE", name)
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    for find in (devices.find_device, devices.find_device_apart):
        with pytest.raises(InputError, match=cause):
            find()


@pytest.fixture
def choose_among(monkeypatch):
    """Give a function that finds a device among stand-in GPUs of these compute capabilities."""

    def choose(wanted, capabilities, built_for="sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"):
        monkeypatch.setenv("XVAD_DEVICE", wanted)
        monkeypatch.setattr(devices, "_has_driver", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: f"Card {index}")
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda name: capabilities[int(name[5:])])
        monkeypatch.setattr(torch.cuda, "get_arch_list", built_for.split)
        devices._find.cache_clear()
        return devices.find_device()

    yield choose
    devices._find.cache_clear()


def test_auto_takes_the_first_gpu_that_pytorch_has_kernels_for(choose_among):
    assert choose_among("auto", [(6, 1), (7, 0), (8, 9), (9, 0)]).name == "cuda:2"
    assert choose_among("auto", [(13, 0)]).name == "cuda:0"
    assert choose_among("auto", [(6, 1)], "sm_50 sm_60 sm_90a").name == "cuda:0"
    assert choose_among("auto", [(12, 0)], "sm_50 sm_60 sm_90a").name == "cpu"
    fallback = choose_among("auto", [(6, 1)])
    assert not fallback.is_gpu
    assert fallback.title == "CPU, as this build of PyTorch doesn't support the Card 0"
    with pytest.raises(InputError, match="cuda: this build of PyTorch doesn't support the Card 0"):
        choose_among("cuda", [(6, 1), (9, 0)])


def test_every_model_is_pinned():
    assert all(re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", weights.pin) for weights in ALL)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Give YOLO-World's weights on a server of the test's own, which sends `sent` and counts `requests`."""
    served = SimpleNamespace(sent=CONTENT, requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(served.sent)

    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = f"http://127.0.0.1:{server.server_port}"
        served.weights = replace(YOLO_WORLD, source=source, pin=hashlib.sha256(CONTENT).hexdigest())
        yield served
        server.shutdown()


def test_a_file_is_downloaded_whole_and_as_pinned_or_not_at_all(release):
    weights = release.weights
    with pytest.raises(InputError, match=r"not on this machine\. Run `xvad models fetch yolo-world`"):
        weights.require(download=False)
    for sent, cause in {
        CONTENT[:350]: "could not be downloaded",
        CONTENT[::-1]: "not the one expected",
    }.items():
        release.sent = sent
        with pytest.raises(InputError, match=cause):
            weights.require(download=True)
        assert weights.find() is None
    release.sent = CONTENT
    assert weights.require(download=True).read_bytes() == CONTENT


def test_nothing_is_downloaded_offline(release, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE forbids a download"):
        release.weights.require(download=True)
    assert release.requests == 0
