"""One chapter against every fragment."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np

from indexer.arrays.jit import CORES
from indexer.arrays.ragged import Flags, Ints
from indexer.core.parameters import TUNED
from indexer.text.documents import Chapter
from searcher.alignment.aligned_lines import Speller
from searcher.corpus import Corpus
from searcher.evidence import prefilter
from searcher.evidence.chapter_index import QueryProfile
from searcher.results import Alignment, Hit, Queue
from searcher.search.score import Cutoff, Spare, Swept
from searcher.search.scoring import Compared, ScoredBatch, alignment_of, hits_of, score_batch


def candidates(
    corpus: Corpus, target: QueryProfile, among: Flags, top: int, spare: int = 0, *, exhaustive: bool = False
) -> Ints:
    """The ordinals of the fragments worth aligning, among the flagged ones, in the order that breaks ties.

    They are enough for a queue of `top` rows, even if `spare` of them are hidden afterwards.
    """
    index, tuned = corpus.backend.index, TUNED.prefilter
    keys, weights = prefilter.terms(target.collated, target.place, index.background())
    usual = prefilter.how_many(target.collated, target.place, len(among))
    count = len(among) if exhaustive else max(usual, 2 * top) + spare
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
    texts = {fragment.id: fragment for fragment in corpus.backend.documents.brief_fragments(matching)}
    pairs = [Compared(chapter, id, texts.get(id), read) for id, read in zip(ids, machine_read, strict=True)]
    return hits_of(corpus, result, pairs)


def sweep(
    corpus: Corpus,
    chapters: Iterable[Chapter],
    among: Flags,
    cutoff: Cutoff,
    spare: Spare,
    *,
    exhaustive: bool,
) -> Iterator[Swept]:
    """Each chapter's queue, long enough for the cutoff once its `spare` fragments are taken out."""
    backend, ordinal_of = corpus.backend, corpus.backend.index.fragment_ordinals()

    def spare_ordinals(chapter: Chapter) -> list[int]:
        return [ordinal_of[id] for id in spare(chapter) if id in ordinal_of]

    def finished(chapter: Chapter, ordinals: Ints, running: Future[ScoredBatch]) -> Swept:
        result = running.result()
        queue = Queue(chapter.id, chapter.name, evidence_hits(corpus, result, chapter, ordinals))
        return Swept(chapter, queue, partial(_alignments, corpus, chapter, result, ordinals))

    # A queue that ends by bits gets one more row, which tells of the rest.
    top, all_from = (cutoff.top, math.inf) if cutoff.top else (1, cutoff.least)
    # While some chapters are aligned in threads, the next ones' candidates are fetched.
    waiting: deque[tuple[Chapter, Ints, Future[ScoredBatch]]] = deque()
    with ThreadPoolExecutor(CORES) as pool:
        for chapter in chapters:
            target, extra = corpus.inputs.target(chapter), spare_ordinals(chapter)
            ordinals = candidates(corpus, target, among, top, len(extra), exhaustive=exhaustive)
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


def _alignments(
    corpus: Corpus, chapter: Chapter, result: ScoredBatch, ordinals: Ints, hits: list[Hit]
) -> list[Alignment]:
    speller, ids = Speller(corpus.inputs.target(chapter)), corpus.backend.index.fragment_ids()
    place = {ids[ordinal]: n for n, ordinal in enumerate(ordinals[result.scored.pair].tolist())}
    fragments = corpus.backend.documents.fragments(hit.fragment for hit in hits)
    return [
        alignment_of(speller, result, place[hit.fragment], hit, fragment)
        for hit, fragment in zip(hits, fragments, strict=True)
    ]
