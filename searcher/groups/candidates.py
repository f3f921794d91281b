"""For every fragment at once: the others that share most of its rare trigrams."""

import numpy as np

from indexer.arrays.lattice import Lattice, held_runs
from indexer.arrays.postings import postings
from indexer.arrays.ragged import Flags, Ints, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.core.parameters import TUNED


def candidates(texts: Lattice, machine_read: Flags) -> tuple[Ints, Ints]:
    """Each text, once for each of its partners, and those partners.

    Transliterations choose among themselves, so that no number of machine readings can crowd them out.
    A reading chooses among both kinds, and gets fewer partners as the readings become more.
    """
    tuned, transliterated = TUNED.partners, ~machine_read
    holders = TermMatrix.of_postings(postings(*held_runs(texts, 3, 3)))
    few = tuned.few_readings / (tuned.few_readings + np.count_nonzero(machine_read))

    def for_a_reading(fewest: int) -> int:
        return round(fewest + (tuned.each - fewest) * few)

    found = [
        _partners(holders, transliterated, transliterated, tuned.each),
        _partners(holders, machine_read, transliterated, for_a_reading(tuned.fewest_transliterations)),
        _partners(holders, machine_read, machine_read, for_a_reading(tuned.fewest_readings)),
    ]
    own, partners = map(np.concatenate, zip(*found, strict=True))
    return own, partners


def _partners(holders: TermMatrix, asking: Flags, offered: Flags, most: int) -> tuple[Ints, Ints]:
    """For each text that is `asking`, at `most` so many of the `offered` ones."""
    queries = np.flatnonzero(asking).astype(np.int32)
    if not (len(queries) and offered.any()):
        return queries[:0], queries[:0]
    of_offered = holders if offered.all() else holders.where(offered[holders.column])
    of_asking = holders if asking.all() else holders.where(asking[holders.column])
    damping = (np.bincount(of_offered.column, minlength=len(offered)) + 10.0) ** -TUNED.partners.damping
    # Where the texts choose among themselves, a trigram's only holder is the one that asks.
    least = 1 + int((asking & offered).any())
    rare = _rare_trigrams(of_asking, of_offered.sizes(), least, offered).take(queries)
    partners = top_neighbours(rare, queries, of_offered, damping.astype(np.float32), most).text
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
