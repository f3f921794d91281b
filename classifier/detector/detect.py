"""From a photo at any scale to the boxes of its signs."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from torch.nn import functional

from classifier.detector.network import STRIDE, Cells, Network, corners
from classifier.storage import load_model

NAME = "detector"
GLANCES = (0.2e6, 0.9e6, 3e6, 0.015e6)
"""The sizes in pixels at which a photo is searched for writing, until one shows it clearly."""
CLEAR = 7, 110
"""The sign heights in pixels that a glance can judge."""
TILE = 1280
"""The longest side that goes through the network at once, which bounds the memory."""
MIN_SIGN_HEIGHT = 10
"""Smaller signs have no wedges left to read."""
THRESHOLD = 0.2
SURE, STRAY = 0.4, 0.75
"""If a photo's sure scores add up to less than STRAY, its boxes are scratches and not writing."""
ALIKE = 0.65
"""Votes that overlap by so much of their union mean the same box."""
RIVAL = 0.62
"""Boxes that overlap by so much of the smaller cannot both be signs."""

Floats = NDArray[np.float32]
Region = tuple[float, float, float, float]


class Found(NamedTuple):
    boxes: Floats
    """A row of x, y, width and height for each sign."""
    scores: Floats


def overlaps(a: Floats, b: Floats, *, of_smaller: bool = False) -> Floats:
    """Each box of `a` against each of `b`: their intersection over their union, or over the smaller one."""
    a, b = a[:, None], b[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    common, areas = sides.clip(0).prod(-1), (a[..., 2:].prod(-1), b[..., 2:].prod(-1))
    whole = np.minimum(*areas) if of_smaller else areas[0] + areas[1] - common
    return np.asarray(common / whole, np.float32)


class Detector:
    def __init__(self, network: Network, sign_height: int, fingerprint: str) -> None:
        self.network = network.eval().to(memory_format=torch.channels_last)
        self.sign_height = sign_height
        self.fingerprint = fingerprint

    @classmethod
    def load(cls, folder: Path | None = None) -> "Detector":
        network, settings = load_model(folder, NAME, lambda settings: Network(settings["architecture"]))
        return cls(network, settings["sign_height"], settings["fingerprint"])

    def find(self, photo: Image.Image, threshold: float = THRESHOLD) -> Found:
        """The signs on a grey photo, likeliest first."""
        height, regions = self.survey(photo)
        found = self.find_at(photo, height, regions, threshold)
        sure = found.boxes[found.scores > SURE, 3]
        if len(sure) >= 3 and abs(math.log(np.median(sure) / height)) > 0.2:
            found = self.find_at(photo, float(np.median(sure)), regions, threshold)
        if found.scores[found.scores > SURE].sum() < STRAY:
            return Found(found.boxes[:0], found.scores[:0])
        return found

    def survey(self, photo: Image.Image) -> tuple[float, list[Region]]:
        """The height of the photo's signs, and the regions that seem to bear writing."""
        best = None
        for pixels in GLANCES:
            zoom = math.sqrt(pixels / (photo.width * photo.height))
            if zoom > self.sign_height / MIN_SIGN_HEIGHT or max(photo.size) * zoom > 8 * TILE:
                continue
            writing, seen = self._glance(photo, (0, 0, *photo.size), zoom)
            if seen:
                best = writing, STRIDE / zoom, seen / zoom
                if CLEAR[0] <= seen <= CLEAR[1] and (writing > 0.5).sum() >= 8:
                    break
        if not best:
            return 0, []
        writing, cell, height = best
        # The scale is judged best from close by, so look twice more at the densest writing.
        row, column = np.unravel_index(
            ndimage.gaussian_filter(writing, 2 * height / cell).argmax(), writing.shape
        )
        x, y = min(float(column + 0.5) * cell, photo.width), min(float(row + 0.5) * cell, photo.height)
        for _ in range(2):
            reach, zoom = 4 * height, self.sign_height / height
            patch = (
                max(x - reach, 0),
                max(y - reach, 0),
                min(x + reach, photo.width),
                min(y + reach, photo.height),
            )
            height = self._glance(photo, patch, zoom)[1] / zoom or height
        return height, _regions(writing > 0.1, cell, height, photo.size) if height >= MIN_SIGN_HEIGHT else []

    def _glance(self, photo: Image.Image, region: Region, zoom: float) -> tuple[Floats, float]:
        """Each cell's chance of writing, and the signs' height as seen at this zoom, or 0."""
        cells = self._look(photo, region, zoom)
        writing, scale = cells.writing[0].sigmoid().cpu().numpy(), cells.scale[0].cpu().numpy()
        written = scale[writing > 0.5]
        return writing, self.sign_height * math.exp(np.median(written)) if len(written) else 0

    def find_at(self, photo: Image.Image, height: float, regions: list[Region], threshold: float) -> Found:
        votes = [np.zeros((0, 5), np.float32)]
        for region in regions:
            zoom = self.sign_height / height
            for tile, core in _tiles(region, TILE / zoom, 3 * height):
                cells = self._look(photo, tile, zoom)
                quality = cells.quality[0].sigmoid()
                chosen = quality > 0.4 * threshold
                at = (chosen.nonzero().flip(1).cpu().numpy() + 0.5) * STRIDE / zoom + tile[:2]
                edges = corners(cells.box[0][chosen]).cpu().numpy() * height + np.tile(at, 2)
                edges = edges.clip(0, photo.size * 2)
                rows = np.c_[edges[:, :2], edges[:, 2:] - edges[:, :2], quality[chosen].cpu().numpy()]
                inside = ((at >= core[:2]) & (at < core[2:])).all(1) & (rows[:, 2:4] >= 2).all(1)
                votes.append(rows[inside].astype(np.float32))
        return _elect(np.concatenate(votes), threshold)

    @torch.inference_mode()
    def _look(self, photo: Image.Image, region: Region, zoom: float) -> Cells:
        width, height = (max(1, round((region[n + 2] - region[n]) * zoom)) for n in (0, 1))
        grey = np.array(photo.resize((width, height), box=region, reducing_gap=2))
        picture = torch.from_numpy(grey).to(self.network.out.weight.device)[None, None] / 255
        cells: Cells = self.network(functional.pad(picture, (0, -width % 16, 0, -height % 16), "replicate"))
        return cells


def _regions(writing: NDArray[np.bool_], cell: float, height: float, size: tuple[int, int]) -> list[Region]:
    """Rectangles around the cells with writing, with room for a faint sign beside them. None overlap."""
    covered = ndimage.maximum_filter(writing, 2 * math.ceil(1.2 * height / cell) + 1)
    while True:
        parts = ndimage.find_objects(ndimage.label(covered)[0])
        if all(covered[part].all() for part in parts):
            break
        for part in parts:
            covered[part] = True
    regions = [
        (x.start * cell, y.start * cell, min(x.stop * cell, size[0]), min(y.stop * cell, size[1]))
        for y, x in parts
    ]
    return [region for region in regions if region[0] < region[2] and region[1] < region[3]]


def _tiles(region: Region, longest: float, margin: float) -> Iterator[tuple[Region, Region]]:
    """Overlapping tiles, each with the core that it answers for."""
    left, top, right, bottom = region
    xs, ys = (np.linspace(a, b, math.ceil((b - a) / longest) + 1) for a, b in ((left, right), (top, bottom)))
    for y0, y1 in pairwise(ys.tolist()):
        for x0, x1 in pairwise(xs.tolist()):
            tile = (
                max(x0 - margin, left),
                max(y0 - margin, top),
                min(x1 + margin, right),
                min(y1 + margin, bottom),
            )
            yield tile, (x0, y0, x1, y1)


def _elect(votes: Floats, threshold: float) -> Found:
    """Each cell votes for a box. The best vote takes the mean of those like it and silences its rivals."""
    votes = votes[np.argsort(votes[:, 1])]
    boxes, scores, tops = votes[:, :4], votes[:, 4], votes[:, 1].copy()
    reach = boxes[:, 3].max(initial=0)
    means, standing, won = boxes.copy(), scores >= threshold, np.zeros(len(votes), bool)
    ranking = np.argsort(-scores)
    for n in ranking:
        if standing[n]:
            near = slice(*tops.searchsorted([tops[n] - reach, tops[n] + reach]))
            means[n] = np.average(
                boxes[near], 0, scores[near] * (overlaps(boxes[[n]], boxes[near])[0] > ALIKE)
            )
            rivals = overlaps(means[[n]], means[near], of_smaller=True)[0] > RIVAL
            won[n] = not (rivals & won[near]).any()
            standing[near] &= ~(rivals & won[n])
    winners = ranking[won[ranking]]
    return Found(means[winners], scores[winners])
