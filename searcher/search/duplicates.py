"""One fragment against the other fragments, or against one.

Of two fragments, the larger is the *exemplar*, which stands in a chapter's place, and the other is its
*copy*. That does not depend on which was asked for, so a pair has one score in both directions.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, Lattice, flatten, runs
from indexer.arrays.postings import distinct
from indexer.arrays.ragged import Flags, Ints
from indexer.backends.base import Index
from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment, as_manuscript
from searcher.aligner.alignments import Alignments
from searcher.alignment.aligned_lines import Speller, as_piece
from searcher.alignment.line_ranges import Passage, ranges_of
from searcher.collation.witnesses import Anchors
from searcher.corpus import Corpus
from searcher.evidence import prefilter
from searcher.evidence.pair_score import ScoredPairs, aligned_pairs, precedence, score_pairs, together
from searcher.evidence.score import POSSIBLE, STRONG_PAIR, confidence
from searcher.profile.columns import Columns
from searcher.results import Alignment, Flag, Hit, Search, reading_flags

CATCHLINE = 2
"""Lines, at most."""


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
    tuned = TUNED.partners
    found, votes = index.top_candidates(*terms, among, max(tuned.proposed, at_least))
    found = found[np.argsort(-votes * index.catalogue().legible[found] ** tuned.size_power, kind="stable")]
    copies = found[~larger[found]][: max(tuned.copies, at_least)]
    exemplars = found[larger[found]][: max(tuned.exemplars, at_least)]
    return np.sort(np.concatenate([copies, exemplars]))


def duplicates(corpus: Corpus, query: Fragment, among: Flags, at_least: int = 0) -> ScoredPairs:
    """The query's pairs, best first. In each, `one` is the other fragment."""
    index, uncertainty = corpus.backend.index, corpus.inputs.uncertainty()
    signs = flatten([query])
    larger = precedences(index) > _precedence(corpus, query, signs)
    found = partners(index, signs, among, larger, at_least)
    copies, exemplars = found[~larger[found]], found[larger[found]]
    # The query is the exemplar of the smaller fragments, and a copy of the larger ones.
    as_exemplar = score_pairs(*index.weighted(copies), signs, np.zeros_like(copies), uncertainty)
    own, text = corpus.inputs.weighted(query)
    each = np.arange(len(exemplars), dtype=np.int32)
    as_copy = score_pairs(own, text.repeat(len(each)), index.texts(exemplars), each, uncertainty)
    pairs = together([as_exemplar._replace(one=copies), as_copy._replace(other=exemplars).turned()])
    return pairs.take(np.lexsort((pairs.one, -pairs.bits)))


def _is_catchline(passages: Sequence[Passage], *tablets: Fragment) -> bool:
    """Whether two tablets that both have much else share only a line or two, as one does with the next."""
    shared = sum(one.stop - one.start for one in passages)
    return shared <= CATCHLINE and all(tablet.signs.count("\n") >= 3 * CATCHLINE for tablet in tablets)


def hits(
    pairs: ScoredPairs, queries: Sequence[Fragment], found: Sequence[Fragment], size: int
) -> Iterator[Hit]:
    """A row for each pair, given its two fragments, in a corpus of that size. The query is its chapter."""
    start = pairs.start.tolist()
    differs = (pairs.agreement < TUNED.pairing.duplicate).tolist()
    lines = list(zip(pairs.line.tolist(), repeat(0), pairs.other_line.tolist(), pairs.shares().tolist()))
    distinct_queries = {query.id: query for query in queries}
    witnesses = {id: [as_manuscript(query)] for id, query in distinct_queries.items()}
    for n, (query, fragment, bits) in enumerate(zip(queries, found, pairs.bits.tolist(), strict=True)):
        where = ranges_of(lines[start[n] : start[n + 1]], fragment, witnesses[query.id])
        is_entry = bits >= POSSIBLE and (differs[n] or _is_catchline(where.passages, query, fragment))
        yield Hit(
            query.id,
            fragment.id,
            n + 1,
            bits,
            confidence(bits, size, STRONG_PAIR),
            query_lines=where.chapter_lines,
            match_lines=where.fragment_lines,
            siglum=where.siglum,
            flags=reading_flags(fragment.machine_read, query.machine_read)
            + ((Flag.SHARED_ENTRY,) if is_entry else ()),
            passages=where.passages,
            search=Search.SIMILAR,
        )


def best_hits(corpus: Corpus, query: Fragment, pairs: ScoredPairs, count: int) -> list[Hit]:
    """The rows of the first so many of the query's `duplicates`."""
    ids, best = corpus.backend.index.fragment_ids(), pairs.take(np.arange(min(count, len(pairs.bits))))
    found = list(corpus.backend.documents.fragments(ids[ordinal] for ordinal in best.one.tolist()))
    return list(hits(best, [query] * len(found), found, len(ids)))


def _anchors(
    columns: Columns, found: Alignments, score: float, *, turned: bool
) -> tuple[list[Anchors], dict[int, float]]:
    """A pair's passages and each position's bits, seen from the copy or, if `turned`, the exemplar."""
    sides = found.position, np.flatnonzero(columns.position_column >= 0)[found.column]
    own, theirs = sides[::-1] if turned else sides
    shares = found.share * (max(0.0, score) / max(found.share.sum(), 1e-9))
    parts = np.split(np.arange(len(own)), np.flatnonzero(found.opens)[1:]) if len(own) else []
    passages, bits = list[Anchors](), dict[int, float]()
    # A copy may repeat a passage of its exemplar, which then stands beside the best of them.
    for part in sorted(parts, key=lambda part: -shares[part].sum()):
        if not any(one.own[0] <= own[part[-1]] and own[part[0]] <= one.own[-1] for one in passages):
            passages.append(
                Anchors(tuple(own[part].tolist()), tuple(theirs[part].tolist()), float(shares[part].sum()))
            )
            bits |= zip(own[part].tolist(), shares[part].tolist(), strict=True)
    return sorted(passages), bits


def align(corpus: Corpus, fragment: Fragment, other: Fragment) -> Alignment:
    """A fragment beside another, sign by sign."""
    inputs, first = corpus.inputs, np.zeros(1, np.int32)
    ours, theirs = flatten([fragment]), flatten([other])
    turned = _precedence(corpus, fragment, ours) > _precedence(corpus, other, theirs)
    weighted, text = inputs.weighted(other if turned else fragment)
    batch = weighted, text, ours if turned else theirs, first, inputs.uncertainty()
    pair = score_pairs(*batch)
    (hit,) = hits(
        pair.turned() if turned else pair, [other], [fragment], len(corpus.backend.index.fragment_ids())
    )
    columns, found = aligned_pairs(*batch)
    found = found._replace(
        position=found.position - weighted.texts.line_start[weighted.texts.text_line[text]]
    )
    passages, bits = _anchors(columns, found, hit.score, turned=turned)
    speller = Speller(inputs.target(other))
    return Alignment(hit, fragment, speller.chapter, *speller.spelled_out(as_piece(fragment, passages), bits))
