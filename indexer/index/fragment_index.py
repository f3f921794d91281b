"""All that is derived from the fragments, whatever the chapters are, in two segments.

The main segment has the fragments as they were when it was built. The small one has those that were added
or changed since, and names those that are gone. A fragment's place in its segment is its slot.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, Lattice, flatten, held_runs, indexed
from indexer.arrays.postings import Postings
from indexer.arrays.ragged import Floats, Keys, offsets
from indexer.background import counts
from indexer.background.counts import Counts, RunCounts
from indexer.background.weighted_fragments import WeightedFragments, weigh_fragments
from indexer.core.parameters import TUNED
from indexer.index import changes, phrases, shingles
from indexer.index.catalogue import Catalogue, catalogue_of, entry
from indexer.index.changes import Changes
from indexer.index.shingles import Stream
from indexer.text.documents import Fragment


class Terms(NamedTuple):
    """What a segment's fragments are looked up by."""

    prefilter: Postings
    """The fragments that have a bigram or trigram within a line."""
    damping: Floats
    """What a fragment's sum of term weights is divided by: its terms, or the long ones would crowd out the
    chips; but somewhat fewer for a long one, which may copy only a passage."""
    phrases: Postings
    stream: Stream


class MainSegment(NamedTuple):
    catalogue: Catalogue
    background: RunCounts
    once: Keys
    weighted: WeightedFragments
    terms: Terms


class SmallSegment(NamedTuple):
    changes: Changes
    texts: Lattice
    terms: Terms


def _read(fragments: Iterable[Fragment]) -> tuple[Catalogue, Lattice, Terms]:
    """Index fragments one at a time: as Python's objects, a photo's reading takes many times the room."""
    entries, uncertain, tokens = [], [], shingles.StreamWriter()

    def noted() -> Iterator[Fragment]:
        for fragment in fragments:
            entries.append(entry(fragment))
            uncertain.append(phrases.uncertain_lines(fragment))
            tokens.add(fragment)
            yield fragment

    texts = flatten(noted())
    catalogue = catalogue_of(entries, np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.text_start()]))
    holders = indexed(texts, lambda first, part: held_runs(part, 2, 3))
    sizes = holders.sizes(len(entries))
    relief = (1 + sizes / TUNED.indexing.long_fragment) ** TUNED.indexing.long_relief
    damping = ((sizes + 1) / relief).astype(np.float32)
    return catalogue, texts, Terms(holders, damping, phrases.supplement(texts, uncertain), tokens.stream())


def main_segment(fragments: Iterable[Fragment]) -> MainSegment:
    """Index fragments, which come in the order of their ids, and learn the background from them."""
    catalogue, texts, terms = _read(fragments)
    learnt, once = counts.count(texts, catalogue.counted)
    weighted = weigh_fragments(texts, Counts(learnt), catalogue.counted)
    return MainSegment(catalogue, learnt, once, weighted, terms)


def small_segment(main: MainSegment, changed: Sequence[str], fragments: Iterable[Fragment]) -> SmallSegment:
    """Index what has changed since `main`: the ids, and those fragments that still exist, both in order."""
    catalogue, texts, terms = _read(fragments)
    gone, place = changes.located(main.catalogue, changed, catalogue)
    added = texts.take(np.flatnonzero(catalogue.counted))
    removed = main.weighted.texts.take(gone[main.catalogue.counted[gone]])
    recounted = counts.recounted(main.background, main.once, added, removed)
    return SmallSegment(Changes(gone, catalogue, place, recounted), texts, terms)
