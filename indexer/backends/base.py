"""What searches need from wherever the corpus is kept: documents, an index, a log and a cache.

All logic above these interfaces exists once, so every back end gives the same scores.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.packing import unpacked
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys
from indexer.background.counts import Counts, RunCounts
from indexer.background.weighed_so_far import WeighedSoFar
from indexer.background.weighted_fragments import WeightedFragments, weigh_fragments
from indexer.index import shingles
from indexer.index.catalogue import Catalogue, merged
from indexer.index.changes import Changes, Numbering, numbering
from indexer.index.phrases import Clauses
from indexer.index.shingles import OverlapQuery, ShingleIndex, Stream
from indexer.store.array_cache import SHARED
from indexer.store.array_files import Bundle
from indexer.store.cache import Cache
from indexer.text.documents import Chapter, Document, Fragment

OVERLAP_DIGITS = 6
"""Overlap is rounded to these, so that ties do not depend on the order of adding up."""


class Ranking(NamedTuple):
    """Ordinals with positive scores: best first, ties by ordinal."""

    ordinals: Ints
    scores: Doubles


def best_of(scores: Doubles, among: Flags, count: int) -> Ranking:
    """The `count` highest scores among the flagged ordinals."""
    scores = scores * among
    least = np.partition(scores, -count)[-count] if count < len(scores) else 0
    chosen = np.flatnonzero(scores >= least if least > 0 else scores > 0)
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
    return Ranking(chosen.astype(np.int32), scores[chosen])


def coefficient(shared: Doubles, totals: Doubles, query: OverlapQuery) -> Doubles:
    """The overlap of documents with these total weights, of which they share so much with the query."""
    if query.normaliser != "none":
        divisor = np.minimum(totals, query.total) if query.normaliser == "smaller" else query.total
        shared = shared / np.where(shared > 0, divisor, 1.0)
    return shared.round(OVERLAP_DIGITS)


class Documents(Protocol):
    """The texts, by id."""

    def get(self, key: str) -> bytes | None:
        """The state under "signs" or "fetch status"."""

    def chapter_ids(self) -> list[str]:
        """All chapters' ids, in the order of their ordinals."""

    def chapters(self, ids: Iterable[str]) -> Iterator[Chapter]:
        """Those of these chapters that exist, in this order."""

    def fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        """Those of these fragments that exist, in this order."""

    def brief_fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        """The same, but a photo's reading may lack its candidates and boxes, which are slow to read."""


class EventLog(Protocol):
    """What reviewers share: logs that only grow, by topic."""

    def events(self, topic: str) -> list[bytes]:
        """A topic's events, in the order of their ids."""

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        """Add events by id; an id that is there stays as it is."""


class Segment(ABC):
    """Fragments that were indexed together. Its methods know them by their slots, not by their ordinals."""

    @abstractmethod
    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking: ...

    @abstractmethod
    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking: ...

    @abstractmethod
    def holding(self, clauses: Clauses) -> Ints: ...


