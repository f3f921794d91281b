"""What searches return."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Generic, TypeVar

from indexer.text.documents import Chapter, Fragment
from indexer.text.names import loose
from indexer.text.sign_table import SignTable
from searcher import display
from searcher.alignment.aligner import AlignedLine
from searcher.alignment.interlinear import in_phrases, interlinear
from searcher.alignment.line_ranges import Passage
from searcher.alignment.notation import label
from searcher.evidence.score import Confidence


class Flag(StrEnum):
    """What is known of a pair besides its score."""

    KNOWN = "known"
    JOINED = "joined"
    NOT_A_TABLET = "not a tablet"
    UNCERTAIN = "uncertain"
    ACCEPTED = "accepted"
    PARALLEL = "parallel"
    REJECTED = "rejected"
    UNSURE = "unsure"
    DISPUTED = "disputed"
    REOPENED = "reopened"
    SET_ASIDE = "set aside"
    NOT_STORED = "not in the workspace"
    TEXT_CHANGED = "text changed"
    CONFIDENCE_ROSE = "confidence rose"
    MACHINE_READ = "machine-read"
    QUERY_MACHINE_READ = "query machine-read"
    EXCERPT = "excerpt"
    SAME_TABLET = "same tablet?"
    SAME_SPOT = "same spot"

    __repr__ = str.__repr__


HIDING = (Flag.KNOWN, Flag.JOINED, Flag.NOT_A_TABLET, Flag.ACCEPTED, Flag.PARALLEL, Flag.REJECTED)
"""The flags of old news."""


def hidden_in_words(hidden: Counter[str]) -> str:
    return ", ".join(f"{hidden[reason]:,} {reason}" for reason in HIDING if hidden[reason])


class WhyEmpty(StrEnum):
    """Why a search gave no row at all."""

    NO_FRAGMENTS = "there are no fragments to search"
    NO_CHAPTERS = "there are no chapters to search"
    FILTERED = "the filters leave nothing to search"
    NOTHING_SHARED = "nothing shares enough with it to be scored; that takes at least two signs in a row"
    TOO_DAMAGED = "too damaged to compare: it has no two legible signs in a row"


@dataclass(slots=True)
class Hit:
    """The result for a pair of texts, and a row of `sweep` or `identify`.

    A fragment can stand in for the chapter. Overlap has no confidence and no lines.
    """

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
    passages: tuple[Passage, ...] = ()

    def has_edition_lines(self, chapter: Chapter) -> bool:
        """Whether `chapter_lines` are the numbers of this chapter's edition, and not a manuscript's own."""
        numbers = {manuscript.siglum: manuscript.line_numbers for manuscript in chapter.manuscripts}
        return any(
            any(numbers.get(one.siglum, ())[one.manuscript_start : one.manuscript_stop])
            for one in self.passages
        )


@dataclass(slots=True)
class Match:
    """A `Hit` under the names that `similar` gives its two sides."""

    query: str
    match: str
    rank: int
    score: float
    confidence: Confidence | None = None
    query_lines: str = ""
    match_lines: str = ""
    flags: tuple[str, ...] = ()
    shingles: tuple[str, ...] | None = None
    passages: tuple[Passage, ...] = ()

    @classmethod
    def of(cls, hit: Hit, flags: tuple[Flag, ...] = ()) -> "Match":
        """The row of a hit whose chapter is the query."""
        pair = hit.chapter, hit.fragment, hit.rank, hit.score, hit.confidence
        return cls(
            *pair, hit.chapter_lines, hit.fragment_lines, hit.flags + flags, hit.shingles, hit.passages
        )


@dataclass(slots=True)
class Suggestion(Match):
    """Two fragments that may be pieces of one tablet. Its lines are those that could run on."""

    reasons: tuple[str, ...] = ()


Row = TypeVar("Row", bound=Hit | Match)


class Queue(list[Row], Generic[Row]):
    """One query's rows, best first, with what a reader should know about them."""

    def __init__(
        self, query: str, title: str = "", rows: Iterable[Row] = (), *, why_empty: WhyEmpty | None = None
    ) -> None:
        super().__init__(rows)
        self.query, self.title = query, title
        self.why_empty = None if self else why_empty
        self.hidden: Counter[str] = Counter()
        """How many rows were left out as old news, by the flag that hid them."""
        self.seen = 0
        """How many were left out because an earlier export held them."""
        self.best_unlisted: float | None = None
        """The best score among the rows that were left out for having too few bits."""

    @property
    def notes(self) -> list[str]:
        """What was hidden, or why the queue is empty, in words."""
        notes = [
            self.why_empty,
            self.hidden and f"hidden: {hidden_in_words(self.hidden)}",
            self.seen and f"left out {self.seen:,} that an earlier export held",
            self.best_unlisted is not None and f"the rest have at most {self.best_unlisted:.1f} bits",
        ]
        return [str(note) for note in notes if note]

    def table(self) -> list[dict[str, Any]]:
        """The rows as plain values, as `pandas.DataFrame` takes them."""
        rows = (asdict(row) | {"flags": ", ".join(row.flags)} for row in self)
        return [{name: row[name] for name in row if name not in ("shingles", "passages")} for row in rows]

    def __repr__(self) -> str:
        return f"<Queue of {f'{self.query} {self.title}'.strip()}: {len(self):,} rows>"

    def _repr_html_(self) -> str:
        return display.table(f"{self.query} {self.title}", self.table(), self.notes)


class Queues(list[Queue[Hit]]):
    """A queue for each of several chapters."""

    def table(self) -> list[dict[str, Any]]:
        """All their rows as one table, with each chapter's name."""
        return [
            {"chapter": queue.query, "name": queue.title} | row for queue in self for row in queue.table()
        ]

    def __repr__(self) -> str:
        return f"<Queues of {len(self):,} chapters: {sum(map(len, self)):,} rows>"

    def _repr_html_(self) -> str:
        return display.table(repr(self).strip("<>"), self.table(), [])


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Hits of several batches as one queue, with ties in the order of their ids."""
    merged = sorted(
        hits, key=lambda h: (-h.score, loose(h.chapter), h.chapter, loose(h.fragment), h.fragment)
    )
    for rank, hit in enumerate(merged, 1):
        hit.rank = rank
    return merged


@dataclass(frozen=True, repr=False)
class Alignment:
    hit: Hit
    fragment: Fragment
    chapter: Chapter
    lines: list[AlignedLine] = field(default_factory=list)
    """Only the fragment's lines that lie in a copied passage."""
    signs: SignTable | None = field(default=None, compare=False)
    """For showing it."""

    @property
    def added(self) -> tuple[int, int]:
        """How many lines that no manuscript has anything of, and how many signs in all, the fragment adds."""
        return sum(line.is_new for line in self.lines), sum(line.adds for line in self.lines)

    def __repr__(self) -> str:
        hit = self.hit
        return (
            f"<Alignment of {hit.fragment} with {hit.chapter}: {hit.score:.1f} bits, {len(self.lines)} lines>"
        )

    def _repr_html_(self) -> str:
        own = list(self.fragment.lines())
        lines = [
            (label(own[line.line]), line, in_phrases(interlinear(line, own[line.line], self.signs)))
            for line in self.lines
        ]
        return display.in_notebook(display.fragment("alignment", title=repr(self).strip("<>"), lines=lines))
