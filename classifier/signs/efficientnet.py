"""EfficientNetV2-B0 (Tan and Le 2021), the shipped network.

It is spelled out here because importing timm more than doubles the time that torch takes to load, which
every command with a fine-tuned model would wait for.
The layers are named as in timm, whose ImageNet weights start the training.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

# blocks, stride, expansion, channels
STAGES = ((1, 1, 1, 16), (2, 2, 4, 32), (2, 2, 4, 48), (3, 2, 4, 96), (5, 1, 6, 112), (8, 2, 6, 192))
FEATURES = 1280


class Layers(nn.Module):
    """Convolutions in a row, each with its normalisation."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs: list[tuple[str, str]] = []

    def add(self, name: str, inward: int, outward: int, size: int, stride: int = 1, groups: int = 1) -> None:
        norm = f"bn{len(self.pairs) + 1}"
        self.add_module(name, nn.Conv2d(inward, outward, size, stride, size // 2, groups=groups, bias=False))
        self.add_module(norm, nn.BatchNorm2d(outward, eps=1e-3))
        self.pairs.append((name, norm))

    def through(self, index: int, x: Tensor, activated: bool = True) -> Tensor:
        """Pass through one of the convolutions and its normalisation."""
        convolution, norm = self.pairs[index]
        x = getattr(self, norm)(getattr(self, convolution)(x))
        return F.silu(x, inplace=True) if activated else x

    def fuse(self) -> None:
        """Fold the normalisations into the convolutions: faster, but no longer fit to train or save."""
        for convolution, norm in self.pairs:
            setattr(self, convolution, fuse_conv_bn_eval(getattr(self, convolution), getattr(self, norm)))
            setattr(self, norm, nn.Identity())


class Block(Layers):
    """Widens its input by `expansion` and narrows it again. In training, it is left out by the chance `drop`.

    The early, narrow blocks widen in one convolution. The later ones treat each channel by itself, and then
    weigh the channels by their means (squeeze and excitation).
    """

    def __init__(self, inward: int, outward: int, stride: int, expansion: int, drop: float) -> None:
        super().__init__()
        wide = inward * expansion
        self.residual = inward == outward and stride == 1
        self.drop = drop
        if expansion == 1:
            self.add("conv", inward, outward, 3)
            return
        if outward <= 48:
            self.add("conv_exp", inward, wide, 3, stride)
        else:
            self.add("conv_pw", inward, wide, 1)
            self.add("conv_dw", wide, wide, 3, stride, groups=wide)
            reduce, expand = nn.Conv2d(wide, inward // 4, 1), nn.Conv2d(inward // 4, wide, 1)
            self.se = nn.ModuleDict({"conv_reduce": reduce, "conv_expand": expand})
        self.add("conv_pwl", wide, outward, 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.through(0, x)
        if len(self.pairs) == 3:
            y = self.through(1, y)
            squeezed = F.silu(self.se["conv_reduce"](y.mean((2, 3), keepdim=True)))
            y = y * self.se["conv_expand"](squeezed).sigmoid()
        if len(self.pairs) > 1:
            y = self.through(-1, y, activated=False)
        if self.residual and self.training and self.drop:
            return torch.addcmul(x, y, F.dropout(y.new_ones(len(y), 1, 1, 1), self.drop))
        return x + y if self.residual else y


class EfficientNet(Layers):
    def __init__(self, channels: int, drop_path: float) -> None:
        super().__init__()
        self.add("conv_stem", channels, 32, 3, 2)
        self.blocks = nn.Sequential()
        inward = 32
        for depth, (count, stride, expansion, outward) in enumerate(STAGES, 1):
            drop = drop_path * depth / len(STAGES)
            rest = (Block(outward, outward, 1, expansion, drop) for _ in range(count - 1))
            self.blocks.append(nn.Sequential(Block(inward, outward, stride, expansion, drop), *rest))
            inward = outward
        self.add("conv_head", inward, FEATURES, 1)

    def shorten(self) -> None:
        """Halve the cost of training: drop the last five blocks, and freeze the first layers."""
        del self.blocks[-1][3:]  # type: ignore[operator]
        for name, parameter in self.named_parameters():
            parameter.requires_grad = not name.startswith(("conv_stem", "bn1", "blocks.0", "blocks.1"))

    def forward(self, x: Tensor) -> Tensor:
        return self.through(1, self.blocks(self.through(0, x))).mean((2, 3))
