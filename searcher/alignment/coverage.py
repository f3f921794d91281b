"""A chapter's lines in order, and how many manuscripts attest each: the picture at the top of a queue."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, flatten
from indexer.arrays.ragged import Ints, offsets, owners
from indexer.text.documents import Chapter
from searcher.alignment.verses import text_lines
from searcher.collation.collation import NOWHERE, Collation
from searcher.evidence.chapter_index import QueryProfile
from searcher.profile.columns import are_written


class Coverage(NamedTuple):
    numbers: list[str]
    """Empty for a line whose place is inferred."""
    depth: list[int]
    """How many manuscripts have a sign of the line."""
    preserved: list[float]
    """The same, with each counting for as much of the line as it has."""
    place: dict[tuple[str, int], int]
    """Where each manuscript's lines begin, by siglum and line."""


def coverage(target: QueryProfile) -> Coverage:
    return _coverage(target.chapter, target.collation(), target.legible())


def coverage_alone(chapter: Chapter, collation: Collation) -> Coverage:
    """The same for a text that is only collated, and not made ready for a search."""
    legible = np.flatnonzero(flatten(chapter.manuscripts).sign >= FIRST_SIGN).astype(np.int32)
    return _coverage(chapter, collation, legible)


def _coverage(chapter: Chapter, collation: Collation, legible: Ints) -> Coverage:
    lines, texts = text_lines(chapter, collation), collation.texts
    verse_line = np.append(owners(offsets(np.array([len(line.verses) for line in lines], np.int32))), NOWHERE)
    line, witness = verse_line[collation.position_verse], owners(texts.text_start())
    cell, count = line.astype(np.int64) * len(chapter.manuscripts) + witness, len(chapter.manuscripts)
    cells, own = np.unique(cell[line != NOWHERE], return_inverse=True)
    written = np.bincount(own, are_written(texts)[line != NOWHERE], len(cells))
    signs = np.bincount(np.searchsorted(cells, cell[legible][line[legible] != NOWHERE]), minlength=len(cells))
    longest = np.ones(len(lines))
    np.maximum.at(longest, cells // count, written)
    first = line[texts.line_start[:-1]].tolist()
    return Coverage(
        [one.number for one in lines],
        np.bincount(cells[signs > 0] // count, minlength=len(lines)).tolist(),
        np.round(np.bincount(cells // count, signs, len(lines)) / longest, 1).tolist(),
        {
            (manuscript.siglum, n): first[top + n]
            for manuscript, top, bottom in zip(
                chapter.manuscripts, texts.text_line.tolist(), texts.text_line[1:].tolist(), strict=False
            )
            for n in range(bottom - top)
            if first[top + n] != NOWHERE
        },
    )
