"""From a photo at any scale to the boxes of its signs."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from classifier.detector.cells import BLOCKS, STRIDE, Votes, padded, votes_on
from classifier.runtime import Bytes, Floats, Run, by_torch, in_parallel
from classifier.storage import Stored

NAME = "detector"
GLANCES = (0.2e6, 0.9e6, 3e6, 0.015e6)
"""The sizes in pixels at which a photo is searched for writing, until one shows it clearly."""
CLEAR = 7, 110
"""The sign heights in pixels that a glance can judge."""
TILE = 1280
"""The longest side that goes through the network at once, which bounds the memory."""
MIN_SIGN_HEIGHT = 10
"""Smaller signs have no wedges left to read."""
FAINT = 0.1
"""A cell with such a chance of writing is searched for signs."""
THRESHOLD = 0.2
SURE, STRAY = 0.4, 0.75
"""If a photo's sure scores add up to less than STRAY, its boxes are scratches and not writing."""
ALIKE = 0.65
"""Votes that overlap by so much of their union mean the same box."""
RIVAL = 0.62
"""Boxes that overlap by so much of the smaller cannot both be signs."""

Region = tuple[float, float, float, float]


class Found(NamedTuple):
    boxes: Floats
    """A row of x, y, width and height for each sign."""
    scores: Floats


class Writing(NamedTuple):
    """Where to look for signs, and of what height."""

    points: Floats
    cell: float
    """The pixels from one point to the next."""
    height: float


class Glance(NamedTuple):
    """A look at a whole photo from afar."""

    turn: int
    """The right angle, in degrees clockwise, by which the writing that it looks for lies turned."""
    writing: Floats
    """Each cell's chance of it."""
    cell: float
    height: float
    """The signs' height, roughly. Both are in the photo's pixels."""

    @property
    def amount(self) -> int:
        return int((self.writing > 0.5).sum())

    def points(self, cells: NDArray[np.bool_]) -> Floats:
        return ((np.argwhere(cells)[:, ::-1] + 0.5) * self.cell).astype(np.float32)


class Settings(msgspec.Struct, frozen=True):
    architecture: str
    sign_height: int
    fingerprint: str

    def __post_init__(self) -> None:
        if self.architecture not in BLOCKS:
            raise ValueError(f"no detector {self.architecture}")


