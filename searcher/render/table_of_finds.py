"""The finds as the table that goes into a paper, in Word or in a workbook."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from indexer.core.errors import InputError
from indexer.core.outputs import output_file
from indexer.core.wording import glossed
from searcher.alignment.sign_marks import ADDITIONS
from searcher.render import sheets
from searcher.render.credit import Credit
from searcher.review.finds import Find

ENDINGS = (".docx", ".xlsx")
IN_PRINT = {
    "Fragment": 2.7,
    "Lines": 2.3,
    "Text": 3.8,
    "Its lines (closest manuscript)": 3.1,
    "Bits": 1.4,
    "New signs": 1.5,
    "Further lines": 2.1,
    "Signs preserved or restored": 2.6,
    "Decision": 3.1,
    "Note": 3.1,
}
"""Each column's centimetres."""
WIDEST_COLUMN = 45
COUNTS = (
    f"signs added: each is {ADDITIONS['adds']}.",
    f"lines added: each is {ADDITIONS['further']}.",
    f"signs unsettled: {ADDITIONS['unsettled']}.",
)


def write_finds(finds: Sequence[Find], credit: Credit, path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path}: the finds cannot be written as that", "End the name in .docx or .xlsx.")
    with output_file(path, edition_of=("finds", sorted({find.chapter for find in finds}))) as draft:
        (_write_word if path.suffix.lower() == ".docx" else _write_workbook)(finds, credit, draft)


def _write_word(finds: Sequence[Find], credit: Credit, path: Path) -> None:
    """A row a pair, with all its reviewers."""
    from searcher.edition.word import write_table

    def row(own: Sequence[Find]) -> list[str]:
        first = own[0]
        names_manuscript = first.siglum not in ("", first.chapter)
        return [
            first.fragment,
            first.fragment_lines,
            glossed(first.chapter_name, first.chapter),
            f"{first.chapter_lines} ({first.siglum})" if names_manuscript else first.chapter_lines,
            "" if first.score is None else f"{first.score:.1f}",
            *map(str, first.added),
            "; ".join(f"{find.decision} ({find.reviewer})" for find in own),
            "; ".join([*(find.note for find in own if find.note), *first.flags]),
        ]

    rows = (row(list(own)) for _, own in groupby(finds, attrgetter("chapter", "fragment")))
    write_table("Finds", IN_PRINT, rows, credit, path)


def _write_workbook(finds: Sequence[Find], credit: Credit, path: Path) -> None:
    """The rows of the other formats, so that `review --import` reads it too."""
    rows = [asdict(find) | {"flags": ", ".join(find.flags)} for find in finds]
    names = [field.name for field in fields(Find)]
    with sheets.workbook(path) as book:
        headings, head = (
            [name.replace("_", " ") for name in names],
            book.add_format({"bold": True, "bottom": 1}),
        )
        sheet = sheets.table_sheet(book, "Finds", headings, len(rows), frozen=2, style=head)
        text, bits = book.add_format(sheets.AS_TEXT), book.add_format({"num_format": "0.0"})
        for x, name in enumerate(names):
            column = [row[name] for row in rows]
            sheet.set_column(x, x, min(WIDEST_COLUMN, max(len(str(cell)) for cell in [name, *column]) + 3))
            for y, cell in enumerate(column, 1):
                if isinstance(cell, str):
                    sheet.write_string(y, x, cell, text)
                elif cell is not None:
                    sheet.write_number(y, x, cell, bits if isinstance(cell, float) else None)
        about = book.add_worksheet("About")
        about.set_column(0, 0, 2 * WIDEST_COLUMN, book.add_format({"text_wrap": True}))
        about.write_string(0, 0, str(credit))
        for y, meaning in enumerate(COUNTS, 2):
            about.write_string(y, 0, meaning)
