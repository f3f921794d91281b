"""Which way up the writing on each side of a photo is, by a small head on gabari's own detector."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from classifier.boxes import cells_at
from classifier.detector.cells import STRIDE
from classifier.detector.detect import FAINT, SURVEY_PIXELS, Detector, Survey, WrittenArea, around
from classifier.ground import islands
from classifier.runtime import Floats, dot, in_parallel
from classifier.storage import Arrays, ModelFiles

NAME = "orientation"
STEP = 10
"""Degrees from one of the head's answers to the next."""
TURNS = np.arange(0, 360, STEP)
LEVEL = 12
"""Writing that is tilted by fewer degrees is read as it lies."""
REACH = 2.8
"""From the middle of a window to its edge, in sign heights."""
WINDOWS = 3
"""The most that are judged on one side."""
FULL = 60
"""So many of the trunk's cells with writing give a window its full weight."""
MARGIN = 1.5
"""The evidence by which one turn must lead another to rule it out."""
UPRIGHT_BONUS = 1.3
"""Most photos are upright, so the writing that a survey finds upright counts for more."""

SideNumbers = NDArray[np.intp]
"""For each cell of a survey, the side that it lies on, from 1. A cell without writing has 0."""


class TurnHypothesis(NamedTuple):
    """A way that the writing of a whole photo, or of one side, may lie."""

    turn: int
    """Degrees clockwise."""
    writing: WrittenArea
    """What may lie so, in the photo's coordinates."""
    side: Floats
    """All points of that side, or of the whole photo, that may bear writing."""


class Window(NamedTuple):
    """A place on a side where the head judges the writing."""

    side: int
    x: float
    y: float


def log_chances(head: Arrays, trunk: Floats) -> Floats:
    """Run the head: for each cell of the detector's trunk, the log probability of each of TURNS."""
    hidden = (dot(trunk, head["0.weight"]) + head["0.bias"]).clip(0)
    logits = dot(hidden, head["2.weight"]) + head["2.bias"]
    logits -= logits.max(-1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(-1, keepdims=True)), np.float32)


