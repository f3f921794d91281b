"""Whether the lines of one piece go on in another, as far as the corpus can tell.

For the end of one line and the opening of another, the odds are how much more often than by chance the
corpus writes the two with at most two signs between them. A seam is a run of such lines.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.lattice import FIRST_SIGN, GAP, Lattice
from indexer.arrays.ragged import Codes, Doubles, Flags, Floats, Ints, members, offsets, owners
from indexer.background.colophons import colophon_lines
from searcher.joins.terms import BOUNDARY, LONGEST

END, OPENING = 0, 1
LOST = (0.45, 0.37, 0.18)
"""How often a crack takes no sign of a line, one, or two."""
TRUST = np.array([[0.142, 0.058, 0.06], [0.058, 0.043, 0.078], [0.06, 0.078, 0.33]], np.float32)
"""By the lengths of the runs on either side of the crack: their part in the odds."""
UNEXPLAINED = 0.2
"""The odds of two lines that the corpus knows nothing of."""
PSEUDOCOUNT, EDGE_PSEUDOCOUNT = 16.0, 8.0
RIVAL = 1.5
"""Another line with the same edge would fit as well, so it counts as this many uses."""
COLOPHON = 0.03
"""The factor for an edge in a colophon, whose words are the same on hundreds of tablets."""
NATURAL, REPEATED = 0.44, 0.7
"""Two powers that discount an edge: for being where lines usually stop, and for recurring on a piece."""
MIDWAY = 0.05
"""The odds of a seam that begins, or ends, at a line where both pieces go on."""
USUAL_LINES = 16
"""Two pieces with more lines between them have more ways to lie side by side, and pay for it."""
SURE = 1e30
"""Odds are kept below this, which a float32 holds."""


class Usage(NamedTuple):
    """What the corpus says of every term."""

    terms: Ints
    start: Ints
    position: Ints
    """Where each single sign is written."""
    rarity: Floats
    """As an END and as an OPENING: the inverse of how often its line has more signs on that side."""
    broken: Floats
    """Likewise: the odds that a line which stops at it has been broken there."""


class Edges(NamedTuple):
    """The ENDs and the OPENINGs of lines."""

    terms: Ints
    """By side, line and length."""
    broken: Floats
    """By side and line. It is 0 for an edge that is whole."""


class Seam(NamedTuple):
    """Lines of one piece that go on in another, or from it."""

    side: int
    """The side of the first piece's lines that lies at the break."""
    lines: range
    other_lines: range


def _outermost(texts: Lattice) -> Ints:
    """The positions of each line's last legible sign, and of its first; -1 without one."""
    legible = np.flatnonzero(texts.sign >= FIRST_SIGN)
    bounds = np.searchsorted(legible, texts.line_start)
    chosen = np.where(bounds[1:] > bounds[:-1], [bounds[1:] - 1, bounds[:-1]], -1)
    return np.append(legible, -1)[chosen].astype(np.int32)


def _edge_terms(terms: Ints, outermost: Ints) -> Ints:
    lengths = np.arange(LONGEST)
    found = np.stack([terms[outermost[END]], terms[outermost[OPENING, :, None] + lengths, lengths]])
    edge: Ints = np.where(outermost[:, :, None] >= 0, found.clip(0), 0)
    return edge


def usage_of(texts: Lattice, terms: Ints, counted: Flags, width: int) -> Usage:
    """Learn from the counted texts."""
    terms, outermost = terms.copy(), _outermost(texts)
    terms[np.flatnonzero(~counted[owners(texts.text_start())])] = BOUNDARY
    written = np.flatnonzero(terms[:, 0] > 0).astype(np.int32)
    signs = terms[written, 0]
    uses, single = np.bincount(terms.clip(0).ravel(), minlength=width), np.bincount(signs, minlength=width)
    at_edge = np.stack([np.bincount(side.ravel(), minlength=width) for side in _edge_terms(terms, outermost)])
    rarity = 1 / np.maximum(uses - at_edge + np.where(single, PSEUDOCOUNT, RIVAL * (at_edge - 1).clip(0)), 1)
    usual = (outermost.shape[1] + 1) / (len(written) + 1)
    broken = ((uses + EDGE_PSEUDOCOUNT) * usual / (at_edge + EDGE_PSEUDOCOUNT * usual)) ** NATURAL
    broken[:, 0] = 1
    position = written[np.argsort(signs, kind="stable")]
    return Usage(terms, offsets(single), position, rarity.astype(np.float32), broken.astype(np.float32))


def marks_breaks(texts: Lattice) -> Flags:
    """Which texts say where they are broken. Their restored signs are then known, and left out."""
    return np.diff(np.searchsorted(np.flatnonzero(texts.sign == GAP), texts.text_start())) > 0


def edges_of(texts: Lattice, terms: Ints, usage: Usage) -> Edges:
    """An edge lies at the last sign on the clay. In a text that marks breaks, one without a mark is whole."""
    outermost, text = _outermost(texts), owners(texts.text_line)
    edge = _edge_terms(terms, outermost)
    whole = marks_breaks(texts)[text] & (outermost == [texts.line_start[1:] - 2, texts.line_start[:-1]])
    broken, stock = np.zeros(edge.shape[:2], np.float32), np.where(colophon_lines(texts), COLOPHON, 1)
    for side in (END, OPENING):
        signs, pairs = edge[side, :, 0], edge[side, :, 1]
        alike = text.astype(np.int64) << 32 | np.where(pairs > 0, pairs, signs)
        _, kind, count = np.unique(alike, return_inverse=True, return_counts=True)
        odds = usage.broken[side, signs] * usage.broken[side, pairs] * count[kind] ** -REPEATED
        broken[side] = odds * stock * ~whole[side]
    return Edges(edge, broken)


