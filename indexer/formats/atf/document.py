"""Reading one ATF document: its header, headings, comments, links and text lines."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from indexer.core.errors import InputError
from indexer.formats import catalogues, written_score
from indexer.formats.atf import determinatives, labels, places
from indexer.formats.atf.labels import TypedLine
from indexer.formats.atf.line import LineReader, ReadLine
from indexer.formats.atf.pasted import BookLayout
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import too_long
from indexer.formats.choices import Choices, Doubt
from indexer.formats.ebl_records import without_markup
from indexer.formats.tablets import ChapterLink, Tablet, TextLine, oracc_id
from indexer.text.documents import MAX_DOCUMENT_SIGNS, EditionLine

EBL = "eblo"
"""The project that eBL's downloads name."""
MACHINE_READ = "# Read from a photo by machine."
"""The comment by which a reading that gabari wrote as ATF is known again."""

HEADER = re.compile(r" *(?:& ?(?=\w)|(?=[PQX][0-9]{6} =))([PQX][0-9]{6}\b|[^=\n]*)[ =]*(.*)")
_ALIAS = re.compile(r"#link: ?def (\S+) ?= ?(?:(\S*):)?([^\s=]+)(?: ?= ?(.*))?")
_TRANSLATION = re.compile(r"#tr(?:\.en)?(?:\.\([^)]*\))?: ?(.*)")
_LINK = re.compile(r">> ?(\S+) ?(.*)")
_TEXT_AFTER_HEADING = re.compile(r"@[a-z]+ [0-9]+'*\. \S*[-{\[]")


