"""Reading an ATF file of eBL's, Oracc's or CDLI's into tablets.

The file is cut at its `&` lines, and `typography` undoes what printing did to the characters. `document`
then tells what each line is, with the help of `pasted` where line numbers are not ATF's. `line` turns a text
line into signs, once `conventions` has rewritten other notations, and `graphemes` looks each sign up.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from indexer.core.errors import InputError
from indexer.formats import catalogues
from indexer.formats.atf.document import EBL, HEADER, DocumentReader
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.typography import plain, unix_lines
from indexer.formats.batch import Batch, Origin, Remark
from indexer.formats.checks import check_extent
from indexer.formats.choices import NO_CHOICES, Choices, Doubt, choices_in, unknown_choices
from indexer.formats.tablets import Tablet, annotated, fields
from indexer.text.documents import Chapter
from indexer.text.sign_table import SignTable

_STATE = (
    "blank|broken|rulings?|lines?|missing|traces|illegible|effaced|uninscribed|obverse|reverse|column|space"
)
_SLIP = rf"(?: [a-z][^=0-9\n]*$|(?i:(?:[a-z0-9]+ | )*(?:{_STATE})\b)[^=\n]*$)"
"""What follows an `&` that was meant as `$` or `@`."""
_SECTION = re.compile(
    rf"(?m)\n(?=[ \t\ufeff]*+(?:&(?!{_SLIP})\s?\w|Primary publication:|[PQX][0-9]{{6}}\s=))"
)
_CATALOGUED = re.compile(r" *&? ?[PQ][0-9]{6}")
_PROJECT = re.compile(r"#project: ?(\S+)")


@lru_cache(maxsize=1)
def _line_readers(table: SignTable) -> tuple[LineReader, LineReader]:
    """For eBL's dialect and Oracc's. They are kept for the syllables that they remember."""
    return LineReader(table, oracc=False), LineReader(table, oracc=True)


class AtfReader:
    """Reads any number of files with one sign table, and tells the batch of their faults."""

    def __init__(self, table: SignTable, batch: Batch) -> None:
        self.table = table
        self.batch = batch
        self.ebl, self.oracc = _line_readers(table)

    def tablets(self, text: str, file: str, default_id: str) -> Iterator[Tablet]:
        """The documents of a file. What stands before any `&` line is called `default_id`."""
        text = unix_lines(text)
        choices = self.choices(text, file)
        starts = [0, *(match.end() for match in _SECTION.finditer(text)), len(text)]
        catalogue: _Catalogue | None = None
        line, project = 1, ""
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
                if named := _PROJECT.search(section):
                    project = named[1]  # until the file names another
                elif project == EBL:
                    project = ""
                tablet, is_last = Tablet(default_id, origin), end == len(text)
                reader = DocumentReader(
                    tablet,
                    self.ebl if project == EBL else self.dialect(section),
                    self.batch,
                    choices,
                    project,
                )
                reader.read(section, is_preamble=not is_last)
                if tablet.lines or HEADER.match(section) or is_last:
                    yield catalogue.describe(tablet) if catalogue else tablet
            except InputError as error:
                self.batch.report("error", origin, error.message, error.hint)
            catalogue = None
        yield from catalogue.without_text() if catalogue else ()

    def choices(self, text: str, file: str) -> Choices:
        """What a file's whole text says about how to read it."""
        for line, doubt in unknown_choices(text):
            self.batch.doubt(Origin(file, line), doubt)
        return choices_in(text)

    def tablet(self, id: str, lines: Sequence[tuple[int, str]], file: str, choices: Choices) -> Tablet:
        """The document in these rows of a table."""
        tablet = Tablet(id, Origin(file, lines[0][0]))
        rows = ((n, line.strip()) for n, text in lines for line in plain(unix_lines(text)).split("\n"))
        DocumentReader(tablet, self.ebl, self.batch, choices).read_lines(rows, is_atf=False)
        return tablet

    def fields(self, text: str, signs: str, origin: Origin) -> dict[str, Any]:
        """The fields of a `Text` from the ATF inside a record, and the signs stored with it if any are."""
        tablet, inside = Tablet("the text", Origin("", 1)), Batch()
        DocumentReader(tablet, self.ebl, inside, choices_in(text)).read(plain(text), is_atf=bool(signs))
        if signs:
            return annotated(signs, tablet.lines, self.table)
        self._pass_on(inside, origin)
        return fields(tablet.lines)

    def downloaded_chapter(self, chapter: Chapter, text: str, origin: Origin) -> Tablet:
        """The score in a chapter's JSON from eBL's Download button."""
        tablet, inside = Tablet(chapter.id, Origin("", 1), title=chapter.name, is_update=True), Batch()
        text = plain(unix_lines(text))
        check_extent(len(text), text.count("\n"))
        if header := HEADER.match(text):
            text = text[header.end() :]
        DocumentReader(tablet, self.ebl, inside, NO_CHOICES, EBL).read(text, is_atf=True)
        self._pass_on(inside, origin)
        tablet.origin = origin
        return tablet

    def _pass_on(self, inside: Batch, origin: Origin) -> None:
        """Report the problems of the ATF in a record at that record."""
        for problem in inside.problems:
            message = f"line {problem.line} of its ATF: {problem.message}"
            if isinstance(problem, Remark):
                self.batch.doubt(origin, Doubt(problem.hint, message, problem.hint, is_usual=True))
            else:
                self.batch.report("warning", origin, message, problem.hint)

    def dialect(self, section: str) -> LineReader:
        is_oracc = _CATALOGUED.match(section) or "#atf:" in section or "#project:" in section
        return self.oracc if is_oracc else self.ebl


class _Catalogue:
    """The block that a CDLI export puts before each document."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.origin = origin
        pairs = (line.partition(":") for line in text.split("\n"))
        self.fields = {key.strip(): value.strip() for key, _, value in pairs}

    def describe(self, tablet: Tablet) -> Tablet:
        if self.fields.get("CDLI no.", tablet.id) in (tablet.id, ""):
            catalogues.describe(tablet, self.fields)
        return tablet

    def without_text(self) -> list[Tablet]:
        return [Tablet(self.fields.get("CDLI no.") or "a catalogue entry", self.origin)]
