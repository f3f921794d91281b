"""Where each sign of a running text stands: in the text, in its line, and between the breaks around it.

A tablet and a profile are laid out alike, so the aligner compares their distances directly.
"""

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.ragged import Floats, Ints

# What is given for each row: the signs that it stands for (1, less for a column that copies leave out, 0 for
# a break); how much of that is legible; whether signs may be lost before it; its line; and whether another
# side or column begins with it.
SIZE, SEEN, LOSS, LINE_NUMBER, TURN = range(5)
# Sums of the first three, over the rows before it.
SIGNS_BEFORE, SEEN_BEFORE, LOSSES = range(5, 8)
# The signs to its left in its line, and that line's length.
LEFT, WIDTH = range(8, 10)
# The legible signs before it and after it: up to the next loss, and from there to the end of its side.
HEAD, TAIL, ABOVE, BELOW = range(10, 14)
FIELDS = 14


@inner
def lay_out(layout: Floats) -> None:
    """Fill in all that follows from the given fields."""
    signs = seen = losses = left = head = side = 0.0
    for n in range(len(layout)):
        row = layout[n]
        if n and row[LINE_NUMBER] != layout[n - 1, LINE_NUMBER]:
            left = 0.0
        if row[LOSS]:
            head, losses = 0.0, losses + 1
        if row[TURN]:
            head = side = 0.0
        row[SIGNS_BEFORE], row[SEEN_BEFORE], row[LOSSES] = signs, seen, losses
        row[LEFT], row[HEAD], row[ABOVE] = left, head, side - head
        signs, left = signs + row[SIZE], left + row[SIZE]
        seen, head, side = seen + row[SEEN], head + row[SEEN], side + row[SEEN]
    width = tail = side = 0.0
    for n in range(len(layout) - 1, -1, -1):
        row = layout[n]
        if n == len(layout) - 1 or row[LINE_NUMBER] != layout[n + 1, LINE_NUMBER]:
            width = row[LEFT] + row[SIZE]
        row[WIDTH], row[TAIL], row[BELOW] = width, tail, side - tail
        tail, side = tail + row[SEEN], side + row[SEEN]
        if row[LOSS] or row[TURN]:
            tail = 0.0
        if row[TURN]:
            side = 0.0


@compiled
def _lay_out_each(layout: Floats, start: Ints) -> None:
    for text in range(len(start) - 1):
        lay_out(layout[start[text] : start[text + 1]])


def layout_of(given: list[np.ndarray], start: Ints) -> Floats:
    """The layouts of several texts, from the five given fields. `start` has each text's first row."""
    layout = np.zeros((start[-1], FIELDS), np.float32)
    for field, values in enumerate(given):
        layout[:, field] = values
    _lay_out_each(layout, start)
    return layout
