"""A hit, sign by sign, for people to check."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from indexer.compiled import Ints, compiled
from indexer.documents import Chapter, Line, Position, Text
from indexer.lattice import FIRST_SIGN, GAP, LINE, START, STOP, Lattice
from indexer.patches import Patches
from searcher.columns import SKIP, UNKNOWN, VARY
from searcher.copying import Odds, Stretch, blank_stretch, take_up, weigh
from searcher.evidence import Contest
from searcher.profiles import UNRELATED, Profiles
from searcher.witnesses import Meetings

Mark = Literal["agree", "differ", "missing", "adds"]
"""`missing`: one of the two is broken there. `adds`: the fragment has a sign where no manuscript has any."""

SHORT_ROW = 0.1
"""From this chance of being unrelated on, a row is taken to have lost one of its ends."""


class Cell(NamedTuple):
    fragment: Position | None
    manuscript: Position | None
    mark: Mark


@dataclass(frozen=True)
class AlignedLine:
    """A line of the fragment beside a manuscript's. It has several if its parts meet several."""

    line: int
    """Counted from 0 in the fragment."""
    cells: list[Cell]
    bits: float
    manuscript: int
    siglum: str
    manuscript_line: int
    manuscript_label: str
    number: str
    """The line's number in the chapter, if the edition gives it."""


@compiled
def _trace(
    hand: Stretch, patches: Patches, profiles: Profiles, stretch: int, row: int, odds: Odds, column: Ints
) -> None:
    """Each position's column along the likeliest way through the tables. It counts on past the row's ends."""
    take_up(hand, patches, stretch)
    weigh(hand, patches, profiles, row, odds)
    left, length, lead = profiles.row_column[row], hand.extent[1], hand.extent[2]
    width, table, in_step, astray = (
        profiles.row_column[row + 1] - left,
        profiles.columns.table,
        hand.in_step,
        hand.astray,
    )
    opening = 0
    for j in range(width + length if width and length else 0):
        opening = j if hand.opening[j] > hand.opening[opening] else opening
    i, j = (0, opening) if opening < width or not width else (opening - width + 1, 0)
    for before in range(lead + i):
        column[before] = j - (lead + i - before)
    varying = False
    while i < length and j < width:
        skip, vary = table[left + j, SKIP], odds.stay if varying else table[left + j, VARY]
        same = (1 - vary) * hand.ratio[j, i]
        best, signs, now_varying = same * (1 - odds.extra) * in_step[j + 1, i + 1], 1, False
        for taken, p in enumerate((odds.omit, odds.one, odds.two, odds.three)):
            ratio = (vary * p + (same * odds.extra if taken == 2 else 0)) * astray[j + 1, i + taken]
            if ratio > best:
                best, signs, now_varying = ratio, taken, True
        if skip * (astray[j + 1, i] if varying else in_step[j + 1, i]) > (1 - skip) * best:
            signs, now_varying = 0, varying
        for _ in range(min(signs, length - i)):
            column[lead + i], i = j, i + 1
        j, varying = j + 1, now_varying
    for after in range(lead + i, len(column)):
        column[after] = j + after - (lead + i)


def _positions(texts: Lattice, span: Ints, line: Line) -> dict[int, Position]:
    """A span's places in the flat arrays, gaps aside, with what the document has there."""
    start = int(texts.line_start[span[LINE]])
    places = (np.flatnonzero(texts.sign[start : span[STOP]] != GAP) + start).tolist()
    return {
        place: position
        for place, position in zip(places, line.positions, strict=False)
        if place >= span[START]
    }


def _candidates(texts: Lattice, place: int) -> set[int]:
    return set(texts.choice[texts.choice_start[place] : texts.choice_start[place + 1]].tolist())


