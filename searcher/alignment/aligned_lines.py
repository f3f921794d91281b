"""A hit, sign by sign: a view of its chapter's collation with the fragment as a piece."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import asdict, replace

from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment, Line, Position, as_manuscript
from searcher.alignment.additions import Added, Additions, additions, counted, passage_lines
from searcher.alignment.line_cache import Lines
from searcher.alignment.line_ranges import in_place
from searcher.alignment.sign_marks import ADDITIONS, Cell, Mark, legible, same_sign
from searcher.alignment.verses import OMITS, Stretch, Testimony, Verses
from searcher.collation.pieces import frame_of, with_piece
from searcher.collation.witnesses import Anchors, Piece
from searcher.evidence.chapter_index import QueryProfile


@dataclass(frozen=True)
class AlignedLine:
    """A line of the fragment beside a manuscript's. It has several if its parts meet several.

    One that goes on where all manuscripts break off, or that they leave out, has no manuscript.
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
        """Its signs that no manuscript preserves, of whichever kind."""
        return sum(cell.mark in ADDITIONS for cell in self.cells)

    @property
    def agrees(self) -> bool:
        """Whether it is evidence: one sign in common is not, unless the score counts it."""
        return sum(cell.mark == "agree" for cell in self.cells) > (self.bits <= 0)


class SpelledOut(NamedTuple):
    lines: list[AlignedLine]
    added: Added
    piece: Piece


def as_piece(fragment: Fragment, passages: Sequence[Anchors]) -> Piece:
    is_bare = not (fragment.states or fragment.readings or fragment.machine_read)
    witness = asdict(as_manuscript(fragment, museum_number=fragment.id))
    return Piece(**witness, passages=tuple(passages), may_be_restored=is_bare)


class Speller:
    """Spells out hits on one chapter."""

    def __init__(self, target: QueryProfile) -> None:
        self.chapter, self._collation = target.chapter, target.collation()
        self._frame, self._parsed = frame_of(self._collation), list(map(Lines, target.chapter.manuscripts))

    def spelled_out(self, piece: Piece, bits: Mapping[int, float]) -> SpelledOut:
        """`bits` has those of the signs that agree, by their positions on the piece."""
        chapter = replace(self.chapter, manuscripts=(*self.chapter.manuscripts, piece))
        verses = Verses(chapter, with_piece(self._collation, self._frame, piece, {}), self._parsed)
        witness, first = len(self._parsed), len(self._collation.position_column)
        added = additions(verses, witness)
        shown = {line for passage in passage_lines(verses, witness, piece) for line in passage.lines}
        stretches = [
            (verse, stretch)
            for line in sorted(shown.union(line for line, _ in added))
            for verse in verses.verses_of(witness, line)
            for stretch in verses.stretches(verse)
            if (stretch.witness, stretch.line) == (witness, line) and stretch.columns
        ]
        by_column = {
            (
                verses.line_at(first + position)[1],
                int(verses.collation.position_column[first + position]),
            ): share
            for position, share in bits.items()
        }
        view = _PieceView(verses, stretches, added, by_column)
        lines = [line for verse, stretch in stretches for line in view.lines(verse, stretch)]
        return SpelledOut(lines, counted(added), piece)


class _PieceView:
    """Sets each stretch of a piece beside the manuscript that is closest to it."""

    def __init__(
        self,
        verses: Verses,
        stretches: Sequence[tuple[int, Stretch]],
        added: Additions,
        bits: Mapping[tuple[int, int], float],
    ) -> None:
        self._verses, self._added, self._bits = verses, added, bits
        self._testimonies = {verse: verses.testimonies(verse) for verse, _ in stretches}
        self._overall: Counter[int] = Counter()
        for verse, stretch in stretches:
            self._overall.update(self._likeness(verse, stretch))

    def _likeness(self, verse: int, stretch: Stretch) -> dict[int, float]:
        """How close each earlier witness is to a stretch: by shared signs, and then by preserved ones."""
        ours, present = self._testimonies[verse][stretch.witness], TUNED.describing.differing_sign
        return {
            witness: sum(
                present + same_sign(ours[c], theirs[c])
                for c in stretch.columns
                if c in ours and theirs.get(c)
            )
            + 1e-4 * len(theirs)
            for witness, theirs in self._testimonies[verse].items()
            if witness < stretch.witness
        }

    def lines(self, verse: int, stretch: Stretch) -> Iterator[AlignedLine]:
        likeness, most = self._likeness(verse, stretch), max(self._overall.values(), default=0) + 1e-9
        if not likeness:
            yield AlignedLine(stretch.line, self._cells(stretch, stretch.columns, None, {}, {}))
            return
        # The manuscript that fits the whole hit best keeps its place unless another is clearly closer.
        advantage = TUNED.describing.overall_fit
        witness = max(
            likeness, key=lambda other: likeness[other] * (1 + advantage * self._overall[other] / most)
        )
        manuscript, testimonies = self._verses.chapter.manuscripts[witness], self._testimonies[verse]
        theirs = [one for one in self._verses.stretches(verse) if one.witness == witness]
        left = list(stretch.columns)
        for n, other in enumerate(theirs, 1):
            columns = [c for c in left if n == len(theirs) or c <= max(other.columns, default=-1)]
            if columns:
                left = left[len(columns) :]
                cells = self._cells(
                    stretch, columns, other, testimonies[stretch.witness], testimonies[witness]
                )
                bits = sum(self._bits.get((stretch.line, column), 0.0) for column in columns)
                number = manuscript.line_numbers[other.line] if manuscript.line_numbers else ""
                yield AlignedLine(
                    stretch.line, cells, bits, manuscript.siglum, other.text, other.line, number
                )

    def _cells(
        self, stretch: Stretch, columns: list[int], other: Stretch | None, ours: Testimony, theirs: Testimony
    ) -> list[Cell]:
        place = {column: n for n, column in enumerate(stretch.columns) if columns[0] <= column <= columns[-1]}
        beside = dict(zip(other.columns, other.text.positions, strict=True)) if other else {}
        cells = []
        for column in sorted(place.keys() | beside.keys()):
            own = stretch.text.positions[place[column]] if column in place else None
            mark = _mark(own, beside.get(column), ours.get(column), theirs.get(column))
            if own is not None:
                mark = self._added.get((stretch.line, stretch.first + place[column]), mark)
                # A sign agrees if the search says so, which also knows a photo's second choices.
                if (
                    mark == "differ"
                    and own.sign
                    and (stretch.line, column) in self._bits
                    and self._is_guessed(stretch)
                ):
                    mark = "agree"
            cells.append(Cell(own, beside.get(column), mark))
        return cells

    def _is_guessed(self, stretch: Stretch) -> bool:
        return bool(self._verses.chapter.manuscripts[stretch.witness].lattice)


def _mark(own: Position | None, other: Position | None, ours: str | None, theirs: str | None) -> Mark:
    """`ours` and `theirs` are the two witnesses' testimonies for the column."""
    if legible(own) and legible(other):
        return "agree" if same_sign(legible(own), legible(other)) else "differ"
    left_out = (legible(own) and theirs == OMITS) or (legible(other) and ours == OMITS)
    return "differ" if left_out else "missing"
