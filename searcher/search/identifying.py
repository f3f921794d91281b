"""One fragment against every chapter, or against one."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays.lattice import flatten, runs
from indexer.arrays.postings import places
from indexer.arrays.ragged import Flags, Ints, Keys, members
from indexer.backends.base import best_of
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Document, Fragment
from searcher.alignment.aligner import Aligner
from searcher.alignment.traceback import line_matches
from searcher.corpus import Corpus
from searcher.evidence.score import ScoringBatch, best_pairs
from searcher.overlap import Overlap
from searcher.profile.build import ChapterIndex
from searcher.results import Alignment, Flag, Hit, Queue, WhyEmpty, ranked
from searcher.search.scoring import Compared, ScoredBatch, hits_of, nothing_found, score_batch
from searcher.search.settings import Score


def bigrams(fragment: Fragment) -> Keys:
    return runs(flatten([fragment]), 2)[1].keys


def identify(
    corpus: Corpus, fragment: Fragment, score: Score, only: Filter, top: int, instead: Sequence[Chapter] = ()
) -> Queue[Hit]:
    """The chapters in `instead` take the place of the stored ones with their ids."""
    ids, pairs = corpus.backend.documents.chapter_ids(), bigrams(fragment)
    among = only.chapters(ids)
    amended = [chapter for chapter in instead if among[ids.index(chapter.id)]]
    stored = among.copy()
    stored[[ids.index(chapter.id) for chapter in amended]] = False
    if isinstance(score, Overlap):
        hits = overlap_with_chapters(corpus, fragment, score, stored, top)
        others = [overlap_hit(corpus, fragment, chapter, score, query=fragment) for chapter in amended]
        others = [hit for hit in others if hit.score > 0]
    else:
        sharing = _sharing(corpus.inputs.collated(), pairs)
        hits = _evidence(corpus, fragment, sharing[stored[sharing]], top)
        others = _one_by_one(corpus, fragment, pairs, amended, top) if amended else []
    why = nothing_found("chapter", among) if len(pairs) else WhyEmpty.TOO_DAMAGED
    queue = Queue(fragment.id, rows=ranked(hits + others)[:top] if others else hits, why_empty=why)
    return queue


def _sharing(chapters: ChapterIndex, keys: Keys) -> Ints:
    terms = places(chapters.holders.terms, keys)
    return np.unique(chapters.holders.items[members(chapters.holders.start, terms[terms >= 0])[0]])


def overlap_hit(corpus: Corpus, fragment: Fragment, chapter: Chapter, score: Overlap, query: Document) -> Hit:
    """The row of one pair, of which `query` is one."""
    other = chapter if query is fragment else fragment
    return Hit(
        chapter.id,
        fragment.id,
        1,
        score.between(corpus.backend, other, query),
        flags=(Flag.MACHINE_READ,) * fragment.machine_read,
        shingles=score.shared(query, [other])[0] if score.shingles else None,
    )


def overlap_with_chapters(
    corpus: Corpus, query: Document, score: Overlap, among: Flags, top: int
) -> list[Hit]:
    best, ids = (
        best_of(score.with_chapters(corpus.backend, query), among, top),
        corpus.backend.documents.chapter_ids(),
    )
    flags = (Flag.MACHINE_READ,) * (isinstance(query, Fragment) and query.machine_read)
    rows = enumerate(zip(best.ordinals.tolist(), best.scores.tolist(), strict=True), 1)
    hits = [Hit(ids[ordinal], query.id, rank, value, flags=flags) for rank, (ordinal, value) in rows]
    if score.shingles:
        shared = score.shared(query, corpus.backend.documents.chapters(hit.chapter for hit in hits))
        for hit, shingles in zip(hits, shared, strict=True):
            hit.shingles = shingles
    return hits


def _evidence(corpus: Corpus, fragment: Fragment, ordinals: Ints, top: int) -> list[Hit]:
    (fragments, text), every, ids = (
        corpus.inputs.weighted(fragment),
        corpus.inputs.collated(),
        corpus.backend.documents.chapter_ids(),
    )
    result = score_batch(
        ScoringBatch(
            fragments,
            text.repeat(len(ordinals)),
            every,
            ordinals,
            every,
            ordinals,
            corpus.inputs.uncertainty(),
        ),
        top,
    )
    chapters = list(
        corpus.backend.documents.chapters(ids[ordinal] for ordinal in ordinals[result.scored.pair])
    )
    return _hits(corpus, result, fragment, chapters)


def _one_by_one(
    corpus: Corpus, fragment: Fragment, pairs: Keys, chapters: list[Chapter], top: int
) -> list[Hit]:
    """Chapters that are collated apart from the stored ones. Only the best are traced to their lines."""
    patch, scored = corpus.inputs.weighted(fragment), []
    for target in map(corpus.inputs.target, chapters):
        if (places(target.collated.holders.terms, pairs) >= 0).any():
            batch = corpus.inputs.batch(target, *patch)
            scored.append((best_pairs(batch, 1), batch, target))
    scored.sort(key=lambda one: (-one[0].bits[0], one[2].ordinal))
    return [
        _hits(corpus, ScoredBatch(batch, best, line_matches(batch, best)), fragment, [target.chapter])[0]
        for best, batch, target in scored[:top]
    ]


def _hits(corpus: Corpus, result: ScoredBatch, fragment: Fragment, chapters: list[Chapter]) -> list[Hit]:
    pairs = [Compared(chapter, fragment.id, fragment, fragment.machine_read) for chapter in chapters]
    return hits_of(corpus, result, pairs)


def align(corpus: Corpus, fragment: Fragment, chapter: Chapter) -> Alignment:
    """A fragment beside a chapter's manuscripts, sign by sign."""
    batch = corpus.inputs.batch(corpus.inputs.target(chapter), *corpus.inputs.weighted(fragment))
    result = score_batch(batch, 1)
    (hit,) = _hits(corpus, result, fragment, [chapter])
    return Alignment(
        hit, fragment, chapter, Aligner(result.batch, result.matched, chapter).lines(0, fragment)
    )
