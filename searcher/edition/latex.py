"""A score edition as a LaTeX document. Transliterations need no special font, and any engine sets them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from searcher.alignment.notation import Style, styled, styled_reconstruction
from searcher.edition.grids import COMPOSITE, GridCell, ems
from searcher.edition.latex_letters import in_latex
from searcher.edition.score_edition import ScoreEdition, ScoreLine
from searcher.render.credit import Credit

ROOM = 44.0
"""The width of the text in ems, less a margin for this font's wider letters."""
MOST_ON_A_PAGE = 40
"""Rows. A longer table is set so that it can break across pages."""

PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amssymb,longtable,iftex}
\IfFileExists{lmodern.sty}{\ifPDFTeX\usepackage[T1]{fontenc}\fi\usepackage{lmodern}}{}
\ProvideTextCommandDefault{\ng}{\~{g}}
\ProvideTextCommandDefault{\NG}{\~{G}}
\setlength{\parindent}{0pt}
\setlength{\tabcolsep}{0.15em}
\setlength{\LTleft}{0pt}
\raggedright
\newcommand{\akk}[1]{\textit{#1}}
\newcommand{\dtm}[1]{\textsuperscript{#1}}
\newcommand{\variant}[1]{\underline{\smash{#1}}}
\newcommand{\new}[1]{\textbf{#1}}
\newcommand{\further}[1]{\textbf{\underline{\smash{#1}}}}
\newcommand{\unsettled}[1]{\textsf{#1}}
\newcommand{\unicodechar}[1]{{\footnotesize[U+#1]}}
\newcommand{\scoreline}[2]{\par\medskip\textbf{#1}\quad #2\par\nopagebreak}
\newcommand{\translation}[1]{{\leftskip=2em `#1'\par}\nopagebreak}
"""

_COMMANDS = {"upright": "{}", "italic": r"\akk{{{}}}", "raised": r"\dtm{{{}}}"}


def _styled(parts: Iterable[tuple[str, Style]]) -> str:
    return "".join(_COMMANDS[style].format(in_latex(text)) for text, style in parts)


def _marked(text: str, mark: str) -> str:
    return f"\\{mark}{{{text}}}" if mark else text


@lru_cache(1 << 14)
def _cell(cell: GridCell) -> str:
    return _marked(_styled(styled(cell.text.rstrip())), cell.mark)


def _line(line: ScoreLine, heads: tuple[float, float]) -> Iterator[str]:
    """One line of the score as tables. `heads` are the widths of the sigla and of the line labels."""
    if line.after_break:
        yield rf"\par\medskip({in_latex(line.BREAK)})"
    yield rf"\scoreline{{{in_latex(line.heading)}}}{{{_styled(styled_reconstruction(line.reconstruction))}}}"
    if line.translation:
        yield rf"\translation{{{in_latex(line.translation)}}}"
    for rows, widths in line.folded(ROOM - sum(heads), ems):
        kind = "tabular" if len(rows) <= MOST_ON_A_PAGE else "longtable"
        yield rf"\begin{{{kind}}}{{@{{}}p{{{heads[0]:.1f}em}}p{{{heads[1]:.1f}em}}{'l' * len(widths)}}}"
        for siglum, label, cells in rows:
            row = " & ".join([in_latex(siglum or COMPOSITE), in_latex(label), *map(_cell, cells)])
            yield rf"{row} \\" if siglum else rf"{row} \\ \hline"
        yield rf"\end{{{kind}}}\par\smallskip" if len(rows) > 1 else rf"\end{{{kind}}}\par"


def as_latex(edition: ScoreEdition, credit: Credit) -> str:
    named = (rf"\textbf{{{in_latex(w.text.siglum)}}} {in_latex(w.about)}".rstrip() for w in edition.cited)
    legend = [f"{_marked(in_latex(meaning), mark)}." for mark, meaning in edition.legend]
    lines = [PREAMBLE, r"\begin{document}", rf"\section*{{{in_latex(edition.title)}}}", "; ".join(named), ""]
    lines += [r"\medskip", *legend, *map(in_latex, edition.notes)]
    heads = edition.heads()
    for line in edition.lines:
        lines += ["", *_line(line, heads)]
    lines += ["", rf"\bigskip{{\footnotesize {in_latex(str(credit))}\par}}"]
    return "\n".join([*lines, "", r"\end{document}", ""])
