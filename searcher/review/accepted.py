"""Accepted fragments as manuscripts. They are derived from the decisions, so an undo leaves no trace."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from indexer.arrays.packing import fingerprint_of
from indexer.backends.derived import Derived
from indexer.core.errors import UnknownName
from indexer.text.documents import Chapter, Manuscript, as_manuscript, only_lines
from searcher.corpus import Corpus
from searcher.evidence.score import POSSIBLE
from searcher.results import Alignment, Flag, Hit
from searcher.review import decisions
from searcher.review.flags import TOPICS, marks
from searcher.search.sweeping import align_stored


class Piece(NamedTuple):
    """An accepted fragment."""

    manuscript: Manuscript
    hit: Hit
    """The alignment that placed it."""
    added: tuple[int, int]
    """The lines and signs that it added then."""


def current(corpus: Corpus, id: str) -> Chapter | None:
    """The chapter or group with exactly this id, if there is still one."""
    with suppress(UnknownName):
        return chapter if (chapter := corpus.chapter(id)).id == id else None
    return None


def pieces(corpus: Corpus, id: str) -> dict[str, Piece]:
    """A chapter's or group's accepted fragments, except those that it has taken up since."""
    backend = corpus.backend
    if id not in decisions.cases(backend):
        return {}
    return backend.cache.remembered(f"pieces {id}", TOPICS, lambda: _placed_pieces(corpus, id))


def _placed_pieces(corpus: Corpus, id: str) -> dict[str, Piece]:
    """The pieces, kept on disk: placing them takes a while, and `identify` needs those of all chapters."""
    backend = corpus.backend
    if (chapter := current(corpus, id)) is None:
        return {}
    members = sorted(manuscript.museum_number for manuscript in chapter.manuscripts)
    hidden = marks(backend, chapter).hidden
    accepted = sorted({fragment for fragment, why in hidden.items() if why == Flag.ACCEPTED} - set(members))
    if not accepted:
        return {}
    stored = Derived(f"pieces-{fingerprint_of(id)}", dict[str, Piece], ("fragment", "chapter"))
    return stored.get(backend, lambda: _place(corpus, chapter, set(accepted)), (accepted, members))


def amended(corpus: Corpus, chapter: Chapter, *, without: str = "") -> Chapter:
    """A chapter or group with its accepted pieces as further manuscripts, except the fragment `without`.

    A chapter that differs from the stored one, such as a single manuscript of it, stays as it is.
    """
    added = [piece for id, piece in pieces(corpus, chapter.id).items() if id != without]
    if added and chapter == current(corpus, chapter.id):
        return _with_pieces(chapter, added)
    return chapter


def chapters_with_pieces(corpus: Corpus, *, without: str) -> list[Chapter]:
    """The stored chapters that have accepted pieces other than that fragment, each with those pieces."""

    def gather() -> list[Chapter]:
        ids = [
            id for id in decisions.cases(corpus.backend) if corpus.has(id, "chapter") and pieces(corpus, id)
        ]
        return list(corpus.backend.documents.chapters(ids))

    found = []
    for chapter in corpus.backend.cache.remembered("chapters with pieces", TOPICS, gather):
        if others := [piece for id, piece in pieces(corpus, chapter.id).items() if id != without]:
            found.append(_with_pieces(chapter, others))
    return found


def _with_pieces(chapter: Chapter, added: Sequence[Piece]) -> Chapter:
    return replace(chapter, manuscripts=chapter.manuscripts + tuple(piece.manuscript for piece in added))


def _place(corpus: Corpus, chapter: Chapter, waiting: set[str]) -> dict[str, Piece]:
    """Align the pieces round by round, since one may overlap only another."""
    placed: dict[str, Piece] = {}
    while waiting:
        found = align_stored(corpus, _with_pieces(chapter, list(placed.values())), waiting)
        for alignment in [one for one in found if one.hit.score >= POSSIBLE] or found:
            placed[alignment.fragment.id] = Piece(_manuscript(alignment), alignment.hit, alignment.added)
        waiting -= placed.keys()
    return placed


def _manuscript(found: Alignment) -> Manuscript:
    """The fragment's sides or columns that align. The others may hold another chapter, or a colophon."""
    fragment = found.fragment
    lines = fragment.signs.split("\n")
    places = fragment.places or ("",) * len(lines)
    worth = dict.fromkeys(places, 0.0)
    for line in found.lines:
        worth[places[line.line]] += line.bits
    least = min(POSSIBLE, max(worth.values()))
    kept = [n for n, place in enumerate(places) if worth[place] >= least]
    numbers = {line.line: line.number for line in found.lines if line.number and line.bits > 0}
    manuscript = as_manuscript(only_lines(fragment, kept), museum_number=fragment.id)
    return replace(manuscript, line_numbers=tuple(numbers.get(n, "") for n in kept) if numbers else ())
