"""An aligned line as it is printed: the fragment's words above the manuscript's."""

from collections.abc import Iterable
from typing import NamedTuple

from indexer.text.documents import Line
from indexer.text.sign_table import SignTable
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.notation import (
    ELIDED,
    SAME_READING,
    borrowing,
    is_one_word,
    joined,
    with_further_sign,
    words,
)
from searcher.alignment.sign_marks import Mark

PHRASE = 16
"""Letters. A longer column could not be folded to a narrow screen."""
CONTEXT = 4
"""How many of a manuscript's signs are shown beyond the fragment's."""


class WordPair(NamedTuple):
    """A fragment's word above a manuscript's."""

    ours: str
    theirs: str
    mark: Mark


def interlinear(line: AlignedLine, own: Line, table: SignTable | None) -> list[WordPair]:
    """An aligned line as it is printed: with its gaps, and with no more of the manuscript than is near."""
    filled = [n for n, cell in enumerate(line.cells) if cell.fragment] or [0]
    start, stop = max(0, filled[0] - CONTEXT), filled[-1] + CONTEXT + 1
    # An ellipsis would be no shorter than a single sign.
    if start == 1:
        start = 0
    if stop == len(line.cells) - 1:
        stop += 1
    cells, whole = line.cells[start:stop], stop >= len(line.cells)
    ends_here = own.positions[-1:] == [line.cells[filled[-1]].fragment]
    upper, lower = [cell.fragment for cell in cells], [cell.manuscript for cell in cells]
    ours = words(borrowing(upper, lower), ends_here and own.ends_in_gap, table)
    broken = whole and line.witness is not None and line.witness.ends_in_gap
    theirs = words(borrowing(lower, upper), broken, table)
    marks: list[Mark] = ["missing"] * len(ours)
    marks[1::2] = [cell.mark for cell in cells]
    more = WordPair("", ELIDED, "missing")
    before, after = [more] if start else [], [] if whole else [more]
    return before + _joined(map(WordPair, ours, theirs, marks)) + after


def _joined(columns: Iterable[WordPair]) -> list[WordPair]:
    """A reading that is written with several signs is one column, unless they fare differently."""
    merged: list[WordPair] = []
    for column in columns:
        goes_on = any(word.startswith(SAME_READING) for word in column[:2])
        if goes_on and merged and merged[-1].mark == column.mark:
            before = merged.pop()
            ours, theirs = map(with_further_sign, before[:2], column[:2])
            column = WordPair(ours, theirs, column.mark)
        if column.ours or column.theirs:
            merged.append(column)
    return merged


def in_phrases(columns: Iterable[WordPair]) -> list[WordPair]:
    """Neighbours that fare alike as one column: a word's syllables, or a run that needs no lining up."""
    phrases: list[WordPair] = []
    for column in columns:
        if phrases and _belong_together(phrases[-1], column):
            last = phrases.pop()
            column = WordPair(
                joined([last.ours, column.ours]), joined([last.theirs, column.theirs]), column.mark
            )
        phrases.append(column)
    return phrases


def _belong_together(a: WordPair, b: WordPair) -> bool:
    alike = a.ours == a.theirs and b.ours == b.theirs
    alone = not (a.ours or b.ours) or not (a.theirs or b.theirs)
    length = max(len(a.ours), len(a.theirs))
    if a.mark != b.mark or a.mark == "differ":
        return False
    if is_one_word(a.ours, b.ours):
        return length < 2 * PHRASE
    return (alike or alone) and length < PHRASE
