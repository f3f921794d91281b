"""Writing that lies turned on a photo, set upright, and the way back to the photo's own coordinates."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from classifier.boxes import centres
from classifier.runtime import Floats, dot

STEEPEST = math.radians(32)
"""Towards 45 degrees, a box's bounds no longer tell its width from its height. So they grow only this far."""


@dataclass(frozen=True)
class Upright:
    photo: Image.Image
    turn: int
    """The degrees clockwise by which the writing lies turned."""

    @cached_property
    def picture(self) -> Image.Image:
        if not self.turn:
            return self.photo
        corner = self.photo.getpixel((0, 0))
        return self.photo.rotate(self.turn, Image.Resampling.BICUBIC, expand=True, fillcolor=corner)

    @cached_property
    def _rotation(self) -> Floats:
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        return np.array([[cos, -sin], [sin, cos]], np.float32).round(7)

    @cached_property
    def _middles(self) -> tuple[Floats, Floats]:
        """Of the photo and of the picture."""
        middle = np.array([side / 2 for side in self.photo.size], np.float32)
        return middle, dot(middle, abs(self._rotation))

    @cached_property
    def _growth(self) -> Floats:
        """From an upright box's width and height to those of its bounds on the photo."""
        (cos, sin), _ = abs(self._rotation)
        small = min(cos, sin, math.sin(STEEPEST))
        large = math.sqrt(1 - small**2)
        if cos >= sin:
            return np.array([[large, small], [small, large]], np.float32)
        return np.array([[small, large], [large, small]], np.float32)

    def points(self, on_photo: Floats) -> Floats:
        return dot(on_photo - self._middles[0], self._rotation.T) + self._middles[1]

    def boxes(self, on_photo: Floats) -> Floats:
        """The upright boxes that have these bounds on the photo."""
        sizes = on_photo[:, 2:] @ np.linalg.inv(self._growth)
        sizes = np.maximum(sizes, on_photo[:, 2:].min(1, keepdims=True) / 4)
        return _boxes_around(self.points(centres(on_photo)), sizes)

    def on_photo(self, boxes: Floats) -> Floats:
        """The bounds of upright boxes."""
        middles = (centres(boxes) - self._middles[1]) @ self._rotation.T + self._middles[0]
        return _boxes_around(middles, boxes[:, 2:] @ self._growth)


def _boxes_around(middles: Floats, sizes: Floats) -> Floats:
    return np.concatenate([middles - sizes / 2, sizes], 1, dtype=np.float32)
