"""The rows of a table as the ATF lines of its tablets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.formats.atf import labels, line_numbers, places
from indexer.formats.atf.typography import plain
from indexer.formats.table_columns import SAMPLE, Table


class TabletRows(NamedTuple):
    row: int
    """The first, counted from 1."""
    lines: list[tuple[int, str]]
    """Each with its row."""
    catalogue: dict[str, str]
    """Its first row, by the header."""


def tablets(table: Table, default_id: str) -> dict[str, TabletRows]:
    """Each tablet's rows, by its id. A row without an id goes on with the tablet above."""
    if table.witnesses:
        return {default_id: TabletRows(table.start, list(_score(table)), {})}
    found: dict[str, TabletRows] = {}
    sides: dict[str, tuple[str, str]] = {}
    id = "" if "id" in table.columns else default_id
    has_amounts = _has_amounts(table)
    for n, row in enumerate(table.rows[table.start :], table.start + 1):
        cells = _cells(table, row)
        if has_amounts:
            cells["text"] = f"{cells.pop('label', '')} {cells['text']}".strip()
        if named := cells.get("id"):
            id = f"{default_id} {named}" if named.isdigit() and not table.header else named
        if not id and not (cells["text"] and len(row) > 1):
            continue
        catalogue = dict(zip(table.header, row, strict=False))
        own = found.setdefault(id or default_id, TabletRows(n, [], catalogue))
        place = cells.get("side", ""), cells.get("column", "")
        if any(place) and sides.get(id) != place:
            sides[id] = place
            own.lines.extend((n, heading) for heading in _headings(*place))
        if cells["text"]:
            own.lines.append((n, _numbered(cells.get("label", ""), cells["text"])))
        elif label := cells.get("label"):
            own.lines.extend((n, heading) for heading in places.headings(label))
    return found


def _has_amounts(table: Table) -> bool:
    """Whether a column of numbers without a heading mostly stands before measures, and may be on the clay."""
    if table.header or "label" not in table.columns:
        return False
    rows = [cells for row in table.rows[:SAMPLE] if (cells := _cells(table, row)).get("label")]
    heads = (labels.NUMBERED.match(f"{cells['label']} {cells['text']}") for cells in rows)
    return 2 * sum(bool(head and line_numbers.is_amount(head)) for head in heads) > len(rows)


def _cells(table: Table, row: list[str]) -> dict[str, str]:
    """A row's cells by what they hold. A title, a heading or a line outside the table is all text."""
    is_ragged = len(row) != table.width and not table.header and "id" not in table.columns
    if len(row) == 1 or is_ragged:
        return {"text": " ".join(row).strip()}
    cells = {key: row[column] if column < len(row) else "" for key, column in table.columns.items()}
    if table.columns["text"] == table.width - 1 and any(row[table.width :]):
        cells["text"] = _rejoined(row[table.width - 1 :])
    return cells


def _score(table: Table) -> Iterator[tuple[int, str]]:
    """Each row as a line of a score, with its witnesses below."""
    yield table.start, "@score"
    count = 0
    for n, row in enumerate(table.rows[table.start :], table.start + 1):
        cells = dict(enumerate(row))
        label = _label(cells.get(table.columns.get("label", -1), ""))
        texts = [(siglum, " ".join(cells.get(column, "").split())) for siglum, column in table.witnesses]
        lines = [f"{labels.as_word(siglum)}: {text}" for siglum, text in texts if text.strip("-–—")]
        if label or lines:
            count += 1
            yield from ((n, line) for line in (f"{label or count}.", *lines))


def _rejoined(cells: list[str]) -> str:
    """A text that has the table's separator in it, such as the comma of `s,i`, and no quotation marks."""
    return "".join(f"{cell}{',' if cell.endswith(tuple('stST')) else ' '}" for cell in cells[:-1]) + cells[-1]


def _headings(side: str, column: str) -> Iterator[str]:
    if side:
        yield from places.headings(f"{side.lstrip('@').rstrip('.')}.") or [f"@surface {side}"]
    if column:
        yield f"@column {column}"


def _label(cell: str) -> str:
    """A cell that is no line number, such as a spreadsheet's error, gives none."""
    cell = plain(cell).removesuffix(".0")
    number = labels.NUMBERED.fullmatch(cell)
    if number and not number["text"]:
        return cell.strip("().:")
    return cell.rstrip(".").replace(" ", "_") if re.match(r"\w+\W*[0-9]|[0-9]|\w$", cell) else ""


def _numbered(cell: str, text: str) -> str:
    label = _label(cell)
    return f"{label}. {text}" if label and not text.startswith(labels.CONTROL) else text
