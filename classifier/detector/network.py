"""The detector's network: a grey picture in, a grid of guesses about the sign under each cell out."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from classifier.detector.cells import BLOCKS, STRIDE

WIDTH = 128


class CellLogits(NamedTuple):
    """For each cell of each picture. Lengths are in units of the sign height that the network works at."""

    quality: Tensor
    """Logit of the overlap between the cell's box and the true one; low away from a sign's middle."""
    box: Tensor
    """From the cell to the sign's centre in x and y, then the logarithms of its width and height."""
    writing: Tensor
    """Logit of there being writing of any size."""
    scale: Tensor
    """Logarithm of that writing's height."""
    features: Tensor
    trunk: Tensor
    """The last stage's own features, on a grid half as fine."""


def _block(inputs: int, outputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _local_mean(pictures: Tensor) -> Tensor:
    coarse = functional.avg_pool2d(pictures, STRIDE)
    for _ in range(2):
        coarse = functional.avg_pool2d(coarse, 3, 1, 1, count_include_pad=False)
    return functional.interpolate(coarse, scale_factor=STRIDE, mode="bilinear")


def relief(pictures: Tensor) -> Tensor:
    """Local contrast alone, so that dark clay, pale clay and a side in shadow look alike."""
    detail = pictures - _local_mean(pictures)
    return detail / (_local_mean(detail.square()).sqrt() + 0.015)


class Residual(nn.Module):
    """Named as torchvision's and timm's, whose weights fit it. Importing either takes as long as a photo."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else ()))

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return change.add_(self.downsample(x)).relu_()


def _stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(Residual(inputs, outputs), *(Residual(outputs, outputs) for _ in range(blocks - 1)))


class DetectorNetwork(nn.Module):
    """A ResNet without its last stage, whose two coarsest remaining stages are joined."""

    def __init__(self, architecture: str) -> None:
        super().__init__()
        blocks = BLOCKS[architecture]
        self.trunk = nn.ModuleDict(
            {
                "conv1": nn.Conv2d(1, 64, 7, 2, 3, bias=False),
                "bn1": nn.BatchNorm2d(64),
                "layer1": _stage(64, 64, blocks[0]),
                "layer2": _stage(64, 128, blocks[1]),
                "layer3": _stage(128, 256, blocks[2]),
            }
        )
        self.fine, self.coarse = _block(128, WIDTH, 1), _block(256, WIDTH, 1)
        self.head = nn.Sequential(_block(WIDTH, WIDTH, 3), _block(WIDTH, WIDTH, 3))
        self.out = nn.Conv2d(WIDTH, 7, 1)
        nn.init.normal_(self.out.weight, std=0.01)
        self.out.bias = nn.Parameter(torch.tensor([-3.0, 0, 0, 0, 0, -1, 0]))

    def start_from(self, weights: dict[str, Tensor]) -> None:
        """Take over a colour ResNet's weights."""
        grey = weights | {"conv1.weight": weights["conv1.weight"].sum(1, keepdim=True)}
        self.trunk.load_state_dict({name: grey[name] for name in self.trunk.state_dict()})

    def forward(self, pictures: Tensor) -> CellLogits:
        """`pictures` is n × 1 × height × width, from 0 to 1, with sides that 16 divides."""
        conv1, bn1, layer1, layer2, layer3 = self.trunk.values()
        x = relief(pictures).contiguous(memory_format=torch.channels_last)
        fine = layer2(layer1(functional.max_pool2d(bn1(conv1(x)), 3, 2, 1).relu_()))
        trunk = layer3(fine)
        coarse = functional.interpolate(self.coarse(trunk), scale_factor=2, mode="bilinear")
        features = self.head(self.fine(fine) + coarse)
        out = self.out(features).float().permute(0, 2, 3, 1)
        features, trunk = features.permute(0, 2, 3, 1), trunk.permute(0, 2, 3, 1)
        return CellLogits(out[..., 0], out[..., 1:5], out[..., 5], out[..., 6], features, trunk)


class DetectorInference(nn.Module):
    """A finished network: pictures' bytes in, the fields of `cells.CellPredictions` out."""

    def __init__(self, network: DetectorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        cells = self.network(pixels / 255)
        return cells.quality.sigmoid(), corners(cells.box), cells.writing.sigmoid(), cells.scale, cells.trunk


def corners(box: Tensor) -> Tensor:
    """`CellLogits.box` as left, top, right and bottom, still relative to the cell."""
    half = box[..., 2:].clamp(max=3).exp() / 2
    return torch.cat([box[..., :2] - half, box[..., :2] + half], -1)
