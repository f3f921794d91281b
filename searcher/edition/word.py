"""Score editions and tables as Word documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor

from searcher.alignment.notation import Style, styled, styled_reconstruction
from searcher.edition.grids import COMPOSITE, Cell, ems
from searcher.edition.score_edition import ScoreEdition, ScoreLine

FONT, POINTS = "Times New Roman", 10
ROOM = 48.0
"""The width of the text on A4, in ems."""
TWIPS = 20 * POINTS
"""To an em."""
MOST_KEPT_TOGETHER = 25
"""Rows. More may run over the end of a page."""

# Word wants a run's properties in this order: b, i, u, vertAlign.
_BOLD, _UNDERLINED = "<w:b/>", '<w:u w:val="single"/>'
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_TAB = "<w:r><w:tab/></w:r>"


def _document(title: str, *, landscape: bool = False) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = (Cm(29.7), Cm(21)) if landscape else (Cm(21), Cm(29.7))
    page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = FONT, Pt(POINTS)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(0), 1
    for name, before, size in (("Score Title", 0, 14), ("Score Line", 9, POINTS), ("Score Row", 0, POINTS)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.font.color.rgb = normal, Pt(size), RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(before)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _NOT_XML.sub(" ", title)[:255], "", ""
    _append(document, [_paragraph("ScoreTitle", _run(title, mark="new"), '<w:spacing w:after="160"/>')])
    return document


def _append(document: Document, blocks: Iterable[str]) -> None:
    """As XML, all at once: python-docx would take a minute to add a large chapter run by run."""
    end = document.element.body.sectPr
    for block in list(parse_xml(f"<w:body {nsdecls('w')}>{''.join(blocks)}</w:body>")):
        end.addprevious(block)


def _run(text: str, style: Style = "upright", mark: str = "") -> str:
    properties = (
        _BOLD * (mark == "new")
        + "<w:i/>" * (style == "italic")
        + _UNDERLINED * (mark == "variant")
        + '<w:vertAlign w:val="superscript"/>' * (style == "raised")
    )
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{escape(_NOT_XML.sub(" ", text))}</w:t></w:r>'


def _paragraph(style: str, runs: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


@lru_cache(1 << 14)
def _cell(cell: Cell) -> str:
    return _TAB + "".join(_run(part, style, cell.mark) for part, style in styled(cell.text.rstrip()))


def _line(line: ScoreLine, heads: tuple[float, float]) -> Iterator[str]:
    if line.after_break:
        yield _paragraph("ScoreLine", _run(f"({line.BREAK})"))
    keep = "<w:keepNext/>" * bool(line.grids)
    text = "".join(_run(*part) for part in styled_reconstruction(line.reconstruction))
    yield _paragraph("ScoreLine", _run(f"{line.heading}   ", mark="new") + text, keep)
    if line.translation:
        yield _paragraph("ScoreRow", _run(f"‘{line.translation}’"), f'{keep}<w:ind w:left="{2 * TWIPS}"/>')
    for rows, widths in line.folded(ROOM - sum(heads), ems):
        stops = accumulate([*heads, *widths[:-1]])
        tabs = "".join(f'<w:tab w:val="left" w:pos="{round(stop * TWIPS)}"/>' for stop in stops)
        for n, (siglum, label, cells) in enumerate(rows, 1):
            properties = "<w:keepNext/>" * (line.part == "text" and n < len(rows) <= MOST_KEPT_TOGETHER)
            properties += '<w:pBdr><w:bottom w:val="single" w:sz="2" w:color="999999"/></w:pBdr>' * (
                not siglum
            )
            properties += f"<w:tabs>{tabs}</w:tabs>" + '<w:spacing w:before="50"/>' * (n == 1 < len(rows))
            filled = max((k for k, cell in enumerate(cells, 1) if cell.text), default=0)
            runs = _run(siglum or COMPOSITE) + _TAB + _run(label) + "".join(map(_cell, cells[:filled]))
            yield _paragraph("ScoreRow", runs, properties)


def write_edition(edition: ScoreEdition, path: Path) -> None:
    """Signs stand under one another by tab stops, which an author can move."""
    document = _document(edition.title)
    named = [_run(w.text.siglum, mark="new") + _run(f" {w.about}".rstrip()) for w in edition.witnesses]
    legend = "".join(_run(meaning, mark=mark) + _run(". ") for mark, meaning in edition.legend)
    blocks = [_paragraph("Normal", _run("; ").join(named))]
    blocks.append(_paragraph("ScoreLine", legend + _run(" ".join(edition.notes))))
    heads = edition.heads()
    _append(document, blocks + [block for line in edition.lines for block in _line(line, heads)])
    document.save(str(path))


def write_table(title: str, widths: dict[str, float], rows: Iterable[Sequence[str]], path: Path) -> None:
    """`widths` has each column's heading and its centimetres. The headings repeat on every page."""
    twips = [round(567 * width) for width in widths.values()]

    def row(cells: Iterable[str], *, is_head: bool = False) -> str:
        paragraphs = (_paragraph("Normal", _run(cell, mark="new" * is_head)) for cell in cells)
        own = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{paragraph}</w:tc>'
            for width, paragraph in zip(twips, paragraphs, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_head}</w:trPr>{own}</w:tr>"

    rules = "".join(
        f'<w:{edge} w:val="single" w:sz="4" w:color="999999"/>' for edge in ("top", "bottom", "insideH")
    )
    head = f'<w:tblPr><w:tblBorders>{rules}</w:tblBorders><w:tblLayout w:type="fixed"/></w:tblPr>'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    body = row(widths, is_head=True) + "".join(map(row, rows))
    document = _document(title, landscape=True)
    _append(document, [f"<w:tbl>{head}<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>", _paragraph("Normal", "")])
    document.save(str(path))
