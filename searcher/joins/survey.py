"""All that is known of the pieces before two are compared: their wording and edges, places and catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.core.progress import Progress
from indexer.index.catalogue import catalogue_of, entry, merged
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs, score_pairs, together
from searcher.groups.all_pairs import all_pairs
from searcher.joins import spots
from searcher.joins.pieces import Pieces, stored_pieces
from searcher.joins.provenance import Provenance
from searcher.joins.spots import Layout
from searcher.search.duplicates import duplicates


@dataclass(frozen=True)
class Survey:
    """A piece's number is its ordinal. Texts that are not stored follow the stored ones."""

    corpus: Corpus
    ids: list[str]
    unstored: Sequence[Fragment]
    pieces: Pieces
    layout: Layout
    provenance: Provenance

    def text(self, piece: int) -> Fragment:
        if (beyond := piece - len(self.ids)) >= -len(self.unstored):
            return self.unstored[beyond]
        return next(self.corpus.backend.documents.fragments([self.ids[piece]]))


def survey_of(corpus: Corpus, progress: Progress) -> Survey:
    """The corpus as it stands."""

    def parts() -> tuple[Pieces, Layout, Provenance]:
        placed = spots.of_pairs(all_pairs(corpus, progress).pairs), spots.on_chapters(corpus, progress)
        layout = Layout(spots.joined(placed), len(ids))
        return stored_pieces(backend), layout, Provenance(ids, backend.index.catalogue())

    backend, ids = corpus.backend, corpus.backend.index.fragment_ids()
    return Survey(corpus, ids, (), *backend.cache.remembered("survey", ["fragment", "chapter"], parts))


def with_texts(survey: Survey, texts: Sequence[Fragment]) -> Survey:
    """The survey of the stored fragments, with these texts besides. Each hides a fragment of its id."""
    if not texts:
        return survey
    corpus, pieces, first = survey.corpus, survey.pieces.with_texts(texts), survey.pieces.count
    ids, legible = survey.ids + [text.id for text in texts], pieces.described.legible[first:]
    own = catalogue_of(list(map(entry, texts)), legible)
    catalogue = merged(corpus.backend.index.catalogue(), own, np.arange(len(ids), dtype=np.int32))
    pairs = spots.of_pairs(together(list(_pairs(corpus, texts, legible.tolist(), first))))
    placed = spots.joined([survey.layout.spots, pairs, spots.identified(corpus, texts, first)])
    return Survey(corpus, ids, texts, pieces, Layout(placed, len(ids)), Provenance(ids, catalogue))


def _pairs(corpus: Corpus, texts: Sequence[Fragment], sizes: list[int], first: int) -> Iterator[ScoredPairs]:
    """The texts' duplicates, stored or among themselves."""
    among, signs = np.ones(first, bool), flatten(texts)
    among[
        [n for text in texts if (n := corpus.backend.index.fragment_ordinals().get(text.id)) is not None]
    ] = False
    by_size = np.argsort(sizes, kind="stable").astype(np.int32)
    for rank, n in enumerate(by_size.tolist()):
        found = duplicates(corpus, texts[n], among)
        yield found._replace(other=np.full_like(found.one, first + n))
        if len(larger := by_size[rank + 1 :]):
            own, text = corpus.inputs.weighted(texts[n])
            found = score_pairs(own, text.repeat(len(larger)), signs, larger, corpus.inputs.uncertainty())
            yield found._replace(one=np.full_like(larger, first + n), other=first + larger)
