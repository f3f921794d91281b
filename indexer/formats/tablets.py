"""A transliteration as its file has it, before it is known whether it serves as fragment or as witness."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from indexer.formats.atf.line import Row
from indexer.formats.batch import Origin
from indexer.text.documents import PRESERVED, EditionLine, Fragment, Manuscript
from indexer.text.sign_table import SignTable


class Link(NamedTuple):
    """The line of a chapter that a tablet's line is a witness to."""

    chapter: str
    name: str
    number: str


@dataclass(slots=True)
class TextLine:
    row: Row
    label: str = ""
    place: str = ""
    in_colophon: bool = False
    witness: str = ""
    """In a score, whose line this is."""
    links: tuple[Link, ...] = ()


@dataclass
class Tablet:
    id: str
    origin: Origin
    title: str = ""
    period: str = ""
    genre: str = ""
    composition: str = ""
    """The id of the text that a catalogue says it copies."""
    is_composite: bool = False
    lines: list[TextLine] = field(default_factory=list)
    edition: list[EditionLine] = field(default_factory=list)

    def witnesses(self) -> dict[str, list[TextLine]]:
        """A score's lines by siglum. Any other tablet has all its lines under the empty one."""
        lines: dict[str, list[TextLine]] = {}
        for line in self.lines:
            lines.setdefault(line.witness, []).append(line)
        return lines

    def fragments(self) -> list[Fragment]:
        return [
            Fragment(id=f"{self.id} {siglum}".strip(), period=self.period, genre=self.genre, **fields(lines))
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
    }


def optional(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(values) if any(values) else ()


def manuscript(
    siglum: str, lines: Sequence[TextLine], numbers: Sequence[str], museum_number: str
) -> Manuscript:
    # A tablet with several texts has a colophon after each, and only one range can be given: the last.
    end = next((n + 1 for n in reversed(range(len(lines))) if lines[n].in_colophon), 0)
    start = next((n + 1 for n in reversed(range(end)) if not lines[n].in_colophon), 0)
    return Manuscript(
        siglum=siglum,
        museum_number=museum_number,
        colophon_lines=(start, end) if end else None,
        line_numbers=optional(numbers),
        **fields(lines),
    )


def annotated(signs: str, lines: Sequence[TextLine], table: SignTable) -> dict[str, Any]:
    """The fields of a `Text` whose signs eBL has stored, with what the ATF adds where the two agree.

    The stored signs stand, because the chapters and the other fragments were spelled at the same time.
    """
    stored = signs.split("\n")
    if len(stored) != len(lines):
        return {"signs": signs}
    fitted = []
    for text, line in zip(stored, lines, strict=True):
        tokens, row = text.split(), line.row
        if len(tokens) != len(row.signs.split()):
            names = (table.name(token).replace(" ", "_") for token in tokens)
            row = Row(text, " ".join(names), PRESERVED * len(tokens))
        fitted.append(TextLine(row._replace(signs=text), line.label, line.place))
    return fields(fitted)
