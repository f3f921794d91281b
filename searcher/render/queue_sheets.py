"""A queue as a workbook or as CSV: one row a hit, with columns for the expert to fill in."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.formats.spreadsheets import inert, intact
from indexer.text.documents import EditionLine
from indexer.text.sign_table import SignTable
from searcher.alignment.additions import Added
from searcher.alignment.notation import label, running_text
from searcher.exchange.columns import WIDTHS
from searcher.exchange.contents import Candidate, ExportContents
from searcher.render import sheets
from searcher.results import LeftOut, caveat_notes, hidden_in_words
from searcher.review.catalogue_entry import catalogue_entry
from searcher.review.decisions import verdicts

TO_FILL_IN = ("decision", "note", "reviewer")
IDS = ("chapter", "fragment", "siglum", "rival")
LINKED = {"chapter": "chapter link", "fragment": "link", "link": "link", "chapter link": "chapter link"}
LONGEST_CELL = 32_000
MOST_LINKS = 65_000
"""Excel's limits. Further links are written as text."""

GUIDE = {
    "What to do": "Choose a decision for each row, add a note and your name, and send the file back. "
    "You may sort the rows and move or add columns.",
    "accept": "The fragment is a manuscript of this chapter.",
    "parallel": "A quotation, a commentary or a shared passage.",
    "reject": "It has nothing to do with this chapter.",
    "unsure": "It stays in the queue.",
    "score": "Evidence is in bits: each one doubles the odds that the fragment copies this chapter.",
    "adds": "New signs: those that the fragment has on the clay where no manuscript preserves any.",
    "further lines": "Lines that go on where all manuscripts break off. They may be of another text.",
    "preserved or restored": "Signs in no manuscript, on a fragment that came as bare signs. These hide what "
    "an editor has restored, so only its transliteration can tell whether they are new.",
    "lines counted in": "Whether the chapter lines are the edition's numbers, or the manuscript's own.",
    "editors' remarks": "From the catalogue, like the columns after it. They may say that the hit is known.",
}
PAIR_GUIDE = {
    "Two fragments": 'Where the column "chapter" names a fragment, accept says that the two are duplicates.',
    "join": "The two fragments are pieces of one tablet.",
    "reasons": "Why a join is suggested. Only the clay can confirm it.",
}


def _texts(candidate: Candidate, signs: SignTable | None) -> dict[str, str]:
    """The columns that quote a hit's most telling lines, or the fragment's first ones if none align."""
    lines = candidate.best_lines
    shown = sorted({line.line for line in lines}) or candidate.own_lines.around(0, 2)
    ours = [candidate.own_lines[n] for n in shown]
    theirs = {f"{line.siglum} {line.manuscript_label}": line.witness for line in lines if line.witness}
    numbers = {line.number for line in lines}
    edited = [line for line in candidate.found.chapter.edition if line.number in numbers]
    return {
        "fragment text": "\n".join(f"{label(line)}. {running_text(line, signs)}" for line in ours),
        "manuscript text": "\n".join(f"{name}. {running_text(line, signs)}" for name, line in theirs.items()),
        "edition": "\n".join(map(_edition_line, edited)),
    }


def _edition_line(line: EditionLine) -> str:
    translation = f"“{line.translation}”" if line.translation else ""
    return " ".join(filter(None, [line.number, line.reconstruction, translation]))


def _row(contents: ExportContents, candidate: Candidate, version: str) -> dict[str, Any]:
    hit, chapter = candidate.hit, candidate.found.chapter
    added = Added() if candidate.seam else candidate.found.additions
    counted_in = "edition" if hit.has_edition_lines(chapter) else "manuscript"
    cells = {
        "chapter": hit.chapter,
        "fragment": hit.fragment,
        "rank": hit.rank,
        "score": round(hit.score, 1 if hit.confidence else 4),
        "confidence": hit.confidence or "",
        "adds": added.signs,
        "further lines": added.lines,
        "preserved or restored": added.unsettled,
        "flags": ", ".join(hit.flags),
        "fragment lines": hit.fragment_lines,
        "siglum": hit.siglum,
        "chapter lines": hit.chapter_lines,
        **_texts(candidate, contents.signs),
        "reasons": "\n".join(candidate.reasons),
        "rival": hit.rival,
        "earlier decisions": "\n".join(map(str, candidate.earlier)),
        "chapter name": chapter.name,
        "link": candidate.link,
        "chapter link": candidate.chapter_link,
        "text version": candidate.text_version,
        "lines counted in": counted_in if hit.chapter_lines else "",
        **catalogue_entry(candidate.found.fragment),
        "sheet version": version,
    }
    return {name: _cut_to_fit(cells.get(name, "")) for name in WIDTHS}


