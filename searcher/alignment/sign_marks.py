"""Two lines sign over sign: what agrees, what differs, and what the fragment adds."""

from collections.abc import Container, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise, zip_longest
from typing import Literal, NamedTuple

from indexer.arrays.lattice import UNREADABLE
from indexer.text.documents import RESTORED, Position
from indexer.text.sign_table import RENAMED

Mark = Literal["agree", "differ", "missing", "adds"]
"""`missing`: one of the two is broken there. `adds`: the fragment has a sign where no manuscript has any."""

Bigrams = set[tuple[str, str]]


class Cell(NamedTuple):
    fragment: Position | None
    manuscript: Position | None
    mark: Mark


class Placed(NamedTuple):
    """A position in a column of the chapter's collation."""

    column: int
    position: Position
    candidates: frozenset[int]


def legible(position: Position | None) -> str:
    """Its sign, if that is on the clay."""
    if position is None or position.state == RESTORED or position.sign in UNREADABLE:
        return ""
    return RENAMED.get(position.sign, position.sign)


def bigrams(positions: Iterable[Position]) -> Bigrams:
    return {(a, b) for a, b in pairwise(map(legible, positions)) if a and b}


def _unbroken(side: Sequence[Placed]) -> set[int]:
    """The columns between neighbouring signs: a line that has nothing in one has not lost it."""
    return {
        column
        for a, b in pairwise(side)
        if a.candidates and b.candidates and not b.position.after_gap
        for column in range(a.column, b.column)
    }


def compared(
    ours: Sequence[Placed], theirs: Sequence[Placed], lost: Sequence[bool], ends_lost: bool
) -> list[Cell]:
    """`lost` has the columns that no manuscript preserves. With `ends_lost`, what lies beyond them is too."""
    columns: dict[int, tuple[list[Placed], list[Placed]]] = {}
    for k, side in enumerate((ours, theirs)):
        for placed in side:
            columns.setdefault(placed.column, ([], []))[k].append(placed)
    we_lack, they_lack = _unbroken(ours), _unbroken(theirs)
    cells = []
    for column in sorted(columns):
        inside = 0 <= column < len(lost)
        unknown = not lost or lost[min(max(column, 0), len(lost) - 1)] or (ends_lost and not inside)
        for a, b in zip_longest(*columns[column]):
            mark: Mark = "missing"
            if a and a.candidates:
                if b and b.candidates:
                    mark = "agree" if a.candidates & b.candidates else "differ"
                elif unknown:
                    mark = "adds"
                elif not b and (not inside or column in they_lack):
                    mark = "differ"
            elif not a and b.candidates and column in we_lack:
                mark = "differ"
            cells.append(Cell(a and a.position, b and b.position, mark))
    return [
        cell
        for agree, run in groupby(cells, lambda cell: cell.mark == "agree")
        for cell in (run if agree else _mended(list(run)))
    ]


def _mended(cells: list[Cell]) -> Iterator[Cell]:
    """The score passes over a run that stands too far from its place. A reader sees it, so it is shown."""
    ours = [cell for cell in cells if cell.fragment]
    theirs = [cell.manuscript for cell in cells if cell.manuscript]
    runs = []
    if len(ours) > 1 and len(theirs) > 1:
        signs = [legible(cell.fragment) or " " for cell in ours], [legible(position) for position in theirs]
        runs = [
            run for run in SequenceMatcher(None, *signs, autojunk=False).get_matching_blocks() if run.size > 1
        ]
    if not runs:
        yield from cells
        return
    i = j = 0
    for n, (a, b, size) in enumerate([*runs, (len(ours), len(theirs), 0)]):
        step = 1 if n else -1  # what precedes the first run leans on it
        for cell, other in list(zip_longest(ours[i:a][::step], theirs[j:b][::step]))[::step]:
            own = cell and cell.fragment
            present = [position for position in (own, other) if position]
            variant = all(map(legible, present)) and (len(present) == 2 or 0 < n < len(runs))
            added = cell and cell.mark == "adds" and not legible(other)
            yield Cell(own, other, "adds" if added else "differ" if variant else "missing")
        yield from (Cell(ours[a + k].fragment, theirs[b + k], "agree") for k in range(size))
        i, j = a + size, b + size


def _among(cells: Sequence[Cell], pairs: Bigrams) -> set[int]:
    """The cells whose fragment sign forms one of these pairs with a neighbour."""
    signs = [(n, legible(cell.fragment)) for n, cell in enumerate(cells) if cell.fragment]
    return {n for (i, a), (j, b) in pairwise(signs) if (a, b) in pairs for n in (i, j)}


def _unmarked(cells: Sequence[Cell], chosen: Container[int], mark: Mark) -> list[Cell]:
    return [
        cell._replace(mark="missing") if n in chosen and cell.mark == mark else cell
        for n, cell in enumerate(cells)
    ]


def without_adds(cells: Sequence[Cell], preserved: Bigrams | None = None) -> list[Cell]:
    """With `preserved`, only the signs that are among these pairs cease to be added."""
    return _unmarked(cells, range(len(cells)) if preserved is None else _among(cells, preserved), "adds")


def with_line_breaks(cells: Sequence[Cell], above: Bigrams, below: Bigrams) -> list[Cell]:
    """Signs beyond the manuscript's line are no variant if it has them in the line above or below."""
    theirs = [n for n, cell in enumerate(cells) if cell.manuscript] or [0]
    before = {n for n in _among(cells, above) if n < theirs[0]}
    return _unmarked(cells, before | {n for n in _among(cells, below) if n > theirs[-1]}, "differ")
