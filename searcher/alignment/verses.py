"""A collation to read: verse by verse, each witness's stretch of signs and what it testifies to."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import offsets
from indexer.core.parameters import TUNED
from indexer.text.documents import ILLEGIBLE, Chapter, Line, Manuscript
from searcher.alignment.line_cache import Lines
from searcher.alignment.sign_marks import legible
from searcher.collation.collation import NOWHERE, Collation
from searcher.collation.witnesses import edition_numbers
from searcher.profile.columns import are_written

OMITS = ""

Testimony = dict[int, str]
"""By column: a witness's legible sign, or OMITS where it is whole and has none."""


class Stretch(NamedTuple):
    """The part of a witness's line that lies in one verse."""

    witness: int
    line: int
    first: int
    """The place of its first sign in that line."""
    text: Line
    columns: list[int]


class ChapterLine(NamedTuple):
    """A line of the text. It has several verses if an edition gives them one number, as in a bilingual."""

    number: str
    """Empty if no edition numbers it."""
    verses: range


def text_lines(chapter: Chapter, collation: Collation) -> list[ChapterLine]:
    numbers, lines = edition_numbers(chapter), list[ChapterLine]()
    for verse, place in enumerate(collation.verse_number.tolist()):
        number = "" if place == NOWHERE else numbers[place][0]
        if number and lines and lines[-1].number == number:
            lines[-1] = ChapterLine(number, range(lines[-1].verses.start, verse + 1))
        else:
            lines.append(ChapterLine(number, range(verse, verse + 1)))
    return lines


def shows_its_breaks(text: Manuscript) -> bool:
    """Whether it is a transliteration, rather than bare signs."""
    return bool(text.states or text.readings)


