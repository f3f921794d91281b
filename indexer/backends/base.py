"""What the scores need from wherever the corpus is kept. All logic above this exists once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from indexer.arrays.packing import unpacked
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys
from indexer.background.ngram_model import Counts
from indexer.background.weighted_fragments import WeightedFragments
from indexer.index import shingles
from indexer.index.catalogue import Catalogue
from indexer.index.shingles import OverlapQuery, ShingleIndex, Stream
from indexer.store.array_cache import ArrayCache
from indexer.text.documents import Chapter, Fragment

Value = TypeVar("Value")

OVERLAP_DIGITS = 6
"""Overlap is rounded to these, so that ties do not depend on the order of adding up."""


class Ranking(NamedTuple):
    """Ordinals with positive scores: best first, ties by ordinal."""

    ordinals: Ints
    scores: Doubles


def best_of(scores: Doubles, among: Flags, count: int) -> Ranking:
    scores = scores * among
    least = np.partition(scores, -count)[-count] if count < len(scores) else 0
    chosen = np.flatnonzero(scores >= least if least > 0 else scores > 0)
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
    return Ranking(chosen.astype(np.int32), scores[chosen])


def coefficient(shared: Doubles, totals: Doubles, query: OverlapQuery) -> Doubles:
    if query.normaliser != "none":
        divisor = np.minimum(totals, query.total) if query.normaliser == "smaller" else query.total
        shared = shared / np.where(shared > 0, divisor, 1.0)
    return shared.round(OVERLAP_DIGITS)


class Backend(ABC):
    def __init__(self, derived: ArrayCache) -> None:
        self.derived = derived
        self._memory: dict[str, tuple[list[str], Any]] = {}

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """Within it, every call sees the same corpus."""

    @abstractmethod
    def version(self, topic: str) -> str:
        """A token that changes with "fragment", "chapter", a key of the state or a topic of events."""

    @abstractmethod
    def get(self, key: str) -> bytes | None:
        """The state under "signs" or "fetch status"."""

    @abstractmethod
    def events(self, topic: str) -> list[bytes]:
        """A shared log, in the order of its ids."""

    @abstractmethod
    def append(self, topic: str, events: dict[str, bytes]) -> None:
        """Add to the log by id; an id that is there stays as it is."""

    @abstractmethod
    def chapters(self, ids: Iterable[str]) -> Iterator[Chapter]:
        """In this order."""

    @abstractmethod
    def chapter_ids(self) -> list[str]:
        """In the order of their ordinals."""

    @abstractmethod
    def fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        """In this order."""

    @abstractmethod
    def catalogue(self) -> Catalogue: ...

    @abstractmethod
    def background(self) -> Counts: ...

    @abstractmethod
    def weighted(self, ordinals: Ints) -> tuple[WeightedFragments, Ints]:
        """Arrays that hold these fragments, and which of their texts each one is."""

    @abstractmethod
    def top_overlap(self, query: OverlapQuery, among: Flags, count: int) -> Ranking:
        """The fragments with the greatest overlap."""

    @abstractmethod
    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        """The fragments with the greatest sum of whole-number weights over their damping, as a float32."""

    def remembered(self, name: str, topics: Iterable[str], make: Callable[[], Value]) -> Value:
        """What `make` gives, made again only when one of the topics has changed."""
        versions = [self.version(topic) for topic in topics]
        if name not in self._memory or self._memory[name][0] != versions:
            self._memory[name] = versions, make()
        return cast(Value, self._memory[name][1])

    def fragment_ids(self) -> list[str]:
        return self.remembered(
            "fragment ids", ["fragment"], lambda: unpacked(self.catalogue().ids, list[str])
        )

    def fragment_ordinals(self) -> dict[str, int]:
        return self.remembered(
            "ordinals", ["fragment"], lambda: {id: n for n, id in enumerate(self.fragment_ids())}
        )

    def chapter_shingles(self, size: int) -> ShingleIndex:
        def stream() -> Stream:
            return shingles.stream(self.chapters(self.chapter_ids()))

        def build() -> ShingleIndex:
            return shingles.index(self.remembered("chapter stream", ["chapter"], stream), size)

        return self.derived.get(f"chapter-shingles-{size}", self.version("chapter"), ShingleIndex, build)

    def idf_totals(self, name: str, index: ShingleIndex, size: int) -> Doubles:
        return self.remembered(
            f"{name} idf {size}",
            ["fragment", "chapter"],
            lambda: index.idf_totals(self.chapter_shingles(size)),
        )

    def overlaps(self, query: OverlapQuery, name: str, indexes: Callable[[int], ShingleIndex]) -> Doubles:
        """The query's overlap with each document of a local index, which gives the shingles of each size."""
        by_size = {size: indexes(size) for size in query.factors}
        shared, totals = np.zeros((2, len(by_size[min(by_size)].sizes)))
        for size, index in by_size.items():
            index.holders.add_to(shared, query.keys[size], query.weights[size])
            totals += query.factors[size] * (self.idf_totals(name, index, size) if query.idf else index.sizes)
        return coefficient(shared, totals, query)
