"""How often the corpus uses each run of signs, and how a few added or removed texts change that."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.lattice import Lattice
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, KeySet, distinct, key_set, places, runs_ending
from indexer.arrays.ragged import Codes, Flags, Ints, Keys, owners
from indexer.background.long_runs import long_runs
from indexer.background.openings import openings

ORDER = 4
"""A sign and the three before it."""

# The columns of a count: the run itself, all its continuations, and those that are not a first use.
USES, FOLLOWED, REPEATED = 0, 1, 2
ODD = np.uint64(1)
"""Every key is odd, which leaves its last bit free."""


class RunCounts(NamedTuple):
    """Counts by run. The first use of every run is discounted, so runs that occur once need not be kept."""

    runs: KeySet
    table: Ints
    """A row a run, and a last row of zeros for any other."""


class Counts(NamedTuple):
    """The corpus's counts: as they were learnt, and the rows that have changed since."""

    learnt: RunCounts
    changed: RunCounts = RunCounts(
        KeySet(np.zeros(0, np.uint64), np.zeros(2, np.int32)), np.zeros((1, 3), np.int32)
    )

    def rows(self, keys: Keys) -> Ints:
        rows: Ints = self.learnt.table[places(self.learnt.runs, keys)]
        if len(self.changed.runs.keys):
            found = places(self.changed.runs, keys)
            rows[found >= 0] = self.changed.table[found[found >= 0]]
        return rows


class _Counted(NamedTuple):
    """What is counted of some texts: their signs, long runs and distinct pairs of openings."""

    signs: Codes
    listed: Keys

    def runs(self) -> Iterator[Keys]:
        """For each length: the run that ends at each position."""
        run = None
        for _ in range(ORDER):
            run = runs_ending(self.signs, run)
            yield run


def _counted(texts: Lattice, counted: Flags | None = None) -> _Counted:
    signs, pairs, long = texts.legible(), openings(texts).once_a_text(), long_runs(texts)
    if counted is None:
        return _Counted(signs, np.concatenate([pairs.keys, long.keys]))
    is_counted = counted[owners(texts.text_start())]
    return _Counted(
        signs[is_counted], np.concatenate([pairs.keys[counted[pairs.text]], long.keys[is_counted[long.end]]])
    )


@compiled
def _change(table: Ints, keys: Keys, runs: Ints, contexts: Ints, step: int) -> None:
    for i in range(len(runs)):
        run, context = runs[i], contexts[i]
        if context >= 0 and keys[i] != NO_RUN:
            table[context, FOLLOWED] += step
        if run >= 0:
            if max(table[run, USES], table[run, USES] + step) > 1:
                table[context, REPEATED] += step
            table[run, USES] += step


def _add(counts: RunCounts, texts: _Counted, step: int) -> list[Keys]:
    """Add `step` for each use. Returns the runs without a row, the last bit set if a sign follows."""
    contexts = places(counts.runs, np.array([EMPTY_RUN])).repeat(len(texts.signs))
    last, left_out = np.roll(texts.signs == 0, -1), []
    for length, keys in enumerate(texts.runs(), 1):
        runs = places(counts.runs, keys)
        _change(counts.table, keys, runs, contexts, step)
        contexts, alone = np.roll(runs, 1), np.flatnonzero((runs < 0) & (keys != NO_RUN))
        left_out.append(keys[alone] - (last[alone] | (length == ORDER)))
    rows = places(counts.runs, texts.listed)
    np.add.at(counts.table[:, USES], rows[rows >= 0], step)
    return [*left_out, texts.listed[rows < 0] - ODD]


def count(texts: Lattice, counted: Flags) -> tuple[RunCounts, Keys]:
    """The counts of the flagged texts, and the runs that occur only once, which `recounted` needs."""
    own = _counted(texts, counted)
    repeated = [distinct(keys, at_least=2) for keys in chain(own.runs(), [own.listed])]
    runs = key_set(np.concatenate([np.array([EMPTY_RUN]), *repeated]))
    counts = RunCounts(runs, np.zeros((len(runs.keys) + 1, 3), np.int32))
    once = np.concatenate([*_add(counts, own, 1), np.array([~NO_RUN])])
    once.sort()
    return counts, once


def _changed_rows(counts: Counts, *texts: _Counted) -> RunCounts:
    """A copy of the changed rows, and of those that these texts would change."""
    keys = (keys for own in texts for keys in chain(own.runs(), [own.listed]))
    runs = key_set(np.concatenate([np.array([EMPTY_RUN]), counts.changed.runs.keys, *keys]))
    return RunCounts(runs, np.pad(counts.rows(runs.keys), ((0, 1), (0, 0))))


def recounted(learnt: RunCounts, once: Keys, added: Lattice, removed: Lattice) -> RunCounts:
    """The rows in which a new count would differ, after these texts were added and removed."""
    new, old = _counted(added), _counted(removed)
    changed = _changed_rows(Counts(learnt), new, old)
    keys, table = changed.runs.keys, changed.table[:-1]
    nearest = once[np.searchsorted(once, keys - ODD)]
    single = nearest | ODD == keys
    table[single, USES], table[single, FOLLOWED] = 1, nearest[single] & ODD
    _add(changed, new, 1)
    _add(changed, old, -1)
    table[(table[:, USES] < 2) & (keys != EMPTY_RUN)] = 0
    differs = (table != Counts(learnt).rows(keys)).any(axis=1)
    return RunCounts(key_set(keys[differs]), changed.table[np.append(differs, True)])


def without(counts: Counts, texts: Lattice) -> Counts:
    """The counts as they would be had these texts not been counted."""
    own = _counted(texts)
    changed = _changed_rows(counts, own)
    _add(changed, own, -1)
    return Counts(counts.learnt, changed._replace(table=np.maximum(changed.table, 0)))


def size(counts: Counts) -> int:
    """How many signs were counted."""
    return int(counts.rows(np.array([EMPTY_RUN]))[0, FOLLOWED])


def uses(counts: Counts, keys: Keys) -> Ints:
    """How often each run occurs; 0 for once."""
    return counts.rows(keys)[:, USES].copy()
