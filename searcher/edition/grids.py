"""Copies of one line, sign under sign, below the composite line that they make together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from indexer.text.documents import ILLEGIBLE, PRESERVED, RESTORED, Line, Position
from indexer.text.sign_table import SignTable
from searcher.alignment.notation import BORROWED, borrowing, label, spaced, styled, words
from searcher.alignment.sign_marks import legible
from searcher.profile.build import GAP_WIDTH
from searcher.profile.collation import collate
from searcher.search.phrase import signs_of

Mark = Literal["", "variant", "new"]
"""`variant`: the composite has another sign, or none. `new`: only a new piece preserves the sign."""

Role = Literal["known", "new", "edited"]
"""An editor's own composite is `edited`: it is not printed, but what it has is not new."""

COMPOSITE, OMITTED = "composite", "–"
LONGEST = 400
"""Signs. A longer line is printed whole, but by itself."""
LEFT_EDGE, RIGHT_EDGE = [1, 2], [3, 4]
"""Codes that stand for an unbroken end of a line, so that such ends come under one another."""

Side = list[Position | None]


class Copy(NamedTuple):
    """A witness's line."""

    siglum: str
    line: Line
    role: Role
    opens: bool
    closes: bool
    """Whether it is known to have the beginning of the text's line, and its end."""


class Cell(NamedTuple):
    text: str
    """With the space that follows it in running text."""
    mark: Mark


class Row(NamedTuple):
    siglum: str
    """Empty for the composite line."""
    label: str
    cells: list[Cell]

    @property
    def text(self) -> str:
        return "".join(cell.text for cell in self.cells if cell.text != OMITTED).strip()


Grid = list[Row]
"""Rows of equal length. With several witnesses, the first is their composite."""


def grids(groups: Sequence[Sequence[Copy]], table: SignTable | None) -> list[list[Grid]]:
    """Each group's copies as one grid; as several only if they are too long for one."""
    copies = [(n, copy) for n, group in enumerate(groups) for copy in group]
    beside = [len(groups[n]) > 1 and len(copy.line.positions) <= LONGEST for n, copy in copies]
    columns = _columns([pair for pair, shared in zip(copies, beside, strict=True) if shared])
    parts: list[dict[int, list[tuple[Copy, list[int]]]]] = [{} for _ in groups]
    for k, ((n, copy), shared) in enumerate(zip(copies, beside, strict=True)):
        row, own = next(columns) if shared else (-1 - k, list(range(len(copy.line.positions))))
        parts[n].setdefault(row, []).append((copy, own))
    return [[grid for part in rows.values() if (grid := _grid(part, table))] for rows in parts]


def _columns(copies: Sequence[tuple[int, Copy]]) -> Iterator[tuple[int, list[int]]]:
    """For each copy: its row of the collation, and each position's column there, or -1."""
    codes: dict[str, int] = {}
    flat: list[int] = []
    spans, places = [], []
    for _, copy in copies:
        start, own = len(flat), []
        flat += LEFT_EDGE * copy.opens
        for sign, _, _, after_gap in copy.line.positions:
            if after_gap:
                flat += [0] * GAP_WIDTH
            own.append(len(flat))
            flat.append(0 if sign == ILLEGIBLE else codes.setdefault(signs_of(sign)[0], len(codes) + 5))
        flat += [0] * GAP_WIDTH * copy.line.ends_in_gap + RIGHT_EDGE * copy.closes
        spans.append((start, len(flat), 0))
        places.append(own)
    if copies:
        group = np.array([n for n, _ in copies], np.int32)
        found = collate(np.array(flat, np.uint32), np.array(spans, np.int32), group, together=True)
        column = found.position_column.tolist()
        for row, own in zip(found.line_row.tolist(), places, strict=True):
            yield row, [column[place] for place in own]


def _sides(copies: Sequence[tuple[Copy, list[int]]]) -> list[Side]:
    """The positions by column. An illegible sign that the collation gave none gets one of its own."""
    keyed = []
    for _, columns in copies:
        keys, last = [], (-1, 0)
        for column in columns:
            last = (column, 0) if column >= 0 else (last[0], last[1] + 1)
            keys.append(last)
        keyed.append(keys)
    at = {key: n for n, key in enumerate(sorted({key for keys in keyed for key in keys}))}
    sides: list[Side] = [[None] * len(at) for _ in copies]
    for side, (copy, _), keys in zip(sides, copies, keyed, strict=True):
        for key, position in zip(keys, copy.line.positions, strict=True):
            side[at[key]] = position
    return sides


