"""Score editions and tables as Word documents."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Cm, Pt

from searcher.alignment.notation import Style, styled, styled_reconstruction
from searcher.edition.grids import COMPOSITE, GridCell, GridRow
from searcher.edition.score_edition import ScoreEdition, ScoreLine
from searcher.render.credit import Credit

FONT, POINTS = "Times New Roman", 10
ROOM = 48.0
"""The width of the text on A4, in ems."""
SLACK = 1.15
"""Room for a wider font than this one."""
TWIPS = 20 * POINTS
"""To an em."""
MOST_KEPT_TOGETHER = 25
"""Rows. More may run over the end of a page."""
STYLES = {
    "Score Title": (14, 0, 8, True),
    "Score Line": (POINTS, 6, 1, True),
    "Score Row": (POINTS, 0, 0, True),
    "Score Gap": (2, 0, 0, False),
    "Score Credit": (8, 12, 0, False),
}
"""Size, space before and after, and whether it stays with the next paragraph."""

_BOLD_MARKS = ("new", "further")
_UNDERLINES = {"variant": "single", "further": "dotted", "unsettled": "dotted"}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_CLOSE_SET = '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="30" w:type="dxa"/></w:tblCellMar>'


def _save(title: str, blocks: Iterable[str], credit: Credit, path: Path, *, landscape: bool = False) -> None:
    """python-docx makes the page and the styles. It would take a minute over a large chapter's signs."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = (Cm(29.7), Cm(21)) if landscape else (Cm(21), Cm(29.7))
    page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = FONT, Pt(POINTS)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(0), 1
    for name, (size, before, after, with_next) in STYLES.items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, spacing = normal, Pt(size), style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.keep_with_next = Pt(before), Pt(after), with_next
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _NOT_XML.sub(" ", title)[:255], "", ""
    document.save(empty := io.BytesIO())
    heading, ending = (
        _paragraph(_run(title, mark="new"), "ScoreTitle"),
        _paragraph(_run(str(credit)), "ScoreCredit"),
    )
    body = "".join(["<w:body>", heading, *blocks, ending]).encode()
    with ZipFile(empty) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as written:
        for name in parts.namelist():
            written.writestr(name, parts.read(name).replace(b"<w:body>", body))


def _run(text: str, style: Style = "upright", mark: str = "") -> str:
    properties = ""  # Word wants them in this order
    if mark in _BOLD_MARKS:
        properties += "<w:b/>"
    if style == "italic":
        properties += "<w:i/>"
    if mark in _UNDERLINES:
        properties += f'<w:u w:val="{_UNDERLINES[mark]}"/>'
    if style == "raised":
        properties += '<w:vertAlign w:val="superscript"/>'
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{escape(_NOT_XML.sub(" ", text))}</w:t></w:r>'


def _paragraph(runs: str, style: str = "") -> str:
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}{runs}</w:p>"


def _rule(*edges: str) -> str:
    return "".join(f'<w:{edge} w:val="single" w:sz="4" w:color="999999"/>' for edge in edges)


def _table(twips: Iterable[float], rows: Iterable[str], properties: str) -> str:
    """Word would merge two tables that no paragraph parts."""
    grid = "".join(f'<w:gridCol w:w="{round(width)}"/>' for width in twips)
    table = f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    return table + _paragraph("", "ScoreGap")


@lru_cache(1 << 15)
def _cell(cell: GridCell, is_composite: bool, is_kept: bool, is_sign: bool = True) -> str:
    text = cell.text.rstrip()
    runs = "".join(_run(*part, cell.mark) for part in styled(text)) if is_sign else _run(text)
    border = f"<w:tcBorders>{_rule('bottom')}</w:tcBorders>" if is_composite else ""
    paragraph = _paragraph(runs, "ScoreRow" if is_kept else "")
    return f"<w:tc><w:tcPr>{border}<w:noWrap/></w:tcPr>{paragraph}</w:tc>"


def _row(row: GridRow, is_kept: bool) -> str:
    heads = (
        _cell(GridCell(text, ""), not row.siglum, is_kept, False)
        for text in (row.siglum or COMPOSITE, row.label)
    )
    return "".join(
        ["<w:tr>", *heads, *(_cell(cell, not row.siglum, is_kept) for cell in row.cells), "</w:tr>"]
    )


def _line(line: ScoreLine, heads: tuple[float, float]) -> Iterator[str]:
    if line.after_break:
        yield _paragraph(_run(f"({line.BREAK})"), "ScoreLine")
    text = "".join(_run(*part) for part in styled_reconstruction(line.reconstruction))
    yield _paragraph(_run(f"{line.heading}   ", mark="new") + text, "ScoreLine")
    if line.translation:
        yield _paragraph(_run(f"‘{line.translation}’"), "ScoreRow")
    for rows, widths in line.folded(ROOM / SLACK - sum(heads)):
        written = (_row(row, n < len(rows) <= MOST_KEPT_TOGETHER) for n, row in enumerate(rows, 1))
        yield _table((width * SLACK * TWIPS for width in (*heads, *widths)), written, _CLOSE_SET)


def write_edition(edition: ScoreEdition, credit: Credit, path: Path) -> None:
    """Each line is a table with a column a sign, which keeps them under one another in any font."""
    named = [_run(w.text.siglum, mark="new") + _run(f" {w.about}".rstrip()) for w in edition.cited]
    legend = "".join(_run(meaning, mark=mark) + _run(". ") for mark, meaning in edition.legend)
    blocks = [
        _paragraph(_run("; ").join(named)),
        _paragraph(legend + _run(" ".join(edition.notes)), "ScoreLine"),
    ]
    heads = edition.heads()
    blocks += (block for line in edition.lines for block in _line(line, heads))
    _save(edition.title, blocks, credit, path)


def write_table(
    title: str, widths: dict[str, float], rows: Iterable[Sequence[str]], credit: Credit, path: Path
) -> None:
    """`widths` has each column's heading and its centimetres. The headings repeat on every page."""
    twips = [Cm(width).twips for width in widths.values()]

    def row(cells: Iterable[str], *, is_head: bool = False) -> str:
        mark, repeated = ("new", "<w:tblHeader/>") if is_head else ("", "")
        own = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>'
            f"{_paragraph(_run(cell, mark=mark))}</w:tc>"
            for width, cell in zip(twips, cells, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{own}</w:tr>"

    properties = (
        f'<w:tblBorders>{_rule("top", "bottom", "insideH")}</w:tblBorders><w:tblLayout w:type="fixed"/>'
    )
    _save(
        title,
        [_table(twips, [row(widths, is_head=True), *map(row, rows)], properties)],
        credit,
        path,
        landscape=True,
    )
