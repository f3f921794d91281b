"""Stock phrases and lists. The background makes the rest of a formula cheap, but not what opens each line."""

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Floats, Ints
from indexer.background import counts as counting
from indexer.background.counts import ORDER, Counts, size
from indexer.background.openings import OPENING, openings
from indexer.core.parameters import TUNED

PHRASE = 6


def stock(texts: Lattice, counts: Counts, own: Ints, uses: Ints) -> Floats:
    """How much of each sign's surprise goes, because many other texts have its phrase or its list.

    `uses` are those of the longest run that ends at each position. `own` is, for each text, how many of
    those that were counted are itself or its copies.
    """
    phrase = uses.astype(np.float32)
    for back in range(1, PHRASE - ORDER + 1):
        np.minimum(phrase[back:], uses[:-back], out=phrase[back:])
    most = phrase.copy()
    for on in range(1, PHRASE):
        np.maximum(most[:-on], phrase[on:], out=most[:-on])
    pairs = openings(texts)
    listed = (counts.rows(pairs.keys)[:, counting.USES] - own[pairs.text]).astype(np.float32)
    for on in range(OPENING):
        np.maximum.at(most, pairs.start + on, listed)
    tuned = TUNED.background
    usual = tuned.stock_uses * max(1, size(counts) / tuned.stock_corpus) ** 0.5
    return np.where(most > 1, tuned.stock_discount * most**2 / (most**2 + usual**2), 0)
