"""One tablet beside the library: where its pairs of signs stand elsewhere, and which texts resemble it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled
from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE_END
from indexer.arrays.ragged import Doubles, Ints, offsets
from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment
from searcher.tablet.library import Library, Numbering, TextName, texts_of, without_joiner


class Occurrences(NamedTuple):
    """For each of several keys, positions in ascending order."""

    start: Ints
    position: Ints

    def of(self, key: int) -> Ints:
        return self.position[self.start[key] : self.start[key + 1]]


def grouped(positions: NDArray[Any], keys: NDArray[Any], count: int) -> Occurrences:
    """The positions, by which of so many keys each one has."""
    order = np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")  # narrow keys sort fastest
    return Occurrences(offsets(np.bincount(keys, minlength=count)), positions[order].astype(np.int32))


@compiled
def _scan(sign: Ints, row: Ints, column: Ints, table: Ints, position: Ints, pair: Ints) -> int:
    count = 0
    for at in range(len(sign) - 1):
        # Written always, and kept if it is wanted: a branch here would be mispredicted.
        position[count] = at
        pair[count] = table[np.uint32(row[np.uint32(sign[at])] + column[np.uint32(sign[at + 1])])]
        count += pair[count] >= 0
    return count


@compiled
def _resemblances(
    sign: Ints, owner: Ints, found: Occurrences, runs: Ints, holders: Ints, totals: Doubles
) -> float:
    """Add each run's squared IDF to the texts that hold it, and return the sum of those weights.

    A row of `runs` is a pair, and the sign that must follow it or -1.
    """
    norm = 0.0
    for run in range(len(runs)):
        pair, third, count = runs[run, 0], runs[run, 1], 0
        for at in found.position[found.start[pair] : found.start[pair + 1]]:
            if (third < 0 or sign[at + 2] == third) and (count == 0 or holders[count - 1] != owner[at]):
                holders[count] = owner[at]
                count += 1
        weight = (1 + np.log(len(totals) / count)) ** 2
        for text in holders[:count]:
            totals[text] += weight
        norm += weight
    return norm


class Comparison:
    """The library's arrays with the tablet as their last text, and without its stored records.

    A search reads all the signs once, which takes a few milliseconds, and so needs no index of places.
    """

    def __init__(self, library: Library, tablet: Fragment, also_stored_as: Sequence[str] = ()) -> None:
        self.library, self.tablet = library, tablet
        stored, own = library.texts, texts_of([(TextName(tablet.id), tablet)])
        signs, readings = Numbering(library.signs), Numbering(library.readings)
        self.sign = np.concatenate([stored.sign, signs.numbers(own.signs)[own.sign]])
        self.reading = np.concatenate([stored.reading, readings.numbers(own.readings)[own.reading]])
        self.signs, self.readings = list(signs), list(readings)
        self.own, self.first = len(library.names), len(stored.sign)
        """The tablet's text, and its first position."""
        self.start = np.append(stored.start, np.int32(len(self.sign)))
        self.has_states = np.append(stored.has_states, own.has_states)
        self.sizes: Ints = np.append(library.sizes, np.count_nonzero(own.sign >= FIRST_SIGN))
        self.frequency = library.frequencies(len(self.signs))
        self.own_lines = (self.first + np.flatnonzero(own.sign == LINE_END)).astype(np.int32)
        """The position before each of the tablet's lines, and the one after the last."""
        self.line_ends = np.concatenate([library.line_ends, self.own_lines])
        self.owner = np.concatenate([library.owner, np.full(len(own.sign), self.own, np.int32)])
        # A photo's reading is not the transliteration that is stored under the same number.
        ids = [] if tablet.machine_read else [tablet.id, *also_stored_as]
        self.own_records = [text for id in ids for text in library.by_tablet.get(TextName(id).tablet, [])]
        for text in self.own_records:
            record = slice(self.start[text], self.start[text + 1])
            self.sign[record] = np.where(self.sign[record] == LINE_END, LINE_END, GAP)
            self.reading[record] = 0

    def name(self, text: int) -> TextName:
        return TextName(self.tablet.id) if text == self.own else self.library.names[text]

    def line_of(self, positions: NDArray[Any]) -> Ints:
        """Each position's line among those of all texts."""
        return (np.searchsorted(self.line_ends, positions) - 1).astype(np.int32)

    def text_of(self, line: int) -> int:
        return int(self.owner[self.line_ends[line]])

    def first_line(self, text: int) -> int:
        return int(np.searchsorted(self.line_ends, self.start[text]))

    def occurrences(self, pairs: NDArray[Any]) -> Occurrences:
        """Where each of these distinct pairs of signs starts."""
        firsts, row = np.unique(pairs[:, 0], return_inverse=True)
        seconds, column = np.unique(pairs[:, 1], return_inverse=True)
        rows, columns = np.zeros((2, len(self.signs)), np.int32)
        rows[firsts] = np.arange(1, len(firsts) + 1) * (len(seconds) + 1)
        columns[seconds] = np.arange(1, len(seconds) + 1)
        table = np.full((len(firsts) + 1, len(seconds) + 1), -1, np.int32)
        table[row + 1, column + 1] = np.arange(len(pairs))
        position, pair = np.empty((2, len(self.sign)), np.int32)
        count = _scan(self.sign, rows, columns, table.ravel(), position, pair)
        return grouped(position[:count], pair[:count], len(pairs))

    @cached_property
    def word(self) -> Ints:
        """For each reading, a number that is the same whatever joins it to the next."""
        known, numbers = self.library.words
        words = Numbering(known)
        new = [words[without_joiner(reading)] for reading in self.readings[len(numbers) :]]
        return np.append(numbers, np.array(new, np.int32))

    @cached_property
    def own_pairs(self) -> Occurrences:
        """Where each of the tablet's distinct pairs of signs stands, on it and elsewhere."""
        own = self.sign[self.first :]
        pairs = np.stack([own[:-1], own[1:]], axis=1)
        return self.occurrences(np.unique(pairs[(pairs >= FIRST_SIGN).all(axis=1)], axis=0))

    @cached_property
    def pair_at(self) -> Ints:
        """Which of `own_pairs` starts at each position, counted from 1; 0 for none."""
        found = np.zeros(len(self.sign), np.int32)
        start, position = self.own_pairs
        found[position] = np.repeat(np.arange(1, len(start), dtype=np.int32), np.diff(start))
        return found

    @cached_property
    def resemblance(self) -> Doubles:
        """How much each text shares of the tablet's pairs and triples: about the cosine of their IDFs."""
        at = self.first + np.flatnonzero(self.pair_at[self.first :])
        pair, third = self.pair_at[at] - 1, self.sign[at + 2]
        triples = np.stack([pair, third], axis=1)[third >= FIRST_SIGN]
        pairs = np.stack([pair, np.full_like(pair, -1)], axis=1)
        runs = np.unique(np.concatenate([pairs, triples]), axis=0)
        totals, holders = np.zeros(self.own + 1), np.zeros(self.own + 1, np.int32)
        norm = _resemblances(self.sign, self.owner, self.own_pairs, runs, holders, totals)
        totals[self.own] = 0
        tuned = TUNED.resemblance
        return totals / np.sqrt((norm + 1) * np.add(self.sizes, tuned.short_text) * tuned.weight_per_sign)

    def most_resembling(self, count: int) -> Ints:
        best = np.argsort(-self.resemblance, kind="stable")[:count]
        return best[self.resemblance[best] > 0].astype(np.int32)
