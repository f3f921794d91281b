"""The rows of a file that an expert returns: the page's decisions, or the spreadsheet, however rearranged."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.core.errors import InputError
from indexer.formats import spreadsheets

HEADINGS = {
    "chapter": ("chapter", "chapter id"),
    "fragment": ("fragment", "fragment id", "museum number"),
    "decision": ("decision", "decisions", "verdict"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "reviewer": ("reviewer",),
    "time": ("time",),
    "text": ("text version",),
    "link": ("link",),
}
_FIELD_OF = {heading: name for name, headings in HEADINGS.items() for heading in headings}


class NoQueue(InputError):
    """The file can be read, and has no table of decisions."""


class Row(NamedTuple):
    file: str
    number: int
    cells: dict[str, str]


def _fields(row: Sequence[str]) -> list[str]:
    return [_FIELD_OF.get(" ".join(re.findall(r"[^\W_]+", cell.casefold())), "") for cell in row]


def _is_header(row: Sequence[str]) -> bool:
    return {"fragment", "decision"} <= set(_fields([cell for cell in row if len(cell) < 30]))


def filled_rows(path: Path) -> Iterator[Row]:
    """The rows that have a decision or a note, wherever the header stands and however it is ordered."""
    if path.suffix.lower() in (".html", ".htm"):
        raise NoQueue(
            f"{path}: this is the page itself, which holds no decisions",
            'Open it in the browser in which they were made, press "Save decisions", and import that file.',
        )
    tables = list(spreadsheets.tables(path, _is_header))
    if not tables:
        raise NoQueue(
            f'{path}: no row has the headings "fragment" and "decision"',
            'Import the workbook or CSV with its header, or the file from the page\'s "Save decisions".',
        )
    for file, rows in tables:
        top = next((n for n, row in enumerate(rows) if _is_header(row)), 0)
        fields = _fields(rows[top])
        for number, row in enumerate(rows[top + 1 :], top + 2):
            if row == rows[top]:
                continue
            said = dict.fromkeys(
                (name, cell) for name, cell in zip(fields, row, strict=False) if name and cell
            )
            # Columns with one heading are read together: two notes are kept, two decisions are unclear.
            cells = {name: " / ".join(cell for field, cell in said if field == name) for name in HEADINGS}
            if cells["decision"] or cells["note"]:
                yield Row(file, number, cells)
