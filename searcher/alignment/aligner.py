"""A hit, sign by sign, for people to check."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from indexer.arrays.lattice import GAP, LINE, START, STOP, Lattice
from indexer.arrays.ragged import Ints
from indexer.text.documents import Chapter, Line, Position, Text
from searcher.alignment.lacunae import Witness, has_lost_an_end, lost_lines, usual_length
from searcher.alignment.line_cache import Lines
from searcher.alignment.line_ranges import in_place
from searcher.alignment.sign_marks import (
    Cell,
    Placed,
    bigrams,
    compared,
    legible,
    with_line_breaks,
    without_adds,
)
from searcher.alignment.traceback import LineMatches
from searcher.evidence.line_hmm import blank_scratch, trace
from searcher.evidence.score import STRONG, ScoringBatch
from searcher.profile.view import CollationView

CLOSE_COPY = 10.0
"""Bits a line. A colophon or a formula has fewer, and what stands beside it is no part of the chapter."""
RUNS_ON = 10
"""How many lines are taken to continue a passage, on a fragment that does not say where a side ends."""


@dataclass(frozen=True)
class AlignedLine:
    """A line of the fragment beside a manuscript's. It has several if its parts meet several.

    One that runs on where all manuscripts break off has no manuscript.
    """

    line: int
    """Counted from 0 in the fragment."""
    cells: list[Cell]
    bits: float = 0
    siglum: str = ""
    witness: Line | None = None
    manuscript_line: int = -1
    number: str = ""
    """The line's number in the chapter, if the edition gives it."""

    @property
    def manuscript_label(self) -> str:
        return in_place(self.witness.place, self.witness.label) if self.witness else ""

    @property
    def adds(self) -> int:
        return sum(cell.mark == "adds" for cell in self.cells)

    @property
    def is_new(self) -> bool:
        """Whether all that can be read of it is added."""
        return 0 < self.adds == sum(bool(legible(cell.fragment)) for cell in self.cells)

    @property
    def agrees(self) -> bool:
        """Whether it is evidence: one sign in common is not, unless the score counts it."""
        return sum(cell.mark == "agree" for cell in self.cells) > (self.bits <= 0)


def _positions(texts: Lattice, span: Ints, line: Line) -> dict[int, Position]:
    """A span's places in the flat arrays, gaps aside, with what the document has there."""
    before = int(np.count_nonzero(texts.sign[texts.line_start[span[LINE]] : span[START]] != GAP))
    places = (np.flatnonzero(texts.sign[span[START] : span[STOP]] != GAP) + span[START]).tolist()
    return dict(zip(places, line.positions[before : before + len(places)], strict=False))


def _candidates(texts: Lattice, place: int) -> frozenset[int]:
    return frozenset(texts.choice[texts.choice_start[place] : texts.choice_start[place + 1]].tolist())


def _passages(lines: list[tuple[AlignedLine, int]]) -> Iterator[list[tuple[AlignedLine, int]]]:
    """Runs of neighbouring lines, less the lines at their edges that the path merely passes through."""
    starts = [n for n in range(len(lines)) if n == 0 or lines[n][0].line > lines[n - 1][0].line + 1]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        if agreeing := [n for n in range(start, stop) if lines[n][0].agrees]:
            yield lines[agreeing[0] : agreeing[-1] + 1]


