"""For every fragment at once: the others that share most of its rare trigrams."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts
from indexer.arrays.lattice import Lattice, held_runs
from indexer.arrays.postings import Postings, postings
from indexer.arrays.ragged import Doubles, Floats, Ints, offsets, spans
from searcher.evidence.seeds import weakest

PARTNERS = 60
STEPS, STEPS_A_TRIGRAM = 6000, 40
"""A fragment's trigrams are followed, rarest first, to so many holders. So the work grows as the corpus."""


class _Trigrams(NamedTuple):
    holders: Postings
    weight: Floats
    start: Ints
    term: Ints
    """Each fragment's trigrams, rarest first."""
    damping: Floats


@compiled
def _choose(
    trigrams: _Trigrams, first: int, partners: Ints, votes: Floats, touched: Ints, best: Doubles
) -> None:
    holders = trigrams.holders
    for row in range(len(partners)):
        own, count = first + row, 0
        steps = STEPS + STEPS_A_TRIGRAM * (trigrams.start[own + 1] - trigrams.start[own])
        for term in trigrams.term[trigrams.start[own] : trigrams.start[own + 1]]:
            steps -= holders.start[term + 1] - holders.start[term]
            if steps < 0:
                break
            for other in holders.items[holders.start[term] : holders.start[term + 1]]:
                touched[count] = other
                count += votes[other] == 0
                votes[other] += trigrams.weight[term]
        votes[own], k = 0, 0
        for slot in range(len(best)):
            best[slot] = 0
        for other in touched[:count]:
            vote, votes[other] = votes[other] * trigrams.damping[other], 0
            if vote > best[k]:
                partners[row, k], best[k] = other, vote
                k = weakest(best)


def _trigrams(texts: Lattice) -> _Trigrams:
    holders, count = postings(*held_runs(texts, 3, 3)), len(texts.text_line) - 1
    holding = np.diff(holders.start)
    shared = np.argsort(holding, kind="stable")[np.count_nonzero(holding == 1) :].astype(np.int32)
    holder = holders.items[spans(holders.start[shared], holding[shared])]
    return _Trigrams(
        holders,
        np.log2(1 + count / holding).astype(np.float32),
        offsets(np.bincount(holder, minlength=count)),
        shared.repeat(holding[shared])[np.argsort(holder, kind="stable")],
        ((np.bincount(holders.items, minlength=count) + 10.0) ** -0.5).astype(np.float32),
    )


def candidates(texts: Lattice) -> tuple[Ints, Ints]:
    """Each text, once for each of its partners, and those partners."""
    trigrams, count = _trigrams(texts), len(texts.text_line) - 1
    partners = np.full((count, PARTNERS), -1, np.int32)

    def some(part: slice) -> None:
        scratch = np.zeros(count, np.float32), np.zeros(count + 1, np.int32), np.zeros(PARTNERS)
        _choose(trigrams, part.start, partners[part], *scratch)

    in_parts(some, texts.text_line[1:])
    own, slot = np.nonzero(partners >= 0)
    return own.astype(np.int32), partners[own, slot]
