"""The rows of a file that an expert returns: the page's decisions, or the spreadsheet, however rearranged."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.core.errors import InputError
from indexer.formats import spreadsheets
from searcher.review.deciding import meaning

HEADINGS = {
    "chapter": ("chapter", "chapter id", "query", "group"),
    "fragment": ("fragment", "fragment id", "museum number", "match"),
    "decision": ("decision", "decisions", "verdict"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "reviewer": ("reviewer",),
    "time": ("time",),
    "text": ("text version",),
    "sheet": ("sheet version",),
    "link": ("link",),
}
_FIELD_OF = {heading: name for name, headings in HEADINGS.items() for heading in headings}
_QUALIFIED = (
    re.compile(r"(?P<field>\w+)\s*(?:[(\[:–-]|\sby\s|\s(?=[^\W\d][^\W\d]*$))\s*(?P<who>.*?)[)\]]?"),
    re.compile(r"(?P<who>.+?)(?:['’]s|(?<=[Mm]y))\s+(?P<field>\w+)"),
)
"""`decision (Anna)`, `note by Anna`, `decision Anna`; `Anna's note`, `my decision`."""
_NO_NAMES = {"my", "final", "optional", "date", "time", "id"}


class Column(NamedTuple):
    field: str
    """Empty for one that an import does not read."""
    who: str = ""
    """The reviewer whom its heading names."""


class Row(NamedTuple):
    file: str
    number: int
    cells: dict[str, str]
    who: str
    """The reviewer whom the heading of its decision names."""


def plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _column(heading: str) -> Column:
    heading = unicodedata.normalize("NFKC", heading)
    if (words := plain(heading)) in _FIELD_OF:
        return Column(_FIELD_OF[words])
    for found in filter(None, (form.fullmatch(heading) for form in _QUALIFIED)):
        field, who = _FIELD_OF.get(found["field"].casefold()), found["who"].strip()
        if field in ("decision", "note") and plain(who) not in ("date", "time", "id"):
            is_name = (
                who[:1].isupper() and "/" not in who and not meaning(who) and plain(who) not in _NO_NAMES
            )
            return Column(field, who if is_name else "")
    return Column("note" if set(words.split()) & set(HEADINGS["note"]) else "")


def _is_header(row: Sequence[str]) -> bool:
    return {"fragment", "decision"} <= {_column(cell).field for cell in row if len(cell) < 60}


def filled_rows(path: Path) -> tuple[list[Row], list[str]]:
    """The rows that have a decision or a note, and the headings of the filled columns that are not read."""
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError(
            f"{path}: this is the page itself, which holds no decisions",
            'Open it in the browser in which they were made, press "Save decisions", and import that file.',
        )
    tables = list(spreadsheets.tables(path, _is_header))
    if not tables:
        raise InputError(
            f'{path}: no row has the headings "fragment" and "decision"',
            'Import the workbook or CSV with its header, or the file from the page\'s "Save decisions".',
        )
    filled: list[Row] = []
    unread: dict[str, None] = {}
    for file, rows in tables:
        top = next((n for n, row in enumerate(rows) if _is_header(row)), 0)
        header, body = rows[top], rows[top + 1 :]
        columns = [_column(heading[:200]) for heading in header]
        for number, row in enumerate(body, top + 2):
            if row != header:
                said = [(column, cell) for column, cell in zip(columns, row, strict=False) if cell]
                filled += (Row(file, number, *one) for one in _by_reviewer(said, columns))
        unread |= dict.fromkeys(_unread_headings(header, columns, body))
    return filled, list(unread)


def _unread_headings(
    header: Sequence[str], columns: list[Column], body: Sequence[Sequence[str]]
) -> Iterator[str]:
    for place, heading in enumerate(header):
        if not columns[place].field and any(any(row[place : place + 1]) for row in body):
            yield heading or f"column {place + 1}"


def _cells_of(who: str, said: list[tuple[Column, str]], deciders: list[str]) -> dict[str, str]:
    """One reviewer's cells by field: those of her own columns, and of those that belong to no reviewer."""
    others = set(deciders) - {""}
    own = dict.fromkeys(
        (column.field, cell)
        for column, cell in said
        if column.who == who or (column.field != "decision" and column.who not in others)
    )
    # Columns with one heading are read together: two notes are kept, two decisions are unclear.
    return {name: " / ".join(cell for field, cell in own if field == name) for name in HEADINGS}


def _by_reviewer(
    said: list[tuple[Column, str]], columns: list[Column]
) -> Iterator[tuple[dict[str, str], str]]:
    """A row's cells by field, once for each reviewer who has a column of decisions and has used it."""
    deciders = list(dict.fromkeys(column.who for column in columns if column.field == "decision"))
    writers = {column.who for column, _ in said if column.field in ("decision", "note") and column.who}
    active = [who for who in deciders if who in writers or Column("decision", who) in dict(said)]
    named = [who for who in deciders if who]
    has_several = len(named) > 1 or "" in active
    for who in active or deciders[:1]:
        cells = _cells_of(who, said, deciders)
        if who and has_several:
            cells["reviewer"] = who
        if cells["decision"] or cells["note"]:
            yield cells, who