class Aligner:
    """Spells out the hits of one batch for one chapter."""

    def __init__(self, batch: ScoringBatch, matched: LineMatches, chapter: Chapter) -> None:
        self._batch, self._met, self._chapter = batch, matched, chapter
        self._scratch = blank_scratch(batch.uncertainty)
        self._view = CollationView(batch.targets.profiles, batch.targets.witnesses)
        self._lines: dict[int, Lines] = {}
        self._verses: dict[int, list[Witness]] = {}
        self._usual = usual_length(chapter)

    def lines(self, hit: int, fragment: Text) -> list[AlignedLine]:
        matched, own = self._met, Lines(fragment)
        groups: dict[tuple[int, int], list[int]] = {}
        for k in range(matched.start[hit], matched.start[hit + 1]):
            groups.setdefault((matched.line[k], matched.span[k]), []).append(k)
        on_path = [(self._line(matches, own[line]), matches[0]) for (line, _), matches in groups.items()]
        passages = list(_passages(on_path))
        free = set(range(len(own))) - {line.line for passage in passages for line, _ in passage}
        furthest = len(own) if fragment.places else RUNS_ON
        aligned: list[AlignedLine] = []
        for passage in passages:
            bits = sum(line.bits for line, _ in passage)
            aligned += [self._checked(line, k, sure=bits >= STRONG) for line, k in passage]
            if len(passage) > 1 and bits >= CLOSE_COPY * len(passage):
                for (line, k), step in ((passage[0], -1), (passage[-1], 1)):
                    most = min(lost_lines(self._chapter, self._verse(k), step), furthest)
                    aligned += _running_on(own, line.line, step, most, free)
        return sorted((line for line in aligned if line.cells), key=lambda line: line.line)

    def _witness(self, index: int, line: int) -> Witness:
        manuscript = self._chapter.manuscripts[index]
        if index not in self._lines:
            self._lines[index] = Lines(manuscript)
        return Witness(manuscript, self._lines[index], line)

    def _verse(self, match: int) -> list[Witness]:
        """Every manuscript's line of the verse that a match lies in."""
        row = int(self._met.row[match])
        if row not in self._verses:
            lines = self._view.lines(self._view.verse_of(row))
            self._verses[row] = [self._witness(one.manuscript, one.line) for one in lines]
        return self._verses[row]

    def _checked(self, line: AlignedLine, match: int, *, sure: bool) -> AlignedLine:
        """A doubtful passage or line adds nothing, nor do signs that a manuscript has in a place nearby."""
        if not line.adds:
            return line
        sure &= line.agrees or not any(legible(cell.manuscript) for cell in line.cells)
        own = bigrams(cell.fragment for cell in line.cells if cell.fragment)
        near = (lines.bigrams(n) for _, lines, at in self._verse(match) for n in lines.around(at, 1))
        preserved = {pair for pairs in near for pair in pairs & own} if sure else None
        return replace(line, cells=without_adds(line.cells, preserved))

    def _line(self, matches: list[int], own: Line) -> AlignedLine:
        matched, k = self._met, matches[0]
        row, witnesses = int(matched.row[k]), self._view.witnesses
        manuscript, lines, at = self._witness(int(matched.manuscript[k]), int(matched.manuscript_line[k]))
        positions = _positions(witnesses.texts, witnesses.lines[matched.span[k]], lines[at])
        columns = self._view.columns(row, list(positions))
        theirs = [
            Placed(column, position, _candidates(witnesses.texts, place))
            for column, (place, position) in zip(columns, positions.items(), strict=True)
        ]
        ours, lost = self._columns(matches, own), self._view.lost_columns(row)
        cells = compared(ours, theirs, lost, has_lost_an_end(manuscript, len(lost), self._usual))
        if any(cell.mark == "differ" and not cell.manuscript for cell in cells):
            cells = with_line_breaks(cells, lines.bigrams(at - 1), lines.bigrams(at + 1))
        number = manuscript.line_numbers[at] if manuscript.line_numbers else ""
        bits = float(matched.bits[matches].sum())
        return AlignedLine(int(matched.line[k]), cells, bits, manuscript.siglum, lines[at], at, number)

    def _columns(self, matches: list[int], line: Line) -> list[Placed]:
        batch, matched = self._batch, self._met
        fragments = batch.fragments
        traced: dict[int, int] = {}
        for k in matches:
            start, stop, _ = fragments.segment[matched.segment[k]].tolist()
            columns = np.zeros(stop - start, np.int32)
            trace(
                self._scratch, fragments, batch.targets.profiles, matched.segment[k], matched.row[k], columns
            )
            traced |= zip(range(start, stop), columns.tolist(), strict=True)
        # Restorations and illegible signs beyond a gap belong to no segment; they go with their neighbour.
        first, last = matched.segment[matches[0]], matched.segment[matches[-1]]
        span = fragments.segment[last].copy()
        whole = fragments.texts.line_start[span[LINE] : span[LINE] + 2]
        opens = first == 0 or fragments.segment[first - 1, LINE] != span[LINE]
        span[START] = whole[0] if opens else fragments.segment[first, START]
        closes = last + 1 == len(fragments.segment) or fragments.segment[last + 1, LINE] != span[LINE]
        span[STOP] = whole[1] - 1 if closes else fragments.segment[last + 1, START]
        positions = _positions(fragments.texts, span, line)
        column = (
            min(traced.values(), default=0) - sum(place < min(traced, default=0) for place in positions) - 1
        )
        ours = []
        for place, position in positions.items():
            column = max(column, traced.get(place, column + 1))
            ours.append(Placed(column, position, _candidates(fragments.texts, place)))
        return ours


def _running_on(own: Lines, edge: int, step: int, most: int, free: set[int]) -> list[AlignedLine]:
    """Up to so many free lines from a passage's edge on, within its side or column. It takes them."""
    onward = range(edge + step, len(own) if step > 0 else -1, step)[:most]
    taken = list(takewhile(lambda n: n in free and own[n].place == own[edge].place, onward))
    free.difference_update(taken)
    lines = (AlignedLine(n, list(map(_added, own[n].positions))) for n in taken)
    return [line for line in lines if line.adds]


def _added(position: Position) -> Cell:
    return Cell(position, None, "adds" if legible(position) else "missing")
