"""A query as a piece of a larger tablet.

Scored as a copy of the piece, such a tablet pays for every sign that the piece lacks and is lost among the
scraps. So the likeliest larger tablets are also scored the other way round, as if the query copied them.
"""

from dataclasses import replace

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Flags
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.evidence import prefilter
from searcher.profile.build import QueryProfile
from searcher.results import Flag, Hit
from searcher.search.identifying import align

TABLETS = 12
LARGER = 2
"""A larger tablet has so many times the query's legible signs."""


def larger_tablets(corpus: Corpus, query: Fragment, target: QueryProfile, among: Flags) -> list[Hit]:
    """Hits with evidence, each turned so that the query is its chapter."""
    backend, ids = corpus.backend, corpus.backend.index.fragment_ids()
    larger = backend.index.catalogue().legible >= LARGER * np.count_nonzero(flatten([query]).legible())
    keys, weights = prefilter.terms(target.collated, target.place, backend.index.background())
    # They are chosen before the filter, so that no score depends on it.
    chosen = backend.index.top_candidates(keys, weights, larger, TABLETS).ordinals
    tablets = list(backend.documents.fragments(ids[ordinal] for ordinal in chosen if among[ordinal]))
    return [
        replace(
            hit,
            chapter=query.id,
            fragment=tablet.id,
            chapter_lines=hit.fragment_lines,
            fragment_lines=hit.chapter_lines,
            flags=(Flag.MACHINE_READ,) * tablet.machine_read,
        )
        for tablet in tablets
        if (hit := align(corpus, query, tablet).hit).score > 0
    ]
