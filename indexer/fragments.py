"""All that is derived from the fragments for the evidence score, whatever the chapters are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer import background
from indexer.background import Counts
from indexer.catalogue import Catalogue, labels
from indexer.compiled import Floats, offsets, owners
from indexer.derived import packed
from indexer.documents import Fragment
from indexer.keys import Postings, postings
from indexer.lattice import FIRST_SIGN, flatten, runs
from indexer.patches import Patches, patches


class Prefilter(NamedTuple):
    holders: Postings
    """The fragments that have a bigram or trigram within a line."""
    damping: Floats
    """What a fragment's sum of term weights is divided by: its terms, or the long ones would crowd out the
    chips; but somewhat fewer for a long one, which may copy only a passage."""


class FragmentIndex(NamedTuple):
    catalogue: Catalogue
    background: Counts
    patches: Patches
    prefilter: Prefilter


def index_fragments(fragments: Sequence[Fragment]) -> FragmentIndex:
    texts = flatten(fragments)
    owner = owners(texts.text_start())
    machine_read = np.array([fragment.machine_read for fragment in fragments], bool)
    catalogue = Catalogue(
        packed([fragment.id for fragment in fragments]),
        np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.text_start()]),
        machine_read,
        labels([fragment.period for fragment in fragments]),
        labels([fragment.genre for fragment in fragments]),
    )
    # A machine's misreadings would teach the background what no scribe wrote.
    counts = background.count(texts.legible()[~machine_read[owner]])
    terms = runs(texts, 3)[1:]
    holders = postings(np.concatenate([t.keys for t in terms]), owner[np.concatenate([t.end for t in terms])])
    del terms, owner
    sizes = np.bincount(holders.items, minlength=len(fragments))
    damping = (sizes + 1) / (1 + sizes / 200) ** 0.25
    prefilter = Prefilter(holders, damping.astype(np.float32))
    return FragmentIndex(catalogue, counts, patches(texts, counts, ~machine_read), prefilter)