def overlaps(a: Floats, b: Floats, *, of_smaller: bool = False) -> Floats:
    """Each box of `a` against each of `b`: their intersection over their union, or over the smaller one."""
    a, b = a[:, None], b[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    common, areas = sides.clip(0).prod(-1), (a[..., 2:].prod(-1), b[..., 2:].prod(-1))
    whole = np.minimum(*areas) if of_smaller else areas[0] + areas[1] - common
    return np.asarray(common / whole, np.float32)


class Detector:
    def __init__(self, run: Run, settings: Settings) -> None:
        self.run = run
        self.sign_height = settings.sign_height
        self.fingerprint = settings.fingerprint

    @classmethod
    def load(cls, folder: Path | None = None, device: str = "cpu") -> "Detector":
        """The model in `folder`, or the one that comes with gabari. One without a graph needs torch."""
        stored = Stored(folder, NAME)
        settings = stored.settings(Settings)
        if graph := stored.graph():
            return cls(graph, settings)
        from classifier.detector.network import Network, Voter

        return cls(by_torch(Voter(stored.into(Network(settings.architecture))), device), settings)

    def find(self, photo: Image.Image, writing: Writing | None = None) -> Found:
        """The signs on a grey photo of upright writing, likeliest first. `writing` saves the survey."""
        writing = writing or self.survey(photo)
        regions = _regions(writing, photo.size) if writing.height >= MIN_SIGN_HEIGHT else []
        found = self.find_at(photo, writing.height, regions)
        sure = found.boxes[found.scores > SURE, 3]
        if len(sure) >= 3 and abs(math.log(np.median(sure) / writing.height)) > 0.2:
            found = self.find_at(photo, float(np.median(sure)), regions)
        if found.scores[found.scores > SURE].sum() < STRAY:
            return Found(found.boxes[:0], found.scores[:0])
        return found

    def survey(self, photo: Image.Image) -> Writing:
        for glance in self.glances(photo, [0]):
            return Writing(
                glance.points(glance.writing > FAINT), glance.cell, self.sign_height_on(photo, glance)
            )
        return Writing(np.zeros((0, 2), np.float32), 1, 0)

    def glances(
        self, photo: Image.Image, turns: Sequence[int], sizes: Sequence[float] = GLANCES
    ) -> list[Glance]:
        """One for each of these turns, at a size that shows writing; or none."""
        best = []
        for pixels in sizes:
            zoom = math.sqrt(pixels / (photo.width * photo.height))
            if zoom > self.sign_height / MIN_SIGN_HEIGHT or max(photo.size) * zoom > 8 * TILE:
                continue
            glances = in_parallel(
                partial(self._glance, _scaled(photo, (0, 0, *photo.size), zoom), zoom), turns
            )
            most = max(glances, key=lambda glance: glance.amount)
            if most.amount:
                best = [glance._replace(height=glance.height or most.height) for glance in glances]
                if CLEAR[0] <= most.height * zoom <= CLEAR[1] and most.amount >= 8:
                    break
        return best

    def sign_height_on(self, photo: Image.Image, glance: Glance) -> float:
        """The scale is judged best from close by, so this looks once or twice at the densest writing."""
        density = ndimage.gaussian_filter(glance.writing, 2 * glance.height / glance.cell)
        x, y = glance.points(density == density.max())[0].tolist()
        height = glance.height
        for _ in range(2):
            zoom = self.sign_height / height
            patch = _scaled(photo, around(x, y, 4 * height, photo.size), zoom)
            before, height = height, self._glance(patch, zoom, glance.turn).height or height
            if abs(math.log(height / before)) < 0.08:
                break
        return height

    def _glance(self, grey: Bytes, zoom: float, turn: int) -> Glance:
        votes = votes_on(self.run, np.rot90(padded(grey), turn // 90))
        written = votes.scale[votes.writing > 0.5]
        height = self.sign_height * math.exp(np.median(written)) if len(written) else 0
        return Glance(turn, np.rot90(votes.writing, -turn // 90), STRIDE / zoom, height / zoom)

    def find_at(
        self, photo: Image.Image, height: float, regions: list[Region], threshold: float = THRESHOLD
    ) -> Found:
        def ballots(part: tuple[Region, Region]) -> Floats:
            (tile, core), zoom = part, self.sign_height / height
            votes = self.look(photo, tile, zoom)
            chosen = votes.quality > 0.4 * threshold
            at = (np.argwhere(chosen)[:, ::-1] + 0.5) * STRIDE / zoom + tile[:2]
            edges = (votes.corners[chosen] * height + np.tile(at, 2)).clip(0, photo.size * 2)
            rows = np.c_[edges[:, :2], edges[:, 2:] - edges[:, :2], votes.quality[chosen]]
            inside = ((at >= core[:2]) & (at < core[2:])).all(1) & (rows[:, 2:4] >= 2).all(1)
            return np.asarray(rows[inside], np.float32)

        tiles = [
            tile
            for region in regions
            for tile in _tiles(region, TILE * height / self.sign_height, 3 * height)
        ]
        return _elect(np.concatenate([np.zeros((0, 5), np.float32), *in_parallel(ballots, tiles)]), threshold)

    def look(self, photo: Image.Image, region: Region, zoom: float) -> Votes:
        return votes_on(self.run, _scaled(photo, region, zoom))


def around(x: float, y: float, reach: float, size: tuple[int, int]) -> Region:
    """The part of a square that lies on the photo."""
    x, y = min(x, size[0]), min(y, size[1])
    return max(x - reach, 0), max(y - reach, 0), min(x + reach, size[0]), min(y + reach, size[1])


def _scaled(photo: Image.Image, region: Region, zoom: float) -> Bytes:
    width, height = (max(1, round((region[n + 2] - region[n]) * zoom)) for n in (0, 1))
    return np.asarray(photo.resize((width, height), box=region, reducing_gap=2))


def _regions(writing: Writing, size: tuple[int, int]) -> list[Region]:
    """Rectangles around the writing, with room for a faint sign beside it. None overlap."""
    points, cell, height = writing
    covered = np.zeros([int(side / cell) + 1 for side in size[::-1]], bool)
    covered[tuple((points[:, ::-1] // cell).astype(int).clip(0, np.array(covered.shape) - 1).T)] = True
    covered = ndimage.maximum_filter(covered, 2 * math.ceil(1.2 * height / cell) + 1)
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
