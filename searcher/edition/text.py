"""A score edition as plain text, for a terminal or a file."""

import textwrap
from collections.abc import Callable, Iterator

from searcher.edition.grids import COMPOSITE, OMITTED, GridCell
from searcher.edition.score_edition import ScoreEdition

SIGNALS = {"variant": "≠", "new": "+", "further": ">", "unsettled": "?"}

Paint = Callable[[str, str], str]
"""Gets each piece of text with its mark, or with "heading" or "faint"."""


def _shown(cell: GridCell) -> str:
    signal = "" if cell.text == OMITTED else SIGNALS.get(cell.mark, "")
    return signal + cell.text.rstrip()


def as_text(edition: ScoreEdition, width: int = 120, paint: Paint = lambda text, mark: text) -> Iterator[str]:
    """Line by line, folded to the width."""

    def wrapped(text: str, mark: str, indent: str = "") -> Iterator[str]:
        lines = textwrap.wrap(text, width, initial_indent=indent, subsequent_indent="     ")
        return (paint(line, mark) for line in lines)

    yield from wrapped(edition.title, "heading")
    named = (f"{w.text.siglum} ({w.about})" if w.about else w.text.siglum for w in edition.cited)
    yield from wrapped(f"Witnesses: {', '.join(named)}", "")
    legend = [f"{SIGNALS.get(mark, '')} {meaning}.".strip() for mark, meaning in edition.legend]
    yield from wrapped(" ".join(legend + edition.notes), "faint")
    left, right = edition.heads(lambda cell: len(cell.text) + 1)
    for line in edition.lines:
        yield ""
        if line.after_break:
            yield from (paint(f"--- {line.BREAK} ---", "faint"), "")
        yield from wrapped(f"{line.heading:4} {line.reconstruction}", "heading")
        yield from wrapped(line.translation and f"‘{line.translation}’", "", "     ")
        for rows, widths in line.folded(width - 3 - left - right, lambda cell: len(_shown(cell)) + 1):
            for siglum, label, cells in rows:
                head = paint(f"  {siglum or COMPOSITE:{int(left)}}{label:{int(right)}} ", "faint")
                shown = zip(map(_shown, cells), cells, widths, strict=True)
                signs = (paint(text, cell.mark) + " " * int(room - len(text)) for text, cell, room in shown)
                yield (head + "".join(signs)).rstrip()
