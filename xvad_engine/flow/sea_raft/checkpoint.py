"""Finding the checkpoint that a reference was fitted with."""

from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file

from xvad_engine.devices import Device
from xvad_engine.errors import InputError
from xvad_engine.flow.sea_raft.estimator import Networks
from xvad_engine.flow.sea_raft.network import build
from xvad_engine.weights import SEA_RAFT, digest


def load_networks(sha256: str, device: Device) -> Networks:
    path = SEA_RAFT.require(download=True)
    if digest(path) != sha256:
        raise InputError(
            path,
            f"these are not the SEA-RAFT weights that the reference was fitted with (SHA-256 {sha256[:12]}…)",
            f"Name those with {SEA_RAFT.variable}, or fit again",
        )
    return _load(path, sha256, device)


@lru_cache(maxsize=1)
def _load(path: Path, sha256: str, device: Device) -> Networks:
    try:
        tensors = load_file(path)
    except SafetensorError:
        cause = "this is not a safetensors file, or it is damaged"
        raise InputError(path, cause, "Get it with `xvad models fetch sea-raft`") from None
    return Networks(build(path, tensors), device)
