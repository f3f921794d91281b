"""What some files are, and what adding them would change. Nothing here changes anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from gabari.adding import sparing_corrections
from gabari.edit_sheets import edit_rows
from gabari.photos import is_photo
from indexer import formats
from indexer.core.errors import InputError, Problem
from indexer.core.hints import GET_SIGN_TABLE, REPLACE_DEMO_SIGNS
from indexer.core.outputs import is_database
from indexer.formats import spreadsheets
from indexer.store.database import Database, Stored
from indexer.text.documents import Chapter, Document, Kind, kind_of
from indexer.text.sign_table import SignTable
from searcher.exchange.import_decisions import is_unsigned
from searcher.exchange.returned_rows import filled_rows
from searcher.search.composites import place

SYSTEM_FILES = ("thumbs.db", "desktop.ini", ".ds_store")
TABLES = (".csv", ".tsv", *spreadsheets.WORKBOOKS)


class Content(StrEnum):
    """What a file is taken for."""

    BACKUP = "a backup"
    SIGNS = "the sign table"
    CHAPTERS = "chapters"
    FRAGMENTS = "fragments"
    DECISIONS = "decisions"
    EDITS = "edits of groups and scores"
    PHOTOS = "photos"
    NOTHING = "left out"


@dataclass
class Preview:
    files: dict[Content, list[Path]] = field(default_factory=dict)
    stored: Stored = field(default_factory=lambda: Stored([], [], []))
    """Which texts would be new, changed and unchanged."""
    documents: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    decisions: int = 0
    """The filled rows of the sheets."""
    unsigned: list[Path] = field(default_factory=list)
    """The sheets that do not say whose they are."""
    lacks_signs: bool = False
    """Whether a text needs a sign table, and there is none, or only the demo's."""


def preview(
    record: Database | None, signs: SignTable | None, paths: Sequence[Path], texts_as: Kind | None
) -> Preview:
    """Without `texts_as`, a file with a score or an edition holds chapters, and any other fragments."""
    found, texts = Preview(), []
    for path in paths:
        if content := _other_than_text(path, found):
            found.files.setdefault(content, []).append(path)
        else:
            texts.append(path)
    if tables := found.files.get(Content.SIGNS):
        signs = formats.read_signs(tables[-1])
    for path in texts:
        kind = texts_as or _kind_of_texts(path, signs)
        found.files.setdefault(Content.CHAPTERS if kind == "chapter" else Content.FRAGMENTS, []).append(path)
    for batch in (
        formats.read(found.files.get(Content.CHAPTERS, ()), "chapter", signs=signs, placer=place),
        formats.read(found.files.get(Content.FRAGMENTS, ()), "fragment", signs=signs),
    ):
        for document in sparing_corrections(record, batch) if record else batch.documents:
            _fate(record, document, found.stored).append((kind_of(document), document.id))
        found.documents += batch.documents
        found.problems += batch.problems
    found.lacks_signs = any(one.hint in (GET_SIGN_TABLE, REPLACE_DEMO_SIGNS) for one in found.problems)
    return found


def _other_than_text(path: Path, found: Preview) -> Content | None:
    if path.name.lower() in SYSTEM_FILES or path.name.startswith(("._", "~$")):
        return Content.NOTHING
    if is_photo(path):
        return Content.PHOTOS
    if is_database(path):
        return Content.BACKUP
    with suppress(InputError):
        if path.suffix.lower() == ".json":
            formats.read_signs(path)
            return Content.SIGNS
        if path.suffix.lower() in TABLES and edit_rows(path) is not None:
            return Content.EDITS
        if path.suffix.lower() in TABLES:
            rows, _ = filled_rows(path)
            found.decisions += len(rows)
            if is_unsigned(rows):
                found.unsigned.append(path)
            return Content.DECISIONS
    return None


def _kind_of_texts(path: Path, signs: SignTable | None) -> Kind:
    documents = formats.read([path], None, signs=signs).documents
    if any(isinstance(document, Chapter) for document in documents):
        return "chapter"
    # Tablets are an edition if a composite, links or a catalogue gather them.
    if any(document.readings for document in documents):
        chapters = formats.read([path], "chapter", signs=signs).documents
        if any(chapter.edition or chapter.manuscripts[1:] for chapter in chapters):
            return "chapter"
    return "fragment"


def _fate(record: Database | None, document: Document, stored: Stored) -> list[tuple[Kind, str]]:
    """The list of `stored` in which the document belongs."""
    old: Document | None = None
    if record and isinstance(document, Chapter):
        old = next(record.chapters([document.id]), None)
    elif record and not isinstance(document, Chapter):
        old = next(record.fragments([document.id], machine_read=document.machine_read), None)
    if old is None:
        return stored.new
    return stored.unchanged if old == document else stored.changed
