"""Accepted fragments as manuscripts. They are derived from the decisions, so an undo leaves no trace."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from indexer.arrays.packing import packed, unpacked
from indexer.text.documents import Chapter, Manuscript
from searcher.corpus import Corpus
from searcher.evidence.score import POSSIBLE
from searcher.results import Alignment, Flag, Hit
from searcher.review import decisions
from searcher.review.flags import TOPICS, stored_marks
from searcher.search.sweeping import align_stored


class Piece(NamedTuple):
    manuscript: Manuscript
    hit: Hit
    """The alignment that placed it."""


class _Encoded(NamedTuple):
    json: NDArray[np.uint8]


def pieces(corpus: Corpus, id: str) -> dict[str, Piece]:
    """A stored chapter's accepted fragments, except those that its edition has taken up since."""
    backend = corpus.backend
    if id not in decisions.cases(backend) or id not in backend.documents.chapter_ids():
        return {}
    return backend.cache.remembered(f"pieces {id}", TOPICS, lambda: _stored(corpus, id))


def _stored(corpus: Corpus, id: str) -> dict[str, Piece]:
    """Placing them takes a while, and every `identify` needs those of all chapters."""
    backend = corpus.backend
    accepted = sorted(
        fragment for fragment, why in stored_marks(backend, id).hidden.items() if why == Flag.ACCEPTED
    )
    if not accepted:
        return {}

    def build() -> _Encoded:
        return _Encoded(packed(_placed(corpus, id, set(accepted))))

    name, inputs = f"pieces-{corpus.chapter_ordinal(id)}", (accepted, backend.cache.version("chapter"))
    (encoded,) = backend.cache.arrays.latest(name, backend.cache.version("fragment"), inputs, _Encoded, build)
    return unpacked(encoded, dict[str, Piece])


def amended(corpus: Corpus, chapter: Chapter, *, without: str = "") -> Chapter:
    """A stored chapter with its accepted pieces, but for that fragment. Any other chapter stays as it is."""
    added = [piece for id, piece in pieces(corpus, chapter.id).items() if id != without]
    if added and chapter == next(corpus.backend.documents.chapters([chapter.id])):
        return _with(chapter, added)
    return chapter


def grown(corpus: Corpus, *, without: str) -> list[Chapter]:
    """All the chapters that have accepted pieces besides that fragment, amended."""
    backend = corpus.backend

    def every() -> list[tuple[Chapter, Chapter, set[str]]]:
        having = {id: set(own) for id in decisions.cases(backend) if (own := pieces(corpus, id))}
        return [
            (chapter, amended(corpus, chapter), having[chapter.id])
            for chapter in backend.documents.chapters(having)
        ]

    return [
        amended(corpus, chapter, without=without) if without in ids else whole
        for chapter, whole, ids in backend.cache.remembered("grown chapters", TOPICS, every)
        if ids != {without}
    ]


def _with(chapter: Chapter, added: Sequence[Piece]) -> Chapter:
    return replace(chapter, manuscripts=chapter.manuscripts + tuple(piece.manuscript for piece in added))


def _placed(corpus: Corpus, id: str, waiting: set[str]) -> dict[str, Piece]:
    """Round by round, since a piece may overlap only another piece."""
    chapter = corpus.chapter(id)
    placed: dict[str, Piece] = {}
    while waiting:
        found = align_stored(corpus, _with(chapter, list(placed.values())), waiting)
        for alignment in [one for one in found if one.hit.score >= POSSIBLE] or found:
            placed[alignment.fragment.id] = Piece(_manuscript(alignment), alignment.hit)
        waiting -= placed.keys()
    return placed


def _manuscript(found: Alignment) -> Manuscript:
    """The sides or columns that align. The others may hold another chapter, or a colophon."""
    fragment = found.fragment
    lines = fragment.signs.split("\n")
    places = fragment.places or ("",) * len(lines)
    worth = dict.fromkeys(places, 0.0)
    for line in found.lines:
        worth[places[line.line]] += line.bits
    least = min(POSSIBLE, max(worth.values()))
    kept = [worth[place] >= least for place in places]
    numbers = {line.line: line.number for line in found.lines if line.number and line.bits > 0}

    def part(text: str) -> str:
        return "\n".join(compress(text.split("\n"), kept)) if text else ""

    positions = (keep for keep, line in zip(kept, lines, strict=True) for _ in line.split())
    return Manuscript(
        siglum=fragment.id,
        museum_number=fragment.id,
        signs=part(fragment.signs),
        readings=part(fragment.readings),
        states=part(fragment.states),
        labels=tuple(compress(fragment.labels, kept)),
        places=tuple(compress(fragment.places, kept)),
        lattice=tuple(compress(fragment.lattice, positions)),
        line_numbers=tuple(numbers.get(n, "") for n, keep in enumerate(kept) if keep) if numbers else (),
    )
