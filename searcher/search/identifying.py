"""One fragment against every chapter, or against one."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays.lattice import flatten, runs
from indexer.arrays.postings import places
from indexer.arrays.ragged import Flags, Ints, Keys, members
from indexer.text.documents import Chapter, Fragment
from searcher.alignment.aligned_lines import Speller
from searcher.alignment.traceback import line_matches
from searcher.corpus import Corpus
from searcher.evidence.chapter_index import ChapterIndex
from searcher.evidence.score import ScoringBatch, best_pairs
from searcher.results import Alignment, Hit, ranked
from searcher.search.scoring import Compared, ScoredBatch, alignment_of, hits_of, score_batch


def bigrams(fragment: Fragment) -> Keys:
    """The keys of a fragment's pairs of neighbouring signs. A text that shares none of them is not scored."""
    return runs(flatten([fragment]), 2)[1].keys


def best_chapters(
    corpus: Corpus, fragment: Fragment, among: Flags, top: int, unstored: Sequence[Chapter]
) -> list[Hit]:
    """A fragment's best hits on these stored chapters and on the `unstored` ones."""
    keys = bigrams(fragment)
    sharing = _chapters_with(corpus.inputs.collated(), keys)
    hits = _among_stored(corpus, fragment, sharing[among[sharing]], top)
    others = _among_unstored(corpus, fragment, keys, unstored, top) if unstored else []
    return ranked(hits + others)[:top] if others else hits


def _chapters_with(chapters: ChapterIndex, keys: Keys) -> Ints:
    """The ordinals of the chapters that have any of these keys."""
    terms = places(chapters.holders.terms, keys)
    return np.unique(chapters.holders.items[members(chapters.holders.start, terms[terms >= 0])[0]])


def _among_stored(corpus: Corpus, fragment: Fragment, ordinals: Ints, top: int) -> list[Hit]:
    """The best hits on these stored chapters, which are scored in one batch."""
    fragments, text = corpus.inputs.weighted(fragment)
    every = corpus.inputs.collated()
    ids = corpus.backend.documents.chapter_ids()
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


def _among_unstored(
    corpus: Corpus, fragment: Fragment, keys: Keys, chapters: Sequence[Chapter], top: int
) -> list[Hit]:
    """The best hits on other chapters, which are collated and scored one by one."""
    weighted, scored = corpus.inputs.weighted(fragment), []
    for target in map(corpus.inputs.target, chapters):
        if (places(target.collated.holders.terms, keys) >= 0).any():
            batch = corpus.inputs.batch(target, *weighted)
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
    return alignment_of(Speller(corpus.inputs.target(chapter)), result, 0, hit, fragment)
