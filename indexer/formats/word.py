"""A Word document as the text that Word shows, with its changes accepted and what is raised kept."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from indexer.core.errors import InputError
from indexer.formats.atf.typography import lowered, raised
from indexer.formats.choices import Doubt
from indexer.formats.word_styles import ListCounter, Styles, W, value

MAX_UNPACKED_BYTES = 256 << 20
MAX_XML_BYTES = 64 << 20

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_DELETED = (f"{W}del", f"{W}moveFrom")
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_PRIVATE = 0xF000
"""Word adds this to the code of a character in a symbol font."""
_SYMBOL = {ord(same): same for same in " !#%&()+,./0123456789:;<=>?[]_{|}"} | {
    0x2A: "*",
    0x2D: "-",
    0xA2: "′",
    0xB0: "°",
    0xB2: "″",
    0xB4: "×",
    0xB7: "•",
    0xBC: "…",
    0xE1: "⟨",
    0xE9: "⌈",
    0xEB: "⌊",
    0xF1: "⟩",
    0xF9: "⌉",
    0xFB: "⌋",
}
"""What the font Symbol shows for these codes. Its letters are Greek, and no reading has those."""


class WordText(NamedTuple):
    text: str
    """A line for each paragraph and for each row of a table, with tabs between its cells."""
    left_out: list[Doubt]


def read(data: bytes) -> WordText:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(archive.infolist())
        content, styles, numbering = _parts(data)
        body = _Body(Styles(styles), ListCounter(numbering))
        return WordText("\n".join(body.lines(content)), body.left_out)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, SyntaxError) as error:
        raise InputError(
            f"this Word document cannot be read ({error})", "Open it in Word, and save it again as .docx."
        ) from None


def _parts(data: bytes) -> tuple[Any, Any, list[Any]]:
    """The XML of the body, of the styles, and of the automatic numbers if there are any."""
    import docx
    from docx.opc.exceptions import OpcError

    try:
        document = docx.Document(io.BytesIO(data))
        related = document.part.rels.values()
        numbering = [one.target_part.element for one in related if one.reltype.endswith("/numbering")]
        return list(document.element.body), document.styles.element, numbering
    except (OpcError, AttributeError, TypeError) as error:  # python-docx does not check what it parses
        raise ValueError("a part of it is damaged") from error


def _check_size(members: list[zipfile.ZipInfo]) -> None:
    xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if xml > MAX_XML_BYTES or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"this Word document unpacks past the limit of {MAX_UNPACKED_BYTES >> 20} MiB in all "
            f"or {MAX_XML_BYTES >> 20} MiB of text",
            "Copy the transliteration into a document of its own.",
        )


def _inside(parent: Any, *tags: str) -> Iterator[Any]:
    """The elements with these tags, through whatever wraps them: a content control, a link, an insertion."""
    for element in parent:
        if element.tag in tags:
            yield element
        elif element.tag not in _DELETED and element.find(f"{W}sdtPr/{W}showingPlcHdr") is None:
            yield from _inside(element, *tags)


class _Body:
    def __init__(self, styles: Styles, numbering: ListCounter) -> None:
        self.styles = styles
        self.numbering = numbering
        self.left_out: list[Doubt] = []

    def lines(self, parent: Any) -> Iterator[str]:
        runs: list[tuple[str, str]] = []
        for block in _inside(parent, f"{W}p", f"{W}tr", f"{W}altChunk"):
            if block.tag == f"{W}p":
                runs += self._runs(block)
                if self._has_mark(block):
                    yield self.numbering.label(self.styles.paragraph(block)) + _written(runs)
                    runs = []
            elif block.tag == f"{W}altChunk":
                self._not_read("an embedded document")
            elif block.find(f"{W}trPr/{W}del") is None:
                yield from self._row(block)
        if runs:
            yield _written(runs)

    def _row(self, row: Any) -> Iterator[str]:
        """A whole side may stand in one row, with a paragraph for each line in each cell."""
        cells = ["\n".join(self.lines(cell)).split("\n") for cell in _inside(row, f"{W}tc")]
        for n in range(max(map(len, cells), default=0)):
            yield "\t".join(cell[n].strip() if n < len(cell) else "" for cell in cells)

    def _has_mark(self, paragraph: Any) -> bool:
        """Whether its end shows. If that is deleted or hidden, it runs on into the next."""
        ways = (*_DELETED, f"{W}vanish")
        marks = (paragraph.find(f"{W}pPr/{W}rPr/{way}") for way in ways)
        return not any(mark is not None and value(mark) not in ("0", "false") for mark in marks)

    def _runs(self, paragraph: Any) -> Iterator[tuple[str, str]]:
        """The height and the text of each run that shows."""
        for run in _inside(paragraph, f"{W}r", f"{_MATH}oMath"):
            if run.tag != f"{W}r":
                self._not_read("an equation")
                continue
            look = self.styles.run(run, paragraph)
            text = "".join(self._text(part, look.font) for part in run)
            if not look.is_hidden:
                yield look.height, text
            elif text.strip():
                message = f'hidden and struck-through text is left out, such as "{text.strip()[:40]}"'
                self.left_out.append(
                    Doubt("hidden", message, "Format it as plain text to have it read.", True)
                )

    def _text(self, part: Any, font: str) -> str:
        if part.tag == f"{W}t":
            text: str = part.text or ""
            return "".join(map(_symbol, map(ord, text))) if font == "Symbol" else text
        if part.tag == f"{W}sym":
            code = int(part.get(f"{W}char", "FFFD"), 16)
            return _inserted(code, part.get(f"{W}font", ""))
        if any(inner.text and inner.text.strip() for inner in part.iter(f"{W}t")):
            self._not_read("a text box")
        return _CHARACTERS.get(part.tag, "")

    def _not_read(self, what: str) -> None:
        hint = "If it holds a transliteration, type that as ordinary text."
        self.left_out.append(Doubt(what, f"{what} is not read", hint))


def _symbol(code: int) -> str:
    """A character of the font Symbol. One that no transliteration has is reported later, as unknown."""
    if 0xFF < code < _PRIVATE:
        return chr(code)
    return _SYMBOL.get(code & 0xFF, "\ufffd")


def _inserted(code: int, font: str) -> str:
    """A character from Insert Symbol."""
    if font == "Symbol":
        return _symbol(code)
    return chr(code) if 0x20 <= code < 0xD800 else "\ufffd"


def _written(runs: list[tuple[str, str]]) -> str:
    """Word cuts a paragraph into runs anywhere, even inside a raised word."""
    parts = []
    for height, same in groupby(filter(itemgetter(1), runs), itemgetter(0)):
        text = "".join(text for _, text in same)
        parts.append(
            raised(text) if height == "superscript" else lowered(text) if height == "subscript" else text
        )
    return "".join(parts)
