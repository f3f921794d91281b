"""What the aligner says of a tablet: its duplicates, and which of their signs lie beside its own."""

from typing import NamedTuple

from msgspec.structs import replace

from indexer.index.catalogue import Filter
from indexer.text import numerals
from indexer.text.documents import Fragment, Line
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.sign_marks import Cell, legible
from searcher.corpus import Corpus
from searcher.results import Alignment
from searcher.review.same_tablet import one_tablet
from searcher.search import duplicates, identifying, searches
from searcher.search.evidence import Evidence
from searcher.search.settings import Settings
from searcher.tablet.library import TextName

FRAGMENTS, CHAPTERS = 4, 2
"""So many of the strong hits are aligned."""


class DuplicateLine(NamedTuple):
    line: int
    witness: TextName
    witness_line: int
    """Both lines are counted from 0."""
    signs: dict[int, str]
    """By a token's place in the tablet's line: the sign that the witness preserves there."""


class Duplicates(NamedTuple):
    lines: list[DuplicateLine]
    """Those that agree with a strong hit of `identify` or `similar`, those of the best hits first."""
    same_tablet: list[str]
    """The hits that seem to be the tablet itself under another number, and so are no witnesses."""


def duplicates_of(corpus: Corpus, tablet: Fragment) -> Duplicates:
    corpus.backend.check_private(tablet)
    others = _strong_fragments(corpus, tablet)
    # Whoever pastes or photographs a known tablet does want to be shown its record.
    is_stored = not tablet.machine_read and corpus.has(tablet.id, "fragment")
    same_tablet = [other.id for other in others if is_stored and one_tablet(tablet, other)]
    alignments = [(found, True) for found in _with_chapters(corpus, tablet)]
    alignments += [
        (duplicates.align(corpus, tablet, one), False) for one in others if one.id not in same_tablet
    ]
    shown, stored = list(tablet.lines()), list(tablet.stored_lines())
    lines = [
        DuplicateLine(
            one.line,
            TextName(found.chapter.id, one.siglum if is_chapter else ""),
            one.manuscript_line,
            _witness_signs(one.cells, shown[one.line], stored[one.line]),
        )
        for found, is_chapter in sorted(alignments, key=lambda one: -one[0].hit.score)
        for one in _agreeing(found)
    ]
    return Duplicates(lines, same_tablet)


def _agreeing(found: Alignment) -> list[AlignedLine]:
    """A text that shares only one line is a parallel, and no duplicate."""
    lines = [one for one in found.lines if one.witness and any(cell.mark == "agree" for cell in one.cells)]
    return lines if len({one.line for one in lines}) > 1 else []


def _with_chapters(corpus: Corpus, tablet: Fragment) -> list[Alignment]:
    stored = corpus.backend.documents
    hits = searches.identify(corpus, tablet, Evidence(), Filter(), CHAPTERS) if stored.chapter_ids() else []
    chapters = stored.chapters(hit.match for hit in hits if hit.confidence == "strong")
    return [identifying.align(corpus, tablet, chapter) for chapter in chapters]


def _strong_fragments(corpus: Corpus, tablet: Fragment) -> list[Fragment]:
    hits = searches.similar(corpus, tablet, Settings(top=FRAGMENTS))[:FRAGMENTS]
    others = corpus.backend.documents.fragments(hit.match for hit in hits if hit.confidence == "strong")
    return [other for other in others if not other.machine_read]


def _witness_signs(cells: list[Cell], shown: Line, stored: Line) -> dict[int, str]:
    """Cells hold a stretch of the line as it is shown, in which a number has a position for each wedge."""
    own = [cell for cell in cells if cell.fragment]
    signs = [one.sign for one in shown.positions]
    stretch = [cell.fragment.sign for cell in cells if cell.fragment]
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
