"""Random changes to a batch of crops, made on the batch's own device."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from classifier.signs.networks import standardised
from classifier.signs.recipes import SLACK


def clay(crops: Tensor, size: tuple[int, int], worn: bool = True) -> Tensor:
    """Another scribe, another annotator's box, another lamp; if `worn`, a poor camera and damage too."""
    x = _lit(standardised(_warped(crops.float(), size)))
    return _damaged(_photographed(x)) if worn else x


def paper(crops: Tensor) -> Tensor:
    """The study's: any rotation, and corners pulled in by up to a quarter, each half of the time."""
    count = len(crops)
    corners = torch.tensor([[-1.0, -1], [1, -1], [1, 1], [-1, 1]]).expand(count, 4, 2)
    pulled = corners * (1 - torch.rand(count, 4, 2) / 2 * (torch.rand(count, 1, 1) < 0.5))
    angle = torch.rand(count, 1) * 2 * math.pi * (torch.rand(count, 1) < 0.5)
    u, v = (torch.view_as_real(torch.view_as_complex(corners.contiguous()) * (1j * angle).exp())).unbind(2)
    x, y = pulled.unbind(2)
    one, zero = torch.ones_like(x), torch.zeros_like(x)
    for_u = torch.stack([x, y, one, zero, zero, zero, -u * x, -u * y], 2)
    for_v = torch.stack([zero, zero, zero, x, y, one, -v * x, -v * y], 2)
    solved = torch.linalg.solve(torch.cat([for_u, for_v], 1), torch.cat([u, v], 1))
    homography = F.pad(solved, (0, 1), value=1).view(count, 3, 3).to(crops.device)
    across, down = _places(crops, crops.shape[2:])
    grid = [across * row[0] + down * row[1] + row[2] for row in homography.permute(1, 2, 0)[..., None, None]]
    return F.grid_sample(crops.float(), torch.stack(grid[:2], 3) / grid[2][..., None], align_corners=False)


def _places(x: Tensor, size: tuple[int, ...]) -> tuple[Tensor, Tensor]:
    """Where each column and each row lies, from -1 to 1."""
    down, across = ((2 * torch.arange(side, device=x.device) + 1) / side - 1 for side in size)
    return across[None, :], down[:, None]


def _each(x: Tensor, low: float, high: float, chance: float = 1) -> Tensor:
    """A number for each crop: between `low` and `high` with this chance, else 0."""
    value, draw = torch.rand(2, len(x), 1, 1, 1, device=x.device).unbind()
    return (low + (high - low) * value) * (draw < chance)


def _field(x: Tensor, cells: int, size: tuple[int, ...], channels: int = 1) -> Tensor:
    """Smooth noise."""
    coarse = torch.randn(len(x), channels, cells, cells + 1, device=x.device)
    return F.interpolate(coarse, size, mode="bilinear", align_corners=True)


def _warped(x: Tensor, size: tuple[int, int]) -> Tensor:
    across, down = _places(x, size)
    strength = _each(x, 0.3, 1)
    left, right = (strength * _each(x, -0.24, 0.26) for _ in range(2))
    top, bottom = (strength * _each(x, -0.28, 0.32) for _ in range(2))
    slant, slope = strength * _each(x, -0.25, 0.25), strength * _each(x, -0.3, 0.3)
    u = across * (1 + (left + right) / 2) + (right - left) / 2 + slant * down
    v = down * (1 + (top + bottom) / 2) + (bottom - top) / 2 + slope * across
    bends = _field(x, 3, size, 2) * _each(x, 0, 0.08) + _field(x, 6, size, 2) * _each(x, 0, 0.035)
    grid = (torch.cat([u, v], 1) + bends).permute(0, 2, 3, 1) / SLACK
    return F.grid_sample(x, grid.clamp(-0.99, 0.99), align_corners=False)


def _blurred(x: Tensor, factor: int) -> Tensor:
    return F.interpolate(F.avg_pool2d(x, factor), x.shape[2:], mode="bilinear")


def _lit(x: Tensor) -> Tensor:
    size = x.shape[2:]
    # The slope of brightness in some direction looks much like relief under a lamp from there.
    down, across = torch.gradient(_blurred(x, 4), dim=(2, 3))
    relief = standardised(down * _each(x, -1, 1) + across * _each(x, -1, 1))
    x = x + relief * _each(x, 0, 0.8, 0.4)
    x = x * (1 - 2 * _each(x, 1, 1, 0.05))  # a lamp on the other side swaps light and shadow
    x = standardised(torch.tanh(x * _each(x, 0.1, 0.7) + _each(x, -0.6, 0.6)))
    return x * (_field(x, 3, size) * _each(x, 0, 0.45)).exp() + _field(x, 3, size) * _each(x, 0, 0.9, 0.6)


def _photographed(x: Tensor) -> Tensor:
    x = x + (x - _blurred(x, 8)) * _each(x, 0, 1.5, 0.25)
    x = x + _field(x, 32, x.shape[2:]) * _each(x, 0, 0.45, 0.4)
    x = x.lerp(_blurred(x, 2), _each(x, 0.5, 1, 0.3)).lerp(_blurred(x, 4), _each(x, 0.5, 1, 0.2))
    return x + torch.randn_like(x) * _each(x, 0, 0.25, 0.3)


def _damaged(x: Tensor) -> Tensor:
    across, down = _places(x, x.shape[2:])
    distance = torch.hypot(*((axis - _each(x, -1, 1)) / _each(x, 0.15, 0.55) for axis in (across, down)))
    chip = (4 * (1 - distance)).clamp(0, 1) * _each(x, 1, 1, 0.35)
    return x.lerp(_field(x, 10, x.shape[2:]) * 0.5 + _each(x, -1, 1), chip)
