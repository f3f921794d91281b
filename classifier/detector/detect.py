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

from classifier.boxes import Detections, cells_at, suppress_non_maxima
from classifier.detector.cells import BLOCKS, STRIDE, CellPredictions, padded, predict_cells
from classifier.runtime import Bytes, Floats, Inference, in_parallel, torch_inference
from classifier.storage import ModelFiles

NAME = "detector"
SURVEY_PIXELS = (0.2e6, 0.9e6, 3e6, 0.015e6)
"""The sizes in pixels at which a photo is searched for writing, until one shows it clearly."""
LOWEST_CLEAR, HIGHEST_CLEAR = 7, 110
"""The sign heights in pixels that a survey can judge."""
TILE = 1280
"""The longest side that goes through the network at once, which bounds the memory."""
MIN_SIGN_HEIGHT = 10
"""Smaller signs have no wedges left to read."""
FAINT = 0.1
"""A cell with such a chance of writing is searched for signs."""
THRESHOLD = 0.2
"""The least score of a box that is reported."""
SURE = 0.4
"""A box with such a score surely frames a sign."""
STRAY = 0.75
"""If a photo's sure scores add up to less than STRAY, its boxes are scratches and not writing."""

Region = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class WrittenArea(NamedTuple):
    """Where to look for signs, and of what height."""

    points: Floats
    cell: float
    """The pixels from one point to the next."""
    height: float


class Survey(NamedTuple):
    """The network's pass over a small copy of a whole photo, to find the writing and its scale."""

    turn: int
    """The right angle, in degrees clockwise, by which the writing that it looks for lies turned."""
    writing: Floats
    """Each cell's chance of it."""
    cell: float
    height: float
    """The signs' height, roughly. Both are in the photo's pixels."""

    @property
    def amount(self) -> int:
        """How many cells have writing."""
        return int((self.writing > 0.5).sum())

    def points(self, cells: NDArray[np.bool_]) -> Floats:
        """The middles of these cells, as x and y on the photo."""
        return ((np.argwhere(cells)[:, ::-1] + 0.5) * self.cell).astype(np.float32)


class DetectorSettings(msgspec.Struct, frozen=True):
    architecture: str
    sign_height: int
    fingerprint: str

    def __post_init__(self) -> None:
        if self.architecture not in BLOCKS:
            raise ValueError(f"no detector {self.architecture}")


