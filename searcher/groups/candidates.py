"""For every fragment at once: the others that share most of its rare trigrams."""

import numpy as np

from indexer.arrays.lattice import Lattice, held_runs
from indexer.arrays.postings import postings
from indexer.arrays.ragged import Ints, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.core.parameters import TUNED


def candidates(texts: Lattice) -> tuple[Ints, Ints]:
    """Each text, once for each of its partners, and those partners."""
    count = len(texts.text_line) - 1
    holders = TermMatrix.of_postings(postings(*held_runs(texts, 3, 3)))
    damping = ((np.bincount(holders.column, minlength=count) + 10.0) ** -TUNED.partners.damping).astype(
        np.float32
    )
    every = np.arange(count, dtype=np.int32)
    partners = top_neighbours(
        _rare_trigrams(holders, count), every, holders, damping, TUNED.partners.each
    ).text
    own, place = np.nonzero(partners >= 0)
    return own.astype(np.int32), partners[own, place]


def _rare_trigrams(holders: TermMatrix, count: int) -> TermMatrix:
    """Each text's shared trigrams with their IDF, rarest first, as far as its steps go."""
    holding = holders.sizes()
    by_rarity = np.argsort(holding, kind="stable")[np.count_nonzero(holding == 1) :].astype(np.int32)
    ranked = holders.take(by_rarity).transposed(count)
    term, text = by_rarity[ranked.column], owners(ranked.start)
    steps_so_far = np.concatenate([[0], np.cumsum(holding[term], dtype=np.int64)])
    steps = steps_so_far[1:] - steps_so_far[ranked.start[text]]
    idf = np.log2(1 + count / holding).astype(np.float32)
    return TermMatrix(idf[term], term, ranked.start).where(
        steps <= TUNED.partners.steps + TUNED.partners.steps_a_trigram * ranked.sizes()[text]
    )
