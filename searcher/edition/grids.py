"""The witnesses of one verse, sign under sign, below the composite line that they make together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from indexer.text.documents import ILLEGIBLE, PRESERVED, RESTORED, Line, Position
from indexer.text.sign_table import SignTable
from searcher.alignment.notation import BORROWED, borrowing, in_print, label, spaced, styled, words
from searcher.alignment.sign_marks import same_sign
from searcher.alignment.verses import OMITS, Stretch, Testimony

Highlight = Literal["", "variant", "new", "further", "unsettled"]
"""`variant`: the composite has another sign, or none. The others are what a piece adds."""

COMPOSITE, OMITTED = "composite", "–"

SignsByColumn = list[Position | None]


class Copy(NamedTuple):
    """A witness's stretch in the verse."""

    siglum: str
    stretch: Stretch
    added: Mapping[int, Highlight]
    """By column."""


class GridCell(NamedTuple):
    text: str
    """With the space that follows it in running text."""
    mark: Highlight


class GridRow(NamedTuple):
    siglum: str
    """Empty for the composite line."""
    label: str
    cells: list[GridCell]

    @property
    def text(self) -> str:
        return "".join(cell.text for cell in self.cells if cell.text != OMITTED).strip()


Grid = list[GridRow]
"""Rows of equal length. With several witnesses, the first is their composite."""

_EMPTY = GridCell("", "")


def _variation_units(testimonies: Mapping[int, Testimony]) -> Iterator[list[int]]:
    """The columns in runs, parted by the signs on which several witnesses agree and none differs."""
    entries: dict[int, list[str]] = defaultdict(list)
    for own in testimonies.values():
        for column, sign in own.items():
            entries[column].append(sign)

    def is_agreed(column: int) -> bool:
        return len(entries[column]) > 1 and len(set(entries[column])) == 1 and OMITS not in entries[column]

    return (list(run) for _, run in groupby(sorted(entries), is_agreed))


def followed(testimonies: Mapping[int, Testimony], rank: Callable[[int], int]) -> dict[int, int]:
    """The witness whose reading the composite has in each column.

    Wherever the witnesses differ, it follows the one of the highest `rank` that most of them bear out, and
    others only where that one is broken. A vote in each single column would mix spellings.
    """
    votes = Counter(entry for own in testimonies.values() for entry in own.items())
    overall = {witness: sum(votes[entry] for entry in own.items()) for witness, own in testimonies.items()}
    source: dict[int, int] = {}
    for unit in _variation_units(testimonies):
        merit = {}
        for witness, own in testimonies.items():
            support = sum(votes[column, own[column]] for column in unit if column in own)
            merit[witness] = rank(witness), support, overall[witness], -witness
        for witness in sorted(merit, key=merit.__getitem__):
            source |= {column: witness for column in unit if column in testimonies[witness]}
    return source


def composite(
    copies: Sequence[Copy], columns: range, source: Mapping[int, int]
) -> tuple[SignsByColumn, bool]:
    """The composite line, and whether it ends in a gap. It has no restorations."""
    sides = [dict(zip(copy.stretch.columns, copy.stretch.text.positions, strict=True)) for copy in copies]
    line: SignsByColumn = []
    is_lost, last = False, None
    for column in columns:
        having = [
            (copy.stretch.witness, side) for copy, side in zip(copies, sides, strict=True) if column in side
        ]
        if column in source:
            chosen = next((side[column] for witness, side in having if witness == source[column]), None)
        else:
            is_written = any(side[column].state != RESTORED for _, side in having)
            chosen = Position(ILLEGIBLE, "", PRESERVED, False) if is_written else None
            is_lost = is_lost or not is_written
        if chosen is not None:
            same = [side for _, side in having if side[column].sign == chosen.sign]
            # A witness's gap is closed if another has the signs on both sides of it.
            is_closed = any(
                not side[column].after_gap and (min(side) == column if last is None else last in side)
                for side in same
            )
            after_gap = not is_closed and (is_lost or any(side[column].after_gap for _, side in having))
            is_whole = (
                chosen.reading
                and chosen.state != BORROWED
                and any(side[column].state == PRESERVED for side in same)
            )
            chosen = chosen._replace(state=PRESERVED if is_whole else chosen.state, after_gap=after_gap)
            is_lost, last = False, column
        line.append(chosen)
    ends = [
        copy.stretch.text.ends_in_gap
        for copy, side in zip(copies, sides, strict=True)
        if last is None or last in side
    ]
    return line, is_lost or (bool(ends) and all(ends))


def _with_borrowed_readings(copies: Sequence[Copy], columns: range) -> list[Copy]:
    """The copies as they are printed. One that has no readings borrows those of the others."""
    printed = [
        copy._replace(stretch=copy.stretch._replace(text=in_print(copy.stretch.text))) for copy in copies
    ]
    lenders = [
        _by_column(copy, columns)
        for copy in printed
        if any(one.reading for one in copy.stretch.text.positions)
    ]
    for n, copy in enumerate(printed):
        if lenders and not any(one.reading for one in copy.stretch.text.positions):
            side = _by_column(copy, columns)
            for lender in lenders:
                side = borrowing(side, lender)
            text = copy.stretch.text._replace(positions=[one for one in side if one])
            printed[n] = copy._replace(stretch=copy.stretch._replace(text=text))
    return printed


