"""Which column of a table holds the transliteration, and which its tablets, lines and sides."""

import re
from collections import Counter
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
TITLE_ROWS = 20
"""A header stands among so many first rows."""

_HEADINGS = {
    "text": "transliteration|translit|atf|umschrift|transliteration text|signs|content|text|transcription",
    "id": "id|museum number|museum no|tablet|tablet id|text id|fragment|siglum|manuscript|ms|witness|tafel"
    "|document|number|name",
    "label": "line|line number|line no|lines|label|l|zeile|no|nr",
    "side": "side|surface|face|seite",
    "column": "column|col|kolumne",
}
"""The likeliest first."""
CATALOGUE_HEADINGS = ("period", "genre", "collection")
_NO_TEXT_HEADINGS = re.compile(
    r"period|genre|collection|description|notes?|remarks?|comments?|translation|provenance|publication|title"
    r"|normali[sz]ation|reconstruction|übersetzung|traduction|english"
)
_TRANSLITERATED = re.compile(r"[^\W\d][0-9]?[#?!\]⸣]*[-.][\[⸢]?[^\W\d]|[{\[⸢#šṣṭŠ₀-₉𒀀-𒕃]|ABZ[0-9]")
_CONSONANTS = "(?!sz)[bcdfghklmnpqrstvw]{2}"
_PROSE = re.compile(
    rf"[a-zA-Z]o|o[a-z]|[tT]h|ch|[āēīū]|[a-z]{{6}}|(?<![\w{{(%@]){_CONSONANTS}[a-z]|[a-z]{_CONSONANTS}\b"
)
"""No reading has these, as a translation or a normalised text does."""
_MUSEUM_NUMBER = re.compile(
    r"(?![0-9]+'*\. )[A-Z0-9][\w.,/+ -]{0,60}(?<=[0-9A-Z])|[A-Z]|[A-Za-z]+[-._][0-9][\w.]*"
)
_SIGLUM = re.compile(
    r"(?:(?i:ms|witness|ex)\.? )?"
    r"([A-Za-z][ ₀-₉0-9]{0,3}|(?<= )[0-9]{1,3}|[A-ZŠ][a-zš]+[A-Z]\w*"
    r"|[A-Z0-9]\w*[.,/ -][\w.,/+ -]{0,30}[0-9][a-z+]?)"
)
_NAME = re.compile(r"[A-ZŠ][a-zš]{3,}")
"""A heading such as `Nineveh`, which can be no line of signs."""
_ATF_LINE = re.compile(r"(?m)^\s*[&@$]")


class Table(NamedTuple):
    rows: Rows
    start: int
    """The first row below the header."""
    columns: dict[str, int]
    """By their keys in `_HEADINGS`."""
    header: list[str]
    width: int
    witnesses: tuple[tuple[str, int], ...] = ()
    """In a score, each siglum and its column. The first of them is also the column of `text`."""

    def is_prose(self) -> bool:
        """Whether its text is more like remarks than like a transliteration."""
        cells = _cells(self.rows[self.start : self.start + SAMPLE], self.columns["text"])
        return _share(cells, _PROSE) >= 0.5 and _share(cells, _PROSE) >= _share(cells, _TRANSLITERATED)

    def unread(self) -> list[str]:
        """The columns that hold something and are not read, by their headings or their numbers."""
        used = {*self.columns.values(), *(column for _, column in self.witnesses)}
        below = self.rows[self.start :]
        names = [self.header[n] if n < len(self.header) else "" for n in range(self.width)]
        return [
            f'"{name[:40]}"' if name else str(n + 1)
            for n, name in enumerate(names)
            if n not in used and _heading(name) not in CATALOGUE_HEADINGS
            if any(n < len(row) and row[n] for row in below)
        ]


def in_text(text: str, file: str) -> Table | None:
    """The table in a text, if its name says so, a header names its columns, or tabs part them."""
    if file.lower().endswith(SUFFIXES):
        spreadsheets.check_size(len(text), file)
        delimiter = _delimiter(text, file, "\t;,|")
        table = in_rows(spreadsheets.delimited(text, delimiter or "\t", file))
        first_line = re.split("[\t;,|]", text[:1000].strip().partition("\n")[0])
        if not table or (not delimiter and len(first_line) > 1 and _named_columns(first_line)):
            raise no_text()
        return table
    if file.lower().endswith(".atf") or _ATF_LINE.search(text[:20_000]):
        return None
    if not (delimiter := _delimiter(text, file, "\t")):
        return None
    spreadsheets.check_size(len(text), file)
    if delimiter != "\t":
        return in_rows(spreadsheets.delimited(text, delimiter, file))
    # ATF has quotation marks of its own, and what is pasted with tabs has no quoting.
    return in_rows([[cell.strip() for cell in line.split("\t")] for line in text.splitlines()])


