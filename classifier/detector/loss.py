"""What the detector is asked for, on photos whose signs are only partly boxed."""

import torch
from torch import Tensor
from torch.nn import functional

from classifier.detector.network import Cells, corners
from classifier.detector.windows import UNBOXED, UNNAMED, Batch

UNBOXED_WEIGHT, LEAST_WEIGHT = 0.3, 0.02


def _overlap(a: Tensor, b: Tensor) -> Tensor:
    common = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    return common / ((a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - common)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def loss(cells: Cells, names: Tensor, batch: Batch) -> Tensor:
    """`names` holds each cell's logits of the classes: knowing a sign helps to tell where it ends."""
    boxed = batch.owner >= 0
    sized = (batch.scale.abs() < 0.45)[:, None, None]
    off_centre = batch.box[..., :2] / batch.box[..., 2:].exp().clamp(min=0.6)
    middle = (-off_centre.square().sum(-1) / (2 * 0.2**2)).exp() * boxed * sized
    overlap = _overlap(corners(cells.box), corners(batch.box))

    # An unboxed place is mostly bare clay, but it may be a sign that nobody boxed. It counts for little,
    # and for next to nothing once the network takes it for writing.
    belief = cells.writing.detach().sigmoid()
    known = torch.where(batch.owner == UNBOXED, UNBOXED_WEIGHT * (1 - belief) ** 2 + LEAST_WEIGHT, 1)

    entropy = functional.binary_cross_entropy_with_logits
    quality = entropy(cells.quality, overlap.detach() * (middle / 0.7).clamp(max=1), reduction="none")
    writing = entropy(cells.writing, boxed.float(), reduction="none")
    # Every sign counts alike, though a long one has more cells.
    each = middle / batch.box[..., 2].exp().clamp(min=0.6).sqrt()
    name = functional.cross_entropy(
        names.flatten(0, 2).float(), batch.owner.clamp(min=0).flatten(), reduction="none", label_smoothing=0.1
    )
    # By the window, since small writing fills fewer cells.
    scale = ((cells.scale - batch.scale[:, None, None]).abs() * boxed).sum((1, 2)) / (boxed.sum((1, 2)) + 10)
    return (
        6 * _mean(quality, known * sized)
        + _mean(writing, known)
        + _mean(2 * (1 - overlap) + (cells.box - batch.box).abs().mean(-1), each)
        + 0.5 * _mean(name.view_as(each), each * (batch.owner != UNNAMED))
        + scale.mean()
    )
