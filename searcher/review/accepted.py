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
from searcher.collation.witnesses import Piece, without_witness
from searcher.corpus import Corpus
from searcher.evidence.score import POSSIBLE
from searcher.results import Flag, Hit
from searcher.review import decisions, editing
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
    """The chapter or group that has its decisions under exactly this id, if there is still one."""
    with suppress(UnknownName):
        return chapter if id in decisions.names_of(chapter := corpus.chapter(id)) else None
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
    edits = editing.on_the_score(backend, decisions.names_of(chapter))
    return stored.get(backend, lambda: _place(corpus, chapter, set(accepted)), (accepted, members, edits))


def as_reviewed(corpus: Corpus, chapter: Chapter, *, without: str = "") -> Chapter:
    """A chapter or group as its editors have it: with their edits, and with its accepted pieces as further
    witnesses, except the fragment `without`.

    A chapter that differs from the stored one, such as a single manuscript of it, stays as it is.
    """
    accepted, edits = (
        pieces(corpus, chapter.id),
        editing.on_the_score(corpus.backend, decisions.names_of(chapter)),
    )
    if not (accepted or edits) or chapter != current(corpus, chapter.id):
        return chapter
    whole = editing.as_collated(corpus.backend, _with_pieces(chapter, list(accepted.values())))
    return without_witness(whole, without) if without in accepted else whole


def reviewed_chapters(corpus: Corpus, *, without: str) -> list[Chapter]:
    """The stored chapters that have edits, or accepted pieces other than that fragment, as reviewed."""
    edited = dict.fromkeys(edit.text for edit in editing.on_the_score(corpus.backend))

    def gather() -> list[Chapter]:
        decided = (id for id in decisions.cases(corpus.backend) | edited if corpus.has(id, "chapter"))
        return list(
            corpus.backend.documents.chapters([id for id in decided if id in edited or pieces(corpus, id)])
        )

    having = corpus.backend.cache.remembered("reviewed chapters", TOPICS, gather)
    others = (one for one in having if one.id in edited or pieces(corpus, one.id).keys() - {without})
    return [as_reviewed(corpus, chapter, without=without) for chapter in others]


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
    whole = editing.as_collated(corpus.backend, _with_pieces(chapter, list(placed.values())))
    verses = Verses(whole, corpus.inputs.target(whole).collation())
    witness = {text.siglum: n for n, text in enumerate(whole.manuscripts)}
    return {
        id: one._replace(added=counted(additions(verses, witness[id])) if id in witness else Added())
        for id, one in placed.items()
    }
