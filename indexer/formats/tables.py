"""Tables with a column of transliteration: which column holds what, and whose lines the rows are."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from indexer.core.errors import InputError
from indexer.formats import spreadsheets
from indexer.formats.atf import labels, places
from indexer.formats.atf.typography import plain
from indexer.formats.spreadsheets import Rows

SUFFIXES = (".csv", ".tsv")
SAMPLE = 200
"""The rows that tell the columns apart."""

_HEADINGS = {
    "text": "transliteration|translit|atf|umschrift|transliteration text|signs|content|text|transcription",
    "id": "id|museum number|museum no|tablet|tablet id|text id|fragment|siglum|manuscript|ms|witness|tafel"
    "|document|number|name",
    "label": "line|line number|line no|lines|label|l|zeile|no|nr",
    "side": "side|surface|face|seite",
    "column": "column|col|kolumne",
}
"""The likeliest first."""
_TRANSLITERATED = re.compile(r"[^\W\d][0-9]?[#?!\]⸣]*[-.][\[⸢]?[^\W\d]|[{\[⸢#šṣṭŠ₀-₉𒀀-𒕃]|ABZ[0-9]")
_PROSE = re.compile(r"[a-z]o|o[a-z]|th|ch|[a-z]{6}")
"""No reading has these."""
_MUSEUM_NUMBER = re.compile(r"[A-Z0-9][\w.,/+ -]{0,60}(?<=[0-9A-Z])|[A-Z]|[A-Za-z]+[-._][0-9][\w.]*")
_ATF_LINE = re.compile(r"(?m)^\s*[&@$]")


class Table(NamedTuple):
    rows: Rows
    start: int
    """The first row below the header."""
    columns: dict[str, int]
    """By their keys in `_HEADINGS`."""
    header: list[str]
    width: int


class Lines(NamedTuple):
    """One tablet's."""

    lines: list[tuple[int, str]]
    catalogue: dict[str, str]
    """Its first row, by the header."""


def in_text(text: str, file: str) -> Table | None:
    """The table in a text. Unless the file's name says that it is one, it takes a header or ids to tell."""
    is_named = file.lower().endswith(SUFFIXES)
    head = text[:20_000]
    if not is_named and _ATF_LINE.search(head):
        return None
    for delimiter in "\t;,|":
        if delimiter in head:
            with suppress(InputError):
                sample = spreadsheets.delimited(head.replace('"', ""), delimiter, file)
                table = _headed(sample) or _guessed(sample)
                if table and (is_named or table.header or "id" in table.columns or delimiter == "\t"):
                    break
    else:
        if not is_named:
            return None
        delimiter = "\t"
    spreadsheets.check_size(len(text), file)
    # ATF has quotation marks of its own, and what is pasted with tabs has no quoting.
    unquoted = delimiter == "\t" and not is_named
    rows = (
        [[cell.strip() for cell in line.split("\t")] for line in text.splitlines()]
        if unquoted
        else spreadsheets.delimited(text, delimiter, file)
    )
    if not (table := in_rows(rows)) and is_named:
        raise no_text()
    return table


def no_text() -> InputError:
    return InputError(
        "no column of this table holds a transliteration",
        'Give it a first row that names the columns: "text", and "id" or "line" or both.',
    )


def in_rows(rows: Rows) -> Table | None:
    return _headed(rows) or _guessed(rows) or _single(rows)


