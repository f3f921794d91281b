"""What the aligner says of a tablet: its duplicates, and which of their signs lie beside its own."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from indexer.index.catalogue import Filter
from indexer.text import numerals
from indexer.text.documents import Fragment, Line
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.sign_marks import Cell, legible
from searcher.corpus import Corpus
from searcher.results import Alignment
from searcher.search import duplicates, identifying, searches
from searcher.search.evidence import Evidence
from searcher.search.settings import Settings
from searcher.tablet.library import Name

FRAGMENTS, CHAPTERS = 4, 2
"""So many of the strong hits are aligned."""


class DuplicateLine(NamedTuple):
    line: int
    witness: Name
    witness_line: int
    """Both lines are counted from 0."""
    signs: dict[int, str]
    """By a token's place in the tablet's line: the sign that the witness preserves there."""


def duplicate_lines(corpus: Corpus, tablet: Fragment) -> list[DuplicateLine]:
    """The lines that agree with a strong hit of `identify` or `similar`, those of the best hits first."""
    shown, stored = list(tablet.lines()), list(tablet.stored_lines())
    return [
        DuplicateLine(
            one.line,
            Name(found.chapter.id, one.siglum if is_chapter else ""),
            one.manuscript_line,
            _beside(one.cells, shown[one.line], stored[one.line]),
        )
        for found, is_chapter in sorted(_alignments(corpus, tablet), key=lambda one: -one[0].hit.score)
        for one in _agreeing(found)
    ]


def _agreeing(found: Alignment) -> list[AlignedLine]:
    """A text that shares only one line is a parallel, and no duplicate."""
    lines = [one for one in found.lines if one.witness and any(cell.mark == "agree" for cell in one.cells)]
    return lines if len({one.line for one in lines}) > 1 else []


def _alignments(corpus: Corpus, tablet: Fragment) -> Iterator[tuple[Alignment, bool]]:
    corpus.backend.check_private(tablet)
    stored = corpus.backend.documents
    if stored.chapter_ids():
        hits = searches.identify(corpus, tablet, Evidence(), Filter(), CHAPTERS)
        for chapter in stored.chapters(hit.match for hit in hits if hit.confidence == "strong"):
            yield identifying.align(corpus, tablet, chapter), True
    hits = searches.similar(corpus, tablet, Settings(top=FRAGMENTS))
    for other in stored.fragments(hit.match for hit in hits[:FRAGMENTS] if hit.confidence == "strong"):
        if not other.machine_read:
            yield duplicates.align(corpus, tablet, other), False


def _beside(cells: list[Cell], shown: Line, stored: Line) -> dict[int, str]:
    """Cells hold a stretch of the line as it is shown, in which a number has a position for each wedge."""
    own = [cell for cell in cells if cell.fragment]
    signs, stretch = (
        [one.sign for one in shown.positions],
        [cell.fragment.sign for cell in own if cell.fragment],
    )
    start = next((n for n in range(len(signs)) if signs[n : n + len(stretch)] == stretch), None)
    if start is None:
        return {}
    token = [n for n, one in enumerate(stored.positions) for _ in numerals.wedges(one.sign)]
    return {
        token[n]: legible(cell.manuscript) for n, cell in enumerate(own, start) if legible(cell.manuscript)
    }


def with_chosen_signs(photo: Fragment, lines: list[DuplicateLine]) -> Fragment:
    """A machine's reading with each sign of a duplicate that was among the classifier's candidates."""
    rows = [line.split() for line in photo.signs.split("\n")]
    guesses = iter(photo.lattice)
    candidates = [[{guess.sign for guess in next(guesses, ())} for _ in row] for row in rows]
    for one in reversed(lines):  # the best duplicate has the last word
        for at, sign in one.signs.items():
            if sign in candidates[one.line][at]:
                rows[one.line][at] = sign
    return replace(photo, signs="\n".join(map(" ".join, rows)))
