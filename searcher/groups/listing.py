"""`similar --all`: the stored pairs as a queue for each fragment."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np

from indexer.arrays.ragged import Flags
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.progress import Progress
from searcher.corpus import Corpus
from searcher.evidence.pair_score import together
from searcher.groups.all_pairs import AllPairs, all_pairs
from searcher.results import Flag, Hit, Queue
from searcher.review.flags import not_tablets, pair_marks
from searcher.review.listing import listed_rows
from searcher.search.duplicates import hits
from searcher.search.evidence import Evidence
from searcher.search.settings import Settings

ROWS_AT_ONCE = 20_000


def queues(corpus: Corpus, settings: Settings, progress: Progress) -> Iterator[Queue]:
    """A queue for each fragment that has a row to list. A filter narrows both sides."""
    if settings.score != Evidence():
        raise InputError(
            "all pairs are compared only by evidence, with the prefilter",
            Hint(
                "Choose no other score, or name the fragments.",
                terminal="Leave out --score and --exhaustive, or name the fragments.",
                python="Leave out `score`, or call similar() for each fragment.",
            ),
        )
    backend, ids = corpus.backend, corpus.backend.index.fragment_ids()
    among, found = settings.only.fragments(backend.index.catalogue(), ids), all_pairs(corpus, progress)
    pairs = found.pairs
    chosen = among[pairs.one] & among[pairs.other] & (pairs.bits >= settings.least(len(ids)))
    no_tablets = {} if settings.include_hidden else not_tablets(backend).hidden
    for id, rows in groupby(matches(corpus, _both_ways(found, chosen)), attrgetter("query")):
        queue = listed_rows(Queue(id, rows=rows), pair_marks(backend, id), settings, len(ids))
        if (queue or queue.hidden) and id not in no_tablets:
            yield queue


def _both_ways(found: AllPairs, chosen: Flags) -> AllPairs:
    """Each chosen pair under either fragment, in the order of the queues."""
    some = found.take(chosen)
    pairs = together([some.pairs, some.pairs.turned()])
    return AllPairs(pairs, np.tile(some.same_tablet, 2)).take(
        np.lexsort((pairs.one, -pairs.bits, pairs.other))
    )


def matches(corpus: Corpus, found: AllPairs) -> Iterator[Hit]:
    """A row for each pair, whose query is its `other` fragment."""
    documents, ids = corpus.backend.documents, corpus.backend.index.fragment_ids()
    for first in range(0, len(found.same_tablet), ROWS_AT_ONCE):
        pairs, same = found.take(np.arange(first, min(first + ROWS_AT_ONCE, len(found.same_tablet))))
        needed = np.union1d(pairs.one, pairs.other).tolist()
        read = dict(zip(needed, documents.brief_fragments(ids[ordinal] for ordinal in needed), strict=True))
        queries, others = ([read[ordinal] for ordinal in side.tolist()] for side in (pairs.other, pairs.one))
        for hit, twin in zip(hits(pairs, queries, others, len(ids)), same.tolist(), strict=True):
            if twin:
                hit.flags += (Flag.SAME_TABLET,)
            yield hit
