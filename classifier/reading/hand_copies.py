"""Making a line drawing look more like the photos that the classifier has learnt from."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from classifier.runtime import Floats

PAPER = 190
"""A drawing's signs are mostly lighter than this; clay is seldom so pale."""
HEAD = 0.05
"""The largest area of a wedge's hollow head, in square sign heights."""


def is_drawn(picture: Image.Image, boxes: Floats) -> bool:
    signs = [picture.crop((x, y, x + w, y + h)) for x, y, w, h in boxes[:20].tolist()]
    return bool(signs) and bool(np.median([np.median(np.asarray(sign)) for sign in signs]) > PAPER)


def shaded(picture: Image.Image, height: float) -> Image.Image:
    """With the wedges' heads filled in and the strokes softened, as shadows are."""
    grey = np.array(picture)
    hollows = ndimage.label(grey > 127)[0]
    small = np.bincount(hollows.ravel()) < HEAD * height**2
    small[0] = False
    grey[small[hollows]] = grey.min()
    return Image.fromarray(grey).filter(ImageFilter.GaussianBlur(height / 50))
