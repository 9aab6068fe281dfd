"""The network's building blocks. Attribute names are the checkpoint's."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

HIDDEN = 128
FEATURES = 256


def conv(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, groups=groups)


def head(outputs: int, last_size: int) -> nn.Sequential:
    return nn.Sequential(
        conv(HIDDEN, 2 * HIDDEN, 3), nn.ReLU(inplace=True), conv(2 * HIDDEN, outputs, last_size)
    )


class Normalised(nn.Module):
    """A module in which batch norms follow convolutions."""

    PAIRS: tuple[tuple[str, str], ...] = ()

    def fold(self) -> None:
        for conv_name, norm_name in self.PAIRS:
            if isinstance(norm := getattr(self, norm_name), nn.BatchNorm2d):
                self.set_submodule(conv_name, fuse_conv_bn_eval(self.get_submodule(conv_name), norm))  # type: ignore[type-var]
                setattr(self, norm_name, nn.Identity())


class Residual(Normalised):
    PAIRS = (("conv1", "bn1"), ("conv2", "bn2"), ("downsample.0", "bn3"))

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = conv(inputs, outputs, 3, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = conv(outputs, outputs, 3), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(conv(inputs, outputs, 1, stride)) if stride > 1 else nn.Identity()
        self.bn3 = nn.BatchNorm2d(outputs) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn1(self.conv1(x)).relu_()
        y = self.bn2(self.conv2(y)).relu_()  # torchvision's block has no ReLU here
        return y.add_(self.bn3(self.downsample(x))).relu_()


class Encoder(Normalised):
    """To 256 channels at an eighth of the size."""

    PAIRS = (("conv1", "bn1"),)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = conv(channels, 64, 7, 2), nn.BatchNorm2d(64)
        self.layer1 = self._stage(64, 64, blocks=3, stride=1)
        self.layer2 = self._stage(64, 128, blocks=4, stride=2)
        self.layer3 = self._stage(128, 256, blocks=6, stride=2)
        self.final_conv = conv(256, FEATURES, 1)

    @staticmethod
    def _stage(inputs: int, outputs: int, blocks: int, stride: int) -> nn.Sequential:
        rest = (Residual(outputs, outputs, 1) for _ in range(blocks - 1))
        return nn.Sequential(Residual(inputs, outputs, stride), *rest)

    def forward(self, x: Tensor) -> Tensor:
        x = self.bn1(self.conv1(x.to(self.conv1.weight.dtype))).relu_()
        return self.final_conv(self.layer3(self.layer2(self.layer1(x))))


class MotionEncoder(nn.Module):
    def __init__(self, lookup_channels: int) -> None:
        super().__init__()
        self.convc1, self.convc2 = conv(lookup_channels, 256, 1), conv(256, 192, 3)
        self.convf1, self.convf2 = conv(2, 128, 7), conv(128, 64, 3)
        self.conv = conv(192 + 64, HIDDEN - 2, 3)

    def forward(self, flow: Tensor, lookup: Tensor) -> Tensor:
        matched = self.convc2(self.convc1(lookup).relu_()).relu_()
        moved = self.convf2(self.convf1(flow).relu_()).relu_()
        return torch.cat([self.conv(torch.cat([matched, moved], 1)).relu_(), flow], 1)


class Refiner(nn.Module):
    """A ConvNeXt block that ends in the next hidden state."""

    def __init__(self) -> None:
        super().__init__()
        width = 3 * HIDDEN
        self.gamma = nn.Parameter(torch.empty(width))
        self.dwconv = conv(width, width, 7, groups=width)
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.pwconv1, self.pwconv2 = nn.Linear(width, 4 * HIDDEN), nn.Linear(4 * HIDDEN, width)
        self.final = conv(width, HIDDEN, 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.dwconv(x).permute(0, 2, 3, 1))
        y = self.gamma * self.pwconv2(functional.gelu(self.pwconv1(y)))
        return self.final(x + y.permute(0, 3, 1, 2))


class UpdateBlock(nn.Module):
    def __init__(self, lookup_channels: int) -> None:
        super().__init__()
        self.encoder = MotionEncoder(lookup_channels)
        self.refine = nn.ModuleList([Refiner(), Refiner()])

    def forward(self, hidden: Tensor, context: Tensor, flow: Tensor, lookup: Tensor) -> Tensor:
        motion = self.encoder(flow.to(hidden.dtype), lookup.to(hidden.dtype))
        for refiner in self.refine:
            hidden = refiner(torch.cat([hidden, context, motion], 1))
        return hidden
