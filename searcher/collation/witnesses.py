"""What the collation is given besides a chapter's manuscripts: placed pieces, and an editor's choices."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from indexer.arrays.lattice import Lattice, flatten
from indexer.arrays.ragged import Flags
from indexer.background.colophons import colophon_lines
from indexer.text.documents import DAMAGED, RESTORED, Chapter, Manuscript
from indexer.text.names import in_order

LineNumber = tuple[str, int]
"""A number of the edition, and which of a witness's lines with it is meant: a bilingual gives one to two."""


class Anchors(NamedTuple):
    """One passage of a piece: the signs that agree, as positions on it and among the witnesses before it."""

    own: tuple[int, ...]
    theirs: tuple[int, ...]
    bits: float


class Piece(Manuscript, frozen=True, kw_only=True, omit_defaults=True):
    """A fragment that a search has aligned with a chapter.

    It follows the manuscripts, and keeps that alignment.
    """

    passages: tuple[Anchors, ...] = ()
    may_be_restored: bool = False
    """Whether it came as bare signs, which do not show what its editor restored."""


class Pin(NamedTuple):
    """An editor's word that two witnesses' lines, counted from 0, are one line of the text."""

    siglum: str
    line: int
    other: str
    other_line: int


class EditedChapter(Chapter, frozen=True, kw_only=True, omit_defaults=True):
    """A chapter with what its editor has decided about its score."""

    base: str = ""
    pins: tuple[Pin, ...] = ()


def as_stored(chapter: Chapter) -> Chapter:
    """The chapter without what only a collation needs."""
    plain = tuple(
        Manuscript(**{field: getattr(witness, field) for field in Manuscript.__struct_fields__})
        for witness in chapter.manuscripts
    )
    fields: dict[str, Any] = {field: getattr(chapter, field) for field in Chapter.__struct_fields__}
    return replace(Chapter(**fields), manuscripts=plain)


def without_witness(chapter: Chapter, siglum: str) -> Chapter:
    """The chapter less one witness. The pieces after it keep their anchors in the others."""
    sigla = [witness.siglum for witness in chapter.manuscripts]
    if siglum not in sigla:
        return chapter
    gone = sigla.index(siglum)
    start, stop = flatten(chapter.manuscripts[: gone + 1]).text_start()[-2:].tolist()

    def moved(passage: Anchors) -> Anchors:
        kept = [(own, n) for own, n in zip(passage.own, passage.theirs, strict=True) if not start <= n < stop]
        theirs = (n if n < start else n - (stop - start) for _, n in kept)
        return Anchors(tuple(own for own, _ in kept), tuple(theirs), passage.bits)

    later = (
        replace(one, passages=tuple(passage for passage in map(moved, one.passages) if passage.own))
        if isinstance(one, Piece)
        else one
        for one in chapter.manuscripts[gone + 1 :]
    )
    return replace(chapter, manuscripts=(*chapter.manuscripts[:gone], *later))


def as_edited(witnesses: Sequence[Manuscript]) -> Lattice:
    """The witnesses with their restorations. Those are no evidence, but tell where an editor put a line."""
    return flatten(replace(one, states=one.states.replace(RESTORED, DAMAGED)) for one in witnesses)


def body_lines(witnesses: Sequence[Manuscript], texts: Lattice) -> Flags:
    """The lines that are no colophon's, marked or not. One that the edition numbers is none."""
    body = ~colophon_lines(texts)
    for top, witness in zip(texts.text_line.tolist(), witnesses, strict=False):
        body[[line for line, number in enumerate(witness.line_numbers, top) if number]] = True
        body[top + witness.colophon.start : top + witness.colophon.stop] = False
    return body


def aligned_sides(piece: Piece, texts: Lattice) -> Flags:
    """The lines of a piece's sides and columns that have a passage. The others may hold another text."""
    side = np.cumsum(texts.turns)
    anchors = [position for passage in piece.passages for position in passage.own]
    return np.isin(side, side[np.searchsorted(texts.line_start, anchors, "right") - 1])


def own_numbers(witness: Manuscript) -> dict[int, LineNumber]:
    """The edition's numbers of a witness's lines."""
    repeats: Counter[str] = Counter()
    found = {}
    for line, number in enumerate(witness.line_numbers):
        if number and line not in witness.colophon:
            found[line] = number, repeats[number]
            repeats[number] += 1
    return found


def edition_numbers(chapter: Chapter) -> list[LineNumber]:
    """The lines that a chapter's edition numbers, in its order."""
    most = Counter({line.number: 1 for line in chapter.edition})
    for witness in chapter.manuscripts:
        most |= Counter(number for number, _ in own_numbers(witness).values())
    listed = list(dict.fromkeys(line.number for line in chapter.edition))
    order = listed + in_order(most.keys() - set(listed))
    return [(number, repeat) for number in order for repeat in range(most[number])]
