"""The default back end: the workspace's own database, and arrays beside it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys
from indexer.backends.base import Backend, Index, Ranking, Segment, best_of, coefficient
from indexer.background.counts import RunCounts
from indexer.background.weighted_fragments import WeightedFragments
from indexer.index import phrases, shingles
from indexer.index.catalogue import Catalogue
from indexer.index.changes import Changes
from indexer.index.fragment_index import MainSegment, SmallSegment, Terms, main_segment, small_segment
from indexer.index.phrases import Clauses
from indexer.index.shingles import OverlapQuery, ShingleIndex
from indexer.store.cache import Cache
from indexer.store.database import Database
from indexer.text.documents import Chapter, Document, Fragment
from indexer.text.names import in_order

MOST_CHANGES, MOST_CHANGED = 1000, 0.1
"""The small segment holds at most so many fragments, and this share of the main one's."""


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

    def brief_fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        return self._record.brief_fragments(ids)


class ArraySegment(Segment):
    def __init__(self, name: str, version: str, terms: Terms, cache: Cache, index: "ArrayIndex") -> None:
        self._name, self._version, self._terms, self._cache, self._index = name, version, terms, cache, index

    def shingles(self, size: int) -> ShingleIndex:
        build = partial(shingles.index, self._terms.stream, size)
        return self._cache.arrays.get(f"{self._name}-shingles-{size}", self._version, ShingleIndex, build)

    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        sums = np.zeros(len(among))
        self._terms.prefilter.add_to(sums, keys, weights)
        return best_of((sums / self._terms.damping).astype(np.float32).astype(np.float64), among, count)

    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking:
        return best_of(self._index.overlaps(query, self._name, self.shingles), among, count)

    def holding(self, clauses: Clauses) -> Ints:
        prefilter, damping, supplement, _ = self._terms
        return np.flatnonzero(phrases.holding([prefilter, supplement], clauses, len(damping))).astype(
            np.int32
        )


class Main(NamedTuple):
    """The main segment in use, its version, and the ids that have changed since."""

    version: str
    segment: MainSegment
    changed: set[str]


class ArrayIndex(Index):
    def __init__(self, record: Database, documents: StoredDocuments, cache: Cache) -> None:
        super().__init__(documents, cache)
        self._record = record

    def earlier_versions(self) -> dict[str, set[str]]:
        """The stored main segments that belong to this record's history, and what has changed since each."""
        stored = self._cache.arrays.stored("fragments")
        changed = {version: self._record.changed_since("fragment", version) for _, version in stored}
        return {version: ids for version, ids in changed.items() if ids is not None}

    def main(self) -> Main:
        """The latest main segment. If too much has changed since, the segments are merged into a new one."""
        arrays = self._cache.arrays

        def build() -> MainSegment:
            return main_segment(self._record.fragments(in_order(self._record.ids("fragment"))))

        def choose() -> Main:
            for version, changed in sorted(self.earlier_versions().items(), key=lambda one: len(one[1])):
                segment = arrays.find("fragments", version, MainSegment)
                if segment and len(changed) <= min(
                    MOST_CHANGES, MOST_CHANGED * len(segment.catalogue.legible)
                ):
                    return Main(version, segment, changed)
            version = self._cache.version("fragment")
            return Main(version, arrays.get("fragments", version, MainSegment, build), set())

        return self._cache.remembered("main segment", ["fragment"], choose)

    def small(self) -> SmallSegment | None:
        main = self.main()

        def build() -> SmallSegment:
            changed = in_order(main.changed)
            return small_segment(main.segment, changed, self._record.fragments(changed))

        if not main.changed:
            return None
        return self._cache.arrays.get("changes", self._small_version(), SmallSegment, build)

    def _small_version(self) -> str:
        return f"{self.background_version()}.{self._cache.version('fragment')}"

    def main_shingles(self, size: int) -> ShingleIndex:
        return self._main_segment().shingles(size)

    def background_version(self) -> str:
        return self.main().version

    def _main_catalogue(self) -> Catalogue:
        return self.main().segment.catalogue

    def _learnt(self) -> RunCounts:
        return self.main().segment.background

    def _changes(self) -> Changes | None:
        return small.changes if (small := self.small()) else None

    def _main_segment(self) -> ArraySegment:
        version, segment, _ = self.main()
        return ArraySegment("fragment", version, segment.terms, self._cache, self)

    def _segments(self) -> Sequence[Segment]:
        if (small := self.small()) is None:
            return [self._main_segment()]
        return [
            self._main_segment(),
            ArraySegment("changed", self._small_version(), small.terms, self._cache, self),
        ]

    def texts(self, ordinals: Ints) -> Lattice:
        slot, _, in_main = self.numbering()
        slots, small = slot[ordinals], self.small()
        old = slots < in_main
        texts = self.main().segment.weighted.texts.take(slots[old])
        if small is None or old.all():
            return texts
        new = small.texts.take(slots[~old] - in_main).after(texts)
        both = Lattice._make(map(np.concatenate, zip(texts, new, strict=True)))
        return both.take(np.argsort(np.argsort(~old, kind="stable")))

    def weighted(self, ordinals: Ints) -> tuple[WeightedFragments, Ints]:
        """The stored weights hold for as long as the background does, which machine readings leave alone."""
        slot, _, in_main = self.numbering()
        changes, slots = self._changes(), slot[ordinals]
        if changes and (len(changes.counts.runs.keys) or slots.max(initial=0) >= in_main):
            return super().weighted(ordinals)
        return self.main().segment.weighted, slots

    def chapter_overlaps(self, query: OverlapQuery) -> Doubles:
        return self.overlaps(query, "chapter", self.chapter_shingles)

    def overlaps(self, query: OverlapQuery, name: str, indexes: Callable[[int], ShingleIndex]) -> Doubles:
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


@contextmanager
def temporary(documents: Sequence[Document]) -> Iterator[Embedded]:
    """A back end that holds only these documents, and leaves nothing behind."""
    with (
        TemporaryDirectory(prefix="gabari-") as folder,
        closing(Database(Path(folder), create=True)) as record,
    ):
        record.put(documents)
        backend = Embedded(record)
        # Windows cannot delete a file while an array is mapped from it.
        backend.cache.arrays.in_memory = True
        yield backend
