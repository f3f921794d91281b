"""An ATF file of any of the three dialects: its documents, and what each of their lines is."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from indexer.documents import MAX_DOCUMENT_SIGNS, EditionLine
from indexer.errors import InputError
from indexer.formats.atf_line import LineReader, Row
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import check_extent, too_long
from indexer.formats.places import Place
from indexer.formats.tablets import Link, Tablet, TextLine, annotated, fields
from indexer.signs import SignTable
from indexer.spelling import plain

MIN_FAULTS_OF_PROSE = 5

_SECTION = re.compile(r"\n(?=[ \t\ufeff]*+(?:&\s?\w|Primary publication:|[PQX][0-9]{6}\s=))")
_HEADER = re.compile(r"(?:& ?(?=\w)|(?=[PQX][0-9]{6} =))([PQX][0-9]{6}\b|[^=]*)[ =]*(.*)")
_ORACC = re.compile(r"\A&? ?[PQ][0-9]{6}|\n#(?:atf|project):")
_SIDE = r"(?:obv(?:erse)?|rev(?:erse)?|[or]|[lrtb]\.e)\.?"
_COLUMN = r"(?:col\.? )?[ivx]+'*"
_LABELLED = re.compile(
    rf"(?P<place>(?:(?i:{_SIDE}) )?(?:{_COLUMN} )?)"
    r"(?P<label>(?=[^ ]{0,40}?[0-9])[^ \[\]{}]{1,40}|[A-Za-z]'*)\.(?: |$)(?P<text>.*)"
)
_MISLABELLED = re.compile(
    r"(?P<place>)\(?(?P<label>[0-9]+'*(?:\.?[a-z]'*(?= ))?)(?:[.):]+ ?| |$)(?P<text>.*)"
)
_BARE_SIDE = re.compile(r"(?i:(obv)(?:erse)?|rev(?:erse)?)\.?:?(?: (?:col\.? )?([ivx]+'*))?")
_WITNESS = re.compile(r"(?P<siglum>[^\s_:\[]{1,40})(?P<where>(?:_[^\s:]{1,60})?):(?: |$)(?P<text>.*)")
_ALIAS = re.compile(r"#link: ?def (\S+) ?= ?(?:\S*:)?([^\s=]+)(?: ?= ?(.*))?")
_TRANSLATION = re.compile(r"#tr(?:\.en)?(?:\.\([^)]*\))?: ?(.*)")
_LINK = re.compile(r">> ?(\S+) ?(.*)")


class Reader:
    """Reads any number of files with one sign table, and tells the batch of their faults."""

    def __init__(self, table: SignTable, batch: Batch) -> None:
        self.table = table
        self.batch = batch
        self.ebl, self.oracc = LineReader(table, oracc=False), LineReader(table, oracc=True)

    def tablets(self, text: str, file: str, default_id: str) -> Iterator[Tablet]:
        """The documents of a file. What stands before any `&` line is called `default_id`."""
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        starts = [0, *(match.end() for match in _SECTION.finditer(text)), len(text)]
        catalogue: _Catalogue | None = None
        line = 1
        for start, end in pairwise(starts):
            origin, count = Origin(file, line), text.count("\n", start, end)
            line += count
            try:
                check_extent(end - start, count)
                section = plain(text[start:end])
                if section.lstrip(" ").startswith("Primary publication:"):
                    yield from catalogue.without_text() if catalogue else ()
                    catalogue = _Catalogue(section, origin)
                    continue
                tablet = self._tablet(section, Tablet(default_id, origin), is_preamble=end < len(text))
                if tablet.lines or _HEADER.match(section.lstrip(" ")) or end == len(text):
                    yield catalogue.describe(tablet) if catalogue else tablet
            except InputError as error:
                self.batch.report("error", origin, error.message, error.hint)
            catalogue = None
        yield from catalogue.without_text() if catalogue else ()

    def fields(self, text: str, signs: str, origin: Origin) -> dict[str, Any]:
        """The fields of a `Text` from the ATF inside a record, and the signs stored with it if any are."""
        inside = Batch()
        _Document(tablet := Tablet("the text", Origin("", 1)), self.ebl, inside).read(plain(text).split("\n"))
        for problem in inside.problems if not signs else ():
            self.batch.report(
                "warning", origin, f"line {problem.line} of its ATF: {problem.message}", problem.hint
            )
        return annotated(signs, tablet.lines, self.table) if signs else fields(tablet.lines)

    def _tablet(self, text: str, tablet: Tablet, *, is_preamble: bool) -> Tablet:
        lines = self.oracc if _ORACC.search(text) else self.ebl
        _Document(tablet, lines, self.batch).read(text.split("\n"), needs_labels=is_preamble)
        return tablet


class _Catalogue:
    """The block that a CDLI export puts before each document."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.origin = origin
        pairs = (line.partition(":") for line in text.split("\n"))
        self.fields = {key.strip(): value.strip() for key, _, value in pairs}

    def describe(self, tablet: Tablet) -> Tablet:
        if self.fields.get("CDLI no.", tablet.id) in (tablet.id, ""):
            tablet.period = self.fields.get("Period", "").partition(" (")[0]
            tablet.genre = self.fields.get("Genre", "")
            given = self.fields.get("Composite number") or self.fields.get("Composite no.", "")
            tablet.composition = given if re.fullmatch(r"Q[0-9]{6}", given) else ""
        return tablet

    def without_text(self) -> list[Tablet]:
        return [Tablet(self.fields.get("CDLI no.") or "a catalogue entry", self.origin)]


