"""Which fragments copy an edited chapter, so that a group can name the chapter that it continues."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import packed, unpacked
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from searcher.corpus import Corpus
from searcher.evidence.score import STRONG, Evidence
from searcher.results import Flag, Hit
from searcher.search import sweeping
from searcher.search.identifying import identify
from searcher.search.settings import Settings

LEAST_BITS = 2 * STRONG
MOST_CHAPTERS = 3

Placed = dict[str, dict[str, float]]
"""By fragment and chapter: the bits."""


class _Stored(NamedTuple):
    json: NDArray[np.uint8]


def placements(corpus: Corpus, progress: Progress = silent) -> Placed:
    """The sure hits of all chapters, other than excerpts. Only changed fragments are looked at again."""
    backend, index = corpus.backend, corpus.backend.index
    chapters, changed = backend.documents.chapter_ids(), index.changed_ids()

    def stored(hits: list[Hit]) -> _Stored:
        placed: Placed = {}
        for hit in hits:
            if hit.score >= LEAST_BITS and Flag.EXCERPT not in hit.flags:
                placed.setdefault(hit.fragment, {})[hit.chapter] = hit.score
        return _Stored(packed(placed))

    def swept(_: object) -> _Stored:
        hits: list[Hit] = []
        every = sweeping.sweep(corpus, backend.documents.chapters(chapters), Settings(min_bits=LEAST_BITS))
        for done, one in enumerate(every, 1):
            hits += one.queue
            progress("Sweeping", done, len(chapters))
        return stored(hits)

    def identified(_: object) -> _Stored:
        fragments = backend.documents.fragments(sorted(changed))
        return stored(
            [hit for f in fragments for hit in identify(corpus, f, Evidence(), Filter(), MOST_CHAPTERS)]
        )

    edition = backend.cache.version("chapter")
    earlier = index.shared("placements", (edition, index.background_version()), _Stored, swept)
    recent = index.shared("new-placements", (edition, backend.cache.version("fragment")), _Stored, identified)
    kept = {id: own for id, own in unpacked(earlier.json, Placed).items() if id not in changed}
    return kept | unpacked(recent.json, Placed)
