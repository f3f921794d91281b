"""All that is known of the pieces before two are compared: their wording and edges, spots and catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.core.progress import Progress
from indexer.index.catalogue import catalogue_of, entry, merged
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.joins.copies import spots_of_texts, stored_spots
from searcher.joins.pieces import Pieces, stored_pieces
from searcher.joins.provenance import Provenance
from searcher.joins.spots import Layout, concatenated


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
        stored = len(self.ids) - len(self.unstored)
        if piece >= stored:
            return self.unstored[piece - stored]
        return next(self.corpus.backend.documents.fragments([self.ids[piece]]))


def survey_of(corpus: Corpus, progress: Progress) -> Survey:
    """The corpus as it stands."""
    backend, ids = corpus.backend, corpus.backend.index.fragment_ids()

    def parts() -> tuple[Pieces, Layout, Provenance]:
        spots, pieces = stored_spots(corpus, progress), stored_pieces(backend)
        return pieces, Layout(spots, pieces.described.originality), Provenance(ids, backend.index.catalogue())

    return Survey(corpus, ids, (), *backend.cache.remembered("survey", ["fragment", "chapter"], parts))


def with_texts(survey: Survey, texts: Sequence[Fragment]) -> Survey:
    """The survey of the stored fragments, with these texts besides."""
    if not texts:
        return survey
    corpus, pieces = survey.corpus, survey.pieces.with_texts(texts)
    ids = survey.ids + [text.id for text in texts]
    added = catalogue_of(list(map(entry, texts)), pieces.described.legible[len(survey.ids) :])
    catalogue = merged(corpus.backend.index.catalogue(), added, np.arange(len(ids), dtype=np.int32))
    spots = concatenated([survey.layout.spots, spots_of_texts(corpus, texts)])
    layout = Layout(spots, pieces.described.originality)
    return Survey(corpus, ids, texts, pieces, layout, Provenance(ids, catalogue))
