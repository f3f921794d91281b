"""What searches return: hits, queues of them with their notes, and alignments."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from indexer.core.hints import Hint, Place, worded
from indexer.core.shell import quoted
from indexer.text.documents import Chapter, Fragment
from indexer.text.names import loose
from indexer.text.sign_table import SignTable
from searcher.alignment.additions import Added
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.interlinear import in_phrases, interlinear
from searcher.alignment.line_ranges import Passage
from searcher.alignment.notation import label
from searcher.collation.witnesses import Piece
from searcher.evidence.score import Confidence
from searcher.render import html

MOST_NAMED = 3
"""A note on more texts than these only counts them."""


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
    SHARED_ENTRY = "shared entry"
    SAME_TABLET = "same tablet?"
    CITED = "cited"
    SAME_SPOT = "same spot"

    __repr__ = str.__repr__


HIDING = (Flag.KNOWN, Flag.JOINED, Flag.NOT_A_TABLET, Flag.ACCEPTED, Flag.PARALLEL, Flag.REJECTED)
"""The flags that hide a hit, since it is known or decided."""


def hidden_in_words(hidden: Counter[str]) -> str:
    return ", ".join(f"{hidden[reason]:,} {reason}" for reason in HIDING if hidden[reason])


class WhyEmpty(StrEnum):
    """Why a search gave no row at all."""

    NO_FRAGMENTS = "there are no fragments to search"
    NO_CHAPTERS = "there are no chapters to search"
    FILTERED = "the filters leave nothing to search"
    NOTHING_SHARED = "nothing shares enough with it to be scored; that takes at least two signs in a row"
    TOO_DAMAGED = "too damaged to compare: it has no two legible signs in a row"


class Caveat(StrEnum):
    """Why a hit may be no discovery although it has no flag. Each is said of some texts."""

    ONLY_SIGNS = (
        "Only the signs of {} are fetched. So a hit may be a piece that is already joined to a manuscript, "
        "and the lines are counted in the manuscript, not in the edition"
    )
    NO_MANUSCRIPTS = "No museum numbers are listed for {}, so a hit may be a manuscript that the editors know"
    BARE_SIGNS = (
        "There are only the signs of {}, without // lines, so gabari cannot tell what the editors cite"
    )


class Note(NamedTuple):
    """Something that the reader of a queue should know."""

    text: str
    step: str = ""
    """What can be done about it. It may be a `Hint`."""

    def worded(self, place: Place) -> str:
        step = worded(self.step, place)
        return f"{self.text} ({step})" if step else self.text


def reading_flags(match_machine_read: bool, query_machine_read: bool = False) -> tuple[str, ...]:
    """The flags that say which sides of a pair were read from a photo."""
    flags: tuple[str, ...] = (Flag.MACHINE_READ,) if match_machine_read else ()
    return (*flags, Flag.QUERY_MACHINE_READ) if query_machine_read else flags


class Search(StrEnum):
    """The search that a hit is a row of. It says what the two sides are, and which fields are printed."""

    SWEEP = "sweep"
    """A chapter, and a fragment that may copy it."""
    IDENTIFY = "identify"
    """A fragment, and a chapter that it may copy."""
    SIMILAR = "similar"
    """Two fragments, or two chapters, that may carry the same passage."""
    JOINS = "joins"
    """Two fragments that may be pieces of one tablet."""

    __repr__ = str.__repr__

    @property
    def has_chapter(self) -> bool:
        """Whether its pairs are a chapter and a fragment."""
        return self in (Search.SWEEP, Search.IDENTIFY)

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields of its rows, as commands and tables have them."""
        if self.has_chapter:
            where = "fragment_lines", "siglum", "chapter_lines", "rival"
            return "chapter", "fragment", "rank", "score", "confidence", *where, "flags"
        shared = "query", "match", "rank", "score", "confidence", "query_lines", "match_lines", "flags"
        return (*shared, "reasons") if self is Search.JOINS else shared


