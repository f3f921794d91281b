"""A fragment that repeats a manuscript sign for sign, breaks included, is probably that very tablet."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.backend import Backend
from indexer.documents import ILLEGIBLE, Chapter, Fragment, Text

# Two editors of one tablet still differ in a sign here and there, and in what they make out at a break.
SAME_SIGNS, SAME_ENDS = 0.88, 0.8
FEWEST_TRIGRAMS, FEWEST_ENDS = 8, 6
MANY_ENDS = 30
"""Fewer lines that show no break may well be the same on two tablets."""

Runs = set[tuple[str, ...]]


def flag(siglum: str) -> str:
    return f"same tablet as {siglum}?"


class _Outline(NamedTuple):
    trigrams: Runs
    ends: Runs
    """Each line's first two signs and its last two. They tell where it breaks off."""
    broken_ends: Runs


def _outline(text: Text, colophon: tuple[int, int] | None = None) -> _Outline:
    outline, lines = _Outline(set(), set(), set()), text.signs.split("\n")
    del lines[slice(*colophon or (0, 0))]
    for line in map(str.split, lines):
        signs = [sign for sign in line if sign != ILLEGIBLE]
        if len(signs) > 1:
            ends = {("<", *signs[:2]): line[0], (">", *signs[-2:]): line[-1]}
            outline.trigrams.update(zip(signs, signs[1:], signs[2:], strict=False))
            outline.ends.update(ends)
            outline.broken_ends.update(end for end, outermost in ends.items() if outermost == ILLEGIBLE)
    return outline


def _lies_in(part: _Outline, whole: _Outline) -> bool:
    return len(part.ends & whole.ends) >= max(FEWEST_ENDS, SAME_ENDS * len(part.ends)) and len(
        part.trigrams & whole.trigrams
    ) >= max(FEWEST_TRIGRAMS, SAME_SIGNS * len(part.trigrams))


def _repeated(fragment: Fragment, manuscripts: dict[str, _Outline]) -> str:
    """A manuscript may be one passage of the fragment, or the fragment one of its joined pieces."""
    own = _outline(fragment)
    for siglum, other in manuscripts.items():
        telling = len(own.ends) >= MANY_ENDS or own.broken_ends & other.broken_ends
        if _lies_in(other, own) or (telling and _lies_in(own, other)):
            return siglum
    return ""


def _outlines(chapter: Chapter) -> dict[str, _Outline]:
    outlines = ((m.siglum, _outline(m, m.colophon_lines)) for m in chapter.manuscripts)
    return dict(sorted(outlines, key=lambda item: -len(item[1].trigrams)))


def twins(backend: Backend, chapter: str, fragments: Sequence[str]) -> dict[str, str]:
    """For stored documents: the siglum that each fragment repeats, or an empty one."""
    known: dict[str, str] = backend.remembered(f"twins {chapter}", ["fragment", "chapter"], dict)
    if unknown := [id for id in fragments if id not in known]:
        manuscripts = _outlines(next(backend.chapters([chapter])))
        known |= {fragment.id: _repeated(fragment, manuscripts) for fragment in backend.fragments(unknown)}
    return known


def twin(chapter: Chapter, fragment: Fragment) -> str:
    return _repeated(fragment, _outlines(chapter))
