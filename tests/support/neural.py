"""Fixtures for the neural parts."""

import os
from types import SimpleNamespace

import cv2
import pytest
import torch
from safetensors.torch import save_file

from tests.support.commands import xvad
from tests.support.footage import decode, encode
from tests.support.sea_raft import synthetic_weights
from xvad_engine.devices import Device
from xvad_engine.features import dino

PROCESSORS = {
    "bfloat16": "avx512_bf16",
    "int8": "avx512_vnni",
    "float32": "avx2",
}  # by what each is quickest in


@pytest.fixture
def processor(monkeypatch):
    """Give a function that makes this machine pass for one that is quickest in a given precision."""

    def become(precision):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {PROCESSORS[precision]: True})
        dino._load.cache_clear()

    yield become
    dino._load.cache_clear()


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request):
    """A device on which everything runs as tensors."""
    if request.param != "cpu" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return Device(request.param, request.param, on_tensors=True)


@pytest.fixture(scope="session")
def tensors():
    return synthetic_weights()


@pytest.fixture(scope="session")
def _checkpoint_file(tensors, tmp_path_factory):
    path = tmp_path_factory.mktemp("sea-raft") / "model.safetensors"
    save_file(tensors, path)
    return path


@pytest.fixture
def checkpoint(_checkpoint_file, monkeypatch):
    monkeypatch.setenv("XVAD_SEA_RAFT_WEIGHTS", str(_checkpoint_file))
    return _checkpoint_file


@pytest.fixture(scope="session")
def on_sea_raft(_checkpoint_file, street, tmp_path_factory):
    """The least footage that can be fitted, and what the command line makes of it with synthetic weights."""
    folder = tmp_path_factory.mktemp("on-sea-raft")
    lengths = zip((*street.train[:2], street.test), (112, 6, 12), strict=True)
    *train, test = (
        encode(folder / path.name, [cv2.resize(i[:80, 64:192], (128, 128)) for i in decode(path, n)])
        for path, n in lengths
    )
    env = os.environ | {"XVAD_SEA_RAFT_WEIGHTS": str(_checkpoint_file), "XVAD_DEVICE": "cpu"}
    xvad(
        "fit", *train, "-o", folder / "s.xvad", "--method", "paper", "--flow", "sea-raft", env=env, check=True
    )
    xvad("score", folder / "s.xvad", test, "-o", folder, "--no-reports", env=env, check=True)
    scores = (folder / f"{test.stem}.csv").read_text()
    return SimpleNamespace(train=train, test=test, reference=folder / "s.xvad", scores=scores)