@compiled
def _expect(usage: Usage, side: int, own: Ints, trust: Floats, expected: Floats) -> None:
    """Add up what the corpus writes beyond an edge, by term. `trust` is by how many of its signs agree."""
    terms, step = usage.terms, 1 - 2 * side
    for at in usage.position[usage.start[own[0]] : usage.start[own[0] + 1]]:
        agree = 0
        while agree + 1 < LONGEST and 0 < own[agree + 1] == terms[at + side * (agree + 1), agree + 1]:
            agree += 1
        for lost in range(len(LOST)):
            beyond = at + step * (1 + lost)
            if terms[beyond, 0] == BOUNDARY:
                break
            for length in range(LONGEST):
                term = terms[beyond + (1 - side) * length, length]
                if term <= 0:
                    break
                expected[term] += LOST[lost] * trust[agree, length]


class _Facing(NamedTuple):
    """The edges of the other pieces' lines that face one side."""

    signs: Codes
    pairs: Codes
    triples: Codes
    weight: Floats
    """By length and line."""
    unexplained: Floats
    carries: Floats
    """0 for a piece's first line, else 1."""


@compiled
def _extend(facing: _Facing, expected: Floats, anew: float, before: Floats, seams: Floats) -> None:
    """The odds of the best seam that ends at each facing line, given those of the line `before`."""
    (one, two, three), least = (facing.weight[0], facing.weight[1], facing.weight[2]), np.float32(anew)
    for at in range(len(seams)):
        odds = facing.unexplained[at] + expected[facing.signs[at]] * one[at]
        odds += expected[facing.pairs[at]] * two[at] + expected[facing.triples[at]] * three[at]
        carried = max(before[at], least) * facing.carries[at] + (np.float32(1) - facing.carries[at])
        seams[at] = min(odds * carried, np.float32(SURE))


class Seams:
    """The seams of a piece with others, on either side. `text_line` has each piece's first line."""

    def __init__(self, usage: Usage, edges: Edges, text_line: Ints, piece: int, others: Ints) -> None:
        self._usage, self._edges, self._own = usage, edges, range(*text_line[piece : piece + 2])
        self._lines, _ = members(text_line, others)
        self._start = offsets(text_line[others + 1] - text_line[others])
        with ThreadPoolExecutor(2) as pool:
            self._tables, peaks = zip(*pool.map(self._side, (END, OPENING)), strict=True)
        ways = (np.diff(self._start) + len(self._own)) / USUAL_LINES
        self.bits: Doubles = np.log2(np.maximum(*peaks) / ways)

    def _side(self, side: int) -> tuple[Floats, Floats]:
        """The odds of the seams that end at each pair of lines, from row and column 1; each piece's best."""
        usage, edges, count = self._usage, self._edges, len(self._lines)
        terms, carries = edges.terms[1 - side].take(self._lines, 0).T.copy(), np.ones(count, np.float32)
        carries[self._start[:-1]] = 0
        weight = usage.rarity[1 - side].take(terms) * edges.broken[1 - side].take(self._lines)
        unread = np.ones(count, np.float32)
        signs, pairs, triples = terms.view(np.uint32)
        facing = _Facing(
            signs, pairs, triples, weight, np.where(terms[0], np.float32(UNEXPLAINED), unread), carries
        )
        table, expected = (
            np.empty((len(self._own) + 1, count + 1), np.float32),
            np.empty_like(usage.rarity[0]),
        )
        table[0] = table[:, 0] = 0
        for line, at in enumerate(self._own):
            own, broken, expected[:] = edges.terms[side, at], edges.broken[side, at], 0
            if broken:
                scale = usage.rarity[side, own] * broken * np.float32(len(usage.position))
                _expect(usage, side, own, np.cumsum(TRUST * scale[:, None], axis=0), expected)
            read = facing if own[0] else facing._replace(unexplained=unread)
            _extend(read, expected, MIDWAY if line else 1.0, table[line], table[line + 1, 1:])
        best = table[:, 1:].max(axis=0)
        ends = np.maximum(np.maximum.reduceat(table[-1, 1:], self._start[:-1]), best[self._start[1:] - 1])
        return table, np.maximum(ends, np.maximum.reduceat(best, self._start[:-1]) * np.float32(MIDWAY))

    def seam(self, other: int) -> Seam:
        """The best seam with the piece at this place among the others."""
        odds = np.stack(
            [table[1:, self._start[other] + 1 : self._start[other + 1] + 1] for table in self._tables]
        )
        ending = odds.copy()
        ending[:, :-1, :-1] *= MIDWAY
        side, last, its_last = map(int, np.unravel_index(ending.argmax(), ending.shape))
        back = 0
        while back < min(last, its_last) and odds[side, last - back - 1, its_last - back - 1] > MIDWAY:
            back += 1
        return Seam(side, range(last - back, last + 1), range(its_last - back, its_last + 1))
