"""A chapter's score edition: each line of the text, with every witness's version of it below."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from markupsafe import Markup

from indexer.core.wording import glossed
from indexer.text.documents import (
    Manuscript,
)
from indexer.text.sign_table import SignTable
from searcher.alignment.added_in_words import added_in_words
from searcher.alignment.additions import Added
from searcher.alignment.notation import BORROWED_LEGEND
from searcher.alignment.sign_marks import ADDITIONS
from searcher.edition.grids import COMPOSITE, Grid, GridCell, GridRow, Highlight, ems, folded
from searcher.render import html

Status = Literal["manuscript", "the editor's", "accepted", "on trial"]
Part = Literal["text", "colophon", "not placed"]
Source = tuple[int, int]
"""A witness, and one of its lines."""

MARKS: dict[Highlight, str] = {
    "variant": "a variant, or – for a sign left out",
    "new": ADDITIONS["adds"],
    "further": ADDITIONS["further"],
    "unsettled": ADDITIONS["unsettled"],
}
FIELDS = "line", "siglum", "witness_line", "signs", "part"
NOTHING = Added()
PAGE_ROOM = 40
"""Ems for the signs, on a printed page."""
LONGEST_HEAD = 24


class Witness(NamedTuple):
    text: Manuscript
    status: Status = "manuscript"
    remark: str = ""
    added: Added = NOTHING
    """What a piece adds to the witnesses before it."""

    @property
    def about(self) -> str:
        """Its numbers, its status, and what it adds."""
        text = self.text
        number = "" if text.museum_number == text.siglum else text.museum_number
        numbers = " + ".join(filter(None, [number, *text.joins]))
        status = "" if self.status == "manuscript" else self.status
        return ", ".join(filter(None, [numbers, status, self.remark, *added_in_words(self.added).values()]))


@dataclass(slots=True)
class ScoreLine:
    """A line of the text or, in the other parts, all of one witness's lines there."""

    BREAK: ClassVar[str] = (
        "A break: no witness joins what follows to the lines above, so their order is unknown"
    )

    number: str
    part: Part = "text"
    inferred: bool = False
    """Whether its place, and so its number, is gabari's and not an edition's."""
    after_break: bool = False
    """Whether no witness leads from the line before to this one."""
    reconstruction: str = ""
    translation: str = ""
    sources: list[Source] = field(default_factory=list)
    verses: range = range(0)
    """Its place in the collation."""
    beginnings: list[Source] = field(default_factory=list)
    """Those of its sources that begin in it."""
    siglum: str = ""
    """Outside the text, whose lines it has."""
    grids: list[Grid] = field(default_factory=list)
    composite: str = ""
    stretches: list[tuple[int, int, str]] = field(default_factory=list)
    """The signs on the clay: of the composite, and of each witness's line as far as it lies here."""

    @property
    def rows(self) -> list[GridRow]:
        return [row for grid in self.grids for row in grid]

    def folded(
        self, room: float, width: Callable[[GridCell], float] = ems
    ) -> Iterator[tuple[Grid, list[float]]]:
        """Its grids in parts that fit the room, each with its columns' widths."""
        return (part for grid in self.grids for part in folded(grid, room, width))

    @property
    def heading(self) -> str:
        if self.part == "text":
            return f"({self.number})" if self.inferred else self.number
        return f"{'Colophon' if self.part == 'colophon' else 'Other lines'} of {self.siglum}"


@dataclass(frozen=True, repr=False)
class ScoreEdition:
    chapter: str
    name: str
    witnesses: list[Witness]
    lines: list[ScoreLine]
    notes: list[str]
    """What a reader must know to trust it."""
    signs: SignTable | None

    @property
    def title(self) -> str:
        return glossed(self.name, self.chapter)

    def __repr__(self) -> str:
        return f"<ScoreEdition of {self.title}: {len(self.lines):,} lines, {len(self.witnesses):,} witnesses>"

    def _repr_html_(self) -> str:
        return html.in_notebook(self.html(top=html.NOTEBOOK_ROWS), len(self.lines))

    def html(self, *, titled: bool = True, top: int | None = None) -> Markup:
        """To embed in a page that has `searcher.render.html.style()`."""
        return html.fragment("edition", edition=self, lines=self.lines[:top], titled=titled, room=PAGE_ROOM)

    def table(self) -> list[dict[str, Any]]:
        """A row for each line's composite, and one for each witness's stretch in it."""
        rows = []
        for line in self.lines:
            stretches: list[tuple[str | None, int | None, str]] = (
                [(None, None, line.composite)] if line.part == "text" else []
            )
            stretches += [
                (self.witnesses[witness].text.siglum, n + 1, signs) for witness, n, signs in line.stretches
            ]
            rows += [
                dict(zip(FIELDS, (line.number, *stretch, line.part), strict=True)) for stretch in stretches
            ]
        return rows

    @property
    def cited(self) -> list[Witness]:
        """The witnesses that have a line here."""
        own = {witness for line in self.lines for witness, _ in line.sources}
        return [self.witnesses[n] for n in sorted(own) if self.witnesses[n].status != "the editor's"]

    @property
    def legend(self) -> list[tuple[str, str]]:
        """The marks that it uses, each with its meaning."""
        cells = {cell for line in self.lines for grid in line.grids for row in grid for cell in row.cells}
        marks = {cell.mark for cell in cells}
        used: list[tuple[str, str]] = [(mark, meaning) for mark, meaning in MARKS.items() if mark in marks]
        if any("“" in cell.text for cell in cells):
            used.append(("", BORROWED_LEGEND))
        return used

    def heads(self, width: Callable[[GridCell], float] = ems) -> tuple[float, float]:
        """The room that the sigla and the lines' labels take."""
        rows = {row[:2] for line in self.lines for grid in line.grids for row in grid} | {(COMPOSITE, "")}
        left, right = (max(width(GridCell(row[side][:LONGEST_HEAD], "")) for row in rows) for side in (0, 1))
        return left, right
