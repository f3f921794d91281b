"""What every score can do. `Evidence` and `Overlap` are the two, and no search asks which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from indexer.arrays.ragged import Flags
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.results import Alignment, Hit, Queue

Spare = Callable[[Chapter], Iterable[str]]
"""The fragments that will be taken out of a chapter's queue, which has to be so much longer."""


class Cutoff(NamedTuple):
    """Where a queue ends."""

    top: int | None
    """After so many rows."""
    least: float
    """Below this score."""


class Swept(NamedTuple):
    """A chapter with its queue."""

    chapter: Chapter
    queue: Queue
    alignments: Callable[[list[Hit]], list[Alignment]]
    """Spells out some of the queue's hits, sign by sign."""


class Score(ABC):
    """A way to score a pair of texts. `among` has a flag for each stored document that may be a hit.

    Hits come best first. There may be more than the cutoff allows, since the queue is cut later.
    """

    name: ClassVar[str]
    in_bits: ClassVar[bool]
    """Whether it measures bits, and so gives a confidence by which a queue can end."""

    @abstractmethod
    def describe(self) -> str:
        """The score and its settings, in words."""

    @abstractmethod
    def sweep(
        self, corpus: Corpus, chapters: Iterable[Chapter], among: Flags, cutoff: Cutoff, spare: Spare
    ) -> Iterator[Swept]:
        """Each chapter against the stored fragments."""

    @abstractmethod
    def identify(
        self, corpus: Corpus, fragment: Fragment, among: Flags, top: int, unstored: Sequence[Chapter]
    ) -> list[Hit]:
        """A fragment against the stored chapters and the `unstored` ones. Each hit's query is its chapter."""

    @abstractmethod
    def similar_fragments(
        self, corpus: Corpus, query: Fragment, among: Flags, cutoff: Cutoff, spare: int
    ) -> list[Hit]:
        """A fragment against the stored fragments, with `spare` more rows than the cutoff's."""

    @abstractmethod
    def similar_chapters(self, corpus: Corpus, query: Chapter, among: Flags, top: int) -> list[Hit]:
        """A chapter against the stored chapters."""

    @abstractmethod
    def align(self, corpus: Corpus, fragment: Fragment, chapter: Chapter) -> Alignment:
        """A fragment beside a chapter, with the hit that a sweep would give it."""