def _cut_to_fit(cell: object) -> object:
    return cell[:LONGEST_CELL] if isinstance(cell, str) else cell


def _listed(contents: ExportContents) -> Iterator[Candidate]:
    return (one for part in contents.sections for one in (*part.candidates, *part.links, *part.chains))


def _rows(contents: ExportContents, version: str) -> Iterator[dict[str, Any]]:
    return (_row(contents, candidate, version) for candidate in _listed(contents))


def write_csv(contents: ExportContents, path: Path, version: str) -> None:
    # Without the byte order mark, Excel takes UTF-8 for its locale's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(WIDTHS)
        for row in _rows(contents, version):
            writer.writerow(intact(cell) if name in IDS else inert(cell) for name, cell in row.items())


def write_workbook(contents: ExportContents, path: Path, version: str) -> None:
    any_pair = any(candidate.is_pair for candidate in _listed(contents))
    with sheets.workbook(path) as book:
        _queue_sheet(book, list(_rows(contents, version)), any_pair)
        _about_sheet(book, contents, GUIDE | PAIR_GUIDE if any_pair else GUIDE)


def _queue_sheet(book: Any, rows: list[dict[str, Any]], any_pair: bool) -> None:
    def style(**own: Any) -> Any:
        return book.add_format(
            {"valign": "top", "text_wrap": True, "bottom": 1, "bottom_color": "#D9D2C3"} | own
        )

    text, number, head = style(**sheets.AS_TEXT), style(align="center"), style(bold=True, bg_color="#EAE4D6")
    blank = style(**sheets.AS_TEXT, bg_color="#FFF9E0")
    link = style(**sheets.AS_TEXT, font_color="#1D4F91", underline=1)
    decision = list(WIDTHS).index("decision")
    sheet = sheets.table_sheet(book, "Queue", list(WIDTHS), len(rows), frozen=decision + 1, style=head)
    links = 0
    for x, (name, width) in enumerate(WIDTHS.items()):
        unused = bool(rows) and name not in TO_FILL_IN and all(row[name] == "" for row in rows)
        sheet.set_column(x, x, width, None, {"hidden": unused})
    for y, row in enumerate(rows, 1):
        height = max(_height(str(cell), WIDTHS[name]) for name, cell in row.items())
        sheet.set_row(y, min(409, 15 * max(height, 2) + 6))
        for x, (name, cell) in enumerate(row.items()):
            if name in LINKED and row[LINKED[name]] and links < MOST_LINKS:
                links += 1
                sheet.write_url(y, x, row[LINKED[name]], link)
                sheet.write_string(y, x, cell, link)
            elif not isinstance(cell, str):
                sheet.write_number(y, x, cell, number)
            elif cell:
                sheet.write_string(y, x, cell, text)
            else:
                sheet.write_blank(y, x, None, blank if name in TO_FILL_IN else text)
    choices = {"validate": "list", "source": list(verdicts(any_pair)), "show_error": False}
    sheet.data_validation(1, decision, max(1, len(rows)), decision, choices)
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _height(text: str, width: int) -> int:
    """In lines, once it is wrapped."""
    return sum(len(line) // width + 1 for line in text.split("\n"))


def _about_sheet(book: Any, contents: ExportContents, guide: dict[str, str]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, 16, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
    entries = guide | {"Hidden": hidden_in_words(LeftOut.of(contents.queues).hidden) or "nothing"}
    if caveats := caveat_notes(contents.queues):
        entries["Not known"] = " ".join(f"{note.text}." for note in caveats)
    for y, (name, value) in enumerate((entries | contents.about).items()):
        sheet.write_string(y, 0, name)
        sheet.write_string(y, 1, value)
