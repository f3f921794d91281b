"""One fragment against every chapter, or against one."""

from collections.abc import Sequence

import numpy as np

from indexer.backend import best_of
from indexer.catalogue import Filter
from indexer.compiled import Flags, Ints, Keys, members
from indexer.documents import Chapter, Document, Fragment
from indexer.keys import places
from indexer.lattice import flatten, runs
from searcher.alignment import Aligner
from searcher.corpus import Corpus
from searcher.evidence import Contest, best_pairs, confidence
from searcher.hits import Alignment, Hit, Queue, ranked
from searcher.overlap import Overlap
from searcher.profiles import Collated
from searcher.ranges import ranges
from searcher.sweeping import MACHINE_READ, Result, Score, nothing_found, run
from searcher.witnesses import meetings

TOO_DAMAGED = "too damaged to compare: it has no two legible signs in a row"


def bigrams(fragment: Fragment) -> Keys:
    return runs(flatten([fragment]), 2)[1].keys


def identify(
    corpus: Corpus, fragment: Fragment, score: Score, only: Filter, top: int, instead: Sequence[Chapter] = ()
) -> Queue[Hit]:
    """The chapters in `instead` take the place of the stored ones with their ids."""
    ids, pairs = corpus.backend.chapter_ids(), bigrams(fragment)
    among = only.chapters(ids)
    amended = [chapter for chapter in instead if among[ids.index(chapter.id)]]
    stored = among.copy()
    stored[[ids.index(chapter.id) for chapter in amended]] = False
    if isinstance(score, Overlap):
        hits = overlap_with_chapters(corpus, fragment, score, stored, top)
        others = [overlap_hit(corpus, fragment, chapter, score, query=fragment) for chapter in amended]
        others = [hit for hit in others if hit.score > 0]
    else:
        sharing = _sharing(corpus.collated(), pairs)
        hits = _evidence(corpus, fragment, sharing[stored[sharing]], top)
        others = _one_by_one(corpus, fragment, pairs, amended, top) if amended else []
    queue = Queue(fragment.id, rows=ranked(hits + others)[:top] if others else hits)
    for hit in queue:
        hit.flags = (MACHINE_READ,) * fragment.machine_read
    if not queue:
        queue.notes.append(nothing_found("chapter", among) if len(pairs) else TOO_DAMAGED)
    return queue


def _sharing(chapters: Collated, keys: Keys) -> Ints:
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
        flags=(MACHINE_READ,) * fragment.machine_read,
        shingles=score.shared(query, [other])[0] if score.shingles else None,
    )


def overlap_with_chapters(
    corpus: Corpus, query: Document, score: Overlap, among: Flags, top: int
) -> list[Hit]:
    best, ids = best_of(score.with_chapters(corpus.backend, query), among, top), corpus.backend.chapter_ids()
    rows = enumerate(zip(best.ordinals.tolist(), best.scores.tolist(), strict=True), 1)
    hits = [Hit(ids[ordinal], query.id, rank, value) for rank, (ordinal, value) in rows]
    if score.shingles:
        shared = score.shared(query, corpus.backend.chapters(hit.chapter for hit in hits))
        for hit, shingles in zip(hits, shared, strict=True):
            hit.shingles = shingles
    return hits


def _evidence(corpus: Corpus, fragment: Fragment, ordinals: Ints, top: int) -> list[Hit]:
    (patches, text), every, ids = corpus.patch(fragment), corpus.collated(), corpus.backend.chapter_ids()
    result = run(
        Contest(patches, text.repeat(len(ordinals)), every, ordinals, every, ordinals, corpus.doubt()), top
    )
    chapters = list(corpus.backend.chapters(ids[ordinal] for ordinal in ordinals[result.scored.pair]))
    return _hits(corpus, result, fragment, chapters)


def _one_by_one(
    corpus: Corpus, fragment: Fragment, pairs: Keys, chapters: list[Chapter], top: int
) -> list[Hit]:
    """Chapters that are collated apart from the stored ones. Only the best are traced to their lines."""
    patch, scored = corpus.patch(fragment), []
    for target in map(corpus.target, chapters):
        if (places(target.collated.holders.terms, pairs) >= 0).any():
            contest = corpus.contest(target, *patch)
            scored.append((best_pairs(contest, 1), contest, target))
    scored.sort(key=lambda one: (-one[0].bits[0], one[2].ordinal))
    return [
        _hits(corpus, Result(contest, best, meetings(contest, best)), fragment, [target.chapter])[0]
        for best, contest, target in scored[:top]
    ]


def _hits(corpus: Corpus, result: Result, fragment: Fragment, chapters: list[Chapter]) -> list[Hit]:
    size, rivals = len(corpus.backend.catalogue().legible), [*corpus.backend.chapter_ids(), ""]
    where = ranges(result.met, ((fragment, chapter.manuscripts) for chapter in chapters))
    rows = zip(chapters, result.scored.bits.tolist(), where, result.scored.rival.tolist(), strict=True)
    flags = (MACHINE_READ,) * fragment.machine_read
    return [
        Hit(chapter.id, fragment.id, rank, bits, confidence(bits, size), *lines, rivals[rival], flags)
        for rank, (chapter, bits, lines, rival) in enumerate(rows, 1)
    ]


def align(corpus: Corpus, fragment: Fragment, other: Document) -> Alignment:
    target = corpus.target(other)
    chapter = target.chapter
    weighed = (
        corpus.patches_beside(other, [fragment]) if isinstance(other, Fragment) else corpus.patch(fragment)
    )
    result = run(corpus.contest(target, *weighed), 1)
    (hit,) = _hits(corpus, result, fragment, [chapter])
    return Alignment(hit, fragment, chapter, Aligner(result.contest, result.met, chapter).lines(0, fragment))
