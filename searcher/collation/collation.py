"""A text's witnesses in columns of signs, and how a further witness is merged into them."""

import heapq
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Ints, offsets, owners
from searcher.profile.columns import Columns, are_written

NOWHERE = -1


class Collation(NamedTuple):
    """Columns of signs along one order, cut into verses, which are the lines of the text."""

    texts: Lattice
    position_verse: Ints
    position_column: Ints
    """NOWHERE outside the text, as in a colophon. A gap and a line's end have a verse, but no column."""
    verse_column: Ints
    verse_number: Ints
    """Its place among the lines that an edition numbers, or NOWHERE."""

    def columns(self) -> Columns:
        chapter_verse = np.array([0, len(self.verse_number)], np.int32)
        return Columns(self.texts, self.position_column, self.verse_column, chapter_verse)


def agreeing_signs(collation: Collation) -> int:
    """How many signs repeat one that another witness has in their column."""
    signs = collation.texts.legible()
    placed = (signs != 0) & (collation.position_column != NOWHERE)
    cells = collation.position_column[placed].astype(np.int64) << 32 | signs[placed]
    return int(np.count_nonzero(np.diff(np.sort(cells)) == 0))


class Slot(NamedTuple):
    """Where a sign goes in a collation. Slots sort in the order of the text."""

    verse: int
    verse_step: int
    """0 for that verse itself; else a new one, so many after it."""
    column: int
    column_step: int
    """0 for that column itself; else a new one, so many after it or before it."""

    @property
    def is_new(self) -> bool:
        return self.verse_step != 0 or self.column_step != 0


class Placement(NamedTuple):
    """Where a witness goes in a collation."""

    slots: dict[int, Slot]
    """By position. A line's end has one as well, so that an empty line has a verse."""
    transposes: bool = False
    """Whether some passage goes before one that it follows on the tablet."""


def empty(texts: Lattice, numbered: int) -> Collation:
    """A collation that has an edition's numbered lines, and no witness in them yet."""
    nowhere = np.full(len(texts.sign), NOWHERE, np.int32)
    return Collation(
        texts, nowhere, nowhere, np.zeros(numbered + 1, np.int32), np.arange(numbered, dtype=np.int32)
    )


def _ranks(*keys: Ints) -> Ints:
    """Each row's rank among the distinct rows of these columns."""
    order = np.lexsort(keys[::-1])
    differs = np.zeros(len(order), bool)
    for key in keys:
        differs[1:] |= np.diff(key[order]) != 0
    rank = np.empty(len(order), np.int32)
    rank[order] = np.cumsum(differs)
    return rank


def merged(collation: Collation, placements: Sequence[Placement]) -> Collation:
    """The collation with further witnesses. Those that ask for the same new column share it."""
    position = np.array([position for one in placements for position in one.slots], np.int32)
    slots = np.array([slot for one in placements for slot in one.slots.values()], np.int32).reshape(-1, 4)
    witness = owners(offsets(np.array([len(one.slots) for one in placements])))
    verses, columns = len(collation.verse_number), collation.verse_column[-1]

    def after_old(old: int, new: Ints) -> Ints:
        return np.concatenate([np.zeros(old, np.int32), new])

    is_new = slots[:, 1] != 0
    verse = _ranks(
        np.concatenate([np.arange(verses, dtype=np.int32), slots[:, 0]]),
        after_old(verses, np.where(is_new, witness + 1, 0)),
        after_old(verses, slots[:, 1]),
    )
    written = are_written(collation.texts)[position]
    column_verse = np.concatenate([verse[owners(collation.verse_column)], verse[verses:][written]])
    column = _ranks(
        column_verse,
        np.concatenate([np.arange(columns, dtype=np.int32), slots[written, 2]]),
        after_old(columns, slots[written, 3]),
    )
    position_verse = np.append(verse[:verses], np.int32(NOWHERE))[collation.position_verse]
    position_column = np.append(column[:columns], np.int32(NOWHERE))[collation.position_column]
    position_verse[position], position_column[position[written]] = verse[verses:], column[columns:]
    verse_number = np.full(verse.max(initial=-1) + 1, NOWHERE, np.int32)
    verse_number[verse[:verses]] = collation.verse_number
    new_column_verse = np.zeros(column.max(initial=-1) + 1, np.int32)
    new_column_verse[column] = column_verse
    verse_column = offsets(np.bincount(new_column_verse, minlength=len(verse_number)))
    whole = Collation(collation.texts, position_verse, position_column, verse_column, verse_number)
    return _reordered(whole) if any(one.transposes for one in placements) else whole


def without(collation: Collation, witness: int) -> Collation:
    """The collation less a witness, and less the columns and unnumbered verses that only it had."""
    verse, column = collation.position_verse.copy(), collation.position_column.copy()
    own = slice(*collation.texts.text_start()[witness : witness + 2])
    verse[own] = column[own] = NOWHERE
    has_verse = np.bincount(verse + 1, minlength=len(collation.verse_number) + 1)[1:] > 0
    has_verse |= collation.verse_number != NOWHERE
    columns_before = offsets(np.bincount(column + 1, minlength=collation.verse_column[-1] + 1)[1:] > 0)
    return Collation(
        collation.texts,
        np.append(offsets(has_verse)[:-1], np.int32(NOWHERE))[verse],
        np.append(columns_before[:-1], np.int32(NOWHERE))[column],
        columns_before[collation.verse_column[np.append(has_verse, True)]],
        collation.verse_number[has_verse],
    )


def _successors(collation: Collation) -> list[set[int]]:
    """For each verse, those that have to follow it: on a witness, or by the edition's numbers.

    A step back is among them unless other steps lead from its end to its start. Then the witness transposes.
    """
    placed = np.flatnonzero(collation.position_verse != NOWHERE)
    verse, text = collation.position_verse[placed], owners(collation.texts.text_start())[placed]
    moves = np.flatnonzero((text[:-1] == text[1:]) & (verse[:-1] != verse[1:]))
    numbered = np.flatnonzero(collation.verse_number != NOWHERE).tolist()
    steps = {*zip(verse[moves].tolist(), verse[moves + 1].tolist(), strict=True)}
    steps.update(pairwise(numbered))
    after: list[set[int]] = [set() for _ in collation.verse_number]
    for source, target in sorted(steps, key=lambda step: (step[0] > step[1], step)):
        if source < target or not _leads(after, target, source):
            after[source].add(target)
    return after


def _leads(after: list[set[int]], source: int, target: int) -> bool:
    waiting, reached = [source], {source}
    while waiting and target not in reached:
        further = after[waiting.pop()] - reached
        reached |= further
        waiting += further
    return target in reached


def _reordered(collation: Collation) -> Collation:
    """The verses sorted topologically, and otherwise as they stand."""
    after = _successors(collation)
    before = np.bincount([verse for own in after for verse in own], minlength=len(after)).tolist()
    ready, order = [verse for verse, count in enumerate(before) if not count], []
    while ready:
        order.append(heapq.heappop(ready))
        for verse in after[order[-1]]:
            before[verse] -= 1
            if not before[verse]:
                heapq.heappush(ready, verse)
    rank = np.argsort(order).astype(np.int32)
    verse_column = offsets(np.diff(collation.verse_column)[order])
    shift = (verse_column[rank] - collation.verse_column[:-1])[collation.position_verse]
    return Collation(
        collation.texts,
        np.append(rank, np.int32(NOWHERE))[collation.position_verse],
        np.where(collation.position_column != NOWHERE, collation.position_column + shift, np.int32(NOWHERE)),
        verse_column,
        collation.verse_number[order],
    )
