"""What the detector's network says of a picture, cell by cell."""

from typing import NamedTuple

import numpy as np

from classifier.runtime import Bytes, Floats, Inference

STRIDE = 8
"""Pixels from one cell to the next."""
BLOCKS = {"resnet18": (2, 2, 2), "resnet34": (3, 4, 6)}


class CellPredictions(NamedTuple):
    """For each row and column. Lengths are in units of the sign height that the network works at."""

    quality: Floats
    """How well the cell's box fits a sign."""
    corners: Floats
    """From the cell to that box's left, top, right and bottom."""
    writing: Floats
    """The chance of level writing, of any size, either way up."""
    scale: Floats
    """The logarithm of that writing's height."""
    trunk: Floats
    """The features of the network's last stage, on a grid half as fine."""


def padded(grey: Bytes) -> Bytes:
    """The picture, extended so that it fills whole cells of the trunk's grid."""
    return np.pad(grey, [(0, -side % (2 * STRIDE)) for side in grey.shape], "edge")


def predict_cells(run: Inference, grey: Bytes) -> CellPredictions:
    return CellPredictions(*(output[0] for output in run(np.ascontiguousarray(padded(grey)[None, None]))))
