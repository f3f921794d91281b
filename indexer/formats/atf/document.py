"""One ATF document: what each of its lines is."""

import re
from collections.abc import Iterator

from indexer.core.errors import InputError
from indexer.formats import catalogues
from indexer.formats.atf import labels
from indexer.formats.atf.line import LineReader, Row
from indexer.formats.atf.places import Place, headings
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import too_long
from indexer.formats.tablets import Link, Tablet, TextLine, oracc_id
from indexer.text.documents import MAX_DOCUMENT_SIGNS, EditionLine

MIN_FAULTS_OF_PROSE = 5

HEADER = re.compile(r" *(?:& ?(?=\w)|(?=[PQX][0-9]{6} =))([PQX][0-9]{6}\b|[^=\n]*)[ =]*(.*)")
_ALIAS = re.compile(r"#link: ?def (\S+) ?= ?(?:(\S*):)?([^\s=]+)(?: ?= ?(.*))?")
_TRANSLATION = re.compile(r"#tr(?:\.en)?(?:\.\([^)]*\))?: ?(.*)")
_LINK = re.compile(r">> ?(\S+) ?(.*)")


class DocumentReader:
    """Fills one tablet. `project` is the Oracc project that it belongs to, if any."""

    def __init__(self, tablet: Tablet, reader: LineReader, batch: Batch, project: str = "") -> None:
        self.tablet = tablet
        self.project = project
        self.reader = reader
        self.batch = batch
        self.place = Place()
        self.place_name = ""
        self.aliases: dict[str, tuple[str, str]] = {}
        self.is_score = False
        self.expects_labels = False
        self.is_numbered = False
        """Whether its lines have the looser numbers instead of ATF's labels."""
        self.number = 0
        """The line of the file that is being read."""
        self.positions = 0

    def read(self, text: str, *, is_preamble: bool = False) -> None:
        """In a preamble, which stands before a file's first `&` line, only a line with a label is text."""
        if header := HEADER.match(text):
            self.tablet.id, self.tablet.title = oracc_id(header[1].strip(), self.project), header[2].strip()
            self.tablet.is_composite = bool(re.match("Q[0-9]{6}$", header[1]) or "composite" in header[2])
            self.tablet.project = self.project
            catalogues.read_title(self.tablet)
            text, is_preamble = text[header.end() :], False
        entries = list(_entries(text.split("\n"), self.tablet.origin.line or 1))
        texts = [text for _, text in entries if text[0] not in "@#$"]
        self.is_score = any(text.startswith("@score") for _, text in entries)
        self.is_score |= any(map(labels.is_placed_witness, texts))
        has_labels = any(map(labels.is_labelled, texts))
        if not has_labels:
            texts = [text for text in texts if not headings(text)]
            self.is_numbered = labels.are_numbered(texts)
            if not (header or is_preamble):
                self._refuse_prose(texts[:50])
        self.expects_labels = has_labels or self.is_numbered or is_preamble
        for self.number, entry in entries:
            self._entry(entry)
        if self.is_score and any(line.witness for line in self.tablet.lines):
            self.tablet.lines = [line for line in self.tablet.lines if line.witness]
            self.tablet.is_composite = False
        elif self.tablet.is_composite:
            self.tablet.number_edition()

    def _entry(self, text: str) -> None:
        if text[0] == "#":
            self._comment(text)
        elif text[0] == "@":
            self._heading(text)
        elif text.startswith(">>"):
            self._link(text)
        elif text.startswith(("==", "={")) and self.tablet.lines:
            last = self.tablet.lines[-1]
            self._add(text[1:], last.label, last.place, last.witness, last.links)
        elif text.startswith(("$", "//", "||", "<< ", "=:", "=.")):
            pass
        elif self.is_score and (witness := labels.WITNESS.match(text)):
            self._witness(witness["siglum"], witness["where"], witness["text"])
        elif match := (labels.NUMBERED if self.is_numbered else labels.LABELLED).match(text):
            self._labelled(match)
        elif typed := headings(text):
            for heading in typed:
                self._heading(heading)
        elif self.expects_labels:
            self._malformed(text)
        else:
            self._add(text, "", self.place_name)

    def _refuse_prose(self, texts: list[str]) -> None:
        rows = [self.reader.read(text) for text in texts]
        unknown = sum(len(row.faults) for row in rows)
        if unknown >= max(MIN_FAULTS_OF_PROSE, sum(len(row.states) for row in rows) / 2):
            raise InputError(
                f'this is not a transliteration: most of it is unknown, starting with "{texts[0][:40]}"',
                "gabari reads ATF (1. a-na {d}UTU), eBL's sign strings, JSON Lines and Oracc's zips.",
            )

    def _warn(self, message: str, hint: str) -> None:
        self.batch.report("warning", Origin(self.tablet.origin.file, self.number), message, hint)

    def _heading(self, text: str) -> None:
        self.tablet.is_composite |= text.startswith(("@composite", "@object composite"))
        self.place.move(text)
        self.place_name = str(self.place)

    def _comment(self, text: str) -> None:
        if alias := _ALIAS.match(text):
            self.aliases[alias[1]] = oracc_id(alias[3], alias[2] or self.project), alias[4] or ""
        elif self.tablet.edition and (translation := _TRANSLATION.match(text)):
            last = self.tablet.edition[-1]
            self.tablet.edition[-1] = EditionLine(last.number, last.reconstruction, translation[1])

    def _link(self, text: str) -> None:
        link = _LINK.match(text)
        if not link or not self.tablet.lines:
            return self._warn(f'"{text[:40]}" links nothing', "A link follows its line and reads: >> A 12")
        chapter, name = self.aliases.get(link[1], (oracc_id(link[1], self.project), ""))
        lines, new = self.tablet.lines, Link(chapter, name, link[2].strip(" ?"))
        # A line and its interlinear translation are one line of the chapter.
        for line in lines[-2:]:
            if line is lines[-1] or (
                line.label and (line.label, line.place) == (lines[-1].label, lines[-1].place)
            ):
                line.links = (*line.links[:9], new)

    def _labelled(self, match: re.Match[str]) -> None:
        label, text = match["label"], match["text"]
        if self.is_score or self.tablet.is_composite:
            self.tablet.edition.append(EditionLine(label, text.removeprefix("%n ")))
        self._add(text, label, match["place"].strip() or self.place_name)

    def _witness(self, siglum: str, where: str, text: str) -> None:
        *place, label = where.split("_")
        sides = {"obv": "o", "rev": "r"}
        number = self.tablet.edition[-1].number if self.tablet.edition else ""
        link = Link(self.tablet.id, self.tablet.title, number)
        self._add(text, label, " ".join(sides.get(part, part) for part in place if part), siglum, (link,))
        if not label and not self.tablet.lines[-1].row.states:
            self.tablet.lines.pop()  # only a remark, such as `B: ($ruling$)`

    def _malformed(self, text: str) -> None:
        first = text.split()[0][:40]
        hint = "A text line starts with its number, a full stop and a space; a comment starts with #."
        if match := labels.NUMBERED.match(text):
            self._warn(f'malformed line number in "{first}", read as "{match["label"]}. "', hint)
            return self._labelled(match)
        row = self.reader.read(text)
        if not self.tablet.lines or 3 * len(row.faults) >= len(row.states):
            return self._warn(f'the line that starts with "{first}" is not ATF, and is skipped', hint)
        self._warn(f'the line that starts with "{first}" has no line number', hint)
        self._add(text, "", self.place_name)

    def _add(
        self, text: str, label: str, place: str, witness: str = "", links: tuple[Link, ...] = ()
    ) -> None:
        row = self._row(text)
        self.tablet.lines.append(TextLine(row, label, place, self.place.in_colophon, witness, links))

    def _row(self, text: str) -> Row:
        try:
            row = self.reader.read(text)
        except InputError as error:
            raise InputError(
                f"{self.tablet.id[:40]}, line {self.number}: {error.message}", error.hint
            ) from None
        self.positions += len(row.states)
        if self.positions > MAX_DOCUMENT_SIGNS:
            raise too_long(self.tablet.id[:40], MAX_DOCUMENT_SIGNS)
        for fault in dict.fromkeys(row.faults):
            self._warn(*fault)
        return row


def _entries(lines: list[str], first: int) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without blank lines and translations. An indented line may go on."""
    parts: list[str] = []
    number, margin, translating = first, 0, False
    for n, line in enumerate(lines, first):
        text = line.strip()
        if translating or text.startswith("@translation"):
            translating = not text.startswith("@end translation")
        elif text:
            indent = len(line) - len(line.lstrip())
            if parts and indent > margin and _goes_on(parts[0], text):
                parts.append(text)
                continue
            if parts:
                yield number, " ".join(parts)
            number, parts, margin = n, [text], indent
    if parts:
        yield number, " ".join(parts)


def _goes_on(above: str, text: str) -> bool:
    starts_anew = text.startswith(("@", "#", "$", ">>", "==")) or labels.is_labelled(text)
    return not starts_anew and bool(above[0] == "#" or labels.LABELLED.match(above))
