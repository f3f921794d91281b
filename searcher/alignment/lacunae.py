"""Where all manuscripts break off, so that a fragment which runs on has lines that nobody has read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from indexer.text.documents import Chapter, Manuscript
from searcher.alignment.line_cache import Lines
from searcher.alignment.sign_marks import legible

ENDLESS = 10**9
EXCERPT = re.compile(r"(?:Sch|Com|Quo|Ex|Par)[0-9]*[a-z]?$")
"""In eBL's sigla: school tablets, commentaries and the like, which stop where their scribe chose."""


class ManuscriptLine(NamedTuple):
    """One manuscript's line of a verse."""

    manuscript: Manuscript
    lines: Lines
    at: int


def lost_lines(chapter: Chapter, verse: Sequence[ManuscriptLine], step: int) -> int:
    """How many lines below the verse (`step` 1) or above it (-1) none of its manuscripts preserves."""
    if any(_edition_goes_on(chapter, witness, step) for witness in verse):
        return 0
    lost = min(_lost(witness, step) for witness in verse)
    siglum, *others = {witness.manuscript.siglum for witness in verse}
    # Two tablets hardly break at the same line. Where both stop, the text does.
    return 0 if lost == ENDLESS and (others or EXCERPT.search(siglum)) else lost


def _lost(witness: ManuscriptLine, step: int) -> int:
    manuscript, lines, at = witness
    count = 0
    for n in range(at + step, len(lines) if step > 0 else -1, step):
        upper, lower = lines[min(n, n - step)], lines[max(n, n - step)]
        # Primed numbers start afresh below a break.
        if upper.place != lower.place and lower.label == "1'":
            return ENDLESS
        if n in manuscript.colophon or any(map(legible, lines[n].positions)):
            return count
        count += 1
    has_its_top = (
        step < 0 and bool(manuscript.labels) and lines[0].label == "1" and not manuscript.line_numbers
    )
    return count if has_its_top else ENDLESS


def _edition_goes_on(chapter: Chapter, witness: ManuscriptLine, step: int) -> bool:
    """Whether the edition has nothing to fill in: the chapter ends here, or another manuscript takes over."""
    numbers = witness.manuscript.line_numbers
    if not (number := numbers[witness.at] if numbers else ""):
        return False
    order = [line.number for line in chapter.edition]
    if number.isdecimal() and len(number) < 10:
        beside = str(int(number) + step)
    elif number in order and 0 <= order.index(number) + step < len(order):
        beside = order[order.index(number) + step]
    else:
        return False
    others = (m for m in chapter.manuscripts if m is not witness.manuscript)
    return beside == "0" or any(beside in manuscript.line_numbers for manuscript in others)
