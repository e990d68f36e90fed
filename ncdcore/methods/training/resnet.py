"""ResNet-18 for small images: a 3x3 stem and no max-pool."""

from torch import Tensor, nn
from torch.nn import functional as F


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            _convolution(inputs, outputs, 3, stride),
            nn.ReLU(inplace=True),
            _convolution(outputs, outputs, 3, 1),
        )
        # A block that starts as its shortcut learns sooner.
        nn.init.zeros_(self.residual.get_parameter("2.1.weight"))
        reshapes = stride != 1 or inputs != outputs
        self.shortcut = _convolution(inputs, outputs, 1, stride) if reshapes else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return F.relu(self.residual(maps) + self.shortcut(maps), inplace=True)


class ResNet18(nn.Module):
    """Maps images (B, 3, S, S) with values in [0, 1] to features (B, 8 * width)."""

    def __init__(self, width: int = 64, stem_stride: int = 1) -> None:
        super().__init__()
        self.dimensions = 8 * width
        self.early = nn.Sequential(
            _convolution(3, width, 3, stem_stride),
            nn.ReLU(inplace=True),
            _stage(width, width, 1),
            _stage(width, 2 * width, 2),
            _stage(2 * width, 4 * width, 2),
        )
        self.last = _stage(4 * width, 8 * width, 2)

    def forward(self, images: Tensor) -> Tensor:
        # Batch normalisation follows the stem, so a rough standardisation serves any data set.
        return self.last(self.early((images - 0.5) / 0.25)).mean((2, 3))


def _stage(inputs: int, outputs: int, stride: int) -> nn.Module:
    return nn.Sequential(BasicBlock(inputs, outputs, stride), BasicBlock(outputs, outputs, 1))


def _convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )
