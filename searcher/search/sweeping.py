"""One chapter against every fragment."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import CORES
from indexer.arrays.ragged import Flags, Ints
from indexer.core.parameters import TUNED
from indexer.text.documents import Chapter, Document
from searcher.alignment.aligner import Aligner
from searcher.corpus import Corpus
from searcher.evidence import prefilter
from searcher.evidence.score import Evidence
from searcher.overlap import Overlap
from searcher.profile.build import QueryProfile
from searcher.results import Alignment, Flag, Hit, Queue
from searcher.search.scoring import Compared, ScoredBatch, hits_of, nothing_found, score_batch
from searcher.search.settings import OVERLAP_TOP, Settings


def candidates(
    corpus: Corpus, target: QueryProfile, score: Evidence, among: Flags, top: int, spare: int = 0
) -> Ints:
    """The fragments worth aligning, in the order that breaks ties."""
    index, tuned = corpus.backend.index, TUNED.prefilter
    keys, weights = prefilter.terms(target.collated, target.place, index.background())
    usual = prefilter.how_many(target.collated, target.place, len(among))
    count = len(among) if score.exhaustive else max(usual, 2 * top) + spare
    chosen = index.top_candidates(keys, weights, among, count).ordinals
    # An excerpt is lost in the sum over a long tablet, unless only the rarest terms count.
    long, rare = among & (index.catalogue().legible >= tuned.long_tablet), weights > tuned.rare
    long[chosen] = False
    if len(chosen) == count and long.any() and rare.any():
        more = index.top_candidates(keys[rare], weights[rare] - tuned.rare, long, int(tuned.excerpts * usual))
        chosen = np.concatenate([chosen, more.ordinals])
    return np.sort(chosen)


def evidence_hits(corpus: Corpus, result: ScoredBatch, chapter: Chapter, ordinals: Ints) -> list[Hit]:
    """The rows of a batch of these stored fragments for one chapter."""
    index, found = corpus.backend.index, ordinals[result.scored.pair]
    every, machine_read = index.fragment_ids(), index.catalogue().machine_read[found].tolist()
    ids = [every[ordinal] for ordinal in found.tolist()]
    matching = (ids[hit] for hit in np.flatnonzero(np.diff(result.matched.start)))
    texts = {fragment.id: fragment for fragment in corpus.backend.documents.fragments(matching)}
    pairs = [Compared(chapter, id, texts.get(id), read) for id, read in zip(ids, machine_read, strict=True)]
    return hits_of(corpus, result, pairs)


def overlap_hits(corpus: Corpus, query: Document, score: Overlap, among: Flags, top: int) -> list[Hit]:
    backend = corpus.backend
    best, ids = (
        backend.index.top_overlap(score.query(backend, query), among, top),
        backend.index.fragment_ids(),
    )
    rows = zip(best.ordinals.tolist(), best.scores.tolist(), _flags(corpus, best.ordinals), strict=True)
    hits = [Hit(query.id, ids[n], rank, value, flags=flags) for rank, (n, value, flags) in enumerate(rows, 1)]
    if score.shingles:
        shared = score.shared(query, backend.documents.fragments(hit.fragment for hit in hits))
        for hit, shingles in zip(hits, shared, strict=True):
            hit.shingles = shingles
    return hits


def _flags(corpus: Corpus, ordinals: Ints) -> list[tuple[str, ...]]:
    return [
        (Flag.MACHINE_READ,) * flag
        for flag in corpus.backend.index.catalogue().machine_read[ordinals].tolist()
    ]


class Swept(NamedTuple):
    chapter: Chapter
    queue: Queue[Hit]
    alignments: Callable[[list[Hit]], list[Alignment]]
    """Spells out some of the queue's hits, sign by sign."""


