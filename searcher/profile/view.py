"""A collation to read: chapters have verses, verses have rows, and a row has its witnesses' lines."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, LINE, START, STOP
from indexer.arrays.ragged import Ints, offsets, owners
from searcher.profile.build import MANUSCRIPT, Profiles, Witnesses
from searcher.profile.emissions import UNKNOWN


class WitnessLine(NamedTuple):
    """A manuscript's line or, of a very long one, a part."""

    manuscript: int
    """Among its chapter's."""
    line: int
    """In the manuscript, counted from 0."""
    verse: int
    length: int
    legible: int
    """How many positions it has, and how many of them are legible signs."""


class CollationView(NamedTuple):
    profiles: Profiles
    witnesses: Witnesses

    def verses(self, chapter: int) -> range:
        return range(*self.profiles.chapter_verse[chapter : chapter + 2].tolist())

    def verse_of(self, row: int) -> range:
        """The row's verse, as a range of one."""
        verse = int(np.searchsorted(self.profiles.verse_row, row, "right")) - 1
        return range(verse, verse + 1)

    def lines(self, verses: range) -> list[WitnessLine]:
        """All the witnesses of these verses, row by row."""
        rows = self.profiles.verse_row[verses.start : verses.stop + 1]
        starts = self.witnesses.row_line[rows]
        spans = np.arange(starts[0], starts[-1], dtype=np.int32)
        manuscript, line = self.origins(spans)
        start, stop = self.witnesses.lines[spans, START], self.witnesses.lines[spans, STOP]
        first = start.min(initial=len(self.witnesses.texts.sign))
        signs = offsets(self.witnesses.texts.sign[first : stop.max(initial=0)] >= FIRST_SIGN)
        verse, legible = owners(starts - starts[0]) + verses.start, signs[stop - first] - signs[start - first]
        columns = manuscript, line, verse, stop - start, legible
        return list(map(WitnessLine._make, zip(*(column.tolist() for column in columns), strict=True)))

    def origins(self, spans: Ints) -> tuple[Ints, Ints]:
        """The manuscript, within its chapter, and the line that each span comes from."""
        witnesses = self.witnesses
        text = witnesses.lines[spans, MANUSCRIPT]
        chapter = np.searchsorted(witnesses.chapter_text, text, "right") - 1
        return text - witnesses.chapter_text[chapter], witnesses.lines[
            spans, LINE
        ] - witnesses.texts.text_line[text]

    def lost_columns(self, row: int) -> list[bool]:
        """For each of the row's columns, whether no manuscript preserves it."""
        left, right = self.profiles.row_column[row : row + 2]
        lost: list[bool] = (self.profiles.columns.table[left:right, UNKNOWN] == 1).tolist()
        return lost

    def columns(self, row: int, places: list[int]) -> list[int]:
        """The row's column for each of a witness's positions. One without a column shares its neighbour's."""
        own = self.witnesses.position_column[places] - self.profiles.row_column[row]
        columns: list[int] = np.maximum.accumulate(np.maximum(own, -1)).tolist()
        return columns
