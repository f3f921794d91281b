"""Stock phrases and lists. The background makes the rest of a formula cheap, but not what opens each line."""

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.postings import distinct, extend, key_set, places
from indexer.arrays.ragged import Flags, Floats, Keys
from indexer.background import counts as counting
from indexer.background.counts import ORDER, Counts, size
from indexer.background.long_runs import long_runs
from indexer.background.openings import OPENING, openings
from indexer.core.parameters import Background

PHRASE = 6
"""The signs of a stock phrase."""


def stock(texts: Lattice, counts: Counts, own: Floats, uses: Floats, tuned: Background) -> Floats:
    """How much of each sign's surprise goes, because many other texts have its phrase or its list.

    `uses` are those of the longest run that ends at each position. `own` is, for each text, how many of
    those that were counted are itself or its copies.
    """
    # A phrase is used no more often than its rarest run, and each sign takes its commonest phrase.
    phrase = uses.copy()
    for back in range(1, PHRASE - ORDER + 1):
        np.minimum(phrase[back:], uses[:-back], out=phrase[back:])
    most = phrase.copy()
    for on in range(1, PHRASE):
        np.maximum(most[:-on], phrase[on:], out=most[:-on])
    pairs = openings(texts)
    listed = (counts.rows(pairs.keys)[:, counting.USES] - own[pairs.text]).astype(np.float32)
    for on in range(OPENING):
        np.maximum.at(most, pairs.start + on, listed)
    usual = tuned.stock_uses * max(1, size(counts) / tuned.stock_corpus) ** 0.5
    most = np.maximum(0, most - 1)
    discount: Floats = tuned.stock_discount * most**2 / (most**2 + usual**2)
    return discount


def long_run_bits(texts: Lattice, counts: Counts, own: Floats, tuned: Background) -> Floats:
    """The least that each sign is worth at the end of a long run. `own` is as for `stock`."""
    long, bits = long_runs(texts), np.zeros(len(texts.sign), np.float32)
    text = np.searchsorted(texts.text_start(), long.end, "right") - 1
    others = np.maximum(0, counting.uses(counts, long.keys) - own[text] - 1)
    # A text that repeats a run says nothing new by it.
    first = _are_first(extend(long.keys, text + 1))
    bits[long.end[first]] = tuned.long_run_bits / (1 + (others[first] / tuned.long_run_uses) ** 2)
    return bits


def _are_first(keys: Keys) -> Flags:
    """Whether no earlier key is the same. Few are repeated, and only those need the slower, stable sort."""
    first: Flags = places(key_set(distinct(keys, at_least=2)), keys) < 0
    repeated = np.flatnonzero(~first)
    first[repeated[np.unique(keys[repeated], return_index=True)[1]]] = True
    return first
