"""A score edition as a LaTeX document. Transliterations need no special font, and any engine sets them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from searcher.alignment.notation import Style, styled, styled_reconstruction
from searcher.edition.grids import COMPOSITE, Cell, ems
from searcher.edition.score_edition import ScoreEdition, ScoreLine

ROOM = 44.0
"""The width of the text in ems, less a margin for this font's wider letters."""
MOST_ON_A_PAGE = 40

PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amssymb,longtable,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\setlength{\parindent}{0pt}
\setlength{\tabcolsep}{0.15em}
\setlength{\LTleft}{0pt}
\raggedright
\newcommand{\akk}[1]{\textit{#1}}
\newcommand{\dtm}[1]{\textsuperscript{#1}}
\newcommand{\variant}[1]{\underline{\smash{#1}}}
\newcommand{\new}[1]{\textbf{#1}}
\newcommand{\scoreline}[2]{\par\medskip\textbf{#1}\quad #2\par\nopagebreak}
\newcommand{\translation}[1]{{\leftskip=2em `#1'\par}\nopagebreak}
"""

_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"}
_ACCENTS |= {"\u0308": '"', "\u030c": "v", "\u0323": "d", "\u0327": "c", "\u0331": "b"}
_SPELLED = {letter: f"\\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    "⸢": r"$\ulcorner$",
    "⸣": r"$\urcorner$",
    "ʾ": "'",
    "ʿ": "`",
    "′": "$'$",
    "″": "$''$",
    "≈": r"$\approx$",
    "ₓ": r"\textsubscript{x}",
    "ḫ": r"{\ooalign{h\cr\hidewidth\raisebox{-1.6ex}{\u{}}\hidewidth}}",
    "Ḫ": r"{\ooalign{H\cr\hidewidth\raisebox{-1.6ex}{\u{}}\hidewidth}}",
    "⅓": "1/3",
    "⅔": "2/3",
    "⅚": "5/6",
}
_SPELLED |= {digit: rf"\textsubscript{{{n}}}" for n, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_COMMANDS = {"upright": "{}", "italic": r"\akk{{{}}}", "raised": r"\dtm{{{}}}"}


@lru_cache(1 << 12)
def _letter(letter: str) -> str:
    if letter in _SPELLED or not letter.isprintable():
        return _SPELLED.get(letter, " ")
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if not (base.isascii() and base.isalpha() and all(accent in _ACCENTS for accent in accents)):
        return letter
    for accent in accents:
        base = f"\\{_ACCENTS[accent]}{{{base}}}"
    return base


def _plain(text: str) -> str:
    spelled = "".join(map(_letter, unicodedata.normalize("NFC", text)))
    return re.sub(r"(?<=\\textsubscript\{\d)\}\\textsubscript\{", "", spelled)


def _styled(parts: Iterable[tuple[str, Style]]) -> str:
    return "".join(_COMMANDS[style].format(_plain(text)) for text, style in parts)


def _marked(text: str, mark: str) -> str:
    return f"\\{mark}{{{text}}}" if mark else text


@lru_cache(1 << 14)
def _cell(cell: Cell) -> str:
    return _marked(_styled(styled(cell.text.rstrip())), cell.mark)


def _line(line: ScoreLine, heads: tuple[float, float]) -> Iterator[str]:
    if line.after_break:
        yield rf"\par\medskip({_plain(line.BREAK)})"
    yield rf"\scoreline{{{_plain(line.heading)}}}{{{_styled(styled_reconstruction(line.reconstruction))}}}"
    if line.translation:
        yield rf"\translation{{{_plain(line.translation)}}}"
    for rows, widths in line.folded(ROOM - sum(heads), ems):
        kind = "tabular" if len(rows) <= MOST_ON_A_PAGE else "longtable"
        yield rf"\begin{{{kind}}}{{@{{}}p{{{heads[0]:.1f}em}}p{{{heads[1]:.1f}em}}{'l' * len(widths)}}}"
        for siglum, label, cells in rows:
            row = " & ".join([_plain(siglum or COMPOSITE), _plain(label), *map(_cell, cells)])
            yield row + r" \\" + r" \hline" * (not siglum)
        yield rf"\end{{{kind}}}\par" + r"\smallskip" * (len(rows) > 1)


def as_latex(edition: ScoreEdition) -> str:
    named = (rf"\textbf{{{_plain(w.text.siglum)}}} {_plain(w.about)}".rstrip() for w in edition.cited)
    legend = [f"{_marked(_plain(meaning), mark)}." for mark, meaning in edition.legend]
    lines = [PREAMBLE, r"\begin{document}", rf"\section*{{{_plain(edition.title)}}}", "; ".join(named), ""]
    lines += [r"\medskip", *legend, *map(_plain, edition.notes)]
    heads = edition.heads()
    for line in edition.lines:
        lines += ["", *_line(line, heads)]
    return "\n".join([*lines, "", r"\end{document}", ""])