class Index(ABC):
    """The corpus as searches read it. A fragment is known here by its ordinal: its rank among the ids.

    Behind it lie a main segment and a small one for the changes since. No result shows the difference.
    """

    def __init__(self, documents: Documents, cache: Cache) -> None:
        self._documents, self._cache = documents, cache

    @abstractmethod
    def background_version(self) -> str:
        """A token that changes when the segments are merged, and the background is learnt anew."""

    @abstractmethod
    def _main_catalogue(self) -> Catalogue: ...

    @abstractmethod
    def _learnt(self) -> RunCounts: ...

    @abstractmethod
    def _changes(self) -> Changes | None: ...

    @abstractmethod
    def _segments(self) -> Sequence[Segment]:
        """The main segment, and the small one if there are changes."""

    @abstractmethod
    def texts(self, ordinals: Ints) -> Lattice:
        """These fragments' signs, in this order."""

    @abstractmethod
    def chapter_overlaps(self, query: OverlapQuery) -> Doubles:
        """The query's overlap with each chapter."""

    def numbering(self) -> Numbering:
        return self._cache.remembered(
            f"numbering {self.background_version()}",
            ["fragment"],
            lambda: numbering(len(self._main_catalogue().legible), self._changes()),
        )

    def catalogue(self) -> Catalogue:
        def current() -> Catalogue:
            main, changes = self._main_catalogue(), self._changes()
            return merged(main, changes.added, self.numbering().slot) if changes else main

        return self._cache.remembered("catalogue", ["fragment"], current)

    def background(self) -> Counts:
        changes = self._changes()
        return Counts(self._learnt(), changes.counts) if changes else Counts(self._learnt())

    def changed_ids(self) -> set[str]:
        """The fragments that were added, changed or removed since `background_version` began."""
        if (changes := self._changes()) is None:
            return set()
        ids = unpacked(self._main_catalogue().ids, list[str])
        return {*unpacked(changes.added.ids, list[str]), *(ids[slot] for slot in changes.gone.tolist())}

    def weighted(self, ordinals: Ints) -> tuple[WeightedFragments, Ints]:
        """Arrays that hold these fragments, and which of their texts each one is."""
        counted = self.catalogue().counted
        weighed = self._cache.remembered("weighed", ["fragment"], lambda: WeighedSoFar(len(counted)))
        return weighed.get(
            ordinals, lambda new: weigh_fragments(self.texts(new), self.background(), counted[new])
        )

    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        """The fragments with the greatest sum of whole-number weights over their damping, as a float32."""
        return self._top(lambda segment, own: segment.top_candidates(keys, weights, own, count), among, count)

    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking:
        """The fragments with the greatest overlap."""
        return self._top(lambda segment, own: segment.top_overlap(query, own, count), among, count)

    def holding(self, clauses: Clauses, among: Flags) -> Ints:
        """In order, all fragments whose sign strings meet every clause, and perhaps a few more."""
        found = np.concatenate([ordinal[segment.holding(clauses)] for segment, ordinal in self._numbered()])
        return np.sort(found[(found >= 0) & among[found]]) if among.any() else found[:0]

    def _numbered(self) -> Iterator[tuple[Segment, Ints]]:
        """Each segment, with the ordinals of its slots."""
        _, ordinal, in_main = self.numbering()
        return zip(self._segments(), (ordinal[:in_main], ordinal[in_main:]), strict=False)

    def _top(self, best: Callable[[Segment, Flags], Ranking], among: Flags, count: int) -> Ranking:
        if self._changes() is None:
            return best(self._segments()[0], among)
        found = [(ordinal, best(one, np.append(among, False)[ordinal])) for one, ordinal in self._numbered()]
        ordinals = np.concatenate([ordinal[ranking.ordinals] for ordinal, ranking in found])
        scores = np.concatenate([ranking.scores for _, ranking in found])
        order = np.lexsort((ordinals, -scores))[:count]
        return Ranking(ordinals[order], scores[order])

    def fragment_ids(self) -> list[str]:
        """All fragments' ids, in the order of their ordinals."""
        return self._cache.remembered(
            "fragment ids", ["fragment"], lambda: unpacked(self.catalogue().ids, list[str])
        )

    def fragment_ordinals(self) -> dict[str, int]:
        return self._cache.remembered(
            "ordinals", ["fragment"], lambda: {id: n for n, id in enumerate(self.fragment_ids())}
        )

    def known_joins(self) -> dict[str, set[str]]:
        """For each museum number, those that scholars have joined to it, whichever of the two says so."""

        def gather() -> dict[str, set[str]]:
            joins: dict[str, set[str]] = {}
            for id, listed in zip(self.fragment_ids(), self.catalogue().joins.values(), strict=True):
                for other in listed.splitlines():
                    joins.setdefault(id, set()).add(other)
                    joins.setdefault(other, set()).add(id)
            return joins

        return self._cache.remembered("known joins", ["fragment"], gather)

    def shared(self, name: str, version: str, shape: type[Bundle], build: Callable[[], Bundle]) -> Bundle:
        """For `Derived`: a bundle that travels with a push. Its version is the same on every back end."""
        return self._cache.arrays.replacing(SHARED + name, version, shape, build)

    def last_shared(self, name: str, shape: type[Bundle]) -> Bundle | None:
        """Such a bundle as it was last built, if it ever was."""
        return self._cache.arrays.last(SHARED + name, shape)

    def chapter_shingles(self, size: int) -> ShingleIndex:
        cache, documents = self._cache, self._documents

        def stream() -> Stream:
            return shingles.stream(documents.chapters(documents.chapter_ids()))

        def build() -> ShingleIndex:
            return shingles.index(cache.remembered("chapter stream", ["chapter"], stream), size)

        return cache.arrays.get(f"chapter-shingles-{size}", cache.version("chapter"), ShingleIndex, build)


class Backend(ABC):
    """One place where a corpus is kept."""

    documents: Documents
    index: Index
    log: EventLog
    cache: Cache

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """Hold the corpus as it stands: within the block, every call sees the same one."""

    def check_private(self, query: Document) -> None:
        """Raise an error if searching for this text could show it to others who do not have it."""
        return
