"""Finding devices, and finding and fetching weights."""

import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from xvad_engine import InputError, devices
from xvad_engine.flow import interface
from xvad_engine.weights import YOLO_WORLD

GPU = devices.Device("cuda:0", "A GPU", on_tensors=True)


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


def test_a_file_is_downloaded_whole_or_not_at_all(tmp_path, monkeypatch):
    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            target.write(source.read(sent))

    (tmp_path / YOLO_WORLD.files[0]).write_bytes(b"weights" * 100)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        weights = replace(YOLO_WORLD, source=f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(InputError, match=r"not on this machine\. Run `xvad models fetch yolo-world`"):
            weights.require(download=False)
        sent = 350
        with pytest.raises(InputError, match="could not be downloaded"):
            weights.require(download=True)
        assert weights.find() is None
        sent = 700
        assert weights.require(download=True).read_bytes() == b"weights" * 100
        server.shutdown()
