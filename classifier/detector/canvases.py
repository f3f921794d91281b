"""What the detector learns from: photos at a common sign height, collages of single signs, and clutter."""

import math
import random
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from classifier.data.instances import Instance
from classifier.images import MAX_PIXELS, open_photo
from classifier.upright import Upright
from indexer.core.errors import InputError
from indexer.core.progress import Progress

SIGN_HEIGHT = 56
"""Of an image's typical sign, in pixels."""
SIDE = 768
"""Of an image that is made up."""


class TrainingImage(NamedTuple):
    picture: Image.Image
    boxes: NDArray[np.float32]
    """A row of x, y, width and height for each sign."""
    signs: list[str]
    complete: bool = False
    """Whether there is no sign without a box. That is never so for a photo."""


def training_images(
    instances: Sequence[Instance], most_crops: int, progress: Progress
) -> list[TrainingImage]:
    """The photos with their boxes, and then collages of some of the ready crops."""
    rng = random.Random(0)
    crops = [one for one in instances if not one.box]
    # A collage keeps to one hand as far as it can.
    crops = sorted(rng.sample(crops, min(most_crops, len(crops))), key=lambda one: one.tablet)
    return [
        *photo_images(instances, progress),
        *collages([(open_photo(c.image), c.sign) for c in crops], rng),
    ]


def photo_images(instances: Sequence[Instance], progress: Progress) -> list[TrainingImage]:
    photos = defaultdict(list)
    for one in instances:
        if one.box:
            photos[one.image, one.turn].append((one.box, one.sign))
    images = []
    for done, ((path, turn), marks) in enumerate(photos.items(), 1):
        photo = open_photo(path)
        for box, _ in marks:
            box.check(photo.size, str(path))
        view = Upright(photo, turn)
        photo, boxes = view.picture, view.boxes(np.array([box for box, _ in marks], np.float32))
        zoom = SIGN_HEIGHT / float(np.median(boxes[:, 3]))
        if photo.width * photo.height * zoom**2 > MAX_PIXELS:
            raise InputError(f"{path}: its boxes are too small for signs", "Give X,Y,W,H in pixels.")
        picture = photo.resize(
            (math.ceil(photo.width * zoom), math.ceil(photo.height * zoom)), reducing_gap=3
        )
        images.append(TrainingImage(picture, boxes * zoom, [sign for _, sign in marks]))
        progress("Opening photos", done, len(photos))
    return images


def collages(cuttings: Sequence[tuple[Image.Image, str]], rng: random.Random) -> Iterator[TrainingImage]:
    """Single signs set in lines, in the order given, and blended so that no seam tells where one ends."""
    waiting = list(reversed(cuttings))
    while waiting:
        ink, cover = np.zeros((2, SIDE + 2 * SIGN_HEIGHT, SIDE), np.float32)
        boxes, signs = [], []
        top = 8
        while waiting and top < SIDE - SIGN_HEIGHT:
            x = rng.randrange(SIGN_HEIGHT)
            while waiting:
                cutting, sign = waiting[-1]
                h = round(SIGN_HEIGHT * rng.uniform(0.95, 1.15))
                w = max(8, min(round(h * cutting.width / cutting.height), 5 * h))
                if x + w > SIDE:
                    break
                waiting.pop()
                y = top + (SIGN_HEIGHT - h) // 2 + rng.randint(-2, 2)
                patch = np.asarray(cutting.convert("L").resize((w, h)), np.float32)
                fade = np.outer(_ramp(h), _ramp(w))
                ink[y : y + h, x : x + w] += fade * (patch - patch.mean()) / (patch.std() + 4)
                cover[y : y + h, x : x + w] += fade
                boxes.append((x, y, w, h))
                signs.append(sign)
                x += w - round(min(w / 3, SIGN_HEIGHT * rng.uniform(0.1, 0.3)))
            top += round(SIGN_HEIGHT * rng.uniform(0.85, 0.95))
        grey = 135 + 38 * (ink / np.maximum(cover, 0.5))[:SIDE]
        picture = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
        yield TrainingImage(picture, np.array(boxes, np.float32), signs, complete=True)


def _ramp(length: int) -> NDArray[np.float32]:
    steps = np.arange(1, length + 1, dtype=np.float32)
    return np.minimum(np.minimum(steps, steps[::-1]) / (SIGN_HEIGHT / 6), 1)


def clutter(rng: random.Random) -> TrainingImage:
    """Grain, print and shapes: what a label, a ruler or a picture of something else holds."""
    noise = np.random.default_rng(rng.getrandbits(32))
    grey = np.full((SIDE, SIDE), rng.uniform(0, 255), np.float32)
    for _ in range(rng.randrange(4)):
        shape = [SIDE // rng.choice([1, 2, 4, 8, 16, 32]) for _ in range(2)]
        grain = Image.fromarray(noise.normal(0, rng.uniform(2, 40), shape).astype(np.float32))
        grey += np.asarray(grain.resize((SIDE, SIDE)))
    picture = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(picture)
    for _ in range(rng.choice([0, 20, 200])):
        x, y, shade = rng.randrange(SIDE), rng.randrange(SIDE), rng.randrange(256)
        corners = x, y, x + rng.randrange(2, 120), y + rng.randrange(2, 120)
        getattr(draw, rng.choice(["rectangle", "ellipse", "line"]))(corners, fill=shade)
    if rng.random() < 0.5:
        size, letters = rng.randint(14, 70), string.ascii_letters + string.digits + " " * 10
        text = "\n".join("".join(rng.choices(letters, k=2 * SIDE // size)) for _ in range(SIDE // size))
        draw.text((0, 0), text, 0 if grey.mean() > 110 else 255, ImageFont.load_default(size))
    return TrainingImage(picture, np.zeros((0, 4), np.float32), [], complete=True)
