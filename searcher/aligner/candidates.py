"""The columns with which each sign of a segment could be matched, within the windows that are searched."""

from typing import NamedTuple

import numpy as np

from indexer.arrays import lattice
from indexer.arrays.jit import inner
from indexer.arrays.lattice import START, STOP
from indexer.arrays.ragged import Doubles, Ints
from indexer.background.weighted_fragments import LONGEST_SEGMENT, WeightedFragments
from searcher.profile.profiles import Profiles

MOST_CANDIDATES = 48
SLOTS = 1024
MOST_CHOICES = LONGEST_SEGMENT * lattice.MOST_CANDIDATES


class Candidates(NamedTuple):
    size: Ints
    column: Ints
    ratio: Doubles
    floor: Doubles
    """For each position of the segment: its columns, the likelihood ratio of a copy's sign there, and the
    bits that a chain must have there to be worth keeping."""
    last_choice: Ints
    earlier_choice: Ints
    position: Ints
    """The segment's choices of signs as a hash table: by a sign's last bits, the last choice that has them,
    or -1; and by choice, the one before it that has them too, and its position."""
    visit: Ints
    """By column: the number of the last visit to a segment in which it was searched. The last is
    the count."""
    own_words: float
    """The weight of the chapter's own sign frequencies in the background."""


def blank_candidates(columns: int, own_words: float) -> Candidates:
    shape = LONGEST_SEGMENT, MOST_CANDIDATES
    return Candidates(
        np.zeros(LONGEST_SEGMENT, np.int32),
        np.zeros(shape, np.int32),
        np.zeros(shape),
        np.zeros(shape),
        np.full(SLOTS, -1, np.int32),
        np.zeros(MOST_CHOICES, np.int32),
        np.zeros(MOST_CHOICES, np.int32),
        np.zeros(columns + 1, np.int32),
        own_words,
    )


@inner
def open_segment(found: Candidates, fragments: WeightedFragments, segment: int) -> None:
    texts, start = fragments.texts, fragments.segment[segment, START]
    found.visit[-1] += 1
    for i in range(fragments.segment[segment, STOP] - start):
        found.size[i] = 0
        for c in range(texts.choice_start[start + i], texts.choice_start[start + i + 1]):
            slot, n = texts.choice[c] % SLOTS, c - texts.choice_start[start]
            found.earlier_choice[n], found.position[n] = found.last_choice[slot], i
            found.last_choice[slot] = n


@inner
def close_segment(found: Candidates, fragments: WeightedFragments, segment: int) -> None:
    texts, span = fragments.texts, fragments.segment[segment]
    for c in range(texts.choice_start[span[START]], texts.choice_start[span[STOP]]):
        found.last_choice[texts.choice[c] % SLOTS] = -1


@inner
def _add(found: Candidates, i: int, column: int, ratio: float, floor: float) -> None:
    count = found.size[i]
    if count and found.column[i, count - 1] == column:
        found.ratio[i, count - 1] += ratio
    elif count < MOST_CANDIDATES:
        found.column[i, count], found.ratio[i, count], found.floor[i, count] = column, ratio, floor
        found.size[i] += 1


@inner
def search_window(
    found: Candidates,
    fragments: WeightedFragments,
    segment: int,
    profiles: Profiles,
    first: int,
    stop: int,
    floor: float,
) -> None:
    """Add the columns from `first` to `stop` that have one of the open segment's signs."""
    texts, expected = fragments.texts, profiles.emissions
    first_choice = texts.choice_start[fragments.segment[segment, START]]
    for column in range(first, stop):
        if found.visit[column] == found.visit[-1]:
            continue
        found.visit[column] = found.visit[-1]
        for e in range(expected.start[column], expected.start[column + 1]):
            n = found.last_choice[expected.sign[e] % SLOTS]
            while n >= 0:
                c = first_choice + n
                if texts.choice[c] == expected.sign[e]:
                    # Another text may well use this chapter's favourite signs.
                    favoured = expected.frequency[e] * fragments.odds[c] / texts.weight[c]
                    common = 1 + found.own_words * max(0.0, favoured - 1)
                    _add(found, found.position[n], column, expected.p[e] * fragments.odds[c] / common, floor)
                n = found.earlier_choice[n]
