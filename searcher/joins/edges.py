"""The broken edges of lines, and what the corpus says of the runs of signs that stand at them."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, Lattice
from indexer.arrays.ragged import Flags, Floats, Ints, offsets, owners
from indexer.background.colophons import colophon_lines
from indexer.core.parameters import TUNED
from searcher.joins.terms import BOUNDARY, LONGEST, PAIRS, SIGNS, TermsByPosition

END, OPENING = 0, 1
"""The two sides of a line."""


class Usage(NamedTuple):
    """Where and how the corpus uses each term."""

    ending: Ints
    """The corpus itself, as in `TermsByPosition`."""
    start: Ints
    position: Ints
    """Where each single sign is written."""
    rarity: Floats
    """By side and term: one over how often its line has more signs on that side."""
    broken: Floats
    """By side and term: the odds that a line which stops at it has been broken there."""


class Edges(NamedTuple):
    """Both sides of some lines."""

    terms: Ints
    """By side, line and length: the run that stands at the edge, or 0."""
    broken: Floats
    """By side and line: what the edge counts as a break. It is 0 for an edge that is whole."""
    originality: Floats
    """By side and line: that of the edge's sign. It is 0 for a line without one."""


def _outermost(texts: Lattice) -> Ints:
    """By side and line: the position of the legible sign that is furthest out, or -1."""
    legible = np.flatnonzero(texts.sign >= FIRST_SIGN)
    bounds = np.searchsorted(legible, texts.line_start)
    chosen = np.where(bounds[1:] > bounds[:-1], [bounds[1:] - 1, bounds[:-1]], -1)
    return np.append(legible, -1)[chosen].astype(np.int32)


def _edge_terms(ending: Ints, outermost: Ints) -> Ints:
    lengths = np.arange(LONGEST)
    at_end = ending[outermost[END]]
    at_opening = ending[outermost[OPENING, :, None] + lengths, lengths]
    terms: Ints = np.where(outermost[:, :, None] >= 0, np.stack([at_end, at_opening]).clip(0), 0)
    return terms


def usage_of(texts: Lattice, terms: TermsByPosition, counted: Flags, width: int) -> Usage:
    """Learn from the counted texts how each of `width` terms is used."""
    tuned, ending, outermost = TUNED.join_edges, terms.ending.copy(), _outermost(texts)
    ending[np.flatnonzero(~counted[owners(texts.text_start())])] = BOUNDARY
    written = np.flatnonzero(ending[:, SIGNS] > 0).astype(np.int32)
    signs = ending[written, SIGNS]
    sign_uses = np.bincount(signs, minlength=width)
    uses = np.bincount(ending.clip(0).ravel(), minlength=width)
    at_edge = np.stack(
        [np.bincount(side.ravel(), minlength=width) for side in _edge_terms(ending, outermost)]
    )

    smoothing = np.where(sign_uses > 0, tuned.sign_pseudocount, tuned.rival * (at_edge - 1).clip(0))
    rarity = 1 / np.maximum(uses - at_edge + smoothing, 1)

    lines_a_sign = (outermost.shape[1] + 1) / (len(written) + 1)
    edge_share = (at_edge + tuned.edge_pseudocount * lines_a_sign) / (uses + tuned.edge_pseudocount)
    broken = (lines_a_sign / edge_share) ** tuned.natural_end
    broken[:, 0] = 1

    position = written[np.argsort(signs, kind="stable")]
    return Usage(ending, offsets(sign_uses), position, rarity.astype(np.float32), broken.astype(np.float32))


def marks_breaks(texts: Lattice) -> Flags:
    """Which texts say where they are broken. Their restored signs are then known, and left out."""
    return np.diff(np.searchsorted(np.flatnonzero(texts.sign == GAP), texts.text_start())) > 0


def edges_of(texts: Lattice, terms: TermsByPosition, usage: Usage) -> Edges:
    """An edge lies at the last sign on the clay. In a text that marks breaks, one without a mark is whole."""
    tuned, outermost, text = TUNED.join_edges, _outermost(texts), owners(texts.text_line)
    edge = _edge_terms(terms.ending, outermost)
    originality = np.where(outermost >= 0, terms.originality[outermost], np.float32(0))
    # The end of a line takes up a position of its own.
    line_bounds = np.stack([texts.line_start[1:] - 2, texts.line_start[:-1]])
    is_whole = marks_breaks(texts)[text] & (outermost == line_bounds)

    broken = originality.copy()
    for side in (END, OPENING):
        signs, pairs = edge[side, :, SIGNS], edge[side, :, PAIRS]
        repeats = _repeats(text, np.where(pairs > 0, pairs, signs))
        broken[side] *= usage.broken[side, signs] * usage.broken[side, pairs] * repeats**-tuned.repeated
    broken[:, colophon_lines(texts)] *= tuned.colophon
    broken[is_whole] = 0
    return Edges(edge, broken, originality)


def _repeats(text: Ints, term: Ints) -> Floats:
    """For each line: how many lines of its text have its term."""
    _, kind, count = np.unique(text.astype(np.int64) << 32 | term, return_inverse=True, return_counts=True)
    return count[kind].astype(np.float32)
