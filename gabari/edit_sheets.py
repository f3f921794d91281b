"""An editor's decisions on groups and scores as a table, which a colleague's workspace can import.

The table has the log as it is, undos included. A row gives the same edit in every workspace, so importing it
again is nothing, also after it has been undone.
"""

import csv
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from gabari.editing import check_title
from indexer.core.errors import GabariError, InputError, Problem, UnknownName
from indexer.core.outputs import output_file
from indexer.formats import spreadsheets
from indexer.text.documents import Kind
from searcher.corpus import Corpus
from searcher.exchange.returned_rows import plain
from searcher.review import editing
from searcher.review.decisions import GROUP_PREFIX
from searcher.review.editing import Edit

COLUMNS = ("text", "change", "name", "line", "other", "other line", "reviewer", "time")
_AS_WRITTEN = "Import the table as gabari wrote it. Rows can be deleted, but not changed."

Cells = dict[str, str]


def write_edits(corpus: Corpus, names: list[str] | None, path: Path) -> None:
    """Write the edits of the text with these names, or of all texts."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: edits cannot be written as that", "End the name in .csv.")
    with (
        output_file(path, edition_of=("edits", names)) as draft,
        draft.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for edit in editing.log(corpus.backend):
            if names is None or edit.text in names:
                cells = [edit.text, edit.change, edit.name, edit.line, edit.other, edit.other_line]
                writer.writerow([*map(spreadsheets.intact, [*cells, edit.reviewer]), edit.time.isoformat()])


def _is_header(row: Sequence[str]) -> bool:
    return set(COLUMNS) <= set(map(plain, row))


def edit_rows(path: Path) -> list[tuple[int, Cells]] | None:
    """A table's filled rows with their numbers, or None if the file is no table of edits."""
    try:
        tables = list(spreadsheets.tables(path, _is_header)) if path.is_file() else []
    except (InputError, OSError):
        return None  # it is read as a sheet of decisions, which names the fault
    if not tables:
        return None
    found = []
    for _, rows in tables:
        top = next((n for n, row in enumerate(rows) if _is_header(row)), 0)
        header = list(map(plain, rows[top]))
        for number, row in enumerate(rows[top + 1 :], top + 2):
            cells = dict(zip(header, row, strict=False))
            if any(row) and not _is_header(row):
                found.append((number, {column: cells.get(column, "") for column in COLUMNS}))
    return found


def new_edits(
    corpus: Corpus, tables: dict[Path, list[tuple[int, Cells]]], problems: list[Problem]
) -> Iterator[Edit]:
    """The rows' edits that the workspace lacks. A row that it cannot take is added to `problems`."""
    known = {edit.id for edit in editing.log(corpus.backend)}
    undone = {cells["name"] for rows in tables.values() for _, cells in rows if cells["change"] == "undo"}
    for path, rows in tables.items():
        for number, cells in rows:
            try:
                edit = _edit(cells)
                if edit.id not in known:
                    _check(corpus, edit, stands=edit.id not in undone)
                    known.add(edit.id)
                    yield edit
            except GabariError as error:
                problems.append(Problem("error", str(path), number, error.message, error.hint))


def _edit(cells: Cells) -> Edit:
    try:
        edit = msgspec.convert({column.replace(" ", "_"): cell for column, cell in cells.items()}, Edit)
    except msgspec.ValidationError:
        said = f'the change "{cells["change"]}" or the time "{cells["time"]}"'
        raise InputError(f"{said} is not one that gabari writes", _AS_WRITTEN) from None
    if edit.time.tzinfo != UTC or not (edit.name and edit.reviewer):
        raise InputError("this edit lacks its name, its reviewer or its time zone", _AS_WRITTEN)
    return edit


def _check(corpus: Corpus, edit: Edit, *, stands: bool) -> None:
    if edit.time > datetime.now(UTC):
        raise InputError(f"{edit} is dated in the future", "Check both computers' clocks.")
    id = edit.text.removeprefix(GROUP_PREFIX)
    kind: Kind = "chapter" if id == edit.text else "fragment"
    if not corpus.has(id, kind):
        raise UnknownName(f'there is no {kind} "{id}"', "Add it, and import the file again.")
    if stands and edit.change == "title":
        check_title(corpus, edit.name, corpus.chapter(edit.text).id)