def _cells(
    contest: Contest, row: int, ours: list[tuple[int, int, Position]], theirs: dict[int, Position]
) -> list[Cell]:
    """`ours` has each position's column and place."""
    texts, profiles, witnesses = contest.patches.texts, contest.targets.profiles, contest.targets.witnesses
    left, right = profiles.row_column[row : row + 2].tolist()
    unknown = (profiles.columns.table[left:right, UNKNOWN] == 1).tolist()
    broken_off = profiles.rows[row, UNRELATED] >= SHORT_ROW
    columns: defaultdict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    own = {place: position for _, place, position in ours}
    for column, place, _ in ours:
        columns[column][0].append(place)
    column = -1
    for place in theirs:
        column = max(column, int(witnesses.position_column[place]) - left)
        columns[column][1].append(place)

    def legible_between(sides: list[tuple[int, int]], lattice: Lattice, column: int) -> bool:
        """Whether a side has signs on either hand of a column, so that it did not lose this one."""
        before = [place for at, place in sides if at <= column]
        after = [place for at, place in sides if at > column]
        return bool(before and after) and bool((lattice.sign[before[-1] : after[0] + 1] >= FIRST_SIGN).all())

    sides = [[(column, place) for column in sorted(columns) for place in columns[column][k]] for k in (0, 1)]
    cells = []
    for column, (a, b) in sorted(columns.items()):
        inside = 0 <= column < len(unknown)
        nearest = unknown[min(max(column, 0), len(unknown) - 1)] if unknown else True
        lost = nearest or (broken_off and not inside)
        for k in range(max(len(a), len(b))):
            mine = _candidates(texts, a[k]) if k < len(a) else None
            other = _candidates(witnesses.texts, b[k]) if k < len(b) else None
            mark: Mark = "missing"
            if mine and other:
                mark = "agree" if mine & other else "differ"
            elif mine and lost:
                mark = "adds"
            elif mine and other is None:
                mark = "differ" if not inside or legible_between(sides[1], witnesses.texts, column) else mark
            elif other and mine is None and legible_between(sides[0], texts, column):
                mark = "differ"
            cells.append(Cell(own[a[k]] if k < len(a) else None, theirs[b[k]] if k < len(b) else None, mark))
    return cells


class Aligner:
    """Spells out the hits of one contest."""

    def __init__(self, contest: Contest, met: Meetings) -> None:
        self._contest, self._met, self._hand = contest, met, blank_stretch()
        self._lines: dict[tuple[str, int], list[Line]] = {}

    def lines(self, hit: int, fragment: Text, chapter: Chapter) -> list[AlignedLine]:
        contest, met = self._contest, self._met
        witnesses = contest.targets.witnesses
        own_lines = list(fragment.lines())
        groups: dict[tuple[int, int], list[int]] = {}
        for k in range(met.start[hit], met.start[hit + 1]):
            groups.setdefault((met.line[k], met.span[k]), []).append(k)
        aligned = []
        for (line, span), meetings in groups.items():
            k = meetings[0]
            index, theirs = int(met.manuscript[k]), int(met.manuscript_line[k])
            manuscript = chapter.manuscripts[index]
            if (chapter.id, index) not in self._lines:
                self._lines[chapter.id, index] = list(manuscript.lines())
            witness = self._lines[chapter.id, index][theirs]
            ours = self._columns(meetings, own_lines[line])
            cells = _cells(
                contest, met.row[k], ours, _positions(witnesses.texts, witnesses.lines[span], witness)
            )
            label = f"{witness.place} {witness.label}".strip()
            number = manuscript.line_numbers[theirs] if manuscript.line_numbers else ""
            bits = float(met.bits[meetings].sum())
            aligned.append(
                AlignedLine(int(line), cells, bits, index, manuscript.siglum, theirs, label, number)
            )
        return aligned

    def _columns(self, meetings: list[int], line: Line) -> list[tuple[int, int, Position]]:
        contest, met = self._contest, self._met
        patches = contest.patches
        traced: dict[int, int] = {}
        for k in meetings:
            start, stop, _ = patches.stretch[met.stretch[k]].tolist()
            columns = np.zeros(stop - start, np.int32)
            _trace(
                self._hand,
                patches,
                contest.targets.profiles,
                met.stretch[k],
                met.row[k],
                contest.odds,
                columns,
            )
            traced |= zip(range(start, stop), columns.tolist(), strict=True)
        # Restorations and illegible signs beyond a gap belong to no stretch; they go with their neighbour.
        first, last = met.stretch[meetings[0]], met.stretch[meetings[-1]]
        span = patches.stretch[last].copy()
        whole = patches.texts.line_start[span[LINE] : span[LINE] + 2]
        opens = first == 0 or patches.stretch[first - 1, LINE] != span[LINE]
        span[START] = whole[0] if opens else patches.stretch[first, START]
        closes = last + 1 == len(patches.stretch) or patches.stretch[last + 1, LINE] != span[LINE]
        span[STOP] = whole[1] - 1 if closes else patches.stretch[last + 1, START]
        positions = _positions(patches.texts, span, line)
        column = (
            min(traced.values(), default=0) - sum(place < min(traced, default=0) for place in positions) - 1
        )
        ours = []
        for place, position in positions.items():
            column = max(column, traced.get(place, column + 1))
            ours.append((column, place, position))
        return ours
