"""What searches return."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from indexer.text.documents import Chapter, Fragment
from indexer.text.names import loose
from searcher.alignment.aligner import AlignedLine
from searcher.evidence.score import Confidence


@dataclass(slots=True)
class Hit:
    """A row of `sweep` or `identify`. Overlap has no confidence and no lines."""

    chapter: str
    fragment: str
    rank: int
    score: float
    confidence: Confidence | None = None
    fragment_lines: str = ""
    siglum: str = ""
    chapter_lines: str = ""
    """The edition's numbers or, without them, the lines of the manuscript that `siglum` names."""
    rival: str = ""
    """Another chapter that explains a good part of the same lines."""
    flags: tuple[str, ...] = ()
    shingles: tuple[str, ...] | None = None


@dataclass(slots=True)
class Match:
    """A row of `similar`."""

    query: str
    match: str
    rank: int
    score: float
    confidence: Confidence | None = None
    query_lines: str = ""
    match_lines: str = ""
    flags: tuple[str, ...] = ()
    shingles: tuple[str, ...] | None = None


Row = TypeVar("Row", bound=Hit | Match)


class Queue(list[Row], Generic[Row]):
    """One query's rows, best first, with what a reader should know about them."""

    def __init__(self, query: str, title: str = "", rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.query, self.title = query, title
        self.notes: list[str] = []
        self.hidden: Counter[str] = Counter()
        """How many rows were left out as old news, by the flag that hid them."""
        self.seen = 0
        """How many were left out because an earlier export held them."""


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Hits of several batches as one queue, with ties in the order of their ids."""
    merged = sorted(
        hits, key=lambda h: (-h.score, loose(h.chapter), h.chapter, loose(h.fragment), h.fragment)
    )
    for rank, hit in enumerate(merged, 1):
        hit.rank = rank
    return merged


@dataclass(frozen=True)
class Alignment:
    hit: Hit
    fragment: Fragment
    chapter: Chapter
    lines: list[AlignedLine] = field(default_factory=list)
    """Only the fragment's lines that lie in a copied passage."""