def _delimiter(text: str, file: str, without_header: str) -> str:
    """The first separator that makes a table of the text. Only those of `without_header` need no header."""
    head = text[:20_000].replace('"', "")
    for delimiter in filter(head.__contains__, "\t;,|"):
        with suppress(InputError):
            sample = spreadsheets.delimited(head, delimiter, file)
            headed = _headed(sample) or _score(sample)
            if (headed and headed.width > 1) or (delimiter in without_header and _unheaded(sample)):
                return delimiter
    return ""


def no_text() -> InputError:
    return InputError(
        "no column of this table holds a transliteration",
        'Give it a first row that names the columns: "text", and "id" or "line" or both. '
        'A score has "line", and a siglum for each witness.',
    )


def in_rows(rows: Rows) -> Table | None:
    return _headed(rows) or _score(rows) or _unheaded(rows) or _single(rows)


def _heading(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.lower()))


def _named_columns(row: list[str]) -> dict[str, int]:
    names = list(map(_heading, row))
    found = {}
    for key, listed in _HEADINGS.items():
        if known := [name for name in listed.split("|") if name in names]:
            found[key] = names.index(known[0])
    return found


def _headed(rows: Rows) -> Table | None:
    """A table whose header names the column of the text."""
    for n, row in enumerate(rows[:TITLE_ROWS]):
        columns = _named_columns(row)
        if "text" not in columns:
            continue
        below = rows[n + 1 : n + SAMPLE]
        named = _cells(below, columns["text"])
        others = [column for column in _transliterated(below, len(row)) if column not in columns.values()]
        if others and named and not _share(named, _TRANSLITERATED):
            columns = {"id": columns["text"]} | columns | {"text": others[0]}  # "text" heads the texts' names
        left = [column for column in range(columns["text"]) if column not in columns.values()]
        return Table(rows, n + 1, (_roles(below, left, strict=False) or {}) | columns, row, len(row))
    return None


def _score(rows: Rows) -> Table | None:
    """A table with a column for each witness, under its siglum."""
    for n, row in enumerate(rows[:TITLE_ROWS]):
        named, witnesses = _named_columns(row), _sigla(row)
        below = rows[n + 1 : n + SAMPLE]
        is_header = "label" in named or all(_NAME.fullmatch(cell) for cell in row)
        if is_header and "id" not in named and len(witnesses) < 2:
            witnesses = _named_witnesses(row, below)
        if len(witnesses) < 2:
            continue
        filled = set(_transliterated(below, len(row))) & {column for _, column in witnesses}
        # Without a heading for the lines, small letters may as well be a first line of signs.
        are_sigla = len(filled) > 1 and not any(siglum.islower() for siglum, _ in witnesses)
        if are_sigla or (filled and "label" in named):
            found = (_roles(below, list(range(witnesses[0][1])), strict=False) or {}) | named
            label = {"label": found["label"]} if "label" in found else {}
            return Table(rows, n + 1, label | {"text": witnesses[0][1]}, row, len(row), tuple(witnesses))
    return None


def _sigla(row: list[str]) -> list[tuple[str, int]]:
    """The sigla in a row, with their columns. A row with a line number is no header, and has none."""
    if row and labels.NUMBERED.fullmatch(row[0]) and not _SIGLUM.fullmatch(row[0]):
        return []
    named = _named_columns(row).values()
    found = (_SIGLUM.fullmatch(cell) for cell in row)
    return [(siglum[1], column) for column, siglum in enumerate(found) if siglum and column not in named]


def _named_witnesses(row: list[str], below: Rows) -> list[tuple[str, int]]:
    """The columns of transliteration under headings that are no usual sigla, such as `Nineveh`."""
    columns = sorted(set(_transliterated(below, len(row))) - set(_named_columns(row).values()))
    return [(row[n], n) for n in columns if row[n] and not _NO_TEXT_HEADINGS.fullmatch(_heading(row[n]))]


def _unheaded(rows: Rows) -> Table | None:
    """A table without a header that we know, told by what its columns hold."""
    filled = [row for row in rows[:SAMPLE] if any(row)]
    parted = [row for row in filled if sum(map(bool, row)) > 1]
    if not parted:
        return None
    width = Counter(map(len, parted)).most_common(1)[0][0]
    full = [row for row in parted if len(row) == width]
    if table := _with_ids_or_numbers(rows, filled, full):
        return table
    return _with_translation(rows, full) if 2 * len(full) >= len(filled) else None