@dataclass(slots=True)
class Hit:
    """A scored pair of texts: a row of any search. `query` was asked for, and `match` was found.

    `chapter` and `fragment` name the same two sides by their parts in the alignment, whichever was
    asked for. Of two fragments, the query has the chapter's part. Overlap has no confidence and no lines.
    """

    query: str
    match: str
    rank: int
    score: float
    confidence: Confidence | None = None
    _: KW_ONLY
    query_lines: str = ""
    match_lines: str = ""
    """The lines that carry the evidence. For a join, those that could run on across the break."""
    siglum: str = ""
    """The chapter's closest manuscript."""
    rival: str = ""
    """Another chapter that explains a good part of the same lines."""
    flags: tuple[str, ...] = ()
    shingles: tuple[str, ...] | None = None
    passages: tuple[Passage, ...] = ()
    """Lines of `fragment` beside lines of a manuscript of `chapter`."""
    reasons: tuple[str, ...] = ()
    """Why a join is suggested."""
    search: Search = Search.SWEEP

    @property
    def chapter(self) -> str:
        return self.match if self.search is Search.IDENTIFY else self.query

    @property
    def fragment(self) -> str:
        return self.query if self.search is Search.IDENTIFY else self.match

    @property
    def chapter_lines(self) -> str:
        """The edition's numbers or, without them, the lines of the manuscript that `siglum` names."""
        return self.match_lines if self.search is Search.IDENTIFY else self.query_lines

    @property
    def fragment_lines(self) -> str:
        return self.query_lines if self.search is Search.IDENTIFY else self.match_lines

    @property
    def relation(self) -> str:
        """For two fragments that share more than chance would: "duplicate", or "shares only an entry"."""
        if (
            self.search is not Search.SIMILAR
            or not self.passages
            or self.confidence not in ("strong", "possible")
        ):
            return ""
        return "shares only an entry" if Flag.SHARED_ENTRY in self.flags else "duplicate"

    def as_identified(self) -> "Hit":
        """The same pair as a row of `identify`, whose query is the fragment."""
        return replace(
            self,
            query=self.fragment,
            match=self.chapter,
            query_lines=self.fragment_lines,
            match_lines=self.chapter_lines,
            search=Search.IDENTIFY,
        )

    def has_edition_lines(self, chapter: Chapter) -> bool:
        """Whether `chapter_lines` are the numbers of this chapter's edition, and not a manuscript's own."""
        numbers = {manuscript.siglum: manuscript.line_numbers for manuscript in chapter.manuscripts}
        return any(
            any(numbers.get(one.siglum, ())[one.manuscript_start : one.manuscript_stop])
            for one in self.passages
        )

    def row(self) -> dict[str, Any]:
        """The fields that its command prints."""
        row = {name: getattr(self, name) for name in self.search.fields}
        if self.shingles is not None:
            row |= {"shingles": self.shingles, "shared": len(self.shingles)}
        return row


class Queue(list[Hit]):
    """One query's rows, best first, with what a reader should know about them."""

    def __init__(
        self, query: str, title: str = "", rows: Iterable[Hit] = (), *, why_empty: WhyEmpty | None = None
    ) -> None:
        super().__init__(rows)
        self.query, self.title = query, title
        self.why_empty = None if self else why_empty
        self.hidden: Counter[str] = Counter()
        """How many rows were left out, by the flag that hid them."""
        self.seen = 0
        """How many were left out because an earlier export held them."""
        self.best_unlisted: float | None = None
        """The best score among the rows that were left out for having too few bits."""
        self.caveats: dict[Caveat, list[str]] = {}
        """The texts of its hits about which gabari cannot know what their editors do."""

    @property
    def notes(self) -> list[str]:
        """Why the queue is empty, what it leaves out, and what gabari cannot know of its hits."""
        why = [why_empty_note(self.why_empty)] if self.why_empty else []
        return [note.text for note in why + LeftOut.of([self]).notes() + caveat_notes([self])]

    def table(self) -> list[dict[str, Any]]:
        """The rows as plain values, as `pandas.DataFrame` takes them."""
        rows = [{name: getattr(hit, name) for name in hit.search.fields} for hit in self]
        return [row | {"flags": ", ".join(row["flags"])} for row in rows]

    def __repr__(self) -> str:
        return f"<Queue of {f'{self.query} {self.title}'.strip()}: {len(self):,} rows>"

    def _repr_html_(self) -> str:
        return html.table(f"{self.query} {self.title}", self.table(), self.notes)


