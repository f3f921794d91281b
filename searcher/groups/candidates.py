"""For every fragment at once: the others that share most of its rare trigrams."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice, held_runs
from indexer.arrays.postings import postings
from indexer.arrays.ragged import Flags, Ints, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.core.parameters import TUNED


class _Kind(NamedTuple):
    """The transliterations, or the machine readings."""

    texts: Flags
    holders: TermMatrix
    """Those of them that hold each trigram."""


def candidates(texts: Lattice, machine_read: Flags) -> tuple[Ints, Ints]:
    """Each text, once for each of its partners, and those partners.

    Transliterations choose among themselves, so that no number of machine readings can crowd them out.
    A reading chooses among both kinds, and gets fewer partners as the readings become more.
    """
    tuned, holders = TUNED.partners, TermMatrix.of_postings(postings(*held_runs(texts, 3, 3)))
    transliterations, readings = (
        _Kind(own, holders.where(own[holders.column])) for own in (~machine_read, machine_read)
    )
    few = tuned.few_readings / (tuned.few_readings + np.count_nonzero(machine_read))

    def for_a_reading(fewest: int) -> int:
        return round(fewest + (tuned.each - fewest) * few)

    found = [
        _partners(transliterations, transliterations, tuned.each),
        _partners(readings, transliterations, for_a_reading(tuned.fewest_transliterations)),
        _partners(readings, readings, for_a_reading(tuned.fewest_readings)),
    ]
    own, partners = map(np.concatenate, zip(*found, strict=True))
    return own, partners


def _partners(asking: _Kind, offered: _Kind, most: int) -> tuple[Ints, Ints]:
    """For each text that is `asking`, at `most` so many of the `offered` ones."""
    queries = np.flatnonzero(asking.texts).astype(np.int32)
    if not (len(queries) and offered.texts.any()):
        return queries[:0], queries[:0]
    sizes = np.bincount(offered.holders.column, minlength=len(offered.texts))
    damping = (sizes + 10.0) ** -TUNED.partners.damping
    # Where the texts choose among themselves, a trigram's only holder is the one that asks.
    least = 2 if asking is offered else 1
    rare = _rare_trigrams(asking.holders, offered.holders.sizes(), least, offered.texts).take(queries)
    partners = top_neighbours(rare, queries, offered.holders, damping.astype(np.float32), most).text
    own, place = np.nonzero(partners >= 0)
    return queries[own], partners[own, place]


def _rare_trigrams(holders: TermMatrix, holding: Ints, least: int, offered: Flags) -> TermMatrix:
    """Each text's trigrams with their IDF, rarest first, as far as its steps go.

    `holding` says how many of the offered texts have each trigram. It takes at `least` so many.
    """
    by_rarity = np.argsort(holding, kind="stable")[np.count_nonzero(holding < least) :].astype(np.int32)
    ranked = holders.take(by_rarity).transposed(len(offered))
    term, text = by_rarity[ranked.column], owners(ranked.start)
    steps_so_far = np.concatenate([[0], np.cumsum(holding[term], dtype=np.int64)])
    steps = steps_so_far[1:] - steps_so_far[ranked.start[text]]
    idf = np.log2(1 + np.count_nonzero(offered) / np.maximum(1, holding)).astype(np.float32)
    return TermMatrix(idf[term], term, ranked.start).where(
        steps <= TUNED.partners.steps + TUNED.partners.steps_a_trigram * ranked.sizes()[text]
    )
