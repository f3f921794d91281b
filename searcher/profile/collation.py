"""The lines of a verse written under one another, sign under sign, as in a score edition.

Lines that fit form a row of columns. A line that does not, such as another recension's, opens its own row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import START, STOP
from indexer.arrays.ragged import Codes, Floats, Ints, offsets

LONGEST_LINE = 40
"""For searches, a longer line is cut into parts."""
WIDEST_ROW = 3 * LONGEST_LINE
ROWS_TRIED = 4

AGREE, DIFFER, UNDER_BREAK = 3.0, -1.0, 0.25
SKIP_SIGN, SKIP_BREAK, OVERHANG = -1.1, -0.4, -0.1
BOTH, COLUMN_ONLY, SIGN_ONLY = 0, 1, 2


class Collation(NamedTuple):
    line_row: Ints
    row_column: Ints
    position_column: Ints
    """-1 for a position that has no column: an illegible sign too many."""


class _Draft(NamedTuple):
    """Rows as linked lists of columns, which grow as lines are added."""

    first_column: Ints
    next_column: Ints
    seen: Codes
    """A column's first two different signs."""
    position_column: Ints
    columns: Ints
    """The row in hand."""
    score: Floats
    move: NDArray[np.int8]


@inner
def _pair(draft: _Draft, column: int, sign: int) -> float:
    if sign == 0 or draft.seen[column, 0] == 0:
        return UNDER_BREAK
    return AGREE if sign == draft.seen[column, 0] or sign == draft.seen[column, 1] else DIFFER


@inner
def _fit(draft: _Draft, row: int, signs: Codes, together: bool) -> int:
    """Align the line with the row. Returns the row's width if they belong together, else -1."""
    width, column, length = 0, draft.first_column[row], len(signs)
    while column >= 0:
        draft.columns[width] = column
        width, column = width + 1, draft.next_column[column]
    if width + length > len(draft.columns):
        return -1
    for i in range(length + 1):
        for j in range(width + 1):
            best, move = (-1e9 if i or j else 0.0), BOTH
            if i and j:
                best = draft.score[i - 1, j - 1] + _pair(draft, draft.columns[j - 1], signs[i - 1])
            if j:
                skip = SKIP_SIGN if draft.seen[draft.columns[j - 1], 0] else SKIP_BREAK
                value = draft.score[i, j - 1] + (skip if 0 < i < length else OVERHANG)
                best, move = (value, COLUMN_ONLY) if value > best else (best, move)
            if i:
                skip = SKIP_SIGN if signs[i - 1] else SKIP_BREAK
                value = draft.score[i - 1, j] + (skip if 0 < j < width else OVERHANG)
                best, move = (value, SIGN_ONLY) if value > best else (best, move)
            draft.score[i, j], draft.move[i, j] = best, move
    i, j, agreeing, differing, overlap = length, width, 0, 0, 0
    while i and j:
        move = draft.move[i, j]
        if move == BOTH:
            pair = _pair(draft, draft.columns[j - 1], signs[i - 1])
            agreeing, differing, overlap = (
                agreeing + (pair == AGREE),
                differing + (pair == DIFFER),
                overlap + 1,
            )
        i, j = i - (move != COLUMN_ONLY), j - (move != SIGN_ONLY)
    overlaid = 3 * overlap >= 2 * min(length, width) or agreeing >= max(2, 2 * differing)
    return width if together or (overlaid and differing <= agreeing + 1) else -1


@inner
def _insert(draft: _Draft, row: int, width: int, signs: Codes, start: int) -> None:
    """Follow the alignment from its end, linking the columns anew. A new column is named by its position."""
    i, j, following = len(signs), width, -1
    while i or j:
        move = draft.move[i, j] if i and j else SIGN_ONLY if i else COLUMN_ONLY
        column = start + i - 1 if move == SIGN_ONLY else draft.columns[j - 1]
        if move != SIGN_ONLY or signs[i - 1] or not 0 < j < width:
            draft.next_column[column], following = following, column
            if move != COLUMN_ONLY:
                draft.position_column[start + i - 1] = column
                slot = int(draft.seen[column, 0] != 0 and draft.seen[column, 0] != signs[i - 1])
                draft.seen[column, slot] = draft.seen[column, slot] or signs[i - 1]
        i, j = i - (move != COLUMN_ONLY), j - (move != SIGN_ONLY)
    draft.first_column[row] = following


@compiled
def _collate(
    signs: Codes,
    lines: Ints,
    verse: Ints,
    order: Ints,
    draft: _Draft,
    line_row: Ints,
    widths: Ints,
    rank: Ints,
    together: bool,
) -> int:
    rows = first_row = 0
    for n, line in enumerate(order):
        if n and verse[line] != verse[order[n - 1]]:
            first_row = rows
        own = signs[lines[line, START] : lines[line, STOP]]
        row, width = first_row, -1
        while row < min(rows, first_row + ROWS_TRIED):
            width = _fit(draft, row, own, together)
            if width >= 0:
                break
            row += 1
        if width < 0:
            row, width, rows = rows, 0, rows + 1
        _insert(draft, row, width, own, lines[line, START])
        line_row[line] = row
    count = 0
    for row in range(rows):
        column = draft.first_column[row]
        while column >= 0:
            rank[column], count, column = count, count + 1, draft.next_column[column]
            widths[row] += 1
    return rows


def collate(signs: Codes, lines: Ints, verse: Ints, *, together: bool = False) -> Collation:
    """Set the lines in columns. `signs` has 0 for all that is illegible.

    Rows come in the order of their verses. With `together`, a verse's lines share a row however they differ.
    """
    legible = offsets(signs != 0)
    fullest_first = np.lexsort((legible[lines[:, START]] - legible[lines[:, STOP]], verse)).astype(np.int32)

    def unset(size: int) -> Ints:
        return np.full(size, -1, np.int32)

    longest = int((lines[:, STOP] - lines[:, START]).max(initial=LONGEST_LINE))
    widest = 5 * longest if together else WIDEST_ROW
    grid = longest + 1, widest + 1
    draft = _Draft(
        unset(len(lines)),
        unset(len(signs)),
        np.zeros((len(signs), 2), np.uint32),
        unset(len(signs)),
        unset(widest),
        np.zeros(grid, np.float32),
        np.zeros(grid, np.int8),
    )
    line_row, widths, rank = unset(len(lines)), np.zeros(len(lines), np.int32), unset(len(signs) + 1)
    rows = _collate(signs, lines, verse, fullest_first, draft, line_row, widths, rank, together)
    return Collation(line_row, offsets(widths[:rows]), rank[draft.position_column])
