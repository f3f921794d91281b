"""What a record's ATF adds to its signs: readings, breaks, labels and line numbers."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from indexer.formats.atf.reader import AtfReader
from indexer.formats.atf.typography import plain
from indexer.formats.batch import Origin
from indexer.formats.ebl_records import (
    ChapterLine,
    ChapterRecord,
    FragmentDetails,
    ManuscriptRecord,
    joined,
    text_lines,
    without_markup,
)
from indexer.formats.tablets import TextLine, annotated, optional
from indexer.text.documents import Chapter, EditionLine, Fragment, Manuscript

_TRANSLATION = re.compile(r"^#tr(?:\.(\w+))?(?:\.\([^)]*\))?: ?(.*)", re.MULTILINE)


def fragment(id: str, signs: str, details: FragmentDetails, reader: AtfReader) -> Fragment:
    text = reader.fields(details.atf or "", signs, Origin(id)) if details.atf else {"signs": signs}
    return Fragment(id=id, **text, **details.catalogue())


def chapter(
    bare: Chapter, record: ChapterRecord, with_joins: Sequence[ManuscriptRecord], reader: AtfReader
) -> Chapter:
    """The `bare` chapter, which has only the record's signs, with its readings, edition and joins."""
    joins = {manuscript.id: joined(manuscript) for manuscript in with_joins}
    placed: dict[int, list[tuple[str, TextLine]]] = {}
    for line in record.lines:
        for entry in (entry for variant in line.variants for entry in variant.manuscripts if entry.number):
            row = reader.ebl.read(plain(_first_line(entry.atf)))
            text = TextLine(row, entry.number, " ".join(entry.labels))
            placed.setdefault(entry.manuscript_id, []).append((line.number, text))
    return replace(
        bare,
        manuscripts=tuple(
            replace(_manuscript(manuscript, its, placed, reader), joins=joins.get(its.id, ()))
            for manuscript, its in zip(bare.manuscripts, record.manuscripts, strict=True)
        ),
        edition=tuple(map(_edition_line, record.lines)),
    )


def _manuscript(
    bare: Manuscript,
    record: ManuscriptRecord,
    placed: Mapping[int, list[tuple[str, TextLine]]],
    reader: AtfReader,
) -> Manuscript:
    lines = list(placed.get(record.id, ()))
    for atf in (record.colophon, record.unplaced_lines):
        for line in text_lines(atf) if isinstance(atf, str) else ():
            label, _, text = plain(line).partition(" ")
            lines.append(("", TextLine(reader.ebl.read(text), label.removesuffix("."))))
    # The signs were stored when an editor last saved. If they no longer fit, a number could be wrong.
    if len(lines) != bare.signs.count("\n") + 1:
        return bare
    numbers, texts = zip(*lines, strict=True)
    return replace(bare, line_numbers=optional(numbers), **annotated(bare.signs, texts, reader.table))


def _edition_line(line: ChapterLine) -> EditionLine:
    reconstruction = _first_line(line.variants[0].reconstruction) if line.variants else ""
    translations = dict(_TRANSLATION.findall(line.translation))
    translation = translations.get("en") or next(iter(translations.values()), line.translation)
    return EditionLine(line.number, reconstruction.removeprefix("%n "), without_markup(translation).strip())


def _first_line(atf: str) -> str:
    """Notes, parallels and `$` lines follow it."""
    return atf.partition("\n")[0]
