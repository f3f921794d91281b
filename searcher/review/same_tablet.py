"""A fragment that repeats a manuscript sign for sign, breaks included, is probably that very tablet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from indexer.backends.base import Backend
from indexer.core.parameters import TUNED
from indexer.text.documents import ILLEGIBLE, Fragment, Text

LIMITS = TUNED.same_tablet

Runs = set[tuple[str, ...]]


class _Outline:
    """What two records of one tablet share: its runs of three signs, and where its lines break off."""

    def __init__(self, text: Text, colophon: range = range(0)) -> None:
        self._text, self._colophon = text.signs, colophon
        self.ends: Runs = set()
        """Each line's first two signs and its last two. They tell where it breaks off."""
        self.broken_ends: Runs = set()
        for line, signs in self._lines():
            ends = {("<", *signs[:2]): line[0], (">", *signs[-2:]): line[-1]}
            self.ends.update(ends)
            self.broken_ends.update(end for end, outermost in ends.items() if outermost == ILLEGIBLE)

    def _lines(self) -> Iterator[tuple[list[str], list[str]]]:
        for n, line in enumerate(map(str.split, self._text.split("\n"))):
            signs = [sign for sign in line if sign != ILLEGIBLE] if ILLEGIBLE in line else line
            if len(signs) > 1 and n not in self._colophon:
                yield line, signs

    @cached_property
    def trigrams(self) -> Runs:
        return {run for _, signs in self._lines() for run in zip(signs, signs[1:], signs[2:], strict=False)}

    def lies_in(self, whole: "_Outline") -> bool:
        """Whether the other has nearly all its line ends and runs."""
        if len(self.ends & whole.ends) < max(LIMITS.fewest_ends, LIMITS.ends * len(self.ends)):
            return False
        return len(self.trigrams & whole.trigrams) >= max(
            LIMITS.fewest_runs, LIMITS.runs * len(self.trigrams)
        )

    def is_piece_of(self, whole: "_Outline") -> bool:
        """The same, if that cannot be chance: it is long, or shares a break."""
        telling = len(self.ends) >= LIMITS.many_ends or bool(self.broken_ends & whole.broken_ends)
        return telling and self.lies_in(whole)


def one_tablet(one: Fragment, other: Fragment) -> bool:
    """Whether two fragments seem to be records of one tablet, or of a tablet and a piece of it."""
    return _one_tablet(_Outline(one), _Outline(other))


def same_tablets(fragments: Sequence[Fragment], pairs: Iterable[Sequence[int]]) -> list[bool]:
    """The same for many pairs, each given as two places among the fragments."""
    outlines = list(map(_Outline, fragments))
    return [_one_tablet(outlines[one], outlines[other]) for one, other in pairs]


def _one_tablet(ours: _Outline, theirs: _Outline) -> bool:
    breaks = len(ours.broken_ends & theirs.broken_ends)
    fewer = min(len(ours.broken_ends), len(theirs.broken_ends))
    # Editors restore a piece from its duplicate, so only many of the same breaks tell a piece from a copy.
    if breaks >= max(LIMITS.fewest_breaks, LIMITS.ends * fewer):
        return ours.lies_in(theirs) or theirs.lies_in(ours)
    return ours.is_piece_of(theirs) and theirs.is_piece_of(ours)


def _manuscripts(backend: Backend, id: str) -> dict[str, _Outline]:
    """The outlines of a chapter's manuscripts by siglum, the longest first."""

    def outline() -> dict[str, _Outline]:
        manuscripts = sorted(next(backend.documents.chapters([id])).manuscripts, key=lambda m: -len(m.signs))
        return {m.siglum: _Outline(m, m.colophon) for m in manuscripts}

    return backend.cache.remembered(f"outlines {id}", ["chapter"], outline)


def manuscript_flags(backend: Backend, chapter: str, fragment: Fragment) -> tuple[str, ...]:
    """The flag that names the chapter's manuscript which the fragment seems to be, if there is one.

    The manuscript may be one passage of the fragment, or the fragment one piece of the manuscript.
    """
    own = _Outline(fragment)
    for siglum, other in _manuscripts(backend, chapter).items():
        if other.lies_in(own) or own.is_piece_of(other):
            return (f"same tablet as {siglum}?",)
    return ()


def stored_flags(backend: Backend, chapter: str, fragments: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The same for stored fragments, by id."""
    known: dict[str, tuple[str, ...]] = backend.cache.remembered(
        f"same tablet {chapter}", ["fragment", "chapter"], dict
    )
    unknown = list(backend.documents.fragments([id for id in fragments if id not in known]))
    known |= {fragment.id: manuscript_flags(backend, chapter, fragment) for fragment in unknown}
    return known
