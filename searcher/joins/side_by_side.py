"""Two given pieces: whether they preserve the same spot, and how their lines would meet at a break."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.joins import same_spot
from searcher.joins.copies import duplicate_bits
from searcher.joins.edges import END, edges_of, marks_breaks
from searcher.joins.pieces import stored_pieces
from searcher.joins.seams import best_seams
from searcher.joins.terms import terms_of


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
    texts = flatten([one, other])
    duplicates = SideBySide(one, other, objection=same_spot.objection(bool(marks_breaks(texts).all())))
    if same_spot.as_duplicates(duplicate_bits(corpus, one, other)) == 1:
        return duplicates
    learnt = stored_pieces(corpus.backend).learnt
    edges = edges_of(texts, terms_of(learnt.vocabulary, texts), learnt.usage)
    seams = best_seams(learnt.usage, edges, texts.text_line, 0, np.ones(1, np.int32))
    if seams.bits[0] < TUNED.join_search.named_seam:
        return SideBySide(one, other)
    seam = seams.seam(0)
    if (
        same_spot.by_shifted_lines(same_spot.triples_by_line(one), same_spot.triples_by_line(other), seam)
        == 1
    ):
        return duplicates
    if seam.side == END:
        return SideBySide(one, other, tuple(zip(seam.lines, seam.other_lines, strict=True)))
    return SideBySide(other, one, tuple(zip(seam.other_lines, seam.lines, strict=True)))
