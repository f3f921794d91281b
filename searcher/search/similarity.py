"""A chapter against the other chapters, by evidence."""

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Flags
from indexer.background.weighted_fragments import weigh_fragments
from indexer.text.documents import Chapter, Manuscript, Text
from searcher.alignment.line_ranges import ranges
from searcher.corpus import Corpus
from searcher.evidence.score import confidence
from searcher.results import Hit, Search
from searcher.search.scoring import score_batch


def _without_colophon(manuscript: Manuscript) -> Text:
    colophon = manuscript.colophon

    def body(lines: str) -> str:
        return "\n".join("" if n in colophon else line for n, line in enumerate(lines.split("\n")))

    return Text(signs=body(manuscript.signs), states=manuscript.states and body(manuscript.states))


def by_best_manuscript(corpus: Corpus, query: Chapter, among: Flags) -> list[Hit]:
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
    best: dict[str, Hit] = {}
    for (id, manuscript), bits, lines in zip(in_order, result.scored.bits.tolist(), where, strict=True):
        if id not in best and lines.siglum:
            best[id] = Hit(
                query.id,
                id,
                len(best) + 1,
                bits,
                confidence(bits, len(backend.index.catalogue().legible)),
                query_lines=f"{lines.siglum} {lines.chapter_lines}",
                match_lines=f"{manuscript.siglum} {lines.fragment_lines}",
                search=Search.SIMILAR,
            )
    return list(best.values())
