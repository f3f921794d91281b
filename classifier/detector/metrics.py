"""How well found boxes agree with drawn ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.detector.detect import Found, overlaps
from classifier.runtime import Floats


def matches(found: Found, drawn: Floats) -> NDArray[np.bool_]:
    """Whether each found box overlaps a drawn one by half. Each drawn box goes to the best that claims it."""
    overlap = overlaps(found.boxes, drawn)
    hit = np.zeros(len(overlap), bool)
    for n in np.argsort(-found.scores):
        if overlap[n].max(initial=0) >= 0.5:
            hit[n] = True
            overlap[:, overlap[n].argmax()] = 0
    return hit


def average_precision(photos: Sequence[tuple[Found, Floats]]) -> float:
    """The area under the precision-recall curve's envelope, at an overlap of a half (AP50)."""
    hit = np.concatenate([matches(*photo) for photo in photos])
    hit = hit[np.argsort(-np.concatenate([found.scores for found, _ in photos]))]
    precision = hit.cumsum() / np.arange(1, len(hit) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope[hit].sum() / sum(len(drawn) for _, drawn in photos))
