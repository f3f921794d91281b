"""All that is derived from the fragments for the evidence score, whatever the chapters are."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, Lattice, flatten, runs
from indexer.arrays.postings import Postings, postings
from indexer.arrays.ragged import Floats, Ints, Keys, offsets, owners
from indexer.background import ngram_model
from indexer.background.ngram_model import Counts
from indexer.background.weighted_fragments import WeightedFragments, weigh_fragments
from indexer.index.catalogue import Catalogue, catalogue_of, entry
from indexer.text.documents import Fragment

POSITIONS_AT_ONCE = 1 << 18


class Prefilter(NamedTuple):
    holders: Postings
    """The fragments that have a bigram or trigram within a line."""
    damping: Floats
    """What a fragment's sum of term weights is divided by: its terms, or the long ones would crowd out the
    chips; but somewhat fewer for a long one, which may copy only a passage."""


class FragmentIndex(NamedTuple):
    catalogue: Catalogue
    background: Counts
    weighted: WeightedFragments
    prefilter: Prefilter


def _terms(texts: Lattice, owner: Ints) -> tuple[Keys, Ints]:
    """A part of the corpus at a time, to spare memory."""
    parts = (slice(start, start + POSITIONS_AT_ONCE) for start in range(0, len(owner) + 1, POSITIONS_AT_ONCE))
    found = [(terms.keys, owner[terms.end]) for part in parts for terms in runs(texts, 3, part)[1:]]
    return np.concatenate([keys for keys, _ in found]), np.concatenate([ordinals for _, ordinals in found])


def _read(fragments: Iterable[Fragment]) -> tuple[Lattice, Catalogue]:
    """One at a time: as Python's objects, a photo's reading takes many times the room of its arrays."""
    entries = []

    def noted() -> Iterator[Fragment]:
        for fragment in fragments:
            entries.append(entry(fragment))
            yield fragment

    texts = flatten(noted())
    return texts, catalogue_of(entries, np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.text_start()]))


def index_fragments(fragments: Iterable[Fragment]) -> FragmentIndex:
    texts, catalogue = _read(fragments)
    owner, machine_read = owners(texts.text_start()), catalogue.machine_read
    # A machine's misreadings would teach the background what no scribe wrote.
    counts = ngram_model.count(texts, ~machine_read)
    weighed = weigh_fragments(texts, counts, ~machine_read)
    holders = postings(*_terms(texts, owner))
    sizes = np.bincount(holders.items, minlength=len(machine_read))
    damping = (sizes + 1) / (1 + sizes / 200) ** 0.25
    prefilter = Prefilter(holders, damping.astype(np.float32))
    return FragmentIndex(catalogue, counts, weighed, prefilter)
