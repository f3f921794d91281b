"""Arrays of boxes, a row of x, y, width and height each: their overlaps, and how well they were found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.runtime import Floats

SAME_BOX = 0.65
"""Proposals that overlap by so much of their union mean the same box."""
EXCLUSIVE = 0.62
"""Boxes that overlap by so much of the smaller cannot both be signs."""


class Detections(NamedTuple):
    boxes: Floats
    """A row of x, y, width and height for each sign."""
    scores: Floats


def centres(boxes: Floats) -> Floats:
    return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2, np.float32)


def cells_at(points: NDArray[Any], cell: float, shape: tuple[int, ...]) -> tuple[NDArray[np.intp], ...]:
    """The rows and the columns of a grid's cells under points of x and y. One outside gets the nearest."""
    rows = (points[..., 1] // cell).astype(np.intp).clip(0, shape[0] - 1)
    columns = (points[..., 0] // cell).astype(np.intp).clip(0, shape[1] - 1)
    return rows, columns


def overlaps(a: Floats, b: Floats, *, of_smaller: bool = False) -> Floats:
    """Each box of `a` against each of `b`: their intersection over their union, or over the smaller one."""
    a, b = a[:, None], b[None]
    top_left = np.maximum(a[..., :2], b[..., :2])
    bottom_right = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    common = (bottom_right - top_left).clip(0).prod(-1)
    area_a, area_b = a[..., 2:].prod(-1), b[..., 2:].prod(-1)
    whole = np.minimum(area_a, area_b) if of_smaller else area_a + area_b - common
    return np.asarray(common / whole, np.float32)


def suppress_non_maxima(proposals: Floats, threshold: float) -> Detections:
    """Keep the best of each set of overlapping proposals, moved to the weighted mean of those like it.

    A proposal is a box and its score. Those below `threshold` only count towards the means.
    """
    # Sorted by their tops, the boxes that can overlap one another lie in one slice.
    proposals = proposals[np.argsort(proposals[:, 1])]
    boxes, scores, tops = proposals[:, :4], proposals[:, 4], proposals[:, 1].copy()
    tallest = boxes[:, 3].max(initial=0)
    means = boxes.copy()
    eligible = scores >= threshold
    kept = np.zeros(len(proposals), bool)
    best_first = np.argsort(-scores)
    for n in best_first:
        if not eligible[n]:
            continue
        near = slice(*tops.searchsorted([tops[n] - tallest, tops[n] + tallest]))
        same = overlaps(boxes[[n]], boxes[near])[0] > SAME_BOX
        means[n] = np.average(boxes[near], axis=0, weights=np.where(same, scores[near], 0))
        excluded = overlaps(means[[n]], means[near], of_smaller=True)[0] > EXCLUSIVE
        if not (excluded & kept[near]).any():
            kept[n] = True
            eligible[near] &= ~excluded
    chosen = best_first[kept[best_first]]
    return Detections(means[chosen], scores[chosen])


def matches(found: Detections, drawn: Floats) -> NDArray[np.bool_]:
    """Whether each found box overlaps a drawn one by half. Each drawn box goes to the best that claims it."""
    overlap = overlaps(found.boxes, drawn)
    hit = np.zeros(len(overlap), bool)
    for n in np.argsort(-found.scores):
        if overlap[n].max(initial=0) >= 0.5:
            hit[n] = True
            overlap[:, overlap[n].argmax()] = 0
    return hit


def average_precision(photos: Sequence[tuple[Detections, Floats]]) -> float:
    """The area under the precision-recall curve's envelope, at an overlap of a half (AP50)."""
    hit = np.concatenate([matches(*photo) for photo in photos])
    hit = hit[np.argsort(-np.concatenate([found.scores for found, _ in photos]))]
    precision = hit.cumsum() / np.arange(1, len(hit) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope[hit].sum() / sum(len(drawn) for _, drawn in photos))