def _with_translation(rows: Rows, full: Rows) -> Table | None:
    """A transliteration with a translation on either side. The `full` rows have all the columns."""
    columns = [_cells(full, column) for column in range(len(full[0]))]
    used = [n for n, cells in enumerate(columns) if cells]
    # A translation has brackets too, where its text is broken.
    worded = [[cell.replace("[", "") for cell in cells] for cells in columns]
    kept = [n for n in used if _likeness(worded[n]) >= 0 or not _is_translation(worded[n])]
    if not kept or kept == used or _likeness(columns[kept[-1]]) <= 0:
        return None
    roles = _roles(full, kept[:-1], strict=True)
    return None if roles is None else Table(rows, 0, roles | {"text": kept[-1]}, [], len(columns))


def _with_ids_or_numbers(rows: Rows, filled: Rows, full: Rows) -> Table | None:
    """A table whose ids and line numbers stand to the left of the text."""
    width = len(full[0])
    has_header = len(full) > 1 and not any(re.search(r"[-0-9{\[]", cell) for cell in full[0])
    header, body = (full[0], full[1:]) if has_header else ([], full)
    columns = [_cells(body, column) for column in range(width)]
    text = max(range(1, width), key=lambda n: _likeness(columns[n]))
    roles = _roles(body, list(range(text)), strict=True)
    if not roles or not _share(columns[text], _TRANSLITERATED):
        return None
    if header and _NO_TEXT_HEADINGS.fullmatch(_heading(header[text])):
        return None
    if "id" in roles:
        others = [row[0] for row in filled if len(row) != width]
        # Numbered lines between the rows make it a score.
        is_table = 2 * len(others) < len(full) + 2 and not any(map(labels.NUMBERED.match, others))
    else:  # more signs to the right mean that the tabs only lay the line out
        is_table = all(map(_is_translation, columns[text + 1 :]))
    start = rows.index(header) + 1 if header else 0
    return Table(rows, start, roles | {"text": text}, header, width) if is_table else None


def _single(rows: Rows) -> Table | None:
    used = {column for row in rows[:SAMPLE] for column, cell in enumerate(row) if cell}
    return Table(rows, 0, {"text": min(used)}, [], min(used) + 1) if len(used) == 1 else None


def _cells(rows: Rows, column: int) -> list[str]:
    return [plain(row[column]) for row in rows if column < len(row) and row[column]]


def _share(cells: list[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.search(cell)) for cell in cells) / max(len(cells), 1)


def _likeness(cells: list[str]) -> float:
    """How much a column looks like a transliteration, from -1 to 1."""
    return _share(cells, _TRANSLITERATED) - _share(cells, _PROSE)


def _transliterated(rows: Rows, width: int) -> list[int]:
    """The columns that look like a transliteration, the likeliest first."""
    likeness = {column: _likeness(_cells(rows, column)) for column in range(width)}
    return sorted((column for column in likeness if likeness[column] > 0), key=lambda n: -likeness[n])


def _is_translation(cells: list[str]) -> bool:
    """A cell that has only a break says nothing either way."""
    worded = [cell for cell in cells if re.search(r"[^\W\dx]", cell)]
    return not cells or _share(worded, _PROSE) > 0.3


def _roles(rows: Rows, columns: list[int], *, strict: bool) -> dict[str, int] | None:
    """What these columns hold. If `strict`, none may hold anything else."""
    roles: dict[str, int] = {}
    for column in reversed(columns):
        if not (cells := _cells(rows, column)):
            continue
        if role := _role(cells, roles):
            roles.setdefault(role, column)
        elif strict:
            return None
    return roles


def _role(cells: list[str], to_the_right: dict[str, int]) -> str:
    are_numbers = {bool(number and not number["text"]) for number in map(labels.NUMBERED.fullmatch, cells)}
    if are_numbers == {True} and not to_the_right:
        return "label"
    if all(re.fullmatch("[ivx]+'*|[IVX]+'*", cell) for cell in cells) and "id" not in to_the_right:
        return "column"
    if all(places.headings(f"{cell.rstrip('.')}.") for cell in cells):
        return "side"
    # A column with both line numbers and sigla is a score's.
    return "id" if all(map(_MUSEUM_NUMBER.fullmatch, cells)) and len(are_numbers) == 1 else ""