class Detector:
    def __init__(self, run: Inference, settings: DetectorSettings) -> None:
        self.run = run
        self.sign_height = settings.sign_height
        self.fingerprint = settings.fingerprint

    @classmethod
    def load(cls, folder: Path | None = None, device: str = "cpu") -> "Detector":
        """The model in `folder`, or the one that comes with gabari. One without a graph needs torch."""
        stored = ModelFiles(folder, NAME)
        settings = stored.settings(DetectorSettings)
        if graph := stored.graph():
            return cls(graph, settings)
        from classifier.detector.network import DetectorInference, DetectorNetwork

        return cls(
            torch_inference(DetectorInference(stored.into(DetectorNetwork(settings.architecture))), device),
            settings,
        )

    def find(self, photo: Image.Image, writing: WrittenArea | None = None) -> Detections:
        """The signs on a grey photo of upright writing, likeliest first. `writing` saves the survey."""
        writing = writing or self.written_area(photo)
        regions = _regions(writing, photo.size) if writing.height >= MIN_SIGN_HEIGHT else []
        found = self.find_at(photo, writing.height, regions)
        sure = found.boxes[found.scores > SURE, 3]
        if len(sure) >= 3 and abs(math.log(np.median(sure) / writing.height)) > 0.2:
            found = self.find_at(photo, float(np.median(sure)), regions)
        if found.scores[found.scores > SURE].sum() < STRAY:
            return Detections(found.boxes[:0], found.scores[:0])
        return found

    def written_area(self, photo: Image.Image) -> WrittenArea:
        """Where an upright photo has writing, and how high it is."""
        surveys = self.surveys(photo, [0])
        if not surveys:
            return WrittenArea(np.zeros((0, 2), np.float32), 1, 0)
        (survey,) = surveys
        points = survey.points(survey.writing > FAINT)
        return WrittenArea(points, survey.cell, self.sign_height_on(photo, survey))

    def surveys(
        self, photo: Image.Image, turns: Sequence[int], sizes: Sequence[float] = SURVEY_PIXELS
    ) -> list[Survey]:
        """Survey the photo for each of these turns, at a size that shows writing. Without any, none."""
        best = []
        for pixels in sizes:
            zoom = math.sqrt(pixels / (photo.width * photo.height))
            if zoom > self.sign_height / MIN_SIGN_HEIGHT or max(photo.size) * zoom > 8 * TILE:
                continue
            surveys = in_parallel(
                partial(self._survey, _scaled(photo, (0, 0, *photo.size), zoom), zoom), turns
            )
            most = max(surveys, key=lambda survey: survey.amount)
            if most.amount:
                best = [survey._replace(height=survey.height or most.height) for survey in surveys]
                if LOWEST_CLEAR <= most.height * zoom <= HIGHEST_CLEAR and most.amount >= 8:
                    break
        return best

    def sign_height_on(self, photo: Image.Image, survey: Survey) -> float:
        """The scale is judged best from close by, so this looks once or twice at the densest writing."""
        density = ndimage.gaussian_filter(survey.writing, 2 * survey.height / survey.cell)
        x, y = survey.points(density == density.max())[0].tolist()
        height = survey.height
        for _ in range(2):
            zoom = self.sign_height / height
            patch = _scaled(photo, around(x, y, 4 * height, photo.size), zoom)
            before = height
            height = self._survey(patch, zoom, survey.turn).height or before
            if abs(math.log(height / before)) < 0.08:
                break
        return height

    def _survey(self, grey: Bytes, zoom: float, turn: int) -> Survey:
        cells = predict_cells(self.run, np.rot90(padded(grey), turn // 90))
        written = cells.scale[cells.writing > 0.5]
        height = self.sign_height * math.exp(np.median(written)) if len(written) else 0
        writing = np.rot90(cells.writing, -turn // 90)
        return Survey(turn, writing, STRIDE / zoom, height / zoom)

    def find_at(
        self, photo: Image.Image, height: float, regions: list[Region], threshold: float = THRESHOLD
    ) -> Detections:
        """The signs of about this height in these regions."""
        tiles = [
            tile
            for region in regions
            for tile in _tiles(region, TILE * height / self.sign_height, 3 * height)
        ]
        proposals = in_parallel(lambda tile: self._proposals(photo, *tile, height, threshold), tiles)
        return suppress_non_maxima(np.concatenate([np.zeros((0, 5), np.float32), *proposals]), threshold)

    def _proposals(
        self, photo: Image.Image, tile: Region, core: Region, height: float, threshold: float
    ) -> Floats:
        """A row of x, y, width, height and score for each cell of the tile's core that may be on a sign."""
        zoom = self.sign_height / height
        cells = self.predict(photo, tile, zoom)
        chosen = cells.quality > 0.4 * threshold
        positions = (np.argwhere(chosen)[:, ::-1] + 0.5) * STRIDE / zoom + tile[:2]
        corners = cells.corners[chosen] * height + np.tile(positions, 2)
        corners = corners.clip(0, (photo.width, photo.height, photo.width, photo.height))
        sizes = corners[:, 2:] - corners[:, :2]
        rows = np.column_stack([corners[:, :2], sizes, cells.quality[chosen]])
        in_core = ((positions >= core[:2]) & (positions < core[2:])).all(1)
        return np.asarray(rows[in_core & (sizes >= 2).all(1)], np.float32)

    def predict(self, photo: Image.Image, region: Region, zoom: float) -> CellPredictions:
        return predict_cells(self.run, _scaled(photo, region, zoom))


def around(x: float, y: float, reach: float, size: tuple[int, int]) -> Region:
    """The part of a square that lies on the photo."""
    x, y = min(x, size[0]), min(y, size[1])
    return max(x - reach, 0), max(y - reach, 0), min(x + reach, size[0]), min(y + reach, size[1])


def _scaled(photo: Image.Image, region: Region, zoom: float) -> Bytes:
    width, height = (max(1, round((region[n + 2] - region[n]) * zoom)) for n in (0, 1))
    return np.asarray(photo.resize((width, height), box=region, reducing_gap=2))


def _regions(writing: WrittenArea, size: tuple[int, int]) -> list[Region]:
    """Rectangles around the writing, with room for a faint sign beside it. None overlap."""
    points, cell, height = writing
    covered = np.zeros([int(side / cell) + 1 for side in size[::-1]], bool)
    covered[cells_at(points, cell, covered.shape)] = True
    covered = ndimage.maximum_filter(covered, 2 * math.ceil(1.2 * height / cell) + 1)
    # Filling each patch's bounding rectangle can join it to another, so go on until all are rectangles.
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