def sweep(
    corpus: Corpus,
    chapters: Iterable[Chapter],
    settings: Settings,
    spare: Callable[[Chapter], Iterable[str]] = lambda chapter: (),
) -> Iterator[Swept]:
    """Each chapter's queue, long enough for the settings once its `spare` fragments are taken out."""
    backend, ordinal_of = corpus.backend, corpus.backend.index.fragment_ordinals()
    score, among = (
        settings.score,
        settings.only.fragments(backend.index.catalogue(), backend.index.fragment_ids()),
    )

    def spare_ordinals(chapter: Chapter) -> list[int]:
        return [ordinal_of[id] for id in spare(chapter) if id in ordinal_of]

    if isinstance(score, Overlap):
        for chapter in chapters:
            hits = overlap_hits(
                corpus, chapter, score, among, (settings.top or OVERLAP_TOP) + len(spare_ordinals(chapter))
            )
            yield Swept(chapter, _queue(chapter, hits, among), partial(_aligned_afresh, corpus, chapter))
        return

    def finished(chapter: Chapter, ordinals: Ints, running: Future[ScoredBatch]) -> Swept:
        result = running.result()
        queue = _queue(chapter, evidence_hits(corpus, result, chapter, ordinals), among)
        return Swept(chapter, queue, partial(_alignments, corpus, chapter, result, ordinals))

    # A queue that ends by bits gets one more row, which tells of the rest.
    top, all_from = (settings.top, math.inf) if settings.top else (1, settings.least(len(among)))
    waiting: deque[tuple[Chapter, Ints, Future[ScoredBatch]]] = deque()
    with ThreadPoolExecutor(CORES) as pool:
        for chapter in chapters:
            target, extra = corpus.inputs.target(chapter), spare_ordinals(chapter)
            ordinals = candidates(corpus, target, score, among, top, len(extra))
            batch = corpus.inputs.batch(target, *backend.index.weighted(ordinals))
            count = top + int(np.isin(ordinals, extra).sum())
            waiting.append((chapter, ordinals, pool.submit(score_batch, batch, count, all_from)))
            if len(waiting) > 3 * CORES:
                yield finished(*waiting.popleft())
        while waiting:
            yield finished(*waiting.popleft())


def _batch_of(corpus: Corpus, chapter: Chapter, ids: Iterable[str]) -> tuple[ScoredBatch, Ints]:
    """Just these stored fragments for a chapter, and their ordinals."""
    ordinal_of = corpus.backend.index.fragment_ordinals()
    ordinals = np.array(sorted(ordinal_of[id] for id in ids), np.int32)
    batch = corpus.inputs.batch(corpus.inputs.target(chapter), *corpus.backend.index.weighted(ordinals))
    return score_batch(batch, len(ordinals)), ordinals


def align_stored(corpus: Corpus, chapter: Chapter, ids: Iterable[str]) -> list[Alignment]:
    """These fragments beside a chapter, best first."""
    result, ordinals = _batch_of(corpus, chapter, ids)
    return _alignments(corpus, chapter, result, ordinals, evidence_hits(corpus, result, chapter, ordinals))


def _aligned_afresh(corpus: Corpus, chapter: Chapter, hits: list[Hit]) -> list[Alignment]:
    """Overlap has no alignment of its own."""
    ids = [hit.fragment for hit in hits]
    return _alignments(corpus, chapter, *_batch_of(corpus, chapter, ids), hits) if hits else []


def _alignments(
    corpus: Corpus, chapter: Chapter, result: ScoredBatch, ordinals: Ints, hits: list[Hit]
) -> list[Alignment]:
    aligner, ids = Aligner(result.batch, result.matched, chapter), corpus.backend.index.fragment_ids()
    place = {ids[ordinal]: n for n, ordinal in enumerate(ordinals[result.scored.pair].tolist())}
    fragments = corpus.backend.documents.fragments(hit.fragment for hit in hits)
    return [
        Alignment(hit, fragment, chapter, aligner.lines(place[hit.fragment], fragment))
        for hit, fragment in zip(hits, fragments, strict=True)
    ]


def _queue(chapter: Chapter, hits: list[Hit], among: Flags) -> Queue[Hit]:
    return Queue(chapter.id, chapter.name, hits, why_empty=nothing_found("fragment", among))
