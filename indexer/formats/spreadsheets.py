"""Keeping text text on its way through a spreadsheet, and reading the tables that come back."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from indexer.core.errors import InputError
from indexer.core.files import decode

Cell = TypeVar("Cell")
Rows = list[list[str]]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_SHEET_BYTES = 128 << 20
MAX_UNPACKED_SHEET_BYTES = 512 << 20
MAX_SHEET_CELLS = 10_000_000

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NUMBER_OR_DATE = re.compile(rf"(?:(?:{_MONTH})[a-z]*[ ./-]?)?[0-9][0-9,./: e-]*(?:{_MONTH})?", re.IGNORECASE)


def inert(cell: Cell) -> Cell | str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def intact(id: str) -> str:
    """Excel reads `1881,0204.1` as a number, in quotes or not, unless it is given as a text constant."""
    return f'="{id}"' if _NUMBER_OR_DATE.fullmatch(id) else inert(id)


def _as_typed(cell: object) -> str:
    """Without what `inert` and `intact` added."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = str(cell).replace("\r\n", "\n").strip()
    if constant := re.fullmatch(r'="([^"]*)"', text):
        return constant[1]
    return text[1:] if text.startswith("'") and text.startswith(FORMULA_STARTS, 1) else text


def tables(path: Path, is_header: Callable[[Sequence[str]], bool]) -> Iterator[tuple[str, Rows]]:
    """Each sheet that has a header, with all its rows and a name for messages. Cells are text."""
    check_size(path.stat().st_size, str(path))
    if path.suffix.lower() in WORKBOOKS:
        every = workbook(path.read_bytes(), str(path))
        sheets = {name: rows for name, rows in every.items() if any(map(is_header, rows))}
        for name, rows in sheets.items():
            yield f"{path}[{name}]" if len(sheets) > 1 else str(path), rows
        return
    text = decode(path.read_bytes(), str(path))
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline="")
        if any(is_header([cell.strip(' "\r\n') for cell in line.split(delimiter)]) for line in lines):
            yield str(path), delimited(text, delimiter, str(path))
            return


def check_size(size: int, file: str) -> None:
    if size > MAX_SHEET_BYTES:
        raise InputError(f"{file}: larger than {MAX_SHEET_BYTES >> 20} MiB", "Split it into smaller files.")


def delimited(text: str, delimiter: str, file: str) -> Rows:
    rows: Rows = []
    lines = io.StringIO(text, newline="")
    try:
        # Strict, or a quote that is never closed would swallow the rows below it.
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append(list(map(_as_typed, row)))
    except csv.Error as error:
        raise InputError(
            f"{file}:{len(rows) + 1}: this row cannot be read ({error})",
            "Check its quotation marks, or save the file again from the spreadsheet.",
        ) from None
    return rows


def workbook(data: bytes, file: str) -> dict[str, Rows]:
    """Each sheet's rows. The limit on cells holds for all together, and is checked as each is opened."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets, cells = {}, 0
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_SHEET_BYTES:
                    limit = f"{file}: this unpacks past the limit of {MAX_UNPACKED_SHEET_BYTES >> 20} MiB"
                    raise InputError(limit, "Split it into smaller files.")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for name in book.sheet_names:
                sheet = sheets[name] = book.get_sheet_by_name(name, load_merged_cells=False)
                rows, columns = (last + 1 for last in sheet.end or (0, 0))
                if (cells := cells + rows * columns) > MAX_SHEET_CELLS:
                    raise InputError(
                        f'{file}: the sheet "{name}" has {rows:,} rows of {columns:,} cells',
                        f"The limit is {MAX_SHEET_CELLS:,} cells in all sheets together. "
                        "Delete any stray cell far from the table.",
                    )
            return {
                name: list(map(_row, one.to_python(skip_empty_area=False))) for name, one in sheets.items()
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file}: this is no workbook that can be read ({error})",
            "Open it in a spreadsheet and save it again, without a password.",
        ) from None


def _row(cells: Sequence[object]) -> list[str]:
    return ["" if cell == "" else _as_typed(cell) for cell in cells]
