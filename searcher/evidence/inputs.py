"""Chapters and fragments as the evidence score reads them."""

from dataclasses import replace

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Ints
from indexer.backends.base import Backend
from indexer.backends.derived import Derived
from indexer.background import ngram_model
from indexer.background.ngram_model import Counts
from indexer.background.weighted_fragments import WeightedFragments, weigh_fragments
from indexer.core.parameters import TUNED
from indexer.text.documents import Chapter, Document, Fragment, as_manuscript
from searcher.evidence.chapter_index import ChapterIndex, QueryProfile, chapter_index
from searcher.evidence.score import ScoringBatch

CHAPTERS = Derived("chapters", ChapterIndex, ("chapter",), before_stage="prefilter")


def as_chapter(fragment: Fragment) -> Chapter:
    return Chapter(id=fragment.id, manuscripts=(as_manuscript(fragment),))


class ScoringInputs:
    """Gets profiles and weighted fragments from a back end, and makes those of unstored documents."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def collated(self) -> ChapterIndex:
        """All stored chapters."""
        backend = self.backend

        def build() -> ChapterIndex:
            chapters = list(backend.documents.chapters(backend.documents.chapter_ids()))
            return chapter_index(chapters, earlier=CHAPTERS.last(backend))

        return CHAPTERS.get(backend, build)

    def target(self, document: Document) -> QueryProfile:
        """The stored profile, or a new one for a document that is not a stored chapter as it stands."""
        ids = self.backend.documents.chapter_ids()
        if isinstance(document, Fragment):
            chapter, ordinal = as_chapter(document), -1
        else:
            chapter, ordinal = document, ids.index(document.id) if document.id in ids else -1
        latest: dict[int, QueryProfile] = self.backend.cache.remembered("targets", ["chapter"], dict)
        if ordinal not in latest or latest[ordinal].chapter != chapter:
            latest[ordinal] = self._new_target(chapter, ordinal)
        return latest[ordinal]

    def _new_target(self, chapter: Chapter, ordinal: int) -> QueryProfile:
        backend, every = self.backend, self.collated()

        def build() -> ChapterIndex:
            return chapter_index([chapter], every)

        if ordinal < 0:
            return QueryProfile(chapter, build(), 0, ordinal)
        if chapter == next(backend.documents.chapters([chapter.id])):
            return QueryProfile(chapter, every, ordinal, ordinal)
        # Every `identify` needs all the chapters that have accepted pieces.
        own = replace(CHAPTERS, name=f"chapter-{ordinal}").get(backend, build, chapter)
        return QueryProfile(chapter, own, 0, ordinal)

    def stored_as(self, fragment: Fragment) -> list[int]:
        """The ordinal of the stored fragment with this id, if there is one."""
        ordinal = self.backend.index.fragment_ordinals().get(fragment.id)
        return [] if ordinal is None else [ordinal]

    def background_without(self, fragment: Fragment) -> Counts:
        """The background less this fragment, which must not make itself or its only duplicate look common."""
        counts, machine_read = self.backend.index.background(), self.backend.index.catalogue().machine_read
        if all(machine_read[ordinal] for ordinal in self.stored_as(fragment)):
            return counts
        return ngram_model.without(counts, flatten(self.backend.documents.fragments([fragment.id])))

    def weighted(self, fragment: Fragment) -> tuple[WeightedFragments, Ints]:
        """One fragment, stored or not, as `Index.weighted` gives many."""
        ordinals = np.array(self.stored_as(fragment), np.int32)
        if len(ordinals) and fragment == next(self.backend.documents.fragments([fragment.id])):
            return self.backend.index.weighted(ordinals)
        alone = weigh_fragments(flatten([fragment]), self.background_without(fragment), np.zeros(1, bool))
        return alone, np.zeros(1, np.int32)

    def uncertainty(self) -> float:
        """From 0 to 1: how little the background can be relied on, for want of signs."""
        reliable = TUNED.background.reliable_corpus
        return reliable / (reliable + ngram_model.size(self.backend.index.background()))

    def batch(self, target: QueryProfile, fragments: WeightedFragments, texts: Ints) -> ScoringBatch:
        """Many texts for one chapter."""
        index, ordinal = (np.full(len(texts), value, np.int32) for value in (target.place, target.ordinal))
        return ScoringBatch(
            fragments, texts, target.collated, index, self.collated(), ordinal, self.uncertainty()
        )
