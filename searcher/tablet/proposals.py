"""What gabari proposes for a tablet. None of it is stored, or counts as evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment, Line
from indexer.text.sign_table import SignTable
from searcher.render import html

Basis = Literal["duplicate", "parallel", "own pattern", "language"]
Verdict = Literal["", "agrees", "possible", "differs"]

PROPOSED_LEGEND = "“ ” readings that gabari proposes for bare signs"
VERDICTS: dict[Verdict, str] = {
    "agrees": "as restored agrees with the evidence",
    "possible": "as restored is possible",
    "differs": "as restored differs from the evidence",
}


def as_probability(p: float) -> float:
    """Rounded, and never certain."""
    return min(round(float(p), 3), 0.99)


@dataclass(frozen=True)
class Place:
    """A line of a fragment, or of a chapter's manuscript."""

    document: str
    siglum: str
    line: str
    """As the tablet numbers it: `o ii 3'`."""
    chapter_line: str = ""
    """Its number in the chapter, if the edition gives one."""
    title: str = ""
    """The chapter's, if it has one."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.title or self.document, self.siglum, self.line)))


@dataclass(frozen=True)
class ParallelLine:
    """Another place where a line stands."""

    fragment: str
    line_index: int
    """Counted from 1."""
    line: str
    rank: int
    match: str
    title: str
    """A chapter's, if it has one."""
    siglum: str
    match_line: str
    chapter_line: str
    score: float
    """In bits."""
    duplicate: bool
    """Whether the two texts are aligned here, and share more than this line."""
    close: bool
    """Whether nearly all agrees that both have. Else it is a line to compare."""
    text: str

    @property
    def place(self) -> Place:
        return Place(self.match, self.siglum, self.match_line, self.chapter_line, self.title)

    @property
    def about(self) -> str:
        """What else a reader should know of it."""
        said = [f"{self.score:.0f} bits"]
        if self.duplicate:
            said.append("duplicate")
        if self.chapter_line:
            said.append(f"line {self.chapter_line} of the chapter")
        return ", ".join(said)


@dataclass(frozen=True)
class Restoration:
    """Signs that gabari proposes for a break, from one of its edges on."""

    fragment: str
    line_index: int
    line: str
    gap: int
    """Counted from 1 in its line."""
    rank: int
    signs: str
    text: str
    """With proposed readings, and `...` where more may be lost."""
    in_context: str
    """The same, with the signs at the edge."""
    p: float
    """The probability that all these signs are right."""
    p_next: float
    """That of the sign next to the clay."""
    basis: Basis
    sources: tuple[Place, ...]
    """The closest places that have the signs at the edge and then these."""
    others: int
    """How many more tablets were found to have them."""
    restored: str
    """What the tablet's editor has restored there."""
    agrees: bool | None
    """Whether the two are the same as far as both go."""

    @property
    def cited(self) -> str:
        """Its sources in words: `so K.2267 12, and 3 others`."""
        if not self.sources:
            return "from the language alone"
        first, *more = self.sources
        where = f"line {first.line}" if self.basis == "own pattern" else str(first)
        others = len(more) + self.others
        if not others:
            return f"so {where}"
        return f"so {where}, and {others} {'other' if others == 1 else 'others'}"


def verdict(restorations: list[Restoration]) -> Verdict:
    """How an editor's restoration compares with those proposed for its gap. Empty if they cannot tell."""
    compared = [one for one in restorations if one.agrees is not None]
    if compared and compared[0].agrees:
        return "agrees"
    if any(one.agrees for one in compared):
        return "possible"
    return "differs" if compared and compared[0].p >= TUNED.restoring.sure else ""


@dataclass(frozen=True)
class ProposedGenre:
    """A genre that gabari proposes for a fragment."""

    fragment: str
    rank: int
    genre: str
    p: float
    p_steps: tuple[float, ...]
    """The probability of the path up to each of its steps."""
    resembles: tuple[str, ...]
    """The catalogued fragments of that genre that it is most like."""
    catalogued: str
    """What the catalogue has for the fragment. The proposal is made without it."""

    def __str__(self) -> str:
        """The path, with each probability that differs from the one before."""
        steps, last = [], ""
        for n, (step, p) in enumerate(zip(self.genre.split(" > "), self.p_steps, strict=True), 1):
            shown = f"{p:.0%}"
            is_telling = n == len(self.p_steps) or (n > 1 and shown != last)
            steps.append(f"{step} ({shown})" if is_telling else step)
            last = shown if is_telling else last
        return " > ".join(steps)


Row = TypeVar("Row", bound=ParallelLine | Restoration | ProposedGenre)
LineRow = TypeVar("LineRow", bound=ParallelLine | Restoration)


def row_of(proposal: ParallelLine | Restoration | ProposedGenre) -> dict[str, Any]:
    """The fields that its command prints."""
    row = dict(vars(proposal))
    if isinstance(proposal, Restoration):
        row["sources"] = tuple(map(str, proposal.sources))
    return row


class Proposals(list[Row], Generic[Row]):
    """Rows, with what a reader should know about them."""

    def __init__(self, title: str, rows: Iterable[Row] = (), notes: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.title, self.notes = title, list(notes)

    def table(self) -> list[dict[str, Any]]:
        """The rows as plain values, as `pandas.DataFrame` takes them."""
        return [
            {
                name: ", ".join(map(str, value)) if isinstance(value, tuple) else value
                for name, value in row.items()
            }
            for row in map(row_of, self)
        ]

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self):,} rows>"

    def _repr_html_(self) -> str:
        return html.table(self.title, self.table(), self.notes)


@dataclass(frozen=True, repr=False)
class Transliteration:
    """A tablet as gabari would read it. Readings that it had already are kept."""

    fragment: Fragment
    """With the proposed readings, and on a photo with the signs that a witness has chosen."""
    lines: list[Line]
    """For display: a proposed reading has the state BORROWED."""
    proposed: int = 0
    """How many signs got a reading."""
    corrected: int = 0
    """How many of a photo's signs gave way to another of their candidates."""
    sources: tuple[str, ...] = ()
    """The aligned witnesses that have readings, and the tablets that taught most."""
    notes: list[str] = field(default_factory=list)
    signs: SignTable | None = field(default=None, compare=False)
    """For showing it."""

    def row(self) -> dict[str, Any]:
        """The fields that its command prints."""
        text = {name: getattr(self.fragment, name) for name in ("id", "signs", "readings", "states")}
        return text | {"proposed": self.proposed, "corrected": self.corrected, "sources": self.sources}

    def __repr__(self) -> str:
        return f"<Transliteration of {self.fragment.id}: {self.proposed:,} readings proposed>"


class Annotated(Proposals[LineRow]):
    """A tablet, and rows for its lines."""

    def __init__(
        self, title: str, text: Transliteration, rows: Iterable[LineRow], notes: Iterable[str]
    ) -> None:
        super().__init__(title, rows, notes)
        self.text = text
        self.formulae: dict[int, int] = {}
        """By `line_index`: about how many tablets have a line whose places are too many to list."""

    @cached_property
    def _by_line(self) -> dict[int, list[LineRow]]:
        found: dict[int, list[LineRow]] = {}
        for row in self:
            found.setdefault(row.line_index, []).append(row)
        return found

    def of_line(self, index: int) -> list[LineRow]:
        """The rows with this `line_index`."""
        return self._by_line.get(index, [])