class _Document:
    def __init__(self, tablet: Tablet, reader: LineReader, batch: Batch) -> None:
        self.tablet = tablet
        self.reader = reader
        self.batch = batch
        self.place = Place()
        self.place_name = ""
        self.aliases: dict[str, tuple[str, str]] = {}
        self.is_score = False
        self.number = 0
        """The line of the file that is being read."""
        self.positions = 0

    def read(self, lines: list[str], *, needs_labels: bool = False) -> None:
        if header := _HEADER.match(lines[0].strip()):
            self.tablet.id, self.tablet.title = header[1].strip(), header[2]
            self.tablet.is_composite = bool(re.match("Q[0-9]{6}$", header[1]) or "composite" in header[2])
            lines[0] = ""
        entries = list(_entries(lines, self.tablet.origin.line or 1))
        texts = [text for _, text in entries if text[0] not in "@#$" and not _BARE_SIDE.fullmatch(text)]
        labelled = any(_LABELLED.match(text) or "_" in _where(text) for text in texts)
        numbered = not labelled and len(texts) > 1 and all(map(_MISLABELLED.match, texts))
        self.is_score = any(text.startswith("@score") for _, text in entries) or any(map(_where, texts))
        if not (header or labelled or needs_labels):
            self._refuse_prose(texts[:50])
        for self.number, text in entries:
            if text[0] == "#":
                self._comment(text)
            elif text[0] == "@":
                self._heading(text)
            elif text.startswith(">>"):
                self._link(text)
            elif text.startswith(("==", "={")) and self.tablet.lines:
                last = self.tablet.lines[-1]
                self._add(text[1:], last.label, last.place, last.witness, last.links)
            elif text[0] == "$" or text.startswith(("//", "||", "<< ", "=:", "=.")):
                continue
            elif self.is_score and (witness := _WITNESS.match(text)):
                self._witness(witness["siglum"], witness["where"], witness["text"])
            elif match := _LABELLED.match(text) or (numbered and _MISLABELLED.match(text)):
                self._labelled(match)
            elif side := _BARE_SIDE.fullmatch(text):
                self._heading("@obverse" if side[1] else "@reverse")
                self._heading(f"@column {side[2] or ''}")
            elif labelled or (needs_labels and not header):
                self._malformed(text)
            else:
                self._add(text, "", self.place_name)
        if self.is_score and any(line.witness for line in self.tablet.lines):
            self.tablet.lines = [line for line in self.tablet.lines if line.witness]
            self.tablet.is_composite = False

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
            self.aliases[alias[1]] = alias[2], alias[3] or ""
        elif self.tablet.edition and (translation := _TRANSLATION.match(text)):
            last = self.tablet.edition[-1]
            self.tablet.edition[-1] = EditionLine(last.number, last.reconstruction, translation[1])

    def _link(self, text: str) -> None:
        link = _LINK.match(text)
        if not link or not self.tablet.lines:
            return self._warn(f'"{text[:40]}" links nothing', "A link follows its line and reads: >> A 12")
        chapter, name = self.aliases.get(link[1], (link[1], ""))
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
        if match := _MISLABELLED.match(text):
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


def _where(text: str) -> str:
    """The `_obv_i_2'` of a witness's line in a score."""
    witness = _WITNESS.match(text) if ":" in text[:102] else None
    return witness["where"] if witness else ""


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
    starts_anew = text.startswith(("@", "#", "$", ">>", "==")) or _LABELLED.match(text) or _where(text)
    return not starts_anew and bool(above[0] == "#" or _LABELLED.match(above))