class LeftOut(NamedTuple):
    """What one queue or several do not list. The fields are those of a `Queue`."""

    hidden: Counter[str]
    seen: int
    best_unlisted: float | None

    @classmethod
    def of(cls, queues: Sequence[Queue]) -> "LeftOut":
        unlisted = [queue.best_unlisted for queue in queues if queue.best_unlisted is not None]
        hidden = sum((queue.hidden for queue in queues), Counter())
        return cls(hidden, sum(queue.seen for queue in queues), max(unlisted, default=None))

    def notes(self) -> list[Note]:
        notes = []
        if self.hidden:
            step = Hint("", terminal="--include-hidden shows them", python="include_hidden=True shows them")
            notes.append(Note(f"hidden: {hidden_in_words(self.hidden)}", step))
        if self.seen:
            notes.append(Note(f"left out {self.seen:,} that an earlier export held"))
        if self.best_unlisted is not None:
            step = Hint("", terminal="--top N lists them", python="top=N lists them")
            notes.append(Note(f"the rest have at most {self.best_unlisted:.1f} bits", step))
        return notes


def why_empty_note(why: WhyEmpty) -> Note:
    kind = {WhyEmpty.NO_FRAGMENTS: "fragments", WhyEmpty.NO_CHAPTERS: "chapters"}.get(why)
    if kind is None:
        return Note(str(why))
    return Note(
        str(why),
        Hint(
            "add some",
            terminal=f"add some with `gabari fetch` or `gabari add --{kind}`",
            python=f"add some with fetch() or add({kind}=)",
        ),
    )


def caveat_notes(queues: Sequence[Queue]) -> list[Note]:
    """A note for each caveat of these queues, which names its texts if they are few."""
    notes = []
    for caveat in Caveat:
        ids = list(dict.fromkeys(id for queue in queues for id in queue.caveats.get(caveat, ())))
        if not ids:
            continue
        are_few = len(ids) <= MOST_NAMED
        kind = "fragments" if caveat is Caveat.BARE_SIGNS else "chapters"
        text = caveat.value.format(", ".join(ids) if are_few else f"{len(ids):,} {kind}")
        if caveat is Caveat.ONLY_SIGNS:
            named = quoted(*ids) if are_few else "CHAPTER"
            step = Hint(
                "fetching the edition mends both",
                terminal=f"`gabari fetch {named}` mends both, with three requests a chapter",
            )
            notes.append(Note(text, step))
        else:
            notes.append(Note(text))
    return notes


class Queues(list[Queue]):
    """A queue for each of several queries."""

    def table(self) -> list[dict[str, Any]]:
        """All their rows as one table. A chapter's name stands beside its id."""
        rows = []
        for queue in self:
            for row in queue.table():
                rows.append({"chapter": queue.query, "name": queue.title} | row if "chapter" in row else row)
        return rows

    def __repr__(self) -> str:
        return f"<Queues of {len(self):,} texts: {sum(map(len, self)):,} rows>"

    def _repr_html_(self) -> str:
        notes = LeftOut.of(self).notes() + caveat_notes(self)
        return html.table(repr(self).strip("<>"), self.table(), [note.text for note in notes])


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Hits of several batches as one queue, with ties in the order of their ids."""
    merged = sorted(hits, key=lambda h: (-h.score, loose(h.query), h.query, loose(h.match), h.match))
    for rank, hit in enumerate(merged, 1):
        hit.rank = rank
    return merged


@dataclass(frozen=True, repr=False)
class Alignment:
    hit: Hit
    fragment: Fragment
    chapter: Chapter
    lines: list[AlignedLine]
    """Only the fragment's lines that lie in a copied passage, or go on from one."""
    additions: Added
    piece: Piece
    """The fragment as a further witness of the chapter."""
    signs: SignTable | None = field(default=None, compare=False)
    """For showing it."""

    @property
    def added(self) -> tuple[int, int]:
        """The further lines and the new signs among its `additions`."""
        return self.additions.lines, self.additions.signs

    def __repr__(self) -> str:
        hit = self.hit
        return (
            f"<Alignment of {hit.fragment} with {hit.chapter}: {hit.score:.1f} bits, {len(self.lines)} lines>"
        )

    def _repr_html_(self) -> str:
        own = list(self.fragment.lines())
        lines = [
            (
                label(own[line.line]),
                line,
                html.sign_pairs(in_phrases(interlinear(line, own[line.line], self.signs))),
            )
            for line in self.lines
        ]
        return html.in_notebook(
            html.fragment(
                "alignment",
                title=repr(self).strip("<>"),
                lines=lines,
                additions=self.additions,
                fragment=self.fragment.id,
            )
        )
