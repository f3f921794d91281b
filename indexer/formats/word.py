"""A Word document as text that keeps what is raised and lowered."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from indexer.core.errors import InputError
from indexer.formats.atf.typography import lowered, raised

MAX_UNPACKED_BYTES = 256 << 20
MAX_XML_BYTES = 64 << 20

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def text(data: bytes) -> str:
    """A line for each paragraph and for each row of a table, with tabs between its cells."""
    import docx
    from docx.opc.exceptions import OpcError

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(archive.infolist())
        document = docx.Document(io.BytesIO(data))
        styles = {style.get(f"{_W}styleId"): _height(style) for style in document.styles.element}
        return "\n".join(_lines(document.element.body, styles))
    except (zipfile.BadZipFile, zlib.error, EOFError, OpcError, KeyError, ValueError, SyntaxError) as error:
        raise InputError(
            f"this Word document cannot be read ({error})", "Open it in Word, and save it again as .docx."
        ) from None


def _check_size(members: list[zipfile.ZipInfo]) -> None:
    xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if xml > MAX_XML_BYTES or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"this Word document unpacks past the limit of {MAX_UNPACKED_BYTES >> 20} MiB in all "
            f"or {MAX_XML_BYTES >> 20} MiB of text",
            "Copy the transliteration into a document of its own.",
        )


def _lines(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield _paragraph(element, styles)
        elif element.tag == f"{_W}tr":
            # A whole side may stand in one row, with a paragraph for each line in each cell.
            cells = ["\n".join(_lines(cell, styles)).split("\n") for cell in element.findall(f"{_W}tc")]
            for n in range(max(map(len, cells), default=0)):
                yield "\t".join(cell[n].strip() if n < len(cell) else "" for cell in cells)
        elif element.tag in (f"{_W}tbl", f"{_W}sdt", f"{_W}sdtContent"):
            yield from _lines(element, styles)


def _paragraph(paragraph: Any, styles: dict[str, str]) -> str:
    """Its text with tracked changes accepted. Word cuts it into runs anywhere, even inside a raised word."""

    def height(run: Any) -> str:
        style = run.find(f"{_W}rPr/{_W}rStyle")
        return _height(run) or ("" if style is None else styles.get(style.get(f"{_W}val"), ""))

    runs = paragraph.xpath("./w:r | ./*[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r")
    parts = ((level, "".join(run.text for run in same)) for level, same in groupby(runs, height))
    return "".join(
        raised(text) if level == "superscript" else lowered(text) if level == "subscript" else text
        for level, text in parts
    )


def _height(element: Any) -> str:
    """That of a run or a style. Some raise letters by points rather than as superscript."""
    if (aligned := element.find(f"{_W}rPr/{_W}vertAlign")) is not None:
        return str(aligned.get(f"{_W}val"))
    position = element.find(f"{_W}rPr/{_W}position")
    shift = "0" if position is None else position.get(f"{_W}val", "0")
    return "" if shift.strip("-") in ("0", "1") else "subscript" if shift.startswith("-") else "superscript"