def _preserved(copy: Copy, side: Side) -> dict[int, str]:
    """The columns that a witness vouches for: its legible signs, and "" where it is whole and has none."""
    found: dict[int, str] = {}
    last = None
    for column, position in enumerate(side):
        if position:
            sign = legible(position)
            if sign and last is not None and last + 1 < column and not position.after_gap:
                found |= dict.fromkeys(range(last + 1, column), "")
            if sign:
                found[column] = sign
            last = column if sign else None
    filled = [n for n, position in enumerate(side) if position]
    for whole, edge, beyond in (
        (
            (copy.opens, filled[0], range(filled[0])),
            (copy.closes, filled[-1], range(filled[-1] + 1, len(side))),
        )
        if found
        else ()
    ):
        # More than another spelling takes is more likely a line that breaks elsewhere.
        if whole and edge in found and len(beyond) <= 2 and copy.line.positions[0].reading:
            found |= dict.fromkeys(beyond, "")
    return found


def _grid(placed: Sequence[tuple[Copy, list[int]]], table: SignTable | None) -> Grid:
    copies = [copy for copy, _ in placed]
    sides: list[Side] = _sides(placed) if len(copies) > 1 else [list(copies[0].line.positions)]
    edited = {
        c
        for copy, side in zip(copies, sides, strict=True)
        if copy.role == "edited"
        for c in _preserved(copy, side)
    }
    lenders = [side for side in sides if any(position and position.reading for position in side)]
    for n, side in enumerate(sides):
        for lender in lenders if not any(side is lender for lender in lenders) else ():
            sides[n] = borrowing(sides[n], lender)
    sides = [side for copy, side in zip(copies, sides, strict=True) if copy.role != "edited"]
    copies = [copy for copy in copies if copy.role != "edited"]
    preserved = list(map(_preserved, copies, sides))
    source = _sources(copies, preserved)
    base = {column: preserved[n][column] for column, n in source.items()}
    inside = _extent(copies, sides)
    for n, own in enumerate(preserved):
        # Beyond the end of a whole line, a piece that agrees in nothing is more likely misplaced than new.
        if copies[n].role == "new" and not any(
            source[c] != n and sign == base[c] != "" for c, sign in own.items()
        ):
            base |= {column: "" for column in own if column not in inside and source[column] == n}
    new = {column for column, n in source.items() if copies[n].role == "new" and base[column]} - edited
    rows = [
        Row(copy.siglum, label(copy.line), _cells(side, copy.line.ends_in_gap, _marks(own, base, new), table))
        for copy, side, own in zip(copies, sides, preserved, strict=True)
    ]
    if len(rows) > 1:
        composite, broken = _composite(copies, sides, source, base, inside)
        rows.insert(0, Row("", "", _cells(composite, broken, dict.fromkeys(new, "new"), table)))
    used = [
        n
        for n, column in enumerate(zip(*(row.cells for row in rows), strict=True))
        if any(map(_shows, column))
    ]
    return [Row(row.siglum, row.label, [row.cells[n] for n in used]) for row in rows]


def _extent(copies: Sequence[Copy], sides: Sequence[Side]) -> range:
    """The columns between the line's two ends, as far as a known witness has those."""
    known = [(copy, side) for copy, side in zip(copies, sides, strict=True) if copy.role == "known"]
    filled = [(copy, [n for n, position in enumerate(side) if position]) for copy, side in known]
    start = min((own[0] for copy, own in filled if copy.opens), default=0)
    return range(
        start,
        max((own[-1] + 1 for copy, own in filled if copy.closes), default=len(sides[0]) if sides else 0),
    )


def _shows(cell: Cell) -> bool:
    return cell.text not in ("", OMITTED)


def _sources(copies: Sequence[Copy], preserved: Sequence[dict[int, str]]) -> dict[int, int]:
    """Whose sign the composite has in each column.

    It follows the witness that agrees best with the rest, and others only where that one is broken: a vote in
    each column would mix spellings. New pieces come last.
    """
    votes = Counter(entry for own in preserved for entry in own.items() if entry[1])
    support = [sum(map(votes.__getitem__, own.items())) for own in preserved]
    worst_first = sorted(range(len(copies)), key=lambda n: (copies[n].role != "new", support[n], -n))
    return {column: n for n in worst_first for column in preserved[n]}


