"""The whole network, and strict loading of its weights."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from xvad_engine.errors import InputError
from xvad_engine.flow.sea_raft.correlation import CHANNELS, Correlation
from xvad_engine.flow.sea_raft.layers import FEATURES, HIDDEN, Encoder, UpdateBlock, conv, head

ITERATIONS = 4  # §4.1
STRIDE = 8
MIN_SIDE = 128  # below this, the correlation pyramid's last level degenerates


class SeaRaft(nn.Module):
    """Frames are RGB in [−1, 1]. Each part works in the precision of its weights; flow is always single."""

    def __init__(self) -> None:
        super().__init__()
        self.fnet, self.cnet = Encoder(3), Encoder(6)
        self.init_conv = conv(FEATURES, 2 * HIDDEN, 3)
        self.flow_head = head(6, 3)  # the last four channels are uncertainty, which X-VAD doesn't use
        self.upsample_weight = head(9 * STRIDE**2, 1)
        self.update_block = UpdateBlock(CHANNELS)

    def forward(self, earlier: Tensor, later: Tensor, correlation: Correlation) -> Tensor:
        *_, (hidden, flow) = self.estimates(earlier, later, correlation)
        return self.upsample(hidden, flow)

    def start(self, earlier: Tensor, later: Tensor) -> Tensor:
        """The first hidden state and the context, stacked."""
        return self.init_conv(self.cnet(torch.cat([earlier, later], 1)))

    def estimates(
        self, earlier: Tensor, later: Tensor, correlation: Correlation
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """The hidden state and the flow at an eighth of the size: at the start, and after each update."""
        hidden, context = self.start(earlier, later).split(HIDDEN, 1)
        flow = self._step(hidden)
        yield hidden, flow
        for _ in range(ITERATIONS):
            hidden = self.update_block(hidden, context, flow, correlation.lookup(flow))
            flow = flow + self._step(hidden)
            yield hidden, flow

    def upsample(self, hidden: Tensor, flow: Tensor) -> Tensor:
        """Each full-size pixel is a convex mix of the 3 × 3 coarse vectors around it."""
        batch, _, height, width = flow.shape
        weights = _through(self.upsample_weight, hidden).reshape(batch, 1, 9, STRIDE**2, height, width)
        around = functional.unfold(STRIDE * flow, 3, padding=1).view(batch, 2, 9, 1, height, width)
        mixed = ((0.25 * weights).softmax(2) * around).sum(2)
        return functional.pixel_shuffle(mixed.flatten(1, 2), STRIDE)

    def _step(self, hidden: Tensor) -> Tensor:
        return _through(self.flow_head, hidden)[:, :2]


def _through(part: nn.Module, x: Tensor) -> Tensor:
    return part(x.to(next(part.parameters()).dtype)).float()


def build(name: object, tensors: Mapping[str, Tensor]) -> SeaRaft:
    """The network with exactly these weights. No layer is ever left random."""

    def refuse(cause: str) -> InputError:
        return InputError(
            name, f"this is not SEA-RAFT spring-M: {cause}", "Get it with `xvad models fetch sea-raft`"
        )

    given: dict[str, Tensor] = {}
    for key, tensor in tensors.items():
        # The original reaches a shortcut's batch norm by two names, and a file may hold either or both.
        key = key.replace(".downsample.1.", ".bn3.")
        if not torch.equal(given.setdefault(key, tensor), tensor) and tensor.isfinite().all():
            raise refuse(f"it has two different tensors for {key}")

    with torch.device("meta"):
        network = SeaRaft()
    expected = network.state_dict()
    counters = {key: torch.tensor(0) for key in expected if key.endswith(".num_batches_tracked")}
    given |= counters  # training's bookkeeping, which inference never reads
    faults = {
        "lacks": [key for key in expected if key not in given],
        "has the unexpected": [key for key in given if key not in expected],
        "has the wrong shape for": [
            k for k in expected if k in given and given[k].shape != expected[k].shape
        ],
        "has values that are not numbers in": [key for key in given if not given[key].isfinite().all()],
    }
    for fault, keys in faults.items():
        if keys:
            raise refuse(f"it {fault} tensor {keys[0]}" + (f" and {len(keys) - 1} more" if keys[1:] else ""))
    network.load_state_dict(given, assign=True)
    return network.float().eval().requires_grad_(False)
