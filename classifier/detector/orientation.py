"""Which way up the writing on each side of a photo is, by a small head on gabari's own detector."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from classifier.detector.cells import STRIDE
from classifier.detector.detect import FAINT, GLANCES, Detector, Glance, Writing, around
from classifier.ground import islands
from classifier.runtime import Floats, dot, in_parallel
from classifier.storage import Arrays, Stored

NAME = "orientation"
STEP = 10
"""Degrees from one of the head's answers to the next."""
TURNS = np.arange(0, 360, STEP)
LEVEL = 12
"""Writing that is tilted by fewer degrees is read as it lies."""
REACH = 2.8
"""From the middle of a look to its edge, in sign heights."""
LOOKS = 3
"""The most that one side gets."""
FULL = 60
"""So many of the trunk's cells with writing give a look its full say."""
MARGIN = 1.5
"""The evidence by which one turn must lead another to rule it out."""


class Turned(NamedTuple):
    turn: int
    """Degrees clockwise."""
    writing: Writing
    """What may lie so, in the photo's coordinates."""
    side: Floats
    """All points of that side, or of the whole photo, that may bear writing."""


def log_chances(head: Arrays, trunk: Floats) -> Floats:
    """For each cell of the detector's trunk, of each of TURNS."""
    hidden = (dot(trunk, head["0.weight"]) + head["0.bias"]).clip(0)
    logits = dot(hidden, head["2.weight"]) + head["2.bias"]
    logits -= logits.max(-1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(-1, keepdims=True)), np.float32)


class Orientation:
    def __init__(self, folder: Path | None = None) -> None:
        self.detector = Detector.load(folder)
        self.head = {name: value.astype(np.float32) for name, value in Stored(folder, NAME).weights().items()}

    def turns(self, photo: Image.Image) -> list[Turned]:
        """The way that a grey photo's writing seems to lie; then other ways that it, or one side, may."""
        # The detector mostly sees level writing either way up, but little of any that runs down the photo.
        ways = self._ways(photo, self.detector.glances(photo, (0, 90)))
        if ways and not ways[0].turn and all(len(way.side) < len(ways[0].side) for way in ways[1:]):
            return ways
        sizes = GLANCES if ways else GLANCES[:1]
        return self._ways(photo, self.detector.glances(photo, (0, 90, 180, 270), sizes))

    def _ways(self, photo: Image.Image, glances: list[Glance]) -> list[Turned]:
        if not glances:
            return []
        written = np.max([glance.writing for glance in glances], 0)
        ranked = sorted(glances, key=lambda glance: -glance.amount * (1 if glance.turn else 1.3))
        for glance in ranked[:2]:
            height = self.detector.sign_height_on(photo, glance)
            sides = _sides(photo, glance._replace(writing=written), height)
            evidence = self._evidence(photo, glance._replace(writing=written), height, sides)
            amounts = np.bincount(sides[written > 0.5], minlength=len(evidence))
            usual, *others = _likely(amounts @ evidence / amounts.max())
            if (round(usual / 90) - glance.turn // 90) % 2 == 0:
                break
        if ranked[0].amount > 2 * glances[round(usual / 90) % len(glances)].amount:
            others = list(dict.fromkeys([ranked[0].turn, *others]))

        def turned(turn: int, cells: NDArray[np.bool_]) -> Turned:
            points = glance.points(cells & (glances[round(turn / 90) % len(glances)].writing > FAINT))
            return Turned(turn, Writing(points, glance.cell, height), glance.points(cells))

        found = [turned(turn, sides > 0) for turn in (usual, *others)]
        for side, own in enumerate(evidence):
            if any(own.max() - own[round(turn / STEP) % len(TURNS)] > MARGIN for turn in (usual, *others)):
                found.append(turned(_turn(own), sides == side))
        return found

    def _evidence(self, photo: Image.Image, glance: Glance, height: float, sides: NDArray[np.intp]) -> Floats:
        """For each side and each of TURNS, a sum of logarithms of chances."""
        reach = REACH * height / glance.cell
        density = ndimage.uniform_filter(glance.writing, 2 * round(reach) + 1) * (glance.writing > 0.5)
        rows, columns = np.indices(density.shape)
        aims: list[list[tuple[int, float, float]]] = [[] for _ in range(LOOKS)]
        for side in np.unique(sides[density > 0]):
            left = density * (sides == side)
            for look in range(LOOKS):
                row, column = np.unravel_index(left.argmax(), left.shape)
                if left[row, column] > (0.4 if look else 0.1) * density.max():
                    aims[look].append((side, (column + 0.5) * glance.cell, (row + 0.5) * glance.cell))
                left *= np.hypot(rows - row, columns - column) > 1.7 * reach

        def look_at(aim: tuple[int, float, float]) -> Floats:
            zoom, region = self.detector.sign_height / height, around(*aim[1:], REACH * height, photo.size)
            trunk = self.detector.look(photo, region, zoom).trunk
            places = (np.indices(trunk.shape[:2]).T + 0.5) * 2 * STRIDE / zoom + (region[1], region[0])
            cells = tuple((places // glance.cell).astype(int).clip(0, np.array(sides.shape) - 1).T)
            weights = glance.writing[cells] * (sides[cells] == aim[0])
            some = weights > FAINT
            said = dot(log_chances(self.head, trunk[some]).T, weights[None, some])[:, 0]
            return said / max(float(weights.sum()), FULL)

        evidence = np.zeros((sides.max() + 1, len(TURNS)), np.float32)
        for wave in aims:
            # One look is enough for a side that it shows to be plainly upright.
            unsure = [aim for aim in wave if evidence[aim[0], 0] - evidence[aim[0], 2:-1].max() < MARGIN]
            for aim, said in zip(unsure, in_parallel(look_at, unsure), strict=True):
                evidence[aim[0]] += said
        return evidence


def _sides(photo: Image.Image, glance: Glance, height: float) -> NDArray[np.intp]:
    """The number of each cell's side: its island, or else its patch of writing."""
    sides = np.zeros(glance.writing.shape, np.intp)
    some = glance.writing > FAINT
    found = islands(photo, glance.points(glance.writing > 0.5), height)
    sides[some] = found.nearest(glance.points(some)) + 1 if found else ndimage.label(some)[0][some]
    return sides


def _likely(evidence: Floats) -> list[int]:
    """The best turn in each quarter that is not ruled out: the upright one first, else the likeliest."""
    quarters = ((TURNS + 45) // 90) % 4
    peaks = sorted(
        (np.where(quarters == n, evidence, -np.inf).argmax() for n in range(4)), key=lambda n: -evidence[n]
    )
    turns = [_turn(evidence, int(peak)) for peak in peaks if evidence[peak] >= evidence.max() - MARGIN]
    return sorted(dict.fromkeys(turns), key=bool)


def _turn(evidence: Floats, best: int | None = None) -> int:
    """The turn at the evidence's peak, to a degree; a right angle if it is near one."""
    best = int(evidence.argmax()) if best is None else best
    before, peak, after = evidence.take([best - 1, best, best + 1], mode="wrap").tolist()
    turn = STEP * (
        best + (after - before) / max(2 * (2 * peak - before - after), 2 * abs(after - before), 1e-6)
    )
    square = 90 * round(turn / 90)
    return int(round(square if abs(turn - square) < LEVEL else turn) % 360)