class Verses:
    """A chapter's collation, with its witnesses' lines parsed as they are needed."""

    def __init__(self, chapter: Chapter, collation: Collation, parsed: Sequence[Lines] = ()) -> None:
        """`parsed` are the first witnesses' lines, if they are at hand."""
        self.chapter, self.collation = chapter, collation
        self.lines = [*parsed, *map(Lines, chapter.manuscripts[len(parsed) :])]
        texts, verse = collation.texts, collation.position_verse
        self._written_before = offsets(are_written(texts))
        self._by_verse = np.argsort(verse, kind="stable")
        self._verse_start = offsets(np.bincount(verse + 1, minlength=len(collation.verse_number) + 1))[1:]
        lengths = np.sort(np.diff(self._written_before[texts.line_start]))
        self._usual_length = int(lengths[3 * len(lengths) // 4]) if len(lengths) else 0
        self._stretches: dict[int, list[Stretch]] = {}

    def columns(self, verse: int) -> range:
        return range(*self.collation.verse_column[verse : verse + 2].tolist())

    def verses_of(self, witness: int, line: int) -> list[int]:
        """The verses in which a witness's line lies, in its own order; none outside the text."""
        texts = self.collation.texts
        start, stop = texts.line_start[texts.text_line[witness] + line :][:2]
        return [
            verse
            for verse in dict.fromkeys(self.collation.position_verse[start:stop].tolist())
            if verse != NOWHERE
        ]

    def line_at(self, position: int) -> tuple[int, int]:
        """The witness and the line that have a position."""
        texts = self.collation.texts
        line = int(texts.line_start.searchsorted(position, "right")) - 1
        witness = int(texts.text_line.searchsorted(line, "right")) - 1
        return witness, line - int(texts.text_line[witness])

    def stretches(self, verse: int) -> list[Stretch]:
        """A verse's stretches, by witness and line."""
        if verse not in self._stretches:
            self._stretches[verse] = self._cut(verse)
        return self._stretches[verse]

    def _cut(self, verse: int) -> list[Stretch]:
        texts, found = self.collation.texts, []
        positions = self._by_verse[self._verse_start[verse] : self._verse_start[verse + 1]]
        lines = texts.line_start.searchsorted(positions, "right") - 1
        witnesses = texts.text_line.searchsorted(lines, "right") - 1
        places = self._written_before[positions] - self._written_before[texts.line_start[lines]]
        columns = self.collation.position_column[positions]
        rows = np.column_stack([witnesses, lines - texts.text_line[witnesses], places, columns]).tolist()
        for (witness, line), own in groupby(rows, lambda row: (row[0], row[1])):
            signs = [(place, column) for _, _, place, column in own if column != NOWHERE]
            whole = self.lines[witness][line]
            # A line that repeats words, or has them in another order, comes back to the verse.
            cuts = [n for n, (a, b) in enumerate(pairwise(signs), 1) if b[0] != a[0] + 1 or b[1] <= a[1]]
            for start, stop in pairwise([0, *cuts, len(signs)]):
                first, count = signs[start][0] if signs else 0, stop - start
                ends_in_gap = whole.ends_in_gap and first + count == len(whole.positions)
                text = whole._replace(
                    positions=whole.positions[first : first + count], ends_in_gap=ends_in_gap
                )
                found.append(Stretch(witness, line, first, text, [column for _, column in signs[start:stop]]))
        return found

    def _is_whole(self, witness: int, line: int, step: int, *, guess: bool) -> bool:
        """Whether a line has its start (`step` -1) or its end (1). Bare signs only allow a `guess`."""
        own = self.lines[witness][line]
        if not own.positions or own.positions[min(-step, 0)].sign == ILLEGIBLE:
            return False
        if shows_its_breaks(self.chapter.manuscripts[witness]):
            has_gap = own.ends_in_gap if step > 0 else own.positions[0].after_gap
            return not has_gap and bool(legible(own.positions[min(-step, 0)]))
        return guess and len(own.positions) >= TUNED.describing.short_line * self._usual_length

    def _reach(self, stretch: Stretch, verse: int, step: int, *, guess: bool) -> float:
        """How many empty columns before a stretch (`step` -1) or after it (1) are omitted, and not lost."""
        witness = stretch.witness
        line = stretch.line
        whole = self.lines[stretch.witness][stretch.line].positions
        edge = stretch.first + (len(stretch.columns) - 1 if step > 0 else 0)
        if 0 <= edge + step < len(whole):
            before, after = whole[min(edge, edge + step)], whole[max(edge, edge + step)]
            return np.inf if legible(before) and legible(after) and not after.after_gap else 0
        if not self._is_whole(witness, line, step, guess=guess):
            return 0
        if not 0 <= line + step < len(self.lines[witness]):
            return TUNED.describing.respelled_columns
        near = {verse, verse + step}.intersection(self.verses_of(witness, line + step))
        return (
            np.inf
            if near and self._is_whole(witness, line + step, -step, guess=guess)
            else TUNED.describing.respelled_columns
        )

    def testimonies(self, verse: int, *, guess: bool = False) -> dict[int, Testimony]:
        """What each witness has in a verse. With `guess`, a long line of bare signs is taken to be whole."""
        found: dict[int, Testimony] = {}
        for witness, listed in groupby(self.stretches(verse), lambda stretch: stretch.witness):
            own, testimony = [stretch for stretch in listed if stretch.columns], Testimony()
            for n, stretch in enumerate(own):
                start = own[n - 1].columns[-1] + 1 if n else self.columns(verse).start
                stop = own[n + 1].columns[0] if n + 1 < len(own) else self.columns(verse).stop
                for step, beyond in (
                    (-1, range(start, stretch.columns[0])),
                    (1, range(stretch.columns[-1] + 1, stop)),
                ):
                    is_between = 0 <= n + step < len(own)
                    needed = np.inf if is_between else len(beyond)
                    if beyond and self._reach(stretch, verse, step, guess=guess) >= needed:
                        testimony = dict.fromkeys(beyond, OMITS) | testimony
                testimony |= _within(stretch)
            found[witness] = testimony
        return found


def _within(stretch: Stretch) -> Testimony:
    """A stretch's legible signs, and its omissions between two of them."""
    found: Testimony = {}
    last = None
    for column, position in zip(stretch.columns, stretch.text.positions, strict=True):
        if sign := legible(position):
            if last is not None and not position.after_gap:
                found |= dict.fromkeys(range(last + 1, column), OMITS)
            found[column] = sign
        last = column if sign else None
    return found
