"""What a piece adds to the witnesses before it. `show`, the finds and the score edition all ask here."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.core.parameters import TUNED
from searcher.alignment.lacunae import ManuscriptLine, lost_lines
from searcher.alignment.sign_marks import Addition, legible
from searcher.alignment.verses import Stretch, Verses
from searcher.collation.witnesses import Piece
from searcher.evidence.score import STRONG

Additions = dict[tuple[int, int], Addition]
"""By a piece's line, and a sign's place in it."""


class Added(NamedTuple):
    """The three counts of what a piece adds, which are never summed."""

    signs: int = 0
    """New signs."""
    lines: int = 0
    """Further lines."""
    unsettled: int = 0
    """Signs of either kind that are preserved or restored, on a piece that came as bare signs."""


def counted(found: Additions) -> Added:
    kinds = list(found.values())
    further = {line for (line, _), kind in found.items() if kind == "further"}
    return Added(kinds.count("adds"), len(further), kinds.count("unsettled"))


class PassageLines(NamedTuple):
    lines: range
    bits: float


def passage_lines(verses: Verses, witness: int, piece: Piece) -> list[PassageLines]:
    """The lines of a piece from each passage's first sign to its last."""
    texts = verses.collation.texts
    starts = texts.line_start[texts.text_line[witness] : texts.text_line[witness + 1]]
    ends = [np.searchsorted(starts - starts[0], (one.own[0], one.own[-1]), "right") for one in piece.passages]
    return [
        PassageLines(range(first - 1, last), one.bits)
        for (first, last), one in zip(ends, piece.passages, strict=True)
    ]


def _earlier(verses: Verses, witness: int, verse: int) -> list[Stretch]:
    """What the witnesses before this one have in a verse."""
    return [stretch for stretch in verses.stretches(verse) if stretch.witness < witness]


def _is_passed_over(verses: Verses, witness: int, verse: int) -> bool:
    """Whether an earlier witness goes straight from a verse above this one to a verse below."""
    count = len(verses.collation.verse_number)
    above, below = (
        next(filter(None, (_earlier(verses, witness, near) for near in onward)), [])
        for onward in (range(verse - 1, -1, -1), range(verse + 1, count))
    )
    return any(
        upper.witness == lower.witness
        and 0 <= lower.line - upper.line <= 1
        and upper.text.place == lower.text.place
        for upper in above
        for lower in below
    )


def _unpreserved(verses: Verses, witness: int, line: int, *, beyond: bool) -> Iterator[int]:
    """The places of a line's legible signs where every earlier witness is broken.

    A sign or a line that one of them leaves out is a variant. `beyond` is for lines past a passage's edge.
    """
    for verse in verses.verses_of(witness, line):
        if not beyond and not _earlier(verses, witness, verse) and _is_passed_over(verses, witness, verse):
            continue
        known = {
            column
            for other, own in verses.testimonies(verse, guess=True).items()
            if other < witness
            for column in own
        }
        for stretch in verses.stretches(verse):
            if (stretch.witness, stretch.line) == (witness, line):
                signs = enumerate(zip(stretch.columns, stretch.text.positions, strict=True), stretch.first)
                yield from (
                    place for place, (column, position) in signs if legible(position) and column not in known
                )


def _aligned(verses: Verses, witness: int, sure: list[PassageLines]) -> set[int]:
    """The lines of the sure passages, and those between two that follow one another on one side."""
    own, lines = verses.lines[witness], {line for passage in sure for line in passage.lines}
    for upper, lower in pairwise(passage.lines for passage in sure):
        in_order = verses.verses_of(witness, upper[-1]) < verses.verses_of(witness, lower[0])
        is_near = lower[0] - upper[-1] <= TUNED.describing.runs_on
        if in_order and is_near and own[upper[-1]].place == own[lower[0]].place:
            lines.update(range(upper[-1], lower[0]))
    return lines


def _further(verses: Verses, witness: int, edge: int, step: int, aligned: set[int]) -> Iterator[int]:
    """The lines above a passage's edge (`step` -1) or below it (1) that all earlier witnesses have lost."""
    own, manuscripts = verses.lines[witness], verses.chapter.manuscripts
    at_edge = [_earlier(verses, witness, verse) for verse in verses.verses_of(witness, edge)[::-step]]
    others = [
        ManuscriptLine(manuscripts[one.witness], verses.lines[one.witness], one.line)
        for one in next(filter(None, at_edge), [])
    ]
    if not others:
        return
    reach = len(own) if manuscripts[witness].places else TUNED.describing.runs_on
    most = min(lost_lines(verses.chapter, others, step), reach)
    for line in range(edge + step, len(own) if step > 0 else -1, step)[:most]:
        if line in aligned or own[line].place != own[edge].place:
            return
        yield line


def additions(verses: Verses, witness: int) -> Additions:
    """The signs that a witness adds to those before it, if it is a piece."""
    piece = verses.chapter.manuscripts[witness]
    if not isinstance(piece, Piece):
        return {}
    sure = [passage for passage in passage_lines(verses, witness, piece) if passage.bits >= STRONG]
    aligned, found = _aligned(verses, witness, sure), Additions()
    for line in sorted(aligned):
        found |= {(line, place): "adds" for place in _unpreserved(verses, witness, line, beyond=False)}
    for lines, bits in sure:
        if len(lines) < 2 or bits < TUNED.describing.close_copy * len(lines):
            continue
        for edge, step in (lines[0], -1), (lines[-1], 1):
            for line in _further(verses, witness, edge, step, aligned):
                found |= {
                    (line, place): "further" for place in _unpreserved(verses, witness, line, beyond=True)
                }
    return dict.fromkeys(found, "unsettled") if piece.may_be_restored else found
