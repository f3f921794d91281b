"""From boxes in no order to a tablet's sides: which is the reverse, and which lines end on a flank."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.optimize import linear_sum_assignment

from classifier.ground import Islands, islands
from classifier.reading.layout import Line, columns_of
from classifier.runtime import Floats
from classifier.upright import Upright, centres

GAPS = 4, 2
"""Where no ground parts two sides, so many sign heights without a sign do: across, and down."""
FACE = 0.55
"""An island with such a share of the largest one's area is a face, and no edge."""
NARROW = 0.75
"""An island beside a face, and narrower than this share of it, is a flank."""
BESIDE = 0.6
"""A line goes on in a flank's line that begins at most so many sign heights above or below its end."""

Indices = NDArray[np.intp]


class Side(NamedTuple):
    turn: int
    columns: list[list[Line]]
    """In reading order."""
    ends: dict[int, Line]
    """By a line's last box: its end as the right flank shows it, perhaps with some of its signs again."""


class Piece(NamedTuple):
    """An island, or a patch of writing, as it lies once the photo is upright."""

    members: Indices
    """Its boxes."""
    bounds: Floats
    """Left, top, right and bottom."""
    area: int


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
    pieces = (
        _islands(found, whole, boxes) if found else list(_patches(upright, np.arange(len(boxes)), height))
    )
    main = max(pieces, key=lambda piece: len(piece.members))
    faces = [piece for piece in pieces if piece.area > FACE * main.area]

    def place(piece: Piece) -> tuple[bool, int, float]:
        x, y = (piece.bounds[:2] + piece.bounds[2:]) / 2
        strip = int(np.digitize(x, main.bounds[::2]))
        flank = strip != 1 and np.ptp(piece.bounds[::2]) < NARROW * np.ptp(main.bounds[::2])
        return bool(flank), 1 if flank else strip, y

    faces = sorted((face for face in faces if not place(face)[0]), key=place)
    sides: list[tuple[Piece, Side]] = []
    for piece in sorted(pieces, key=place):
        for turn in np.unique(turns[piece.members]).tolist():
            own = piece.members[turns[piece.members] == turn]
            if found and place(piece)[0] and turn == whole.turn and piece.bounds[0] > main.bounds[0]:
                beside = [side for face, side in sides if side.turn == turn and not place(face)[0]]
                own = _hand_over(own, beside, upright, height)
            if len(own):
                columns = [
                    [own[line].tolist() for line in one]
                    for one in columns_of(Upright(photo, turn).boxes(boxes[own]))
                ]
                backwards = reverse or (len(faces) == 2 and piece is faces[1])
                sides.append((piece, Side(turn, columns[::-1] if backwards else columns, {})))
    return [side for _, side in sides]


def _islands(found: Islands, whole: Upright, boxes: Floats) -> list[Piece]:
    """Those without writing too: a blank obverse still tells which side is the reverse."""
    numbers, points, areas = (
        found.nearest(centres(boxes)),
        whole.points(found.points),
        np.bincount(found.numbers),
    )
    pieces = []
    for number in np.union1d(numbers, np.flatnonzero(areas > areas.max() / 20)):
        own = points[found.numbers == number]
        pieces.append(Piece(np.flatnonzero(numbers == number), np.r_[own.min(0), own.max(0)], len(own)))
    return pieces


def _patches(boxes: Floats, members: Indices, height: float) -> Iterator[Piece]:
    """Part the boxes along wide gaps right through them. A break can do so too, so none is a face."""
    starts, ends = boxes[members, :2], boxes[members, :2] + boxes[members, 2:]
    for axis in (1, 0):
        order = starts[:, axis].argsort()
        gaps = starts[order[1:], axis] - np.maximum.accumulate(ends[order[:-1], axis])
        if len(cuts := np.flatnonzero(gaps > GAPS[axis] * height)):
            for part in np.split(members[order], cuts + 1):
                yield from _patches(boxes, part, height)
            return
    yield Piece(members, np.r_[starts.min(0), ends.max(0)], 0)


def _hand_over(flank: Indices, sides: list[Side], boxes: Floats, height: float) -> Indices:
    """Give a right flank's lines to the lines that end beside them. Returns the boxes that are left."""
    own = [flank[line].tolist() for column in columns_of(boxes[flank]) for line in column]
    x, y = centres(boxes).T
    lasts = [
        (side, line[-1])
        for side in sides
        for line in max(side.columns, key=lambda column: x[column[0][-1]])
        if line[-1] not in side.ends
    ]
    ends = np.array([last for _, last in lasts], np.intp)[:, None]
    starts = np.array([line[0] for line in own])
    off = abs(y[ends] - y[starts]) / height
    room = (boxes[starts, 0] - boxes[ends, 0] - boxes[ends, 2]) / height
    merit = (BESIDE - off).clip(0) * (room < 6)
    for last, line in zip(*linear_sum_assignment(merit, maximize=True), strict=True):
        if merit[last, line]:
            lasts[last][0].ends[lasts[last][1]] = own[line]
            flank = np.setdiff1d(flank, own[line])
    return flank
