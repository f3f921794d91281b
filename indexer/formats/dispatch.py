"""One run over any number of files: each goes to its reader, and what they find becomes documents."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.core.files import decode
from indexer.formats import group_witnesses, json_records, oracc_json, sign_strings
from indexer.formats.atf import reader
from indexer.formats.batch import Batch, Origin
from indexer.formats.catalogues import Catalogue
from indexer.formats.checks import check_extent
from indexer.formats.group_witnesses import Placer
from indexer.formats.tablets import Tablet
from indexer.text.documents import Chapter, Document, Fragment, Kind, kind_of
from indexer.text.sign_table import SignTable

_HEAD = 4096
_EMPTY = re.compile(rb"\s*+(?:\[\s*+\]\s*+)?")
_JSON = re.compile(rb'(?m)^\s*+\[?\s*+\{\s*+"')
_ORACC = re.compile(rb'\A\s*\{\s*(?:"type":\s*"cdl"|("type":\s*"catalogue"|"members":))')
_WEB_PAGE = re.compile(rb"(?i)\A\s*<(?:!doctype|html|\?xml)")
_ATF_WORD = re.compile(r"\[\.\.\.\]|\{[a-z]{1,6}\}|[a-zš]{1,6}-[a-zš]{1,6}")


class Intake:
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
        self._catalogue = Catalogue({})
        """That of an unpacked Oracc project, which comes before its texts."""
        self._witnesses: list[Tablet] = []
        """Tablets wait for the end, since the witnesses of one chapter can be in several files."""
        self._parts: list[Document] = []
        """All that goes into the chapter called `name`."""

    @cached_property
    def _atf(self) -> reader.Reader:
        if self.signs is None:
            raise InputError(
                "reading a transliteration needs the sign table, and the workspace has none",
                "Get it with `gabari fetch --quick`, or from eBL's list with `gabari add --signs FILE`.",
            )
        return reader.Reader(self.signs, self.batch)

    def take(self, data: bytes, file: str, default_id: str) -> None:
        try:
            for found, origin in self._found(data.removeprefix(codecs.BOM_UTF8), file, default_id):
                if isinstance(found, Tablet):
                    self._tablet(found)
                else:
                    self._document(found, origin)
        except InputError as error:
            self.batch.refuse(file, error)

    def _found(self, data: bytes, file: str, id: str) -> Iterator[tuple[Document | Tablet, Origin]]:
        """What a file holds is told from its content, whatever it is called."""
        head, whole = data[:_HEAD], Origin(file)
        if _EMPTY.fullmatch(data):
            self.batch.report("note", whole, "this is empty and is skipped")
        elif head.startswith(b"PK\x03\x04") or file.lower().endswith(".zip"):
            for tablet in oracc_json.project(data, file, self._atf.oracc, self.batch):
                yield tablet, tablet.origin
        elif oracc := _ORACC.match(head):
            if oracc[1]:
                self._catalogue = oracc_json.catalogue(data, whole, self.batch)
            else:
                yield oracc_json.tablet(data, whole, self._catalogue, self._atf.oracc, self.batch), whole
        elif _WEB_PAGE.match(head):
            raise InputError("this is a web page or XML", "Save the transliteration itself, as plain text.")
        elif b"\0" in head:
            raise InputError("this is not UTF-8 text", 'If it is text, save it with the encoding "UTF-8".')
        elif _JSON.search(head) or file.lower().endswith((".json", ".jsonl", ".ndjson")):
            for document, text, origin in json_records.documents(data, file, self.batch):
                try:
                    yield self._with_atf(document, text, origin), origin
                except InputError as error:
                    self.batch.report("error", origin, error.message, error.hint)
        elif sign_strings.is_one(head):
            check_extent(len(data), data.count(b"\n"))
            yield Fragment(id=id, signs=sign_strings.signs(decode(data, file))), whole
        else:
            for tablet in self._atf.tablets(decode(data, file), file, id):
                yield tablet, tablet.origin

    def _with_atf(self, document: Document, text: str, origin: Origin) -> Document:
        for part in document.manuscripts if isinstance(document, Chapter) else (document,):
            if "ABZ" not in part.signs and (word := _ATF_WORD.search(part.signs[:_HEAD])):
                message = f'"signs" holds "{word[0]}", which looks like ATF and will match nothing'
                self.batch.report(
                    "warning", origin, message, 'Give a fragment\'s ATF as "atf", or in a file.'
                )
        if not text or isinstance(document, Chapter) or (document.signs and self.signs is None):
            return document
        return replace(document, **self._atf.fields(text, document.signs, origin))

    def _tablet(self, tablet: Tablet) -> None:
        if not tablet.lines:
            self.batch.skip(tablet.id, tablet.origin)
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
            as_witness = ", or with --as NAME as a witness" if kind == "fragment" else ""
            hint = f"Give it with --{kind}s{as_witness}."
            self.batch.report("error", origin, f"{document.id[:40]} is a {kind}, not a {self.kind}", hint)

    def finished(self) -> Batch:
        if self.name is None:
            group_witnesses.gather(self._witnesses, self.batch, self.placer)
        elif self._parts or self._witnesses:
            self.batch.keep(group_witnesses.united(self.name, self._witnesses, self._parts), Origin("--as"))
        return self.batch
