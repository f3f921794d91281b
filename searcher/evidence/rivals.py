"""A hit's rival: the other chapter that has most of the words on which the hit rests."""

import numpy as np

from indexer.arrays.postings import EMPTY_RUN, Postings, extend, places
from indexer.arrays.ragged import Codes, Ints, members, owners
from searcher.aligner.alignments import Alignments

RUN = 3
LEAST_SHARE, FEWEST_RUNS = 0.6, 2
"""A chapter is named if it has this part of the runs of signs that agree in a hit, and at least so many."""


def rivals(signs: Codes, found: Alignments, holders: Postings, barred: Ints) -> Ints:
    """Each pair's rival, or -1.

    `signs` are the aligned texts', and `barred` has each pair's own two chapters.
    """
    pair = owners(found.start)
    ends = np.flatnonzero(found.position[RUN - 1 :] - found.position[: 1 - RUN] == RUN - 1) + RUN - 1
    ends = ends[pair[ends] == pair[ends - RUN + 1]]
    keys = np.full(len(ends), EMPTY_RUN)
    for back in range(RUN - 1, -1, -1):
        keys = extend(keys, signs[found.position[ends - back]])
    term = places(holders.terms, keys)
    entry, phrase = members(holders.start, term[term >= 0])
    voter, chapter = pair[ends][term >= 0][phrase], holders.items[entry]
    allowed = (barred[voter] != chapter[:, None]).all(axis=1)
    cast, votes = np.unique(voter[allowed].astype(np.int64) << 32 | chapter[allowed], return_counts=True)
    needed = np.maximum(LEAST_SHARE * np.bincount(pair[ends], minlength=len(barred)), FEWEST_RUNS)
    named = np.flatnonzero(votes >= needed[cast >> 32])
    best_last = cast[named[np.lexsort((-named, votes[named]))]]
    rival = np.full(len(barred), -1, np.int32)
    rival[best_last >> 32] = best_last.astype(np.int32)
    return rival
