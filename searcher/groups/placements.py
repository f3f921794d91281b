"""Where the fragments land on the edited chapters, as derived data for groups and joins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import packed, unpacked
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.evidence.score import STRONG, Evidence
from searcher.results import Flag, Hit
from searcher.search import sweeping
from searcher.search.identifying import identify
from searcher.search.settings import Settings

LEAST_BITS, SURE_BITS = 2.0, 2 * STRONG
MOST_CHAPTERS = 3

Placed = dict[str, dict[str, float]]
"""By fragment and chapter: the bits."""


class _Stored(NamedTuple):
    json: NDArray[np.uint8]


def best_chapters(corpus: Corpus, fragment: Fragment) -> list[Hit]:
    """One fragment's hits on the chapters."""
    found = identify(corpus, fragment, Evidence(), Filter(), MOST_CHAPTERS)
    return [hit for hit in found if hit.score >= LEAST_BITS]


def chapter_hits(corpus: Corpus, progress: Progress) -> list[Hit]:
    """The hits of all chapters. After a small change, only the changed fragments are looked at again."""
    backend, index = corpus.backend, corpus.backend.index
    chapters, changed = backend.documents.chapter_ids(), index.changed_ids()

    def swept(_: object) -> _Stored:
        hits: list[Hit] = []
        every = sweeping.sweep(corpus, backend.documents.chapters(chapters), Settings(min_bits=LEAST_BITS))
        for done, one in enumerate(every, 1):
            hits += (hit for hit in one.queue if hit.score >= LEAST_BITS)
            progress("Sweeping", done, len(chapters))
        return _Stored(packed(hits))

    def identified(_: object) -> _Stored:
        fragments = list(backend.documents.fragments(sorted(changed)))
        return _Stored(packed([hit for fragment in fragments for hit in best_chapters(corpus, fragment)]))

    edition, ordinals = backend.cache.version("chapter"), index.fragment_ordinals()
    earlier = index.shared("placements", (edition, index.background_version()), _Stored, swept)
    recent = index.shared("new-placements", (edition, backend.cache.version("fragment")), _Stored, identified)
    kept = (hit for hit in unpacked(earlier.json, list[Hit]) if hit.fragment not in changed)
    return [hit for hit in kept if hit.fragment in ordinals] + unpacked(recent.json, list[Hit])


def placements(corpus: Corpus, progress: Progress) -> Placed:
    """The sure hits of all chapters, other than excerpts."""
    placed: Placed = {}
    for hit in chapter_hits(corpus, progress):
        if hit.score >= SURE_BITS and Flag.EXCERPT not in hit.flags:
            placed.setdefault(hit.fragment, {})[hit.chapter] = hit.score
    return placed
