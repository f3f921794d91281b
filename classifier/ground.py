"""Telling a tablet's sides from the ground that they lie on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from classifier.boxes import cells_at
from classifier.runtime import Floats

PLAIN = 5
"""The most by which a plain ground's greys differ."""
OUTLINE = 6
"""The least area, in square sign heights, of an outline that is a side's and not a sign's."""


class Islands(NamedTuple):
    """A sample of the points that lie on the sides."""

    points: Floats
    numbers: NDArray[np.intp]
    """Each point's island, from 0."""

    def nearest(self, points: Floats) -> NDArray[np.intp]:
        """The number of the island that is nearest to each point."""
        return np.asarray(self.numbers[KDTree(self.points).query(points)[1]])


def islands(photo: Image.Image, writing: Floats, height: float) -> Islands | None:
    """Find the stretches of clay on a plain ground of any grey, or a hand copy's outlines.

    `writing` holds points on signs of this height. On a mottled ground, or without outlines, there are none.
    """
    shrink = max(1, int(height / 12), max(photo.size) // 1500)
    grey = np.asarray(photo.reduce(shrink), np.int16)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    ground = np.median(border)
    if (abs(border - ground) > PLAIN).mean() > 0.4:
        return None
    marks = abs(grey - ground) > PLAIN
    at = cells_at(writing, shrink, grey.shape)
    # Between a sign's strokes, a drawing shows the ground. So may clay on a ground of its own grey.
    drawn = 25 < ground < 225 or ndimage.uniform_filter(marks.astype(np.float32), 9)[at].mean() < 0.85
    if drawn:
        outside = ndimage.label(np.pad(~marks, 1, constant_values=True))[0]
        marks = outside[1:-1, 1:-1] != outside[0, 0]
    labels = ndimage.label(ndimage.binary_opening(marks))[0]
    if drawn:
        areas = np.bincount(labels.ravel())
        labels[areas[labels] <= OUTLINE * (height / shrink) ** 2] = 0
    rows, columns = np.nonzero(labels[::3, ::3])
    if not len(rows) or (labels[at] > 0).mean() < 0.7:
        return None
    numbers = np.unique(labels[::3, ::3][rows, columns], return_inverse=True)[1]
    return Islands(((np.c_[columns, rows] * 3 + 0.5) * shrink).astype(np.float32), numbers)
