"""A chapter against the other chapters, by evidence.

The other chapters' manuscripts are scored as if they were fragments in the query's sweep.
"""

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Flags
from indexer.background.weighted_fragments import weigh_fragments
from indexer.text.documents import Chapter, Manuscript, Text
from searcher.alignment.line_ranges import ranges
from searcher.corpus import Corpus
from searcher.evidence.score import confidence
from searcher.results import Hit, Search
from searcher.search.scoring import ScoredBatch, score_batch

Owned = tuple[str, Manuscript]
"""A manuscript, after the id of its chapter."""


def by_best_manuscript(corpus: Corpus, query: Chapter, among: Flags) -> list[Hit]:
    """A row for each other chapter, with the score of its closest manuscript. The best come first."""
    backend, ids = corpus.backend, corpus.backend.documents.chapter_ids()
    chapters = backend.documents.chapters(ids[ordinal] for ordinal in np.flatnonzero(among))
    owned = [(chapter.id, manuscript) for chapter in chapters for manuscript in chapter.manuscripts]
    result = _scored(corpus, query, owned)
    best_first = [owned[pair] for pair in result.scored.pair]
    where = ranges(result.matched, ((manuscript, query.manuscripts) for _, manuscript in best_first))
    hits: dict[str, Hit] = {}
    for (id, manuscript), bits, lines in zip(best_first, result.scored.bits.tolist(), where, strict=True):
        if id not in hits and lines.siglum:
            hits[id] = Hit(
                query.id,
                id,
                rank=len(hits) + 1,
                score=bits,
                confidence=confidence(bits, len(backend.index.catalogue().legible)),
                query_lines=f"{lines.siglum} {lines.chapter_lines}",
                match_lines=f"{manuscript.siglum} {lines.fragment_lines}",
                search=Search.SIMILAR,
            )
    return list(hits.values())


def _scored(corpus: Corpus, query: Chapter, owned: list[Owned]) -> ScoredBatch:
    """Each manuscript against the query. Its own chapter is its `home`, and so is no rival."""
    ids = corpus.backend.documents.chapter_ids()
    texts = flatten(_without_colophon(manuscript) for _, manuscript in owned)
    weighted = weigh_fragments(texts, corpus.backend.index.background(), np.zeros(len(owned), bool))
    batch = corpus.inputs.batch(corpus.inputs.target(query), weighted, np.arange(len(owned), dtype=np.int32))
    home = np.array([ids.index(id) for id, _ in owned], np.int32)
    return score_batch(batch._replace(home=home), len(owned))


def _without_colophon(manuscript: Manuscript) -> Text:
    """The text with the colophon's lines left empty, so that the others keep their numbers."""
    colophon = manuscript.colophon

    def body(lines: str) -> str:
        return "\n".join("" if n in colophon else line for n, line in enumerate(lines.split("\n")))

    return Text(signs=body(manuscript.signs), states=manuscript.states and body(manuscript.states))
