"""A fragment against the other fragments, or a chapter against the other chapters."""

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Flags
from indexer.background.weighted_fragments import weigh_fragments
from indexer.text.documents import Chapter, Document, Fragment, Manuscript, Text
from searcher.alignment.line_ranges import ranges
from searcher.corpus import Corpus
from searcher.evidence.score import Evidence, confidence
from searcher.overlap import Overlap
from searcher.results import Flag, Match, Queue, WhyEmpty
from searcher.search.duplicates import best_hits, duplicates
from searcher.search.identifying import bigrams, overlap_with_chapters
from searcher.search.scoring import nothing_found, score_batch
from searcher.search.settings import Score, Settings
from searcher.search.sweeping import overlap_hits


def similar(corpus: Corpus, query: Document, settings: Settings, top: int) -> Queue[Match]:
    """Up to `top` rows, which may be more than the settings list, since some will be hidden."""
    backend, score, only = corpus.backend, settings.score, settings.only
    if isinstance(query, Chapter):
        ids = backend.documents.chapter_ids()
        among = only.chapters(ids) & np.array([id != query.id for id in ids], bool)
        queue = Queue(query.id, query.name, _chapters(corpus, query, score, among, top))
        note = nothing_found("chapter", among)
    else:
        among = only.fragments(backend.index.catalogue(), backend.index.fragment_ids())
        # A photo's reading is not the transliteration that is stored under the same number.
        for ordinal in corpus.inputs.stored_as(query):
            among[ordinal] &= query.machine_read != backend.index.catalogue().machine_read[ordinal]
        queue = Queue(query.id, rows=_fragments(corpus, query, settings, among, top))
        note = nothing_found("fragment", among) if len(bigrams(query)) else WhyEmpty.TOO_DAMAGED
    if not queue:
        queue.why_empty = note
    return queue


def _fragments(corpus: Corpus, query: Fragment, settings: Settings, among: Flags, top: int) -> list[Match]:
    if isinstance(settings.score, Overlap):
        hits = overlap_hits(corpus, query, settings.score, among, top)
        return [Match.of(hit, (Flag.QUERY_MACHINE_READ,) * query.machine_read) for hit in hits]
    pairs = duplicates(corpus, query, among, len(among) if settings.score.exhaustive else settings.top or 0)
    listed = np.count_nonzero(pairs.bits >= settings.least(len(among)))
    # One more tells how good the best unlisted one is.
    return [Match.of(hit) for hit in best_hits(corpus, query, pairs, min(top, int(listed) + 1))]


def _chapters(corpus: Corpus, query: Chapter, score: Score, among: Flags, top: int) -> list[Match]:
    if isinstance(score, Evidence):
        return _by_best_manuscript(corpus, query, among)[:top]
    hits = overlap_with_chapters(corpus, query, score, among, top)
    return [Match(query.id, hit.chapter, hit.rank, hit.score, shingles=hit.shingles) for hit in hits]


def _without_colophon(manuscript: Manuscript) -> Text:
    colophon = manuscript.colophon

    def body(lines: str) -> str:
        return "\n".join("" if n in colophon else line for n, line in enumerate(lines.split("\n")))

    return Text(signs=body(manuscript.signs), states=manuscript.states and body(manuscript.states))


def _by_best_manuscript(corpus: Corpus, query: Chapter, among: Flags) -> list[Match]:
    """Each other chapter scores what its closest manuscript would as a fragment."""
    backend, ids = corpus.backend, corpus.backend.documents.chapter_ids()
    chapters = backend.documents.chapters(ids[ordinal] for ordinal in np.flatnonzero(among))
    owned = [(chapter.id, m) for chapter in chapters for m in chapter.manuscripts]
    texts = flatten(_without_colophon(m) for _, m in owned)
    weighed = weigh_fragments(texts, backend.index.background(), np.zeros(len(owned), bool))
    batch = corpus.inputs.batch(corpus.inputs.target(query), weighed, np.arange(len(owned), dtype=np.int32))
    owner = np.array([ids.index(id) for id, _ in owned], np.int32)
    result = score_batch(batch._replace(home=owner), len(owned))
    in_order = [owned[pair] for pair in result.scored.pair]
    where = ranges(result.matched, ((manuscript, query.manuscripts) for _, manuscript in in_order))
    best: dict[str, Match] = {}
    for (id, manuscript), bits, lines in zip(in_order, result.scored.bits.tolist(), where, strict=True):
        if id not in best and lines.siglum:
            ours, theirs = (
                f"{lines.siglum} {lines.chapter_lines}",
                f"{manuscript.siglum} {lines.fragment_lines}",
            )
            level = confidence(bits, len(backend.index.catalogue().legible))
            best[id] = Match(query.id, id, len(best) + 1, bits, level, ours, theirs)
    return list(best.values())
