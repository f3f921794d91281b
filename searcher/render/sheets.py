"""What all of gabari's workbooks share. Users' text stays text, and is never run as a formula."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

AS_TEXT = {"num_format": "@"}
"""In a cell of this format, a note that begins with = or - stays text also when it is typed in."""


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook. It is made in memory, so that a full disk is an ordinary OSError."""
    from xlsxwriter import Workbook

    written = io.BytesIO()
    with Workbook(written, {"in_memory": True}) as book:
        yield book
    path.write_bytes(written.getvalue())


def table_sheet(book: Any, name: str, headings: list[str], rows: int, *, frozen: int, style: Any) -> Any:
    """A sheet with a row of headings that filter. They and the first `frozen` columns stay in view."""
    sheet = book.add_worksheet(name)
    for x, heading in enumerate(headings):
        sheet.write_string(0, x, heading, style)
    sheet.freeze_panes(1, frozen)
    sheet.autofilter(0, 0, rows, len(headings) - 1)
    return sheet
