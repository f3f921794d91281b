"""Fitting the head that tells from the detector's trunk which way up writing is."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageDraw
from scipy import ndimage
from torch import nn

from classifier.detector.canvases import SIGN_HEIGHT, TrainingImage
from classifier.detector.cells import STRIDE, predict_cells
from classifier.detector.detect import Detector
from classifier.detector.orientation import STEP, TURNS
from classifier.runtime import Bytes, Floats, in_parallel
from classifier.storage import Arrays, arrays_of

WINDOWS, SIDE, CELLS = 6000, 176, 24
"""How many windows are cut, their pixels across, and how many cells of each are learnt from."""
HIDDEN, EPOCHS, BATCH = 256, 8, 512


def fit_orientation(detector: Detector, images: Sequence[TrainingImage], windows: int = WINDOWS) -> Arrays:
    """From images with upright writing, of which windows are turned at random."""
    boxed = [(image, _mask(image)) for image in images if len(image.boxes)]

    def example(seed: int) -> tuple[Floats, list[float]]:
        rng = random.Random(seed)
        turn = rng.uniform(0, 360)
        grey, written = _window(*rng.choice(boxed), turn, detector.sign_height, rng)
        cells = list(predict_cells(detector.run, grey).trunk[written > 127])
        chosen = np.array(rng.sample(cells, min(CELLS, len(cells))), np.float32)
        return chosen, [turn] * len(chosen)

    examples = [one for one in in_parallel(example, range(windows)) if one[1]]
    features, turns = (torch.tensor(np.concatenate(part)).float() for part in zip(*examples, strict=True))
    off = (turns[:, None] - torch.tensor(TURNS) + 180) % 360 - 180
    targets = (-((off / (0.7 * STEP)) ** 2) / 2).softmax(1).lerp(torch.tensor(1 / len(TURNS)), 0.05)
    deviation, mean = torch.std_mean(features, 0)
    deviation += 1e-3
    torch.manual_seed(0)
    first = nn.Linear(features.shape[1], HIDDEN)
    head = nn.Sequential(first, nn.ReLU(), nn.Linear(HIDDEN, len(TURNS)))
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(features)).split(BATCH)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, len(batches))
    for batch in batches:
        optimiser.zero_grad()
        nn.functional.cross_entropy(head((features[batch] - mean) / deviation), targets[batch]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        first.weight.div_(deviation)
        first.bias.sub_(first.weight @ mean)
    return arrays_of(head)


def _mask(image: TrainingImage) -> Image.Image:
    mask = Image.new("L", image.picture.size)
    for x, y, w, h in image.boxes.tolist():
        ImageDraw.Draw(mask).rectangle((x, y, x + w, y + h), 255)
    return mask


def _window(
    image: TrainingImage, mask: Image.Image, turn: float, height: int, rng: random.Random
) -> tuple[Bytes, Bytes]:
    """Writing that lies turned clockwise, and how much of each of the trunk's cells it covers."""
    x, y, w, h = rng.choice(image.boxes.tolist())
    x, y, half = x + w / 2, y + h / 2, SIDE / 2 * SIGN_HEIGHT / height * rng.lognormvariate(0, 0.25)
    wide, inner = (x - 1.5 * half, y - 1.5 * half, x + 1.5 * half, y + 1.5 * half), (half / 2, 2.5 * half)

    def cut(picture: Image.Image, side: int) -> Bytes:
        turned = picture.crop(wide).rotate(-turn, Image.Resampling.BILINEAR)
        return np.asarray(turned.resize((side, side), box=(inner[0], inner[0], inner[1], inner[1])))

    grey = ndimage.gaussian_filter(cut(image.picture, SIDE).astype(np.float32), rng.uniform(0, 1) ** 2)
    if rng.random() < 0.1:  # as a hand copy: the shadows' edges in ink
        relief = ndimage.gaussian_filter(grey, 0.8) - ndimage.gaussian_filter(grey, rng.uniform(1.2, 2.5))
        grey = 255 * (2 + 2 * relief / (relief.std() + 0.5)).clip(0, 1)
    elif rng.random() < 0.4:  # a lamp on the other side: the light must not tell which way is up
        grey = 2 * ndimage.gaussian_filter(grey, 6) - grey
    return grey.clip(0, 255).astype(np.uint8), cut(mask, SIDE // (2 * STRIDE))
