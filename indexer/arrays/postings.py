"""Runs of signs as 64-bit keys, and the inverted index over them.

A key depends on the signs' names alone, so arrays that were built apart can be compared.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, inner
from indexer.arrays.ragged import Doubles, Ints, Keys, offsets, spans, transposed

NO_RUN = np.uint64(0)
EMPTY_RUN = np.uint64(0x9E3779B97F4A7C15)
MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
HALF = np.uint64(32)


@inner
def extended(run: np.uint64, code: Any) -> np.uint64:
    """The key of a run with one more sign."""
    key = run * EMPTY_RUN + np.uint64(code)
    key = (key ^ key >> HALF) * MULTIPLIER
    return (key ^ key >> HALF) * MULTIPLIER | np.uint64(1)


@compiled
def _extend(runs: Keys, codes: Keys, longer: Keys) -> None:
    for i in range(len(runs)):
        longer[i] = extended(runs[i], codes[i]) if runs[i] != NO_RUN and codes[i] else NO_RUN


def extend(runs: Keys, codes: NDArray[Any]) -> Keys:
    """Each run with its next sign. A code of 0 breaks the run."""
    longer = np.empty(len(runs), np.uint64)
    _extend(runs, codes.astype(np.uint64, copy=False), longer)
    return longer


def runs_ending(codes: NDArray[Any], shorter: Keys | None) -> Keys:
    """The run that ends at each position, one sign longer than `shorter`."""
    if shorter is None:
        return extend(np.full(len(codes), EMPTY_RUN), codes)
    return extend(np.concatenate([np.zeros(1, np.uint64), shorter])[:-1], codes)


class KeySet(NamedTuple):
    """Sorted keys. They are spread evenly, so a key's first bits lead almost straight to it."""

    keys: Keys
    directory: Ints


@compiled
def _squeeze(keys: Keys, at_least: int) -> int:
    kept = start = 0
    for i in range(1, len(keys) + 1):
        if i == len(keys) or keys[i] != keys[start]:
            keys[kept] = keys[start]
            kept, start = kept + (i - start >= at_least and keys[start] != NO_RUN), i
    return kept


def distinct(keys: Keys, *, at_least: int = 1, reusing: bool = False) -> Keys:
    """The sorted non-zero keys that occur often enough, with less time and memory than `np.unique` takes."""
    keys = keys if reusing else keys.copy()
    keys.sort()
    return keys[: _squeeze(keys, at_least)].copy()


@compiled
def _starts(keys: Keys, buckets: int, start: Ints) -> None:
    """Where the keys of each bucket start, if all values of a key's upper half are shared out among them."""
    for key in keys:
        start[np.int64(((key >> HALF) * np.uint64(buckets)) >> HALF) + 1] += 1
    for bucket in range(1, len(start)):
        start[bucket] += start[bucket - 1]


def key_set(keys: Keys) -> KeySet:
    keys = distinct(keys)
    directory = np.zeros(len(keys) + 2, np.int32)
    _starts(keys, len(keys) + 1, directory)
    return KeySet(keys, directory)


@inner
def place(among: KeySet, key: np.uint64) -> int:
    """The key's index, or -1."""
    bucket = np.int64(((key >> HALF) * np.uint64(len(among.directory) - 1)) >> HALF)
    for i in range(among.directory[bucket], among.directory[bucket + 1]):
        if among.keys[i] == key:
            return i
    return -1


@compiled
def _places(among: KeySet, keys: Keys, found: Ints) -> None:
    for i in range(len(keys)):
        found[i] = place(among, keys[i])


def places(among: KeySet, keys: Keys) -> Ints:
    found = np.empty(len(keys), np.int32)
    _places(among, keys, found)
    return found


class Postings(NamedTuple):
    """For each term, the items that hold it, in ascending order and once each."""

    terms: KeySet
    start: Ints
    items: Ints

    def frequencies(self, keys: Keys) -> Ints:
        found = places(self.terms, keys)
        return np.where(found >= 0, self.start[found + 1] - self.start[found], 0)

    def sizes(self, count: int) -> Ints:
        """How many terms each of `count` items holds."""
        sizes = np.zeros(count, np.int32)
        np.add.at(sizes, self.items, np.int32(1))
        return sizes

    def by_item(self, count: int) -> tuple[Ints, Ints]:
        """The transpose: where the terms of each of `count` items start, and those terms' places."""
        start, terms, _ = transposed(self.start, self.items, count)
        return start, terms

    def add_to(self, totals: Doubles, keys: Keys, weights: Doubles) -> None:
        """Add each term's weight to the total of every item that holds it."""
        _add_to(self, totals, keys, weights)


@compiled
def _pair(terms: KeySet, keys: Keys, items: Ints) -> None:
    for i in range(len(keys)):
        if keys[i] != NO_RUN:
            keys[i] = np.uint64(place(terms, keys[i]) + 1) << HALF | np.uint64(items[i])


def postings(keys: Keys, items: Ints, *, reusing: bool = False) -> Postings:
    """The index of items that hold keys, pair by pair. With `reusing`, it overwrites `keys`."""
    terms, pairs = key_set(keys), keys if reusing else keys.copy()
    _pair(terms, pairs, items)
    pairs.sort()
    pairs, start = pairs[: _squeeze(pairs, 1)], np.zeros(len(terms.keys) + 2, np.int32)
    _starts(pairs, 1 << 32, start)
    return Postings(terms, start[1:], pairs.astype(np.int32))


def joined(parts: Iterable[Postings]) -> Postings:
    """One index from several, each of which has later items than the one before."""
    waiting = list(parts)
    if len(waiting) == 1:
        return waiting[0]
    terms = key_set(np.concatenate([part.terms.keys for part in waiting]))
    sizes = np.zeros(len(terms.keys), np.int32)
    for part in waiting:
        sizes[places(terms, part.terms.keys)] += np.diff(part.start)
    start = offsets(sizes)
    items, free = np.empty(start[-1], np.int32), start.copy()
    while waiting:
        part = waiting.pop(0)
        term, sizes = places(terms, part.terms.keys), np.diff(part.start)
        items[spans(free[term], sizes)] = part.items
        free[term] += sizes
    return Postings(terms, start, items)


@compiled
def _add_to(index: Postings, totals: Doubles, keys: Keys, weights: Doubles) -> None:
    for i in range(len(keys)):
        term, weight = place(index.terms, keys[i]), weights[i]
        if term >= 0 and weight != 0:
            for item in index.items[index.start[term] : index.start[term + 1]]:
                totals[np.uint32(item)] += weight
