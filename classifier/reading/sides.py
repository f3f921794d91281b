"""From boxes in no order to a tablet's sides: which is the reverse, and which lines end on a flank."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.optimize import linear_sum_assignment

from classifier.boxes import centres
from classifier.ground import Islands, islands
from classifier.reading.layout import BoxLine, columns_of
from classifier.runtime import Floats
from classifier.upright import Upright

GAP_ACROSS, GAP_DOWN = 4, 2
"""Where no ground parts two sides, so many sign heights without a sign do."""
FACE = 0.55
"""An island with such a share of the largest one's area is a face, and no edge."""
NARROW = 0.75
"""An island beside a face, and narrower than this share of it, is a flank."""
BESIDE = 0.6
"""A line goes on in a flank's line that begins at most so many sign heights above or below its end."""
FURTHEST = 6
"""That line begins less than so many sign heights further right."""

Indices = NDArray[np.intp]


class Side(NamedTuple):
    turn: int
    columns: list[list[BoxLine]]
    """In reading order."""
    ends: dict[int, BoxLine]
    """By a line's last box: its end as the right flank shows it, perhaps with some of its signs again."""


class Surface(NamedTuple):
    """An island, or a patch of writing, as it lies once the photo is upright."""

    members: Indices
    """Its boxes."""
    bounds: Floats
    """Left, top, right and bottom."""
    area: int

    @property
    def middle(self) -> Floats:
        return (self.bounds[:2] + self.bounds[2:]) / 2

    @property
    def width(self) -> np.float32:
        return np.float32(self.bounds[2] - self.bounds[0])


def arrange(
    photo: Image.Image, boxes: Floats, turns: Indices | None = None, *, reverse: bool = False
) -> list[Side]:
    """The photo's sides in reading order. `reverse` says that it shows that face alone.

    A composite unrolls the tablet downwards: obverse, edge, reverse. The flanks lie beside them.
    """
    if not len(boxes):
        return []
    turns = np.zeros(len(boxes), np.intp) if turns is None else turns
    whole = Upright(photo, int(np.bincount(turns).argmax()))
    upright = whole.boxes(boxes)
    height = float(np.median(upright[:, 3]))
    found = islands(photo, centres(boxes), height)
    surfaces = (
        _surfaces_by_ground(found, whole, boxes)
        if found
        else list(_surfaces_by_gaps(upright, np.arange(len(boxes)), height))
    )
    main = max(surfaces, key=lambda surface: len(surface.members))
    surfaces.sort(key=lambda surface: _reading_order(surface, main))
    second_face = _second_of_two_faces(surfaces, main)
    sides: list[Side] = []
    off_the_flanks: list[Side] = []
    for surface in surfaces:
        flank = _is_flank(surface, main)
        right_flank = found is not None and flank and surface.bounds[0] > main.bounds[0]
        is_reverse = reverse or surface is second_face
        for turn in np.unique(turns[surface.members]).tolist():
            members = surface.members[turns[surface.members] == turn]
            if right_flank and turn == whole.turn:
                beside = [side for side in off_the_flanks if side.turn == turn]
                members = _attach_flank(members, beside, upright, height)
            if not len(members):
                continue
            columns = _columns(members, Upright(photo, turn).boxes(boxes[members]))
            sides.append(Side(turn, columns[::-1] if is_reverse else columns, {}))
            if not flank:
                off_the_flanks.append(sides[-1])
    return sides


def _second_of_two_faces(surfaces: list[Surface], main: Surface) -> Surface | None:
    """The reverse, if the photo shows both faces. The surfaces are in reading order."""
    faces = [one for one in surfaces if one.area > FACE * main.area and not _is_flank(one, main)]
    return faces[1] if len(faces) == 2 else None


def _columns(members: Indices, upright: Floats) -> list[list[BoxLine]]:
    """Set these boxes in columns and lines, in which they keep their indices among all boxes."""
    return [[members[line].tolist() for line in column] for column in columns_of(upright)]


def _strip(surface: Surface, main: Surface) -> int:
    """Whether its middle lies left of the main surface (-1), above or below it (0), or right of it (1)."""
    x = surface.middle[0]
    left, _, right, _ = main.bounds
    if x < left:
        return -1
    return 1 if x >= right else 0


def _is_flank(surface: Surface, main: Surface) -> bool:
    return _strip(surface, main) != 0 and bool(surface.width < NARROW * main.width)


def _reading_order(surface: Surface, main: Surface) -> tuple[bool, int, float]:
    """Faces and edges come strip by strip, each from the top down, and the flanks last."""
    if _is_flank(surface, main):
        return True, 0, surface.middle[1]
    return False, _strip(surface, main), surface.middle[1]


def _surfaces_by_ground(found: Islands, whole: Upright, boxes: Floats) -> list[Surface]:
    """A surface for each island, even without writing: a blank obverse tells which is the reverse."""
    numbers = found.nearest(centres(boxes))
    points = whole.points(found.points)
    areas = np.bincount(found.numbers)
    surfaces = []
    for number in np.union1d(numbers, np.flatnonzero(areas > areas.max() / 20)):
        own = points[found.numbers == number]
        surfaces.append(Surface(np.flatnonzero(numbers == number), np.r_[own.min(0), own.max(0)], len(own)))
    return surfaces


def _surfaces_by_gaps(boxes: Floats, members: Indices, height: float) -> Iterator[Surface]:
    """Part the boxes along wide gaps right through them. A break can do so too, so none is a face."""
    starts, ends = boxes[members, :2], boxes[members, :2] + boxes[members, 2:]
    for axis, least_gap in ((1, GAP_DOWN), (0, GAP_ACROSS)):
        order = starts[:, axis].argsort()
        gaps = starts[order[1:], axis] - np.maximum.accumulate(ends[order[:-1], axis])
        if len(cuts := np.flatnonzero(gaps > least_gap * height)):
            for part in np.split(members[order], cuts + 1):
                yield from _surfaces_by_gaps(boxes, part, height)
            return
    yield Surface(members, np.r_[starts.min(0), ends.max(0)], 0)


def _attach_flank(flank: Indices, sides: list[Side], boxes: Floats, height: float) -> Indices:
    """Give a right flank's lines to the lines that end beside them. Returns the boxes that are left."""
    lines = [line for column in _columns(flank, boxes[flank]) for line in column]
    x, y = centres(boxes).T
    open_ends: list[tuple[Side, int]] = []
    for side in sides:
        rightmost = max(side.columns, key=lambda column: x[column[0][-1]])
        open_ends += [(side, line[-1]) for line in rightmost if line[-1] not in side.ends]
    # A row for each line's last box, and a column for each of the flank's first boxes.
    lasts = np.array([last for _, last in open_ends], np.intp)[:, None]
    firsts = np.array([line[0] for line in lines])
    rise = abs(y[lasts] - y[firsts]) / height
    room = (boxes[firsts, 0] - boxes[lasts, 0] - boxes[lasts, 2]) / height
    fit = np.where(room < FURTHEST, (BESIDE - rise).clip(0), 0)
    for row, column in zip(*linear_sum_assignment(fit, maximize=True), strict=True):
        if fit[row, column]:
            side, last = open_ends[row]
            side.ends[last] = lines[column]
            flank = np.setdiff1d(flank, lines[column])
    return flank
