"""A queue as a workbook or as CSV: one row a hit, with columns for the expert to fill in."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.formats.spreadsheets import inert, intact
from searcher.alignment.notation import label, running_text
from searcher.exchange.contents import Candidate, ExportContents
from searcher.results import hidden_in_words
from searcher.review.catalogue_entry import catalogue_entry
from searcher.review.decisions import verdicts

WIDTHS = {
    "chapter": 14,
    "fragment": 17,
    "decision": 12,
    "note": 28,
    "reviewer": 12,
    "rank": 7,
    "score": 9,
    "confidence": 13,
    "adds": 8,
    "flags": 18,
    "fragment lines": 16,
    "siglum": 13,
    "chapter lines": 15,
    "fragment text": 62,
    "manuscript text": 62,
    "edition": 80,
    "reasons": 62,
    "rival": 18,
    "earlier decisions": 28,
    "chapter name": 22,
    "link": 50,
    "chapter link": 50,
    "text version": 14,
    "lines counted in": 16,
    "editors' remarks": 40,
    "joined to": 18,
    "description": 40,
    "publication": 24,
    "collection": 14,
    "size": 16,
    "CDLI": 11,
    "sheet version": 26,
}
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
    "adds": "How many signs the fragment has where no manuscript preserves any.",
    "lines counted in": "Whether the chapter lines are the edition's numbers, or the manuscript's own.",
    "editors' remarks": "From the catalogue, like the columns after it. They may say that the hit is known.",
}
PAIR_GUIDE = {
    "Two fragments": 'Where the column "chapter" names a fragment, accept says that the two are duplicates.',
    "join": "The two fragments are pieces of one tablet.",
    "reasons": "Why a join is suggested. Only the clay can confirm it.",
}


def _row(dossier: ExportContents, candidate: Candidate, version: str) -> dict[str, Any]:
    hit, chapter, lines = candidate.hit, candidate.found.chapter, candidate.best_lines
    shown = sorted({line.line for line in lines}) or candidate.own_lines.around(0, 2)
    ours = [candidate.own_lines[n] for n in shown]
    theirs = {f"{line.siglum} {line.manuscript_label}": line.witness for line in lines if line.witness}
    numbers = {line.number for line in lines}
    edition = (
        " ".join(
            filter(None, [line.number, line.reconstruction, line.translation and f"“{line.translation}”"])
        )
        for line in chapter.edition
        if line.number in numbers
    )
    cells = {
        "chapter": hit.chapter,
        "fragment": hit.fragment,
        "rank": hit.rank,
        "score": round(hit.score, 1 if hit.confidence else 4),
        "confidence": hit.confidence or "",
        "adds": candidate.adds,
        "flags": ", ".join(hit.flags),
        "fragment lines": hit.fragment_lines,
        "siglum": hit.siglum,
        "chapter lines": hit.chapter_lines,
        "fragment text": "\n".join(f"{label(line)}. {running_text(line, dossier.signs)}" for line in ours),
        "manuscript text": "\n".join(
            f"{name}. {running_text(line, dossier.signs)}" for name, line in theirs.items()
        ),
        "edition": "\n".join(edition),
        "reasons": "\n".join(candidate.reasons),
        "rival": hit.rival,
        "earlier decisions": "\n".join(map(str, candidate.earlier)),
        "chapter name": chapter.name,
        "link": candidate.link,
        "chapter link": candidate.chapter_link,
        "text version": candidate.text_version,
        "lines counted in": hit.chapter_lines
        and ("edition" if hit.has_edition_lines(chapter) else "manuscript"),
        **catalogue_entry(candidate.found.fragment),
        "sheet version": version,
    }
    return {name: v[:LONGEST_CELL] if isinstance(v := cells.get(name, ""), str) else v for name in WIDTHS}


def _listed(dossier: ExportContents) -> Iterator[Candidate]:
    return (one for part in dossier.sections for one in (*part.candidates, *part.links, *part.chains))


def _rows(dossier: ExportContents, version: str) -> Iterator[dict[str, Any]]:
    return (_row(dossier, candidate, version) for candidate in _listed(dossier))


def write_csv(dossier: ExportContents, path: Path, version: str) -> None:
    # Without the byte order mark, Excel takes UTF-8 for its locale's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(WIDTHS)
        for row in _rows(dossier, version):
            writer.writerow(intact(cell) if name in IDS else inert(cell) for name, cell in row.items())


def write_workbook(dossier: ExportContents, path: Path, version: str) -> None:
    from xlsxwriter import Workbook

    written, any_pair = io.BytesIO(), any(candidate.is_pair for candidate in _listed(dossier))
    with Workbook(written, {"in_memory": True}) as book:
        _queue_sheet(book, list(_rows(dossier, version)), any_pair)
        _about_sheet(book, dossier, GUIDE | PAIR_GUIDE if any_pair else GUIDE)
    path.write_bytes(written.getvalue())


def _queue_sheet(book: Any, rows: list[dict[str, Any]], any_pair: bool) -> None:
    def style(**own: Any) -> Any:
        return book.add_format(
            {"valign": "top", "text_wrap": True, "bottom": 1, "bottom_color": "#D9D2C3"} | own
        )

    # As text, a note that begins with = or - is not taken for a formula when it is typed.
    text, number, head = style(num_format="@"), style(align="center"), style(bold=True, bg_color="#EAE4D6")
    blank = style(num_format="@", bg_color="#FFF9E0")
    link = style(num_format="@", font_color="#1D4F91", underline=1)
    sheet, links = book.add_worksheet("Queue"), 0
    for x, (name, width) in enumerate(WIDTHS.items()):
        unused = bool(rows) and name not in TO_FILL_IN and all(row[name] == "" for row in rows)
        sheet.set_column(x, x, width, None, {"hidden": unused})
        sheet.write_string(0, x, name, head)
    for y, row in enumerate(rows, 1):
        height = max(_height(str(cell), WIDTHS[name]) for name, cell in row.items())
        sheet.set_row(y, min(409, 15 * max(height, 2) + 6))
        for x, (name, cell) in enumerate(row.items()):
            if name in LINKED and row[LINKED[name]] and (links := links + 1) <= MOST_LINKS:
                sheet.write_url(y, x, row[LINKED[name]], link)
                sheet.write_string(y, x, cell, link)
            elif not isinstance(cell, str):
                sheet.write_number(y, x, cell, number)
            elif cell:
                sheet.write_string(y, x, cell, text)
            else:
                sheet.write_blank(y, x, None, blank if name in TO_FILL_IN else text)
    decision = list(WIDTHS).index("decision")
    choices = {"validate": "list", "source": list(verdicts(any_pair)), "show_error": False}
    sheet.data_validation(1, decision, max(1, len(rows)), decision, choices)
    sheet.freeze_panes(1, decision + 1)
    sheet.autofilter(0, 0, len(rows), len(WIDTHS) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _height(text: str, width: int) -> int:
    """In lines, once it is wrapped."""
    return sum(len(line) // width + 1 for line in text.split("\n"))


def _about_sheet(book: Any, dossier: ExportContents, guide: dict[str, str]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, 16, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
    hidden = hidden_in_words(dossier.hidden)
    for y, (name, value) in enumerate((guide | {"Hidden": hidden or "nothing"} | dossier.about).items()):
        sheet.write_string(y, 0, name)
        sheet.write_string(y, 1, value)
