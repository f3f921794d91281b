"""One run over any number of files: each goes to its reader, and what they find becomes documents."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.core.files import decode
from indexer.core.hints import GET_SIGN_TABLE, Hint
from indexer.formats import (
    catalogues,
    group_witnesses,
    json_records,
    oracc_json,
    refusals,
    score_edits,
    sign_strings,
    spreadsheets,
    table_columns,
    tables,
    word,
)
from indexer.formats.atf import reader
from indexer.formats.batch import Batch, Origin
from indexer.formats.catalogues import ProjectCatalogue
from indexer.formats.checks import check_extent
from indexer.formats.choices import choices_in
from indexer.formats.group_witnesses import Placer
from indexer.formats.sources import MOST_NAMED
from indexer.formats.tablets import Tablet
from indexer.text.documents import Chapter, Document, Fragment, Kind, kind_of
from indexer.text.sign_table import SignTable

_HEAD = 4096
_EMPTY = re.compile(rb"\s*+(?:\[\s*+\]\s*+)?")
_JSON = re.compile(rb'(?m)^\s*+\[?\s*+\{\s*+"')
_ORACC_TEXT = re.compile(rb'\s*\{\s*"type":\s*"cdl"')
_ORACC_CATALOGUE = re.compile(rb'\s*\{\s*(?:"type":\s*"catalogue"|"members":)')
_ATF_WORD = re.compile(r"\[\.\.\.\]|\{[a-z]{1,6}\}|[a-zš]{1,6}-[a-zš]{1,6}")

ReadItem = tuple[Document | Tablet, Origin]


def _holds(data: bytes, member: str) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return member in archive.NameToInfo
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        return member.encode() in data  # its own reader says best what is wrong with it


def _is_workbook(head: bytes, file: str) -> bool:
    return head.startswith((b"PK", b"\xd0\xcf")) and file.lower().endswith(spreadsheets.WORKBOOKS)


class Intake:
    """Gathers documents and problems in `batch`. The options are those of `formats.read`."""

    def __init__(
        self,
        kind: Kind | None,
        signs: SignTable | None,
        name: str | None = None,
        placer: Placer | None = None,
    ) -> None:
        self.kind = kind
        self.signs = signs
        self.name = name
        self.placer = placer
        self.batch = Batch()
        self._catalogue = ProjectCatalogue({})
        """That of an unpacked Oracc project, which comes before its texts."""
        self._witnesses: list[Tablet] = []
        """Tablets wait for the end, since the witnesses of one chapter can be in several files."""
        self._parts: list[Document] = []
        """All that goes into the chapter called `name`."""

    @cached_property
    def _atf(self) -> reader.AtfReader:
        if self.signs is None:
            raise InputError(
                "reading a transliteration needs the sign table, and the workspace has none",
                GET_SIGN_TABLE,
            )
        return reader.AtfReader(self.signs, self.batch)

    def take(self, data: bytes, file: str, default_id: str) -> bool:
        """Read a file. Returns whether it held any text."""
        has_text = False
        try:
            for found, origin in self._found(data.removeprefix(codecs.BOM_UTF8), file, default_id):
                has_text |= not isinstance(found, Tablet) or bool(found.lines)
                if isinstance(found, Tablet):
                    self._tablet(found)
                else:
                    self._document(found, origin)
        except InputError as error:
            self.batch.refuse(file, error)
        return has_text

    def _found(self, data: bytes, file: str, id: str) -> Iterator[ReadItem]:
        """Give the file to its reader."""
        head, whole = data[:_HEAD], Origin(file)
        is_zip = head.startswith(b"PK\x03\x04")
        if _EMPTY.fullmatch(data):
            return self.batch.report("note", whole, "this is empty and is skipped")
        if (is_zip and _holds(data, "xl/workbook.xml")) or _is_workbook(head, file):
            return (yield from self._workbook(data, file, id))
        refusals.check(head)
        if is_zip and _holds(data, "word/document.xml"):
            text, left_out = word.read(data)
            for doubt in left_out:
                self.batch.doubt(whole, doubt)
            yield from self._text(text, file, id)
        elif is_zip or file.lower().endswith(".zip"):
            for tablet in oracc_json.project(data, file, self._atf.oracc, self.batch):
                yield tablet, tablet.origin
        elif _ORACC_CATALOGUE.match(head):
            self._catalogue = oracc_json.catalogue(data, whole, self.batch)
        elif _ORACC_TEXT.match(head):
            yield oracc_json.tablet(data, whole, self._catalogue, self._atf.oracc, self.batch), whole
        elif _JSON.search(head) or file.lower().endswith((".json", ".jsonl", ".ndjson")):
            yield from self._json(data, file)
        else:
            yield from self._text(decode(data, file), file, id)

    def _json(self, data: bytes, file: str) -> Iterator[ReadItem]:
        for document, text, origin in json_records.documents(data, file, self.batch):
            try:
                if isinstance(document, Chapter) and text:
                    yield self._atf.downloaded_chapter(document, text, origin), origin
                else:
                    yield self._with_atf(document, text, origin), origin
            except InputError as error:
                self.batch.report("error", origin, error.message, error.hint)

    def _text(self, text: str, file: str, id: str) -> Iterator[ReadItem]:
        if table := table_columns.in_text(text, file):
            yield from self._table(table, file, id)
        elif sign_strings.is_one(text[:_HEAD]):
            check_extent(len(text), text.count("\n"))
            yield Fragment(id=id, signs=sign_strings.signs(text)), Origin(file)
        else:
            for tablet in self._atf.tablets(text, file, id):
                yield tablet, tablet.origin

    def _workbook(self, data: bytes, file: str, id: str) -> Iterator[ReadItem]:
        spreadsheets.check_size(len(data), file)
        sheets = {
            name: rows for name, rows in spreadsheets.workbook(data, file).items() if any(map(any, rows))
        }
        every = {name: table for name, rows in sheets.items() if (table := table_columns.in_rows(rows))}
        found = {name: table for name, table in every.items() if not table.is_prose()}
        if not found:  # the reader names the faults of a sheet that must have been meant as the text
            found = {name: table for name, table in every.items() if table.header or len(sheets) == 1}
        if not found:
            raise table_columns.no_text()
        for name, table in found.items():
            if len(found) > 1:
                yield from self._table(table, f"{file}[{name}]", name)
            else:
                yield from self._table(table, file, id)
        if unread := [name for name in sheets if name not in found]:
            self.batch.remark(file, f"no transliteration was found in the sheets {', '.join(unread)}")

    def _table(self, table: table_columns.Table, file: str, default_id: str) -> Iterator[ReadItem]:
        found = tables.tablets(table, default_id)
        if not found:
            self.batch.skip(default_id, Origin(file))
        elif unread := table.unread():
            self.batch.remark(file, f"columns that are not read: {', '.join(unread[:MOST_NAMED])}")
        titles = (cell for row in table.rows[: table.start] for cell in row)
        whole = "\n".join([*titles, *(line for own in found.values() for _, line in own.lines)])
        choices = choices_in(whole)
        for id, (row, lines, catalogue) in found.items():
            origin, text = Origin(file, row), "\n".join(line for _, line in lines)
            try:
                check_extent(len(text), len(lines))
                if not lines:
                    self.batch.skip(id, origin)
                elif sign_strings.is_one(text[:_HEAD]):
                    yield Fragment(id=id, signs=sign_strings.signs(text)), origin
                else:
                    catalogues.describe(tablet := self._atf.tablet(id, lines, file, choices), catalogue)
                    yield tablet, origin
            except InputError as error:
                self.batch.report("error", origin, error.message, error.hint)

    def _with_atf(self, document: Document, text: str, origin: Origin) -> Document:
        for part in document.manuscripts if isinstance(document, Chapter) else (document,):
            if "ABZ" not in part.signs and (atf := _ATF_WORD.search(part.signs[:_HEAD])):
                message = f'"signs" holds "{atf[0]}", which looks like ATF and will match nothing'
                self.batch.report(
                    "warning", origin, message, 'Give a fragment\'s ATF as "atf", or in a file.'
                )
        if not text or isinstance(document, Chapter) or (document.signs and self.signs is None):
            return document
        return replace(document, **self._atf.fields(text, document.signs, origin))

    def _tablet(self, tablet: Tablet) -> None:
        if not tablet.lines:
            self.batch.skip(tablet.id, tablet.origin)
        elif tablet.written and tablet.lines[0].witness and self.kind != "fragment" and self.name is None:
            self.batch.keep(score_edits.chapter(tablet), tablet.origin)
        elif self.kind == "chapter" or (self.kind is None and tablet.lines[0].witness):
            self._witnesses.append(tablet)
        else:
            for fragment in tablet.fragments():
                self.batch.keep(fragment, tablet.origin)

    def _document(self, document: Document, origin: Origin) -> None:
        kind = kind_of(document)
        if self.name is not None:
            if sound := self.batch.sound(document, origin):
                self._parts.append(sound)
        elif self.kind in (None, kind):
            self.batch.keep(document, origin)
        else:
            if kind == "fragment":
                hint = Hint(
                    "Add it as a fragment.",
                    terminal="Give it with --fragments, or with --as NAME as a witness.",
                )
            else:
                hint = Hint("Add it as a chapter.", terminal="Give it with --chapters.")
            self.batch.report("error", origin, f"{document.id[:40]} is a {kind}, not a {self.kind}", hint)

    def finished(self) -> Batch:
        if self.name is None:
            group_witnesses.gather(self._witnesses, self.batch, self.placer)
        elif self._parts or self._witnesses:
            self.batch.keep(
                group_witnesses.united(self.name, self._witnesses, self._parts), Origin(self.name)
            )
        return self.batch
