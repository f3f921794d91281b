"""The default back end: the workspace's own database, and arrays beside it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys
from indexer.backends.base import Backend, Index, Ranking, best_of, coefficient
from indexer.background.ngram_model import Counts
from indexer.background.weighted_fragments import WeightedFragments
from indexer.index import shingles
from indexer.index.catalogue import Catalogue
from indexer.index.fragment_index import FragmentIndex, index_fragments
from indexer.index.shingles import OverlapQuery, ShingleIndex, Stream
from indexer.store.cache import Cache
from indexer.store.database import Database
from indexer.text.documents import Chapter, Fragment
from indexer.text.names import in_order


class StoredDocuments:
    def __init__(self, record: Database, cache: Cache) -> None:
        self._record, self._cache = record, cache

    def get(self, key: str) -> bytes | None:
        return self._record.get(key)

    def chapter_ids(self) -> list[str]:
        return self._cache.remembered(
            "chapter ids", ["chapter"], lambda: in_order(self._record.ids("chapter"))
        )

    def chapters(self, ids: Iterable[str]) -> Iterator[Chapter]:
        return self._record.chapters(ids)

    def fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        return self._record.fragments(ids)


class ArrayIndex(Index):
    def __init__(self, record: Database, documents: StoredDocuments, cache: Cache) -> None:
        super().__init__(documents, cache)
        self._record = record

    def arrays(self) -> FragmentIndex:
        def build() -> FragmentIndex:
            return index_fragments(self._record.fragments(in_order(self._record.ids("fragment"))))

        return self._cache.arrays.get("fragments", self._cache.version("fragment"), FragmentIndex, build)

    def fragment_shingles(self, size: int) -> ShingleIndex:
        arrays, version = self._cache.arrays, self._cache.version("fragment")

        def stream() -> Stream:
            return shingles.stream(self._record.fragments(self.fragment_ids()))

        def build() -> ShingleIndex:
            return shingles.index(arrays.get("fragment-stream", version, Stream, stream), size)

        return arrays.get(f"fragment-shingles-{size}", version, ShingleIndex, build)

    def catalogue(self) -> Catalogue:
        return self.arrays().catalogue

    def background(self) -> Counts:
        return self.arrays().background

    def texts(self, ordinals: Ints) -> Lattice:
        return self.arrays().weighted.texts.take(ordinals)

    def weighted(self, ordinals: Ints) -> tuple[WeightedFragments, Ints]:
        return self.arrays().weighted, ordinals

    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        prefilter, sums = self.arrays().prefilter, np.zeros(len(among))
        prefilter.holders.add_to(sums, keys, weights)
        return best_of((sums / prefilter.damping).astype(np.float32).astype(np.float64), among, count)

    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking:
        return best_of(self._overlaps(query, "fragments", self.fragment_shingles), among, count)

    def chapter_overlaps(self, query: OverlapQuery) -> Doubles:
        return self._overlaps(query, "chapters", self.chapter_shingles)

    def _overlaps(self, query: OverlapQuery, name: str, indexes: Callable[[int], ShingleIndex]) -> Doubles:
        """The query's overlap with each document of an index, which gives the shingles of each size."""
        by_size = {size: indexes(size) for size in query.factors}
        shared, totals = np.zeros((2, len(by_size[min(by_size)].sizes)))
        for size, index in by_size.items():
            index.holders.add_to(shared, query.keys[size], query.weights[size])
            totals += query.factors[size] * (
                self._idf_totals(name, index, size) if query.idf else index.sizes
            )
        return coefficient(shared, totals, query)

    def _idf_totals(self, name: str, index: ShingleIndex, size: int) -> Doubles:
        return self._cache.remembered(
            f"{name} idf {size}",
            ["fragment", "chapter"],
            lambda: index.idf_totals(self.chapter_shingles(size)),
        )


class Embedded(Backend):
    index: ArrayIndex

    def __init__(self, record: Database) -> None:
        self.record = self.log = record
        self.cache = Cache(record.folder / "derived", record.version)
        self.documents = documents = StoredDocuments(record, self.cache)
        self.index = ArrayIndex(record, documents, self.cache)

    def snapshot(self) -> AbstractContextManager[None]:
        return self.record.transaction(write=False)
