"""Two given pieces: whether they preserve the same spot, and how their lines would meet at a break."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.joins.edges import END, Seams, edges_of, marks_breaks
from searcher.joins.pieces import stored_pieces
from searcher.joins.reasons import cannot_join
from searcher.joins.score import NAMED_SEAM, SAME_SPOT
from searcher.joins.shifted_lines import are_copies, runs_by_line
from searcher.joins.terms import terms_of
from searcher.search.duplicates import align


@dataclass(frozen=True)
class SideBySide:
    """Two fragments as they would lie at a break."""

    left: Fragment
    right: Fragment
    lines: tuple[tuple[int, int], ...] = ()
    """The lines of `left` and of `right` that run on, counted from 0. There are none if nothing does."""
    objection: str = ""
    """Why they cannot join, if they cannot."""


def side_by_side(corpus: Corpus, one: Fragment, other: Fragment) -> SideBySide:
    if one == other or not corpus.backend.index.fragment_ids():
        return SideBySide(one, other)
    if align(corpus, one, other).hit.score >= SAME_SPOT:
        return _duplicates(one, other)
    learnt, texts = stored_pieces(corpus.backend).learnt, flatten([one, other])
    edges = edges_of(texts, terms_of(learnt.vocabulary, texts), learnt.usage)
    seams = Seams(learnt.usage, edges, texts.text_line, 0, np.ones(1, np.int32))
    seam = seams.seam(0) if seams.bits[0] >= NAMED_SEAM else None
    if seam and are_copies(runs_by_line(one), runs_by_line(other), seam):
        return _duplicates(one, other)
    if not seam:
        return SideBySide(one, other)
    if seam.side == END:
        return SideBySide(one, other, tuple(zip(seam.lines, seam.other_lines, strict=True)))
    return SideBySide(other, one, tuple(zip(seam.other_lines, seam.lines, strict=True)))


def _duplicates(one: Fragment, other: Fragment) -> SideBySide:
    return SideBySide(one, other, objection=cannot_join(bool(marks_breaks(flatten([one, other])).all())))
