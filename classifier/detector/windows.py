"""Batches of warped and relit windows onto the images, cut on the training device."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from classifier.detector.canvases import SIGN_HEIGHT, TrainingImage
from classifier.detector.cells import STRIDE

EMPTY, UNBOXED = -1, -2
"""Owners of a place that lies in no box: there is no sign, or there may be one."""
UNNAMED = 0
"""The class of a boxed sign without a label."""
GRAIN = 4
"""Pixels of an image that share an owner."""
LEVELS = 5
"""Each image is kept at so many sizes, halving, so that a distant view is not aliased."""
ANY_SCALE = 0.2
"""The share of windows that teach the scale, with signs from a tenth to four times their working height."""
ANYWHERE = 0.25
"""The share of windows on a photo that are not aimed at a box."""


class WindowBatch(NamedTuple):
    pictures: Tensor
    owner: Tensor
    """For each cell: the class of the sign that it lies in, or EMPTY, or UNBOXED."""
    box: Tensor
    """That sign's box, as in `CellLogits.box`."""
    scale: Tensor
    """For each picture: the logarithm of its signs' height over the working height."""


class Atlas:
    """Pictures of any sizes in one flat tensor, so that one lookup serves a whole batch."""

    def __init__(self, pictures: Sequence[NDArray[np.generic]], device: torch.device) -> None:
        self.values = torch.from_numpy(np.concatenate([p.ravel() for p in pictures])).to(device)
        self.heights, self.widths = torch.tensor([p.shape for p in pictures], device=device).T
        self.starts = (self.heights * self.widths).cumsum(0) - self.heights * self.widths

    def nearest(self, picture: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """Beyond its border a picture repeats its last pixel."""
        picture = picture[:, None, None]
        width = self.widths[picture]
        column = x.long().clamp(min=0).minimum(width - 1)
        row = y.long().clamp(min=0).minimum(self.heights[picture] - 1)
        return self.values[self.starts[picture] + row * width + column]

    def bilinear(self, picture: Tensor, x: Tensor, y: Tensor) -> Tensor:
        x, y = x - 0.5, y - 0.5
        upper, lower = (
            self.nearest(picture, x, row).float().lerp(self.nearest(picture, x + 1, row).float(), x % 1)
            for row in (y, y + 1)
        )
        return upper.lerp(lower, y % 1)


def _owners(image: TrainingImage, first: int) -> NDArray[np.int32]:
    """The box that each place belongs to. Where boxes overlap, that whose middle is relatively nearest."""
    grey = np.asarray(image.picture.reduce(GRAIN))
    owners = np.where(image.complete | (grey < 6), EMPTY, UNBOXED).astype(np.int32)
    nearest = np.ones(grey.shape)
    for number, (x, y, w, h) in enumerate(image.boxes / GRAIN, first):
        rows = np.arange(max(0, int(y)), min(int(y + h) + 1, grey.shape[0]))[:, None]
        columns = np.arange(max(0, int(x)), min(int(x + w) + 1, grey.shape[1]))
        distance = np.maximum(abs(2 * (columns + 0.5 - x) / w - 1), abs(2 * (rows + 0.5 - y) / h - 1))
        owners[rows, columns] = np.where(distance < nearest[rows, columns], number, owners[rows, columns])
        nearest[rows, columns] = np.minimum(distance, nearest[rows, columns])
    owners[[0, -1]] = owners[:, [0, -1]] = EMPTY
    return owners


class Windows:
    def __init__(
        self, images: Sequence[TrainingImage], shares: Sequence[float], device: torch.device
    ) -> None:
        """`shares` says how often each image is drawn."""
        self.device = device
        signs = {""}.union(*(image.signs for image in images))
        self.classes = {sign: number for number, sign in enumerate(sorted(signs))}
        self.drawn = sum(len(image.boxes) for image in images if not image.complete)
        counts = np.array([len(image.boxes) for image in images])
        firsts = counts.cumsum() - counts
        self.pixels = Atlas(
            [np.asarray(image.picture.reduce(2**level)) for image in images for level in range(LEVELS)],
            device,
        )
        self.owners = Atlas([_owners(*pair) for pair in zip(images, firsts, strict=True)], device)
        boxes = torch.tensor(np.concatenate([image.boxes for image in images]), device=device).float()
        self.centres, self.sizes = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]
        self.labels = torch.tensor([self.classes[s] for image in images for s in image.signs], device=device)
        # A window is aimed at one of a fixed stock of places, drawn by the share of its image.
        rng = np.random.default_rng(torch.initial_seed())
        aims = [self._aims(image, rng) for image in images]
        self.aims = torch.tensor(np.stack(aims), device=device).float()
        self.shares = torch.tensor(shares, device=device)

    @staticmethod
    def _aims(image: TrainingImage, rng: np.random.Generator, count: int = 2048) -> NDArray[np.float64]:
        rows, columns = np.nonzero(np.asarray(image.picture.reduce(16)) > (-1 if image.complete else 12))
        aims = rng.random((count, 2)) * image.picture.size
        if len(rows):
            aims = rng.choice(np.stack([columns, rows], 1), count) * 16.0
        if len(image.boxes):
            boxes = rng.choice(image.boxes, round(count * (1 - ANYWHERE)))
            aims[: len(boxes)] = boxes[:, :2] + boxes[:, 2:] / 2
        return aims

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, device=self.device).clamp(-2.5, 2.5)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.device)

    def batch(self, count: int, side: int, sign_height: int) -> WindowBatch:
        image = torch.multinomial(self.shares, count, replacement=True)
        aim = self.aims[image, (self._uniform(count) * self.aims.shape[1]).long()]
        aim = aim + SIGN_HEIGHT * 0.7 * self._normal(count, 2)
        scale = 0.14 * self._normal(count)
        wide = round(count * ANY_SCALE)
        scale[:wide] = math.log(0.1) + self._uniform(wide) * math.log(40)

        # From the window to the image: stretch, slant the wedges, turn, and bend as a curved tablet does.
        step = SIGN_HEIGHT / sign_height / scale.exp()
        stretch = torch.stack([step * (0.16 * self._normal(count)).exp(), step], 1)
        turn = 0.09 * self._normal(count)
        lean = turn + 0.1 * self._normal(count)
        turned = torch.stack([turn.cos(), turn.sin(), -lean.sin(), lean.cos()], 1).view(-1, 2, 2)
        axis = torch.arange(side, device=self.device) + 0.5 - side / 2
        window = torch.stack(torch.meshgrid(axis, axis, indexing="xy"))
        bend = functional.interpolate(self._normal(count, 2, 4, 4), side, mode="bicubic", align_corners=True)
        warped = window + bend * (0.1 * sign_height * scale.exp().clamp(max=1)).view(-1, 1, 1, 1)
        place = torch.einsum("nihw,nij->njhw", warped, stretch[..., None] * turned) + aim[..., None, None]

        level = (step.log2() + 0.3).clamp(0, LEVELS - 1).long()
        x, y = (place / (2**level).view(-1, 1, 1, 1)).unbind(1)
        pictures = self.pixels.bilinear(image * LEVELS + level, x, y)[:, None] / 255

        cell = functional.avg_pool2d(place, STRIDE).permute(0, 2, 3, 1)
        owner = self.owners.nearest(image, *(cell / GRAIN).unbind(-1)).long()
        number = owner.clamp(min=0)
        unit = (stretch * sign_height)[:, None, None]
        back = torch.stack([lean.cos(), -turn.sin(), lean.sin(), turn.cos()], 1).view(-1, 1, 2, 2)
        offset = (self.centres[number] - cell) @ back / (turn - lean).cos().view(-1, 1, 1, 1)
        size = self.sizes[number]
        # Wedges do not fill a box's corners, so it grows by less than its bounds when it turns.
        size = size + 0.3 * size.flip(-1) * turn.abs().view(-1, 1, 1, 1)
        box = torch.cat([offset / unit, (size / unit).log()], -1)
        return WindowBatch(
            self._relit(pictures), torch.where(owner < 0, owner, self.labels[number]), box, scale
        )

    def _relit(self, pictures: Tensor) -> Tensor:
        """Other light, focus and wear."""
        count, side = len(pictures), pictures.shape[-1]

        def sometimes(p: float) -> Tensor:
            return (self._uniform(count, 1, 1, 1) < p) * self._uniform(count, 1, 1, 1)

        def patches(n: int) -> Tensor:
            return functional.interpolate(self._normal(count, 1, n, n), side, mode="bilinear")

        def blurred(x: Tensor, size: int) -> Tensor:
            return functional.avg_pool2d(x, size, 1, size // 2, count_include_pad=False)

        x = pictures.clamp(min=1e-3) ** (0.3 * self._normal(count, 1, 1, 1)).exp()
        clay = (pictures * 12).clamp(max=1)
        for dim in (2, 3):
            x = x + sometimes(0.5) * self._normal(count, 1, 1, 1) * 0.8 * (x.roll(1, dim) - x.roll(-1, dim))
        mean = blurred(x, 15)
        # A stranger's relief, turned on its side, passes for cracks and crust.
        crust = (x - mean).roll(1, 0).transpose(2, 3) * sometimes(0.4) * 0.6 * clay
        wear = 1 - sometimes(0.5) * (patches(12) - 0.3).clamp(0, 0.9)
        # Light from the opposite side swaps the bright and dark faces of a wedge.
        side_of_light = torch.where(self._uniform(count, 1, 1, 1) < 0.05, -1, 1)
        x = mean + (x - mean) * wear * side_of_light + crust
        x = x.lerp(blurred(x, 3), sometimes(0.5))
        x = x * (0.25 * patches(4) + 0.3 * self._normal(count, 1, 1, 1) - 0.25).exp()
        return (x + torch.randn_like(x) * sometimes(0.5) * 0.04 * clay).clamp(0, 1)