class DocumentReader:
    """Fills one tablet. `project` is the Oracc project that it belongs to, if any."""

    def __init__(
        self, tablet: Tablet, reader: LineReader, batch: Batch, choices: Choices, project: str = ""
    ) -> None:
        self.choices = choices
        self.tablet = tablet
        self.project = project
        self.reader = reader
        self.batch = batch
        self.place = places.Place()
        self.place_name = ""
        self.aliases: dict[str, tuple[str, str]] = {}
        self.is_score = self.has_witnesses = False
        self.translation: str | None = None
        """That of the next line, in a score that gives it first, as eBL's do. None in any other text."""
        self.number = 0
        """The line of the file that is being read."""
        self.score_line = ""
        """The number of the line under which a score's witnesses stand."""
        self.positions = 0
        self.waiting: list[str] | None = []
        """The `//` lines of a section that has no text line yet. None once it has one."""

    def read(self, text: str, *, is_atf: bool = False, is_preamble: bool = False) -> None:
        """Read a document that may start with its header. The options are those of `BookLayout`."""
        if header := HEADER.match(text):
            self._header(header[1].strip(), header[2].strip())
            text, is_atf, is_preamble = text[header.end() :], True, False
        lines = enumerate(text.split("\n"), self.tablet.origin.line or 1)
        self.read_lines(lines, is_atf=is_atf, is_preamble=is_preamble)

    def read_lines(
        self, lines: Iterable[tuple[int, str]], *, is_atf: bool, is_preamble: bool = False
    ) -> None:
        typed = list(_entries(list(lines)))
        known = len(self.batch.problems)
        entries = BookLayout(
            self.reader, self._warn_at, self._doubt_at, self.choices, is_atf, is_preamble
        ).entries(typed)
        self.has_witnesses = any(entry.siglum for entry in entries)
        self.is_score = self.has_witnesses or any(entry.text.startswith("@score") for entry in entries)
        if self.has_witnesses and any(labels.ebl_witness(entry.text) for entry in typed):
            self.translation = ""
        for entry in entries:
            self.number = entry.line
            if entry.label is None:
                self._control(entry.text)
            else:
                self._text(entry, entry.label)
        if self.batch.has_doubted(self.tablet.origin.file, determinatives.FLATTENED):
            readings = (line.row.readings for line in self.tablet.lines)
            if doubt := determinatives.hidden(readings, self.reader.graphemes.is_sign):
                self.batch.doubt(self.tablet.origin, doubt)
        if self.waiting and self.tablet.lines:
            self.tablet.lines[-1].parallels += tuple(self.waiting)
        self.batch.problems[known:] = sorted(self.batch.problems[known:], key=lambda one: one.line or 0)
        if self.has_witnesses:
            self.tablet.is_composite = False
        elif self.tablet.is_composite:
            self.tablet.number_edition()

    def _header(self, id: str, title: str) -> None:
        tablet = self.tablet
        tablet.project, tablet.title = self.project, title
        if self.project == EBL and title:  # all its downloads are X000001, or have CDLI's number
            tablet.id, tablet.cdli_number = title, id if id.startswith("P") else ""
            return
        tablet.id = oracc_id(id, self.project)
        tablet.is_composite = bool(re.match("Q[0-9]{6}$", id) or "composite" in title)
        catalogues.read_title(tablet)

    def _control(self, text: str) -> None:
        if text.startswith(written_score.PREFIX):
            self.tablet.written.append(written_score.from_comment(text))
        elif text[0] == "#":
            self._comment(text)
        elif text[0] == "@":
            self._heading(text)
        elif text[0] == "&":
            hint = "A remark starts with $. A new tablet starts with &, its id and no space: &K.123"
            self._warn(f'"{text[:40]}" names no tablet, and is skipped', hint)
        elif text.startswith("//"):
            self._parallel(text.removeprefix("//").strip())
        elif text.startswith(">>"):
            self._link(text)
        elif text.startswith(("==", "={")) and self.tablet.lines:
            last = self.tablet.lines[-1]
            self._add(text[1:], last.label, last.place, last.witness, last.links)

    def _parallel(self, text: str) -> None:
        """A `//` line belongs to the line above it or, right under a heading, to the one below."""
        if not text:
            return
        if self.waiting is None:
            self.tablet.lines[-1].parallels += (text,)
        else:
            self.waiting.append(text)

    def _warn_at(self, line: int, message: str, hint: str) -> None:
        self.batch.report("warning", Origin(self.tablet.origin.file, line), message, hint)

    def _doubt_at(self, line: int, doubt: Doubt) -> None:
        self.batch.doubt(Origin(self.tablet.origin.file, line), doubt)

    def _warn(self, message: str, hint: str) -> None:
        self._warn_at(self.number, message, hint)

    def _heading(self, typed: str) -> None:
        text = places.corrected(typed)
        if typed == written_score.UNPLACED:
            self.score_line = ""
        if text != typed:
            self._warn(
                f'"{typed[:40]}" is no heading of ATF, and is '
                + (f'read as "{text[:40]}"' if text else "skipped"),
                "Headings are such as @obverse, @reverse, @column 2 and @colophon.",
            )
        elif _TEXT_AFTER_HEADING.match(typed):
            self._warn(f'the text after "{typed.split()[0]}" is skipped', "Put it on a line of its own.")
        if text:
            self.tablet.is_composite |= text.startswith(("@composite", "@object composite"))
            self.place.move(text)
            self.waiting = self.waiting or []
            self.place_name = str(self.place)

    def _comment(self, text: str) -> None:
        if text == MACHINE_READ:
            self.tablet.machine_read = True
        elif alias := _ALIAS.match(text):
            self.aliases[alias[1]] = oracc_id(alias[3], alias[2] or self.project), alias[4] or ""
        elif (self.is_score or self.tablet.edition) and (translation := _TRANSLATION.match(text)):
            if self.translation is not None:
                self.translation = without_markup(translation[1])
            elif self.tablet.edition:
                last = self.tablet.edition[-1]
                self.tablet.edition[-1] = EditionLine(last.number, last.reconstruction, translation[1])

    def _link(self, text: str) -> None:
        link = _LINK.match(text)
        if not link or not self.tablet.lines:
            return self._warn(f'"{text[:40]}" links nothing', "A link follows its line and reads: >> A 12")
        chapter, name = self.aliases.get(link[1], (oracc_id(link[1], self.project), ""))
        lines, new = self.tablet.lines, ChapterLink(chapter, name, link[2].strip(" ?"))
        # A line and its interlinear translation are one line of the chapter.
        for line in lines[-2:]:
            if line is lines[-1] or (
                line.label and (line.label, line.place) == (lines[-1].label, lines[-1].place)
            ):
                line.links = (*line.links[:9], new)

    def _text(self, entry: TypedLine, label: str) -> None:
        edition = self.tablet.edition
        if entry.siglum:
            link = ChapterLink(self.tablet.id, self.tablet.title, entry.number or self.score_line)
            self._add(entry.text, label, entry.place or self.place_name, entry.siglum, (link,))
            if not label and not self.tablet.lines[-1].row.states:
                self.waiting = list(self.tablet.lines.pop().parallels)  # only a remark: `B: ($ruling$)`
            return
        # eBL repeats a line's number for each of its variants.
        is_variant = self.translation is not None and edition and edition[-1].number == label
        if (self.is_score or self.tablet.is_composite) and label and not is_variant:
            edition.append(EditionLine(label, entry.text.removeprefix("%n "), self.translation or ""))
            self.translation = self.translation and ""
            self.score_line = label
        if not self.has_witnesses:
            self._add(entry.text, label, self.place_name)

    def _add(
        self, text: str, label: str, place: str, witness: str = "", links: tuple[ChapterLink, ...] = ()
    ) -> None:
        row = self._row(text)
        parallels, self.waiting = tuple(self.waiting or ()), None
        self.tablet.lines.append(
            TextLine(row, label, place, self.place.in_colophon, witness, links, parallels, text)
        )

    def _row(self, text: str) -> ReadLine:
        try:
            row = self.reader.read(text, self.choices)
        except InputError as error:
            raise InputError(
                f"{self.tablet.id[:40]}, line {self.number}: {error.message}", error.hint
            ) from None
        self.positions += len(row.states)
        if self.positions > MAX_DOCUMENT_SIGNS:
            raise too_long(self.tablet.id[:40], MAX_DOCUMENT_SIGNS)
        for fault in dict.fromkeys(row.faults):
            self._warn(fault.message, fault.hint)
        for doubt in row.doubts:
            self._doubt_at(self.number, doubt)
        return row


def _entries(lines: list[tuple[int, str]]) -> Iterator[TypedLine]:
    """The lines, without blank ones and translations. An indented line may go on."""
    parts: list[str] = []
    number, margin, translating = 0, 0, False
    # Where few lines have a number, the others are indented to stand clear of it.
    is_sparse = cache(lambda: labels.are_sparse(line for _, line in lines))
    for n, line in lines:
        text = line.strip()
        if translating or text.startswith("@translation"):
            translating = not text.startswith("@end translation")
        elif text:
            indent = len(line) - len(line.lstrip())
            if parts and indent > margin and _goes_on(parts[0], text) and not is_sparse():
                parts.append(text)
                continue
            if parts:
                yield TypedLine(number, " ".join(parts))
            number, parts, margin = n, [text], indent
    if parts:
        yield TypedLine(number, " ".join(parts))


def _goes_on(above: str, text: str) -> bool:
    return bool(above[0] == "#" or labels.PLACED.match(above)) and not labels.starts_a_line(text)