def _marks(own: dict[int, str], base: dict[int, str], new: set[int]) -> dict[int, Mark]:
    marks: dict[int, Mark] = {}
    for column, sign in own.items():
        if sign != base[column] and not (sign and set(signs_of(sign)) & set(signs_of(base[column]))):
            marks[column] = "variant"
        elif column in new:
            marks[column] = "new"
    return marks


def _composite(
    copies: Sequence[Copy], sides: Sequence[Side], source: dict[int, int], base: dict[int, str], inside: range
) -> tuple[Side, bool]:
    """The composite line, and whether it ends in a gap. It has no restorations."""
    composite: Side = [None] * len(sides[0])
    lost, last = False, -1
    for column in range(len(composite)):
        having = [(n, own) for n, side in enumerate(sides) if (own := side[column])]
        chosen = sides[source[column]][column] if base.get(column) else None
        if column in inside and column not in source and any(own.state != RESTORED for _, own in having):
            chosen = Position(ILLEGIBLE, "", PRESERVED, False)
        if chosen is None:
            lost |= column in inside and column not in source
            continue
        # A witness's gap is closed if another has the signs on both sides of it.
        bridged = any(
            own.sign == chosen.sign
            and not own.after_gap
            and (sides[n][last] if last >= 0 else not any(sides[n][:column]))
            for n, own in having
        )
        gap = not bridged and (lost or any(own.after_gap for _, own in having))
        whole = any(own.state == PRESERVED and own.sign == chosen.sign for _, own in having)
        state = PRESERVED if whole and chosen.reading and chosen.state != BORROWED else chosen.state
        composite[column], lost, last = Position(chosen.sign, chosen.reading, state, gap), False, column
    enders = [copy for copy, side in zip(copies, sides, strict=True) if last < 0 or side[last]]
    ended = any(not copy.line.ends_in_gap and copy.closes for copy in enders)
    return composite, lost or (not ended and any(copy.line.ends_in_gap for copy in enders))


def _cells(side: Side, ends_in_gap: bool, marks: dict[int, Mark], table: SignTable | None) -> list[Cell]:
    """A cell for each column, and one before, between and after them."""
    texts = spaced(words(side, ends_in_gap, table))
    cells = [Cell(text, "") if text else _EMPTY for text in texts]
    for column, mark in marks.items():
        at = 2 * column + 1
        if side[column] is None:
            # Beside another spelling, a missing sign is part of that spelling.
            if not any(marks.get(near) == "variant" and side[near] for near in _around(side, column)):
                cells[at] = Cell(OMITTED, mark)
            continue
        while at > 1 and not texts[at]:  # a further sign of one reading
            at -= 2
        cells[at] = Cell(texts[at], mark)
    return cells


_EMPTY = Cell("", "")


def _around(side: Side, column: int) -> tuple[int, int]:
    """The columns of the signs to the left and right."""
    left = next((n for n in range(column, -1, -1) if side[n]), column)
    return left, next((n for n in range(column, len(side)) if side[n]), column)


def folded(grid: Grid, room: float, width: Callable[[Cell], float]) -> Iterator[tuple[Grid, list[float]]]:
    """The grid in parts that fit the room, with their columns' widths. A part has no row without text."""
    widths = [max(map(width, column)) for column in zip(*(row.cells for row in grid), strict=True)]
    cuts, taken = [0], 0.0
    for n, own in enumerate(widths):
        if taken and taken + own > room:
            # Between two words, if one ends nearby.
            ends = (k for k in range(n, max(cuts[-1], n - 5), -1) if grid[0].cells[k - 1].text.endswith(" "))
            cuts.append(next(ends, n))
            taken = sum(widths[cuts[-1] : n])
        taken += own
    if len(cuts) == 1:
        yield grid, widths
        return
    for start, stop in pairwise([*cuts, len(widths)]):
        rows = [(row, row.cells[start:stop]) for row in grid]
        kept = [
            Row(*row[:2], cells) for row, cells in rows if any(map(_shows, cells)) or not (start or row.text)
        ]
        yield kept, widths[start:stop]


@lru_cache(1 << 14)
def ems(cell: Cell) -> float:
    """About how wide the cell is in a book face, with the space after it."""

    def width(letter: str) -> float:
        return 0.74 if letter.isupper() else 0.72 if letter in "mw" else 0.5 if letter.isalnum() else 0.38

    parts = styled(cell.text.rstrip())
    letters = sum(sum(map(width, text)) * (0.7 if style == "raised" else 1) for text, style in parts)
    return letters * (1.08 if cell.mark == "new" else 1) + 0.35
