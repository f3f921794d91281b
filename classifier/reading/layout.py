"""From one side's boxes to its columns and lines. Lengths are in sign heights unless they say pixels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from classifier.runtime import Floats

BoxLine = list[int]
"""Indices of boxes, from left to right."""

REACH = 10
"""The furthest that a line is followed over bare or broken clay."""
LEVEL = 0.42
"""Boxes that are less far off each other's line may share it."""
STACKED = 0.6
"""Close neighbours that are further off cannot."""
SMOOTH = 0.55
"""Clay with less than this share of its neighbours' roughness bears no sign."""
SLOPES = np.linspace(-0.45, 0.45, 37)
COLUMN_LINES, COLUMN_SIGNS = 8, 3
"""A corridor parts two columns if it runs through so many lines that have so many signs on either hand."""


def columns_of(boxes: Floats) -> list[list[BoxLine]]:
    """The columns of one side's upright boxes, from left to right, each a list of lines."""
    scaled = boxes / np.median(boxes[:, 3])
    return list(_columns(scaled, _lines(scaled)))


def missed_signs(photo: Image.Image, before: Floats, after: Floats) -> int:
    """How many signs are lost between two neighbours. Scribes also leave room, but that clay is smooth."""
    height = (before[3] + after[3]) / 2
    start, gap = before[0] + before[2], after[0] - before[0] - before[2]
    if gap < 0.45 * height:
        return 0

    def roughness(x: float, y: float, width: float) -> float:
        strip = photo.crop((int(x), int(y + height / 5), int(x + width) + 1, int(y + 0.8 * height) + 1))
        grey = np.asarray(strip.resize((max(2, round(20 * width / height)), 12)), np.float32)
        return float(abs(np.diff(grey, axis=1)).mean())

    written = (roughness(*before[:3]) + roughness(*after[:3])) / 2
    if roughness(start, (before[1] + after[1]) / 2, gap) < SMOOTH * written:
        return 0
    return max(1, round(float(gap / height) / 1.2))


def _slopes(centres: NDArray[np.floating], pairs: NDArray[np.intp]) -> Floats:
    """The slope of the writing around each box: that along which most of its neighbours line up."""
    dx, dy = (centres[pairs[:, 1]] - centres[pairs[:, 0]]).T
    close = (abs(dx) < 5) & (abs(dx) > 0.5) & (abs(dy) < 2.5)
    votes = np.zeros((len(centres), len(SLOPES)))
    for end in pairs[close].T:
        np.add.at(votes, end, np.exp(-(((dy[close, None] - SLOPES * dx[close, None]) / 0.2) ** 2)))
    nearness = np.exp(-(dx**2 + dy**2) / (2 * 3**2))[:, None]
    around = votes + votes.mean(0) * 2 + 0.5
    for here, there in (pairs.T, pairs.T[::-1]):
        np.add.at(around, here, votes[there] * nearness)
    return np.asarray(SLOPES[(around * (1 - 1.5 * SLOPES**2)).argmax(1)], np.float32)


def _lines(boxes: Floats) -> list[BoxLine]:
    """Join the likeliest neighbours first, but never two runs of boxes of which one is above the other."""
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    # Counting heights double keeps out most pairs that could never share a line.
    pairs = KDTree(centres * (1, 2)).query_pairs(REACH, output_type="ndarray")
    slopes = _slopes(centres, pairs)

    def apart(a: NDArray[np.intp], b: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """The room between two boxes, and how far the one is off the other's line."""
        dx, dy = centres[b, 0] - centres[a, 0], centres[b, 1] - centres[a, 1]
        return abs(dx) - (boxes[a, 2] + boxes[b, 2]) / 2, abs(dy - (slopes[a] + slopes[b]) / 2 * dx)

    room, off = apart(*pairs.T)
    likely = off < LEVEL
    line_of = [[n] for n in range(len(boxes))]
    costs = off + 0.12 * room.clip(0)
    for a, b in pairs[likely][np.argsort(costs[likely], kind="stable")].tolist():
        if line_of[a] is line_of[b]:
            continue
        room, off = apart(np.array(line_of[a])[:, None], np.array(line_of[b]))
        if not ((room < 0.5) & (off > STACKED)).any():
            joined = line_of[a] + line_of[b]
            for n in joined:
                line_of[n] = joined
    distinct = [line for box, line in enumerate(line_of) if line[0] == box]
    lines = [sorted(line, key=lambda box: centres[box, 0]) for line in distinct]
    # Sloping lines are ordered by where they cross the side's middle.
    crossings = centres[:, 1] - slopes * (centres[:, 0] - centres[:, 0].mean())
    return sorted(lines, key=lambda line: np.mean(crossings[line]))


def _columns(boxes: Floats, lines: list[BoxLine]) -> Iterator[list[BoxLine]]:
    """Part the lines along an upright corridor that hardly a sign crosses."""
    left = _left_of_corridor(boxes, lines)
    if left is None:
        yield lines
        return
    right = set(range(len(boxes))) - left
    for half in (sorted(left), sorted(right)):
        # Lines of neighbouring columns need not be level, so each column's are found anew.
        for column in _columns(boxes[half], _lines(boxes[half])):
            yield [[half[n] for n in line] for line in column]


def _left_of_corridor(boxes: Floats, lines: list[BoxLine]) -> set[int] | None:
    """Try corridors at every place and lean. Returns the boxes left of the best, if that is good enough."""
    x, y = (boxes[:, :2] + boxes[:, 2:] / 2).T
    members = np.concatenate(lines)
    starts = np.cumsum([0, *map(len, lines[:-1])])
    best, left = COLUMN_LINES - 1, None
    for lean in np.linspace(-0.3, 0.3, 25):
        across = (x - lean * y)[members]
        corridors = np.arange(across.min(), across.max(), 0.15)
        offsets = across[:, None] - corridors
        signs_left = np.add.reduceat(offsets < 0, starts, dtype=int)
        signs_right = np.add.reduceat(offsets >= 0, starts, dtype=int)
        parted_lines = (np.minimum(signs_left, signs_right) >= COLUMN_SIGNS).sum(0)
        crossed_signs = (abs(offsets) < boxes[members, 2:3] / 2 + 0.05).sum(0)
        scores = parted_lines - 3 * crossed_signs
        if scores.max(initial=0) > best:
            best = scores.max()
            left = set(members[offsets[:, scores.argmax()] < 0].tolist())
    return left