def _by_column(copy: Copy, columns: range) -> SignsByColumn:
    side: SignsByColumn = [None] * len(columns)
    for column, position in zip(copy.stretch.columns, copy.stretch.text.positions, strict=True):
        side[column - columns.start] = position
    return side


def _marks(copy: Copy, own: Testimony, base: Testimony) -> dict[int, Highlight]:
    marks: dict[int, Highlight] = {
        column: "variant" for column, sign in own.items() if not same_sign(sign, base[column])
    }
    return marks | dict(copy.added)


def verse_grid(
    copies: Sequence[Copy],
    columns: range,
    testimonies: Mapping[int, Testimony],
    source: Mapping[int, int],
    table: SignTable | None,
) -> Grid:
    """`source` has the witness that the composite follows in each column."""
    copies, rows = _with_borrowed_readings(copies, columns), []
    base = {column: testimonies[witness][column] for column, witness in source.items()}
    for n, copy in enumerate(copies):
        # Of a witness's several stretches in the verse, each answers for the columns up to the next.
        before, after = (
            copies[near].stretch.columns
            if 0 <= near < len(copies) and copies[near].siglum == copy.siglum
            else []
            for near in (n - 1, n + 1)
        )
        first = copy.stretch.columns[0] if before and copy.stretch.columns else 0
        stop = after[0] if after else columns.stop
        own = {
            column: sign
            for column, sign in testimonies[copy.stretch.witness].items()
            if first <= column < stop
        }
        marks = _marks(copy, own if copy.stretch.columns else {}, base)
        cells = _cells(_by_column(copy, columns), copy.stretch.text.ends_in_gap, marks, columns.start, table)
        rows.append(GridRow(copy.siglum, label(copy.stretch.text), cells))
    if len(testimonies) > 1:
        added = {
            c: mark
            for copy in copies
            for c, mark in copy.added.items()
            if source.get(c) == copy.stretch.witness
        }
        rows.insert(
            0, GridRow("", "", _cells(*composite(copies, columns, source), added, columns.start, table))
        )
    return _without_empty_columns(rows)


def line_grid(siglum: str, line: Line, table: SignTable | None) -> Grid:
    """A line that stands by itself."""
    printed = in_print(line)
    return _without_empty_columns(
        [GridRow(siglum, label(line), _cells([*printed.positions], line.ends_in_gap, {}, 0, table))]
    )


def _without_empty_columns(rows: Grid) -> Grid:
    columns = zip(*(row.cells for row in rows), strict=True)
    used = [n for n, column in enumerate(columns) if any(map(_shows, column))]
    return [GridRow(row.siglum, row.label, [row.cells[n] for n in used]) for row in rows]


def _shows(cell: GridCell) -> bool:
    return cell.text not in ("", OMITTED)


def _cells(
    side: SignsByColumn,
    ends_in_gap: bool,
    marks: Mapping[int, Highlight],
    first: int,
    table: SignTable | None,
) -> list[GridCell]:
    """A cell for each column, and one before, between and after them.

    `marks` count the columns from `first`.
    """
    texts = spaced(words(side, ends_in_gap, table))
    cells = [GridCell(text, "") if text else _EMPTY for text in texts]
    marks = {column - first: mark for column, mark in marks.items()}
    for column, mark in marks.items():
        at = 2 * column + 1
        if side[column] is None:
            # Beside another spelling, a missing sign is part of that spelling.
            if not any(marks.get(near) == "variant" and side[near] for near in _around(side, column)):
                cells[at] = GridCell(OMITTED, mark)
            continue
        while at > 1 and not texts[at]:  # a further sign of one reading
            at -= 2
        cells[at] = GridCell(texts[at], mark)
    return cells


def _around(side: SignsByColumn, column: int) -> tuple[int, int]:
    """The columns of the signs to the left and right."""
    left = next((n for n in range(column, -1, -1) if side[n]), column)
    return left, next((n for n in range(column, len(side)) if side[n]), column)


def folded(grid: Grid, room: float, width: Callable[[GridCell], float]) -> Iterator[tuple[Grid, list[float]]]:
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
            GridRow(*row[:2], cells)
            for row, cells in rows
            if any(map(_shows, cells)) or not (start or row.text)
        ]
        yield kept, widths[start:stop]


@lru_cache(1 << 14)
def ems(cell: GridCell) -> float:
    """About how wide the cell is in a book face, with the space after it."""

    def width(letter: str) -> float:
        return 0.74 if letter.isupper() else 0.72 if letter in "mw" else 0.5 if letter.isalnum() else 0.38

    parts = styled(cell.text.rstrip())
    letters = sum(sum(map(width, text)) * (0.7 if style == "raised" else 1) for text, style in parts)
    return letters * (1.08 if cell.mark == "new" else 1) + 0.35
