"""How well each place in one frame matches each place in the next, at four scales."""

import torch
from torch import Tensor
from torch.nn import functional

LEVELS = 4
RADIUS = 4
CHANNELS = LEVELS * (2 * RADIUS + 1) ** 2


class Correlation:
    def __init__(self, earlier: Tensor, later: Tensor) -> None:
        batch, channels, height, width = earlier.shape
        queries = earlier.flatten(2).transpose(1, 2) / channels**0.5
        self._volumes = []
        for level in range(LEVELS):
            if level:
                later = functional.interpolate(later, scale_factor=0.5, mode="bilinear", align_corners=False)
            self._volumes.append(
                torch.bmm(queries, later.flatten(2)).view(batch * height * width, *later.shape[2:])
            )
        xs, ys = (torch.arange(side, device=earlier.device) for side in (width, height))
        self._positions = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), -1)
        self._offsets = torch.arange(-RADIUS, RADIUS + 2, device=earlier.device)

    def lookup(self, flow: Tensor) -> Tensor:
        """The 9 × 9 window around where each place went: by level, then x offset, then y offset."""
        centres = (self._positions + flow.permute(0, 2, 3, 1)).reshape(-1, 2)
        windows = [self._window(volume, centres / 2**level) for level, volume in enumerate(self._volumes)]
        return torch.cat(windows, 1).view(len(flow), *flow.shape[2:], CHANNELS).permute(0, 3, 1, 2)

    def _window(self, volume: Tensor, centres: Tensor) -> Tensor:
        # A window's 81 samples share one fraction of a pixel, so they are a blend of one 10 × 10 block.
        # That keeps coordinates in single precision when the volume is in half.
        height, width = volume.shape[1:]
        corners = centres.floor()
        across, down = (centres - corners).T[..., None, None]
        xs, ys = corners.long().T[..., None] + self._offsets
        inside_x, inside_y = xs.clamp(0, width - 1), ys.clamp(0, height - 1)
        index = inside_x[:, :, None] + (inside_y * width)[:, None, :]
        inside = (xs == inside_x)[:, :, None] & (ys == inside_y)[:, None, :]
        block = volume.flatten(1).gather(1, index.flatten(1)).view_as(index).float() * inside
        block = torch.lerp(block[:, :-1], block[:, 1:], across)
        return torch.lerp(block[:, :, :-1], block[:, :, 1:], down).flatten(1)
