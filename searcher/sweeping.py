"""One chapter against every fragment."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from indexer.catalogue import Filter
from indexer.compiled import Flags, Ints
from indexer.documents import Chapter, Document
from searcher import prefilter
from searcher.alignment import Aligner
from searcher.corpus import Corpus, Target
from searcher.evidence import Contest, Evidence, Scored, best_pairs, confidence
from searcher.hits import Alignment, Hit, Queue
from searcher.overlap import Overlap
from searcher.ranges import ranges
from searcher.witnesses import Meetings, meetings

Score = Evidence | Overlap

MACHINE_READ = "machine-read"


class Result(NamedTuple):
    """A contest that has been run."""

    contest: Contest
    scored: Scored
    met: Meetings


def run(contest: Contest, top: int) -> Result:
    """It touches no back end, so several can run side by side."""
    scored = best_pairs(contest, top)
    return Result(contest, scored, meetings(contest, scored))


def candidates(corpus: Corpus, target: Target, score: Evidence, among: Flags, top: int) -> Ints:
    """The fragments worth aligning, in the order that breaks ties."""
    keys, weights = prefilter.terms(target.collated, target.index, corpus.backend.background())
    count = len(among) if score.exhaustive else max(prefilter.CANDIDATES, 2 * top)
    return np.sort(corpus.backend.top_candidates(keys, weights, among, count).ordinals)


def evidence_hits(corpus: Corpus, result: Result, chapter: Chapter, ordinals: Ints) -> list[Hit]:
    """The rows of a contest between these fragments for one chapter."""
    backend, scored = corpus.backend, result.scored
    fragment_ids, rivals = backend.fragment_ids(), [*backend.chapter_ids(), ""]
    found = ordinals[scored.pair]
    ids = [fragment_ids[ordinal] for ordinal in found.tolist()]
    aligned = {
        f.id: f for f in backend.fragments(ids[hit] for hit in np.flatnonzero(np.diff(result.met.start)))
    }
    where = ranges(result.met, ((aligned.get(id), chapter.manuscripts) for id in ids))
    rows = zip(ids, scored.bits.tolist(), where, scored.rival.tolist(), _flags(corpus, found), strict=True)
    return [
        Hit(chapter.id, id, rank, bits, confidence(bits, len(fragment_ids)), *lines, rivals[rival], flags)
        for rank, (id, bits, lines, rival, flags) in enumerate(rows, 1)
    ]


def overlap_hits(corpus: Corpus, query: Document, score: Overlap, among: Flags, top: int) -> list[Hit]:
    backend = corpus.backend
    best, ids = backend.top_overlap(score.query(backend, query), among, top), backend.fragment_ids()
    rows = zip(best.ordinals.tolist(), best.scores.tolist(), _flags(corpus, best.ordinals), strict=True)
    hits = [Hit(query.id, ids[n], rank, value, flags=flags) for rank, (n, value, flags) in enumerate(rows, 1)]
    if score.shingles:
        shared = score.shared(query, backend.fragments(hit.fragment for hit in hits))
        for hit, shingles in zip(hits, shared, strict=True):
            hit.shingles = shingles
    return hits


def _flags(corpus: Corpus, ordinals: Ints) -> list[tuple[str, ...]]:
    return [(MACHINE_READ,) * flag for flag in corpus.backend.catalogue().machine_read[ordinals].tolist()]


class Swept(NamedTuple):
    queue: Queue[Hit]
    alignments: Callable[[], list[Alignment]]
    """Spells out the queue's hits, sign by sign."""


def sweep(
    corpus: Corpus, chapters: Iterable[Chapter], score: Score, only: Filter, top: int
) -> Iterator[Swept]:
    backend = corpus.backend
    among = only.fragments(backend.catalogue(), backend.fragment_ids())
    if isinstance(score, Overlap):
        for chapter in chapters:
            yield Swept(_queue(chapter, overlap_hits(corpus, chapter, score, among, top), among), list)
        return

    def finished(chapter: Chapter, ordinals: Ints, running: Future[Result]) -> Swept:
        result = running.result()
        queue = _queue(chapter, evidence_hits(corpus, result, chapter, ordinals), among)
        return Swept(queue, lambda: alignments(corpus, result, chapter, queue))

    workers = os.cpu_count() or 1
    waiting: deque[tuple[Chapter, Ints, Future[Result]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for chapter in chapters:
            target = corpus.target(chapter)
            ordinals = candidates(corpus, target, score, among, top)
            contest = corpus.contest(target, *backend.patches(ordinals))
            waiting.append((chapter, ordinals, pool.submit(run, contest, top)))
            if len(waiting) > 3 * workers:
                yield finished(*waiting.popleft())
        while waiting:
            yield finished(*waiting.popleft())


def alignments(corpus: Corpus, result: Result, chapter: Chapter, hits: list[Hit]) -> list[Alignment]:
    aligner = Aligner(result.contest, result.met)
    fragments = corpus.backend.fragments(hit.fragment for hit in hits)
    return [
        Alignment(hit, fragment, chapter, aligner.lines(n, fragment, chapter))
        for n, (hit, fragment) in enumerate(zip(hits, fragments, strict=True))
    ]


def _queue(chapter: Chapter, hits: list[Hit], among: Flags) -> Queue[Hit]:
    queue = Queue(chapter.id, chapter.name, hits)
    if not hits:
        queue.notes.append(nothing_found("fragment", among))
    return queue


def nothing_found(what: str, among: Flags) -> str:
    if not len(among):
        return f"there are no {what}s to search: add some with `gabari fetch` or `gabari add --{what}s`"
    if not among.any():
        return f"the filters leave no {what}"
    return f"no {what} shares enough with it to be scored; that takes at least two signs in a row"
