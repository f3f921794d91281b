"""Chains: a fragment that overlaps no manuscript, but duplicates a hit, may continue the chapter."""

from dataclasses import replace

from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter
from searcher.corpus import Corpus
from searcher.evidence.score import POSSIBLE, STRONG_PAIR, least_bits
from searcher.results import Flag, Hit, Queue
from searcher.review import reviewed_search
from searcher.review.flags import marks
from searcher.search.settings import Settings
from searcher.search.sweeping import align_stored

NO_BRIDGE = {Flag.EXCERPT, Flag.REJECTED, Flag.PARALLEL, Flag.NOT_A_TABLET}
"""The other lines of such a hit are not the chapter's."""


def chains(corpus: Corpus, chapter: Chapter, queue: Queue, only: Filter) -> list[Hit]:
    """The chains of a chapter's queue, best first. A row's `query` is the hit that connects it."""
    backend = corpus.backend
    bridges = [
        hit.fragment for hit in queue if hit.confidence == "strong" and NO_BRIDGE.isdisjoint(hit.flags)
    ]
    # Two steps can each go wrong, so the second has to be a sure one.
    settings = Settings(min_bits=STRONG_PAIR, only=only)
    rows = [
        row
        for bridge in list(backend.documents.fragments(bridges))
        for row in reviewed_search.similar(corpus, bridge, settings)
        if Flag.SAME_TABLET not in row.flags
    ]
    if not rows:
        return []
    best = {row.match: row for row in sorted(rows, key=lambda row: row.score)}
    unknown = best.keys() - marks(backend, chapter).hidden.keys() - {hit.fragment for hit in queue}
    least = least_bits(POSSIBLE, len(backend.index.fragment_ids()))
    found = align_stored(corpus, chapter, unknown) if unknown else []
    kept = sorted(
        (best[one.hit.fragment] for one in found if one.hit.score < least), key=lambda r: (-r.score, r.match)
    )
    return [replace(row, rank=rank) for rank, row in enumerate(kept, 1)]
