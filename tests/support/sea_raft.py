"""Synthetic SEA-RAFT weights, by the rule that the golden values were made with."""

import math
import zlib
from pathlib import Path

import numpy as np
import torch

from xvad_engine.flow.sea_raft.correlation import Correlation

TENSORS = Path(__file__).parent.parent / "golden" / "sea_raft_tensors.tsv"


def synthetic_weights():
    tensors = {}
    for line in TENSORS.read_text().splitlines()[1:]:
        name, shape = line.split("\t")
        shape = tuple(map(int, shape.split("x")))
        x = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)
        x *= 0.1 if name.startswith("flow_head.2.") else 1
        if name.endswith("running_var"):
            x = 1 + 0.5 * x
        elif len(shape) > 1:
            x *= math.sqrt(3 / math.prod(shape[1:]))
        else:
            x = 0.8 + 0.2 * x if name.endswith(("weight", "gamma")) else 0.1 * x
        tensors[name] = torch.from_numpy(x.astype(np.float32))
    return tensors


def as_input(image, device="cpu"):
    return (torch.from_numpy(image.copy()).to(device).permute(2, 0, 1)[None] / 127.5 - 1).contiguous()


@torch.inference_mode()
def plain_flow(network, earlier, later, device="cpu"):
    """One pair as the original runs it: both frames encoded, and every estimate upsampled."""
    earlier, later = as_input(earlier, device), as_input(later, device)
    correlation = Correlation(network.fnet(earlier), network.fnet(later))
    flows = [network.upsample(*estimate) for estimate in network.estimates(earlier, later, correlation)]
    return flows[-1][0].permute(1, 2, 0).cpu().numpy()
