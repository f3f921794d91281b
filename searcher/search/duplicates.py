"""One fragment against the other fragments, or against one."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, LINE, Lattice, flatten, runs
from indexer.arrays.postings import distinct
from indexer.arrays.ragged import Flags, Ints, offsets
from indexer.backends.base import Index
from indexer.text.documents import Fragment, as_manuscript
from searcher.alignment.aligner import Aligner
from searcher.alignment.line_ranges import ranges_of
from searcher.alignment.traceback import LineMatches
from searcher.corpus import Corpus
from searcher.evidence import prefilter
from searcher.evidence.pair_score import ScoredPairs, precedence, score_pairs, together
from searcher.evidence.score import ScoringBatch, confidence
from searcher.results import Alignment, Hit, Search, reading_flags

PROPOSED, COPIES, EXEMPLARS = 2000, 400, 60
"""Of the fragments that the index proposes, so many smaller and larger ones are aligned. A larger one costs
more, since its profile has to be made."""
UNDAMPED = 0.3
"""The index favours scraps, as a chapter's queue should. This power of a fragment's size undoes that."""


def precedences(index: Index) -> NDArray[np.int64]:
    """Each stored fragment's claim to be the exemplar of a pair."""
    catalogue = index.catalogue()
    return precedence(catalogue.legible, catalogue.machine_read, np.arange(len(catalogue.legible)))


def _precedence(corpus: Corpus, fragment: Fragment, signs: Lattice) -> int:
    ordinal = corpus.backend.index.fragment_ordinals().get(fragment.id, -1)
    return int(precedence(np.count_nonzero(signs.sign >= FIRST_SIGN), fragment.machine_read, ordinal))


def partners(index: Index, signs: Lattice, among: Flags, larger: Flags, at_least: int = 0) -> Ints:
    """The fragments worth aligning with a text, of which those that are `larger` would be its exemplars."""
    keys = distinct(np.concatenate([found.keys for found in runs(signs, 3)[1:]]))
    terms = prefilter.weighed(keys, len(signs.choice), index.background())
    found, votes = index.top_candidates(*terms, among, max(PROPOSED, at_least))
    found = found[np.argsort(-votes * index.catalogue().legible[found] ** UNDAMPED, kind="stable")]
    sides = found[~larger[found]][: max(COPIES, at_least)], found[larger[found]][: max(EXEMPLARS, at_least)]
    return np.sort(np.concatenate(sides))


def duplicates(corpus: Corpus, query: Fragment, among: Flags, at_least: int = 0) -> ScoredPairs:
    """The query's pairs, best first. In each, `one` is the other fragment."""
    index, signs, uncertainty = corpus.backend.index, flatten([query]), corpus.inputs.uncertainty()
    larger = precedences(index) > _precedence(corpus, query, signs)
    found = partners(index, signs, among, larger, at_least)
    copies, exemplars = found[~larger[found]], found[larger[found]]
    as_exemplar = score_pairs(*index.weighted(copies), signs, np.zeros_like(copies), uncertainty)
    own, text = corpus.inputs.weighted(query)
    each = np.arange(len(exemplars), dtype=np.int32)
    as_copy = score_pairs(own, text.repeat(len(each)), index.texts(exemplars), each, uncertainty)
    pairs = together([as_exemplar._replace(one=copies), as_copy._replace(other=exemplars).turned()])
    return pairs.take(np.lexsort((pairs.one, -pairs.bits)))


def hits(
    pairs: ScoredPairs, queries: Sequence[Fragment], found: Sequence[Fragment], size: int
) -> Iterator[Hit]:
    """A row for each pair, given its two fragments, in a corpus of that size. The query is its chapter."""
    start = pairs.start.tolist()
    lines = list(zip(pairs.line.tolist(), repeat(0), pairs.other_line.tolist(), pairs.shares().tolist()))
    witnesses = {id: [as_manuscript(query)] for id, query in {query.id: query for query in queries}.items()}
    for n, (query, fragment, bits) in enumerate(zip(queries, found, pairs.bits.tolist(), strict=True)):
        where = ranges_of(lines[start[n] : start[n + 1]], fragment, witnesses[query.id])
        yield Hit(
            query.id,
            fragment.id,
            n + 1,
            bits,
            confidence(bits, size),
            query_lines=where.chapter_lines,
            match_lines=where.fragment_lines,
            siglum=where.siglum,
            flags=reading_flags(fragment.machine_read, query.machine_read),
            passages=where.passages,
            search=Search.SIMILAR,
        )


def best_hits(corpus: Corpus, query: Fragment, pairs: ScoredPairs, count: int) -> list[Hit]:
    """The rows of the first so many of the query's `duplicates`."""
    ids, best = corpus.backend.index.fragment_ids(), pairs.take(np.arange(min(count, len(pairs.bits))))
    found = list(corpus.backend.documents.fragments(ids[ordinal] for ordinal in best.one.tolist()))
    return list(hits(best, [query] * len(found), found, len(ids)))


def align(corpus: Corpus, fragment: Fragment, other: Fragment) -> Alignment:
    """A fragment beside another, sign by sign."""
    inputs, first = corpus.inputs, np.zeros(1, np.int32)
    ours, theirs = flatten([fragment]), flatten([other])
    weighted, text = inputs.weighted(fragment)
    if _precedence(corpus, fragment, ours) <= _precedence(corpus, other, theirs):
        pair = score_pairs(weighted, text, theirs, first, inputs.uncertainty())
    else:
        pair = score_pairs(*inputs.weighted(other), ours, first, inputs.uncertainty()).turned()
    (hit,) = hits(pair, [other], [fragment], len(corpus.backend.index.fragment_ids()))

    target = inputs.target(other)
    batch = inputs.batch(target, weighted, text)
    aligner = Aligner(batch, _line_matches(pair, batch), target.chapter)
    return Alignment(hit, fragment, target.chapter, aligner.lines(0, fragment))


def _line_matches(pair: ScoredPairs, batch: ScoringBatch) -> LineMatches:
    """A pair's lines as the segments and rows of a batch, in which either fragment may be the chapter."""
    fragments, (text,) = batch.fragments, batch.text
    segment = np.arange(*fragments.text_segment[text : text + 2], dtype=np.int32)
    line = fragments.segment[segment, LINE] - fragments.texts.text_line[text]
    segment, line = segment[np.isin(line, pair.line)], line[np.isin(line, pair.line)]
    best_first = np.lexsort((-pair.line_bits, pair.line))
    theirs = pair.other_line[best_first[np.searchsorted(pair.line, line)]]
    # A long line has several rows, which its segments take in turn.
    first, last = (np.searchsorted(batch.targets.witnesses.lines[:, LINE], theirs + n) for n in (0, 1))
    parts, part = np.bincount(line)[line], np.arange(len(line)) - np.searchsorted(line, line)
    row = (first + (last - first) * part // parts).astype(np.int32)
    bits = np.bincount(pair.line, pair.shares())[line] / parts
    columns = (column[first < last] for column in (segment, row, bits, line, row, 0 * row, theirs))
    return LineMatches._make((offsets(np.array([np.count_nonzero(first < last)])), *columns))
