"""The default back end: the workspace's own record, and arrays beside it."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Ints, Keys
from indexer.backends.base import Backend, Ranking, best_of
from indexer.background.ngram_model import Counts
from indexer.background.weighted_fragments import WeightedFragments
from indexer.index import shingles
from indexer.index.catalogue import Catalogue
from indexer.index.fragment_index import FragmentIndex, index_fragments
from indexer.index.shingles import OverlapQuery, ShingleIndex, Stream
from indexer.store.array_cache import ArrayCache
from indexer.store.database import Database
from indexer.text.documents import Chapter, Fragment
from indexer.text.names import in_order


class Embedded(Backend):
    def __init__(self, record: Database) -> None:
        super().__init__(ArrayCache(record.folder / "derived"))
        self.record = record

    def snapshot(self) -> AbstractContextManager[None]:
        return self.record.transaction(write=False)

    def version(self, topic: str) -> str:
        return self.record.version(topic)

    def get(self, key: str) -> bytes | None:
        return self.record.get(key)

    def events(self, topic: str) -> list[bytes]:
        return self.record.events(topic)

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        self.record.append(topic, events)

    def chapters(self, ids: Iterable[str]) -> Iterator[Chapter]:
        return self.record.chapters(ids)

    def chapter_ids(self) -> list[str]:
        return self.remembered("chapter ids", ["chapter"], lambda: in_order(self.record.ids("chapter")))

    def fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        return self.record.fragments(ids)

    def index(self) -> FragmentIndex:
        def build() -> FragmentIndex:
            return index_fragments(self.fragments(in_order(self.record.ids("fragment"))))

        return self.derived.get("fragments", self.version("fragment"), FragmentIndex, build)

    def fragment_shingles(self, size: int) -> ShingleIndex:
        def build() -> ShingleIndex:
            return shingles.index(self._stream(), size)

        return self.derived.get(f"fragment-shingles-{size}", self.version("fragment"), ShingleIndex, build)

    def _stream(self) -> Stream:
        def build() -> Stream:
            return shingles.stream(self.fragments(self.fragment_ids()))

        return self.derived.get("fragment-stream", self.version("fragment"), Stream, build)

    def catalogue(self) -> Catalogue:
        return self.index().catalogue

    def background(self) -> Counts:
        return self.index().background

    def weighted(self, ordinals: Ints) -> tuple[WeightedFragments, Ints]:
        return self.index().weighted, ordinals

    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking:
        return best_of(self.overlaps(query, "fragments", self.fragment_shingles), among, count)

    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        prefilter, sums = self.index().prefilter, np.zeros(len(among))
        prefilter.holders.add_to(sums, keys, weights)
        return best_of((sums / prefilter.damping).astype(np.float32).astype(np.float64), among, count)
