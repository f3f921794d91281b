"""Accepted fragments as manuscripts. They are derived from the decisions, so an undo leaves no trace."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from indexer.arrays.packing import fingerprint_of
from indexer.backends.derived import Derived
from indexer.core.errors import UnknownName
from indexer.text.documents import Chapter
from searcher.alignment.additions import Added, additions, counted
from searcher.alignment.verses import Verses
from searcher.collation.progressive import collate
from searcher.collation.witnesses import Piece, without_witness
from searcher.corpus import Corpus
from searcher.evidence.score import POSSIBLE
from searcher.results import Flag, Hit
from searcher.review import decisions
from searcher.review.flags import TOPICS, marks
from searcher.search.sweeping import align_stored


class Accepted(NamedTuple):
    """An accepted fragment."""

    piece: Piece
    hit: Hit
    """The alignment that placed it."""
    added: Added
    """What it added then."""


def current(corpus: Corpus, id: str) -> Chapter | None:
    """The chapter or group with exactly this id, if there is still one."""
    with suppress(UnknownName):
        return chapter if (chapter := corpus.chapter(id)).id == id else None
    return None


def pieces(corpus: Corpus, id: str) -> dict[str, Accepted]:
    """A chapter's or group's accepted fragments, except those that it has taken up since."""
    backend = corpus.backend
    if id not in decisions.cases(backend):
        return {}
    return backend.cache.remembered(f"pieces {id}", TOPICS, lambda: _placed_pieces(corpus, id))


def _placed_pieces(corpus: Corpus, id: str) -> dict[str, Accepted]:
    """The pieces, kept on disk: placing them takes a while, and `identify` needs those of all chapters."""
    backend = corpus.backend
    if (chapter := current(corpus, id)) is None:
        return {}
    members = sorted(manuscript.museum_number for manuscript in chapter.manuscripts)
    hidden = marks(backend, chapter).hidden
    accepted = sorted({fragment for fragment, why in hidden.items() if why == Flag.ACCEPTED} - set(members))
    if not accepted:
        return {}
    stored = Derived(f"pieces-{fingerprint_of(id)}", dict[str, Accepted], ("fragment", "chapter"))
    return stored.get(backend, lambda: _place(corpus, chapter, set(accepted)), (accepted, members))


def amended(corpus: Corpus, chapter: Chapter, *, without: str = "") -> Chapter:
    """A chapter or group with its accepted pieces as further witnesses, except the fragment `without`.

    A chapter that differs from the stored one, such as a single manuscript of it, stays as it is.
    """
    accepted = pieces(corpus, chapter.id)
    if accepted and chapter == current(corpus, chapter.id):
        whole = _with_pieces(chapter, list(accepted.values()))
        return without_witness(whole, without) if without in accepted else whole
    return chapter


def chapters_with_pieces(corpus: Corpus, *, without: str) -> list[Chapter]:
    """The stored chapters that have accepted pieces other than that fragment, each with those pieces."""

    def gather() -> list[Chapter]:
        ids = [
            id for id in decisions.cases(corpus.backend) if corpus.has(id, "chapter") and pieces(corpus, id)
        ]
        return list(corpus.backend.documents.chapters(ids))

    having = corpus.backend.cache.remembered("chapters with pieces", TOPICS, gather)
    others = (chapter for chapter in having if pieces(corpus, chapter.id).keys() - {without})
    return [amended(corpus, chapter, without=without) for chapter in others]


def _with_pieces(chapter: Chapter, added: Sequence[Accepted]) -> Chapter:
    return replace(chapter, manuscripts=chapter.manuscripts + tuple(one.piece for one in added))


def _place(corpus: Corpus, chapter: Chapter, waiting: set[str]) -> dict[str, Accepted]:
    """Align the pieces round by round, since one may overlap only another."""
    placed: dict[str, Accepted] = {}
    while waiting:
        found = align_stored(corpus, _with_pieces(chapter, list(placed.values())), waiting)
        for alignment in [one for one in found if one.hit.score >= POSSIBLE] or found:
            placed[alignment.fragment.id] = Accepted(alignment.piece, alignment.hit, alignment.additions)
        waiting -= placed.keys()
    # Pieces of one round may add the same signs, which count for the first of them.
    whole = _with_pieces(chapter, list(placed.values()))
    verses = Verses(whole, collate(whole).collation)
    numbered = enumerate(placed.items(), len(chapter.manuscripts))
    return {id: one._replace(added=counted(additions(verses, witness))) for witness, (id, one) in numbered}
