"""A hit's rival: the other chapter that has most of the words on which the hit rests."""

import numpy as np

from indexer.arrays.postings import EMPTY_RUN, Postings, extend, places
from indexer.arrays.ragged import Codes, Ints, Keys, members, owners
from indexer.core.parameters import TUNED
from searcher.aligner.alignments import Alignments

RUN = 3
"""The signs in the runs by which chapters are compared."""
NO_RIVAL = -1


def _agreeing_runs(signs: Codes, found: Alignments) -> tuple[Ints, Keys]:
    """The runs of signs that agree in the hits: each one's hit, and its key."""
    hit = owners(found.start)
    ends = np.flatnonzero(found.position[RUN - 1 :] - found.position[: 1 - RUN] == RUN - 1) + RUN - 1
    ends = ends[hit[ends] == hit[ends - RUN + 1]]
    keys = np.full(len(ends), EMPTY_RUN)
    for back in range(RUN - 1, -1, -1):
        keys = extend(keys, signs[found.position[ends - back]])
    return hit[ends], keys


def rivals(signs: Codes, found: Alignments, holders: Postings, barred: Ints) -> Ints:
    """Each hit's rival, or NO_RIVAL. Every run that agrees in a hit votes for the chapters that hold it.

    `signs` are the aligned texts'. `barred` has a row for each hit, with its own two chapters.
    """
    tuned = TUNED.describing
    run_hit, keys = _agreeing_runs(signs, found)
    term = places(holders.terms, keys)
    entry, run = members(holders.start, term[term >= 0])
    voter, voted = run_hit[term >= 0][run], holders.items[entry]
    allowed = (barred[voter] != voted[:, None]).all(axis=1)

    pairs, votes = np.unique(voter[allowed].astype(np.int64) << 32 | voted[allowed], return_counts=True)
    hit, chapter = pairs >> 32, pairs.astype(np.int32)
    needed = np.maximum(tuned.rival_share * np.bincount(run_hit, minlength=len(barred)), tuned.rival_runs)
    enough = np.flatnonzero(votes >= needed[hit])
    # Of several assignments to one hit the last stands: the most votes, and then the first chapter.
    best_last = enough[np.lexsort((-enough, votes[enough]))]
    rival = np.full(len(barred), NO_RIVAL, np.int32)
    rival[hit[best_last]] = chapter[best_last]
    return rival
