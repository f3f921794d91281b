"""Weak supervision: align a reading with the tablet's known text, and keep the boxes that agree."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

CHANCE = 0.02
"""About how often a box bears a given sign by accident."""
MISREAD = 0.1
"""The share of signs that the classifier misses altogether."""
SKIP = 2.0
"""Bits lost for a box without a sign in the text, or a sign without a box."""
LEAST_BITS = 11
"""A stretch needs three clear signs, or more doubtful ones."""
LEAST_P = 0.03


def confirmed(
    probabilities: Floats, spellings: Sequence[tuple[str, ...]], text: Sequence[Sequence[str]]
) -> dict[int, int]:
    """For one line of boxes: the class of each box that the best matching line of the text confirms.

    `probabilities` has a row a box and a column for each of `spellings`. The text is spelled likewise.
    """
    classes = {spelling: number for number, spelling in enumerate(spellings)}
    bits = np.log2(MISREAD + (1 - MISREAD) * probabilities / CHANCE)
    score, pairs = max((_align(bits, classes, line) for line in text), default=(0, ()))
    if score < LEAST_BITS:
        return {}
    return {box: sign for box, sign in pairs if probabilities[box, sign] >= LEAST_P}


LineScratch = tuple[float, tuple[tuple[int, int], ...]]
"""A local alignment's bits, and its pairs of a box and a class."""


def _align(bits: Floats, classes: dict[tuple[str, ...], int], line: Sequence[str]) -> LineScratch:
    """The best local alignment. One box can take the several tokens of a compound sign."""
    endings = [
        [
            (start, classes[run])
            for start in range(max(0, end - 4), end)
            if (run := tuple(line[start:end])) in classes
        ]
        for end in range(len(line) + 1)
    ]
    best: LineScratch = 0, ()
    above = [best] * (len(line) + 1)
    for box, odds in enumerate(bits.tolist()):
        row: list[LineScratch] = [(0, ())]
        for end in range(1, len(line) + 1):
            score, pairs = max(above[end], above[end - 1], row[-1])
            matched = [
                (above[start][0] + odds[sign], (*above[start][1], (box, sign)))
                for start, sign in endings[end]
            ]
            row.append(max([(0, ()), (score - SKIP, pairs), *matched]))
        best, above = max(best, *row), row
    return best