def _headed(rows: Rows) -> Table | None:
    for n, row in enumerate(rows[:20]):
        names = [" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row]
        found = {
            key: next((names.index(name) for name in listed.split("|") if name in names), None)
            for key, listed in _HEADINGS.items()
        }
        columns = {key: column for key, column in found.items() if column is not None}
        if "text" not in columns:
            continue
        below = rows[n + 1 : n + SAMPLE]
        best = max(range(len(row)), key=lambda column: _share(_cells(below, column), _TRANSLITERATED))
        if best not in columns.values() and not _share(_cells(below, columns["text"]), _TRANSLITERATED):
            columns = {"id": columns["text"]} | columns | {"text": best}  # "text" may head the texts' names
        guessed = _roles(
            below, [c for c in range(columns["text"]) if c not in columns.values()], strict=False
        )
        return Table(rows, n + 1, (guessed or {}) | columns, row, len(row))
    return None


def _guessed(rows: Rows) -> Table | None:
    """A table without a header that we know: ids and line numbers stand to the left of the text."""
    filled = [row for row in rows[:SAMPLE] if any(row)]
    parted = [row for row in filled if sum(map(bool, row)) > 1]
    width = Counter(map(len, parted)).most_common(1)[0][0] if parted else 0
    if not (full := [row for row in parted if len(row) == width]):
        return None
    has_header = len(full) > 1 and not any(re.search(r"[-0-9{\[]", cell) for cell in full[0])
    columns = [_cells(full[has_header:], column) for column in range(width)]
    text = max(
        range(1, width), key=lambda n: _share(columns[n], _TRANSLITERATED) - _share(columns[n], _PROSE)
    )
    roles = _roles(full[has_header:], list(range(text)), strict=True)
    if not roles or not _share(columns[text], _TRANSLITERATED):
        return None
    if "id" in roles:
        others = [row[0] for row in filled if len(row) != width]
        # Numbered lines between the rows make it a score.
        is_table = 2 * len(others) < len(full) + 2 and not any(map(labels.NUMBERED.match, others))
    else:  # more signs to the right mean that the tabs only lay the line out
        is_table = all(_share(cells, _PROSE) > 0.3 or not cells for cells in columns[text + 1 :])
    start = rows.index(full[0]) + 1 if has_header else 0
    return (
        Table(rows, start, roles | {"text": text}, full[0] if has_header else [], width) if is_table else None
    )


def _single(rows: Rows) -> Table | None:
    used = {column for row in rows[:SAMPLE] for column, cell in enumerate(row) if cell}
    return Table(rows, 0, {"text": min(used)}, [], min(used) + 1) if len(used) == 1 else None


def _cells(rows: Rows, column: int) -> list[str]:
    return [plain(row[column]) for row in rows if column < len(row) and row[column]]


def _share(cells: list[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.search(cell)) for cell in cells) / max(len(cells), 1)


def _roles(rows: Rows, columns: list[int], *, strict: bool) -> dict[str, int] | None:
    """What these columns hold. If `strict`, none may hold anything else."""
    roles: dict[str, int] = {}
    for column in reversed(columns):
        cells = _cells(rows, column)
        numbers = [labels.NUMBERED.fullmatch(cell) for cell in cells]
        if not cells:
            continue
        if all(number and not number["text"] for number in numbers) and not roles:
            role = "label"
        elif all(re.fullmatch("[ivx]+'*|[IVX]+'*", cell) for cell in cells) and "id" not in roles:
            role = "column"
        elif all(places.headings(f"{cell.rstrip('.')}.") for cell in cells):
            role = "side"
        elif all(map(_MUSEUM_NUMBER.fullmatch, cells)) and not _is_score(numbers):
            role = "id"
        elif strict:
            return None
        else:
            continue
        roles.setdefault(role, column)
    return roles


def _is_score(numbers: list[re.Match[str] | None]) -> bool:
    """Whether a column has both line numbers and sigla."""
    return len({bool(number and not number["text"]) for number in numbers}) > 1


def tablets(table: Table, default_id: str) -> Iterator[tuple[str, Lines]]:
    """Each tablet's id and lines. A row without an id goes on with the tablet above."""
    found: dict[str, Lines] = {}
    sides: dict[str, tuple[str, str]] = {}
    id = "" if "id" in table.columns else default_id
    for n, row in enumerate(table.rows[table.start :], table.start + 1):
        cells = {key: row[column] if column < len(row) else "" for key, column in table.columns.items()}
        if len(row) == 1 or (len(row) != table.width and not table.header and "id" not in cells):
            cells = {
                "text": " ".join(row).strip()
            }  # a title, a heading or a line that stands outside the table
        elif table.columns["text"] == table.width - 1 and any(row[table.width :]):
            cells["text"] = _rejoined(row[table.width - 1 :])
        if named := cells.get("id"):
            id = f"{default_id} {named}" if named.isdigit() and not table.header else named
        if not id and not (cells["text"] and len(row) > 1):
            continue
        own = found.setdefault(id or default_id, Lines([], dict(zip(table.header, row, strict=False))))
        side, column = cells.get("side", ""), cells.get("column", "")
        if (side or column) and sides.get(id) != (side, column):
            sides[id] = side, column
            own.lines.extend((n, heading) for heading in _headings(side, column))
        if cells["text"]:
            own.lines.append((n, _numbered(plain(cells.get("label", "")), cells["text"])))
        elif label := cells.get("label"):
            own.lines.extend((n, heading) for heading in places.headings(label))
    return ((id, own) for id, own in found.items() if own.lines)


def _rejoined(cells: list[str]) -> str:
    """A text that has the table's separator in it, such as the comma of `s,i`, and no quotation marks."""
    return "".join(f"{cell}{',' if cell.endswith(tuple('stST')) else ' '}" for cell in cells[:-1]) + cells[-1]


def _headings(side: str, column: str) -> list[str]:
    known = places.headings(f"{side.lstrip('@').rstrip('.')}.") or [f"@surface {side}"]
    return known * bool(side) + [f"@column {column}"] * bool(column)


def _numbered(label: str, text: str) -> str:
    """A cell that is no line number, such as a spreadsheet's error, is left out."""
    number = labels.NUMBERED.fullmatch(label := label.removesuffix(".0"))
    if number and not number["text"]:
        label = label.strip("().:")
    else:
        label = label.rstrip(".").replace(" ", "_") if re.match(r"\w+\W*[0-9]|[0-9]|\w$", label) else ""
    return f"{label}. {text}" if label and not text.startswith(labels.CONTROL) else text