class Orientation:
    def __init__(self, folder: Path | None = None) -> None:
        self.detector = Detector.load(folder)
        self.head = {
            name: value.astype(np.float32) for name, value in ModelFiles(folder, NAME).weights().items()
        }

    def turns(self, photo: Image.Image) -> list[TurnHypothesis]:
        """The way that a grey photo's writing seems to lie; then other ways that it, or one side, may."""
        # The detector mostly sees level writing either way up, but little of any that runs down the photo.
        hypotheses = self._hypotheses(photo, self.detector.surveys(photo, (0, 90)))
        if hypotheses:
            first, *others = hypotheses
            if first.turn == 0 and all(len(other.side) < len(first.side) for other in others):
                return hypotheses
        sizes = SURVEY_PIXELS if hypotheses else SURVEY_PIXELS[:1]
        return self._hypotheses(photo, self.detector.surveys(photo, (0, 90, 180, 270), sizes))

    def _hypotheses(self, photo: Image.Image, surveys: list[Survey]) -> list[TurnHypothesis]:
        if not surveys:
            return []

        def survey_for(turn: int) -> Survey:
            return surveys[round(turn / 90) % len(surveys)]

        written = np.max([survey.writing for survey in surveys], 0)
        ranked = sorted(surveys, key=lambda survey: -survey.amount * (1 if survey.turn else UPRIGHT_BONUS))
        # The signs' height is right only if the survey looked along the lines. If not, try the next.
        for survey in ranked[:2]:
            height = self.detector.sign_height_on(photo, survey)
            combined = survey._replace(writing=written)
            sides = _sides(photo, combined, height)
            evidence = self._evidence(photo, combined, height, sides)
            amounts = np.bincount(sides[written > 0.5], minlength=len(evidence))
            usual, *others = _likely_turns(amounts @ evidence / amounts.max())
            if (round(usual / 90) - survey.turn // 90) % 2 == 0:
                break
        if ranked[0].amount > 2 * survey_for(usual).amount:
            others = list(dict.fromkeys([ranked[0].turn, *others]))

        def hypothesis(turn: int, cells: NDArray[np.bool_]) -> TurnHypothesis:
            points = survey.points(cells & (survey_for(turn).writing > FAINT))
            return TurnHypothesis(turn, WrittenArea(points, survey.cell, height), survey.points(cells))

        common = [usual, *others]
        found = [hypothesis(turn, sides > 0) for turn in common]
        for side, own in enumerate(evidence):
            if any(own.max() - own[round(turn / STEP) % len(TURNS)] > MARGIN for turn in common):
                found.append(hypothesis(_turn_at(own, int(own.argmax())), sides == side))
        return found

    def _evidence(self, photo: Image.Image, survey: Survey, height: float, sides: SideNumbers) -> Floats:
        """For each side and each of TURNS, the sum of its windows' log probabilities."""
        evidence = np.zeros((sides.max() + 1, len(TURNS)), np.float32)
        judge = partial(self._judge, photo, survey, height, sides)
        for windows in _windows(survey, height, sides):
            unsure = [window for window in windows if not _is_plainly_upright(evidence[window.side])]
            for window, judged in zip(unsure, in_parallel(judge, unsure), strict=True):
                evidence[window.side] += judged
        return evidence

    def _judge(
        self, photo: Image.Image, survey: Survey, height: float, sides: SideNumbers, window: Window
    ) -> Floats:
        """The log probability of each of TURNS: a mean over the window's written cells."""
        zoom = self.detector.sign_height / height
        region = around(window.x, window.y, REACH * height, photo.size)
        trunk = self.detector.predict(photo, region, zoom).trunk
        rows, columns = np.indices(trunk.shape[:2])
        on_photo = (np.stack([columns, rows], -1) + 0.5) * 2 * STRIDE / zoom + region[:2]
        cells = cells_at(on_photo, survey.cell, sides.shape)
        weights = np.where(sides[cells] == window.side, survey.writing[cells], 0)
        written = weights > FAINT
        total = dot(log_chances(self.head, trunk[written]).T, weights[None, written])[:, 0]
        return total / max(float(weights.sum()), FULL)


def _windows(survey: Survey, height: float, sides: SideNumbers) -> list[list[Window]]:
    """Windows on the densest writing, apart from one another: each side's first, each side's second, ..."""
    reach = REACH * height / survey.cell
    density = ndimage.uniform_filter(survey.writing, 2 * round(reach) + 1)
    density[survey.writing <= 0.5] = 0
    rows, columns = np.indices(density.shape)
    rounds: list[list[Window]] = [[] for _ in range(WINDOWS)]
    for side in np.unique(sides[density > 0]):
        unused = np.where(sides == side, density, 0)
        for number, windows in enumerate(rounds):
            row, column = np.unravel_index(unused.argmax(), unused.shape)
            least_share = 0.1 if number == 0 else 0.4
            if unused[row, column] > least_share * density.max():
                windows.append(Window(side, (column + 0.5) * survey.cell, (row + 0.5) * survey.cell))
            unused[np.hypot(rows - row, columns - column) <= 1.7 * reach] = 0
    return rounds


def _is_plainly_upright(evidence: Floats) -> bool:
    """Whether 0 degrees leads every turn but its two neighbours by the margin."""
    return bool(evidence[0] - evidence[2:-1].max() >= MARGIN)


def _sides(photo: Image.Image, survey: Survey, height: float) -> SideNumbers:
    """Number the sides by their islands, or else by their patches of writing."""
    written = survey.writing > FAINT
    found = islands(photo, survey.points(survey.writing > 0.5), height)
    if found is None:
        return np.asarray(ndimage.label(written)[0], np.intp)
    sides = np.zeros(written.shape, np.intp)
    sides[written] = found.nearest(survey.points(written)) + 1
    return sides


def _likely_turns(evidence: Floats) -> list[int]:
    """The best turn in each quarter that is not ruled out: the upright one first, then the likeliest."""
    quarters = ((TURNS + 45) // 90) % 4
    peaks = [int(np.where(quarters == quarter, evidence, -np.inf).argmax()) for quarter in range(4)]
    peaks.sort(key=lambda peak: -evidence[peak])
    turns = [_turn_at(evidence, peak) for peak in peaks if evidence[peak] >= evidence.max() - MARGIN]
    return sorted(dict.fromkeys(turns), key=lambda turn: turn != 0)


def _turn_at(evidence: Floats, peak: int) -> int:
    """The turn at a peak of the evidence, to a degree; a right angle if it is near one."""
    before, at, after = evidence.take([peak - 1, peak, peak + 1], mode="wrap").tolist()
    # The top of a parabola through the three values, but at most half a step away.
    offset = (after - before) / max(2 * (2 * at - before - after), 2 * abs(after - before), 1e-6)
    turn = STEP * (peak + offset)
    right_angle = 90 * round(turn / 90)
    return int(round(right_angle if abs(turn - right_angle) < LEVEL else turn) % 360)
