"""The two networks. They use plain convolutions, which OpenCV runs fastest for their arithmetic."""

import torch
from torch import nn

from edge.digits.lines.alphabet import BLANK

Pair = int | tuple[int, int]


def layer(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


def finder() -> nn.Sequential:
    """From (16, 4n + 1, 4m + 1) blocks to (24, 2n, 2m): six outputs for each of 2x2 blocks."""
    context = Residual(
        layer(48, 64, stride=2),
        Residual(layer(64, 64)),
        Residual(layer(64, 64)),
        nn.Conv2d(64, 48, 1),
        nn.Upsample(scale_factor=2),
    )
    head = nn.Conv2d(64, 24, 1)
    head.bias.data[:4] = -3  # most cells are on no number
    return nn.Sequential(
        layer(16, 32, 2, padding=0), layer(32, 48, stride=2), context, layer(48, 64, 1, padding=0), head
    )


def reader() -> nn.Sequential:
    """From (8, 16, 2n) blocks to (38, 1, n): the classes of two steps, then the digits' middle and height."""
    along = [Residual(layer(128, 128, (1, 3), 1, (0, reach), (1, reach))) for reach in (1, 2, 4, 1)]
    return nn.Sequential(
        layer(8, 32, (4, 3), (2, 1)),
        layer(32, 48, stride=(1, 2)),
        Residual(layer(48, 48)),
        layer(48, 64, stride=(2, 1)),
        Residual(layer(64, 64)),
        layer(64, 128, (4, 1), padding=0),
        *along,
        nn.Conv2d(128, 2 * (BLANK + 1) + 2, 1),
    )
