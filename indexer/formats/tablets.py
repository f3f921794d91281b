"""A transliteration as its file has it, before it is known whether it serves as fragment or as witness."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from indexer.formats.atf.line import ReadLine
from indexer.formats.batch import Origin
from indexer.formats.written_score import Written
from indexer.text.documents import PRESERVED, EditionLine, Fragment, Manuscript, Parallel
from indexer.text.sign_table import SignTable


class ChapterLink(NamedTuple):
    """The line of a chapter that a tablet's line is a witness to."""

    chapter: str
    name: str
    number: str


@dataclass(slots=True)
class TextLine:
    row: ReadLine
    label: str = ""
    place: str = ""
    in_colophon: bool = False
    witness: str = ""
    """In a score, whose line this is."""
    links: tuple[ChapterLink, ...] = ()
    parallels: tuple[str, ...] = ()
    """Its `//` lines."""
    typed: str = ""


@dataclass
class Tablet:
    id: str
    origin: Origin
    title: str = ""
    project: str = ""
    period: str = ""
    genre: str = ""
    collection: str = ""
    publication: str = ""
    cdli_number: str = ""
    pieces: list[str] = field(default_factory=list)
    """Their museum numbers."""
    other_numbers: list[str] = field(default_factory=list)
    work: str = ""
    composition: str = ""
    exemplar: str = ""
    """The name and the id of the text that a title or catalogue says it copies, and its siglum there."""
    is_composite: bool = False
    machine_read: bool = False
    sources: list["Tablet"] = field(default_factory=list)
    """A composite's exemplars, as its catalogue describes them."""
    listed: set[str] = field(default_factory=set)
    """The ids that the catalogue lists as its sources. Some projects list all under every composite."""
    lines: list[TextLine] = field(default_factory=list)
    edition: list[EditionLine] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    """What a score that gabari wrote says about itself."""
    is_update: bool = False
    """Whether a score lacks the museum numbers that a stored chapter has, and so must not replace it."""

    @property
    def is_linked(self) -> bool:
        return any(line.links for line in self.lines)

    def numbers(self) -> list[str]:
        """A composite's line numbers. Where each column counts from 1, the column belongs to the number."""
        places = {(line.label, line.place) for line in self.lines}
        starts_anew = len(places) > len({label for label, _ in places})
        return [f"{line.place} {line.label}".strip() if starts_anew else line.label for line in self.lines]

    def number_edition(self) -> None:
        """Give a composite's edition those numbers."""
        numbers = [number for number in dict.fromkeys(self.numbers()) if number]
        if len(numbers) == len(self.edition):
            self.edition = [replace(line, number=n) for line, n in zip(self.edition, numbers, strict=True)]

    def witnesses(self) -> dict[str, list[TextLine]]:
        """A score's lines by siglum. Any other tablet has all its lines under the empty one."""
        lines: dict[str, list[TextLine]] = {}
        for line in self.lines:
            lines.setdefault(line.witness, []).append(line)
        return lines or {"": []}

    def fragments(self) -> list[Fragment]:
        catalogue = {
            key: getattr(self, key) for key in ("period", "genre", "collection", "publication", "cdli_number")
        }
        return [
            Fragment(
                id=f"{self.id} {siglum}".strip(), machine_read=self.machine_read, **catalogue, **fields(lines)
            )
            for siglum, lines in self.witnesses().items()
        ]


def oracc_id(id: str, project: str) -> str:
    """P and Q numbers are the same everywhere, but each of Oracc's projects gives out its own X numbers."""
    return f"{project}:{id}" if project and re.fullmatch("X[0-9]+", id) else id


def fields(lines: Sequence[TextLine]) -> dict[str, Any]:
    """The fields of a `Text` with these lines."""
    return {
        "signs": "\n".join([line.row.signs for line in lines]),
        "readings": "\n".join([line.row.readings for line in lines]),
        "states": "\n".join([line.row.states for line in lines]),
        "labels": optional([line.label for line in lines]),
        "places": optional([line.place for line in lines]),
        "parallels": tuple(Parallel(n, text) for n, line in enumerate(lines) for text in line.parallels),
    }


def optional(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(values) if any(values) else ()


def colophon_range(in_colophon: Sequence[bool]) -> tuple[int, int] | None:
    """A tablet with several texts has a colophon after each, and only one range can be given: the last."""
    end = next((n + 1 for n in reversed(range(len(in_colophon))) if in_colophon[n]), 0)
    start = next((n + 1 for n in reversed(range(end)) if not in_colophon[n]), 0)
    return (start, end) if end else None


def manuscript(siglum: str, lines: Sequence[TextLine], numbers: Sequence[str]) -> Manuscript:
    return Manuscript(
        siglum=siglum,
        colophon_lines=colophon_range([line.in_colophon for line in lines]),
        line_numbers=optional(numbers),
        **fields(lines),
    )


def annotated(signs: str, lines: Sequence[TextLine], table: SignTable) -> dict[str, Any]:
    """The fields of a `Text` whose signs eBL has stored, with what the ATF adds where the two agree.

    The stored signs stand, because the chapters and the other fragments were spelled at the same time.
    """
    stored = signs.split("\n")
    if len(stored) != len(lines):
        parallels = tuple(Parallel(None, text) for line in lines for text in line.parallels)
        return {"signs": signs, "parallels": parallels}
    fitted = []
    for text, line in zip(stored, lines, strict=True):
        tokens, row = text.split(), line.row
        if len(tokens) != len(row.signs.split()):
            names = (table.name(token).replace(" ", "_") for token in tokens)
            row = ReadLine(text, " ".join(names), PRESERVED * len(tokens))
        fitted.append(TextLine(row._replace(signs=text), line.label, line.place, parallels=line.parallels))
    return fields(fitted)
