"""Seams: runs of lines that end on one piece and go on in another, as far as the corpus can tell.

For the end of one line and the opening of another, the odds are how much more often than by chance the
corpus writes the two with at most two signs between them. A seam's odds are the product over its lines.
The best seam is found as a local alignment without gaps, one row of the table at a time.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.ragged import Codes, Doubles, Floats, Ints, members, offsets
from indexer.core.parameters import TUNED, JoinSeams
from searcher.joins.edges import END, OPENING, Edges, Usage
from searcher.joins.terms import BOUNDARY, LONGEST, SIGNS

GREATEST_ODDS = 1e30
"""A float32 holds this, times the odds of one more line."""


class Seam(NamedTuple):
    """Lines of one piece that go on in another, or from it."""

    side: int
    """The side of the first piece's lines that lies at the break."""
    lines: range
    other_lines: range


class Seams(NamedTuple):
    """The best seam of one piece with each of some others."""

    bits: Doubles
    side: Ints
    last_line: Ints
    other_last_line: Ints
    length: Ints

    def seam(self, other: int) -> Seam:
        """The seam with the piece at this place among the others."""
        length = int(self.length[other])
        stop, other_stop = int(self.last_line[other]) + 1, int(self.other_last_line[other]) + 1
        return Seam(int(self.side[other]), range(stop - length, stop), range(other_stop - length, other_stop))


class _Facing(NamedTuple):
    """The edges of the other pieces' lines that face one side of the piece."""

    signs: Codes
    pairs: Codes
    triples: Codes
    weight: Floats
    """By length and line."""
    originality: Floats
    piece: Ints
    line: Ints
    """Counted from 0 in its piece."""
    stopping: Floats
    """The odds that a seam stops at the line."""


class _OwnLine(NamedTuple):
    number: int
    doubt: np.float32
    """What the odds lose if the corpus knows nothing of it and the line that it faces."""
    starting: np.float32
    stopping: np.float32


class _Row(NamedTuple):
    """The seams that end at one line of the piece. That with facing line n is at place n + 1."""

    odds: Floats
    length: Ints


class _Best(NamedTuple):
    """For each of the other pieces."""

    odds: Floats
    last_line: Ints
    other_last_line: Ints
    length: Ints


def trust_table(tuned: JoinSeams) -> Floats:
    """By the lengths of the runs on either side of the crack: their part in the odds."""
    rows = [
        [tuned.sign_with_sign, tuned.sign_with_pair, tuned.sign_with_triple],
        [tuned.sign_with_pair, tuned.pair_with_pair, tuned.pair_with_triple],
        [tuned.sign_with_triple, tuned.pair_with_triple, tuned.triple_with_triple],
    ]
    return np.array(rows, np.float32)


def best_seams(
    usage: Usage, edges: Edges, text_line: Ints, piece: int, others: Ints, tuned: JoinSeams = TUNED.join_seams
) -> Seams:
    """The piece beside each other one, on the side that fits better. `text_line` has their first lines."""
    own = range(*text_line[piece : piece + 2])

    def on_side(side: int) -> _Best:
        return _best_on_side(
            usage, edges, own, side, _facing(usage, edges, text_line, others, side, tuned), tuned
        )

    with ThreadPoolExecutor(2) as pool:
        at_end, at_opening = pool.map(on_side, (END, OPENING))
    side = np.where(at_opening.odds > at_end.odds, OPENING, END).astype(np.int32)
    best = _Best._make(np.choose(side, both) for both in zip(at_end, at_opening, strict=True))
    ways = (np.diff(text_line)[others] + len(own)) / tuned.usual_lines
    return Seams(np.log2(best.odds / ways), side, best.last_line, best.other_last_line, best.length)


def _facing(
    usage: Usage, edges: Edges, text_line: Ints, others: Ints, side: int, tuned: JoinSeams
) -> _Facing:
    opposite = OPENING if side == END else END
    lines, piece = members(text_line, others)
    terms = edges.terms[opposite].take(lines, axis=0).T.copy()
    weight = usage.rarity[opposite].take(terms) * edges.broken[opposite].take(lines)
    stopping = np.full(len(lines), tuned.midway, np.float32)
    stopping[offsets(np.diff(text_line)[others])[1:] - 1] = 1
    signs, pairs, triples = terms.view(np.uint32)
    line = lines - text_line[others][piece]
    return _Facing(
        signs, pairs, triples, weight, edges.originality[opposite].take(lines), piece, line, stopping
    )


def _best_on_side(
    usage: Usage, edges: Edges, own: range, side: int, facing: _Facing, tuned: JoinSeams
) -> _Best:
    pieces, lines = int(facing.piece.max(initial=-1)) + 1, len(facing.piece)
    best = _Best(np.zeros(pieces, np.float32), *np.zeros((3, pieces), np.int32))
    if not pieces:
        return best
    row = _Row(np.zeros(lines + 1, np.float32), np.zeros(lines + 1, np.int32))
    trust, lost = trust_table(tuned), np.array(tuned.lost_signs, np.float32)
    expected = np.empty_like(usage.rarity[side])
    for number, line in enumerate(own):
        terms, broken = edges.terms[side, line], edges.broken[side, line]
        expected[:] = 0
        if broken:
            scale = usage.rarity[side, terms] * broken * np.float32(len(usage.position))
            _count_continuations(
                usage, side, terms, np.cumsum(trust * scale[:, None], axis=0), lost, expected
            )
        own_line = _OwnLine(
            number,
            doubt=np.float32((1 - tuned.unexplained) * edges.originality[side, line]),
            starting=np.float32(1 if line == own[0] else tuned.midway),
            stopping=np.float32(1 if line == own[-1] else tuned.midway),
        )
        _next_row(own_line, expected, facing, row, best)
    return best


@compiled
def _count_continuations(
    usage: Usage, side: int, own: Ints, trust: Floats, lost: Floats, expected: Floats
) -> None:
    """Add up, by term, what the corpus writes beyond an edge with these terms.

    `trust` is by how many of the edge's signs a place in the corpus has, and by the term's length.
    """
    ending, outwards = usage.ending, 1 if side == END else -1
    for at in usage.position[usage.start[own[SIGNS]] : usage.start[own[SIGNS] + 1]]:
        agreeing = SIGNS
        for length in range(1, LONGEST):
            run_end = at if side == END else at + length
            if own[length] == 0 or own[length] != ending[run_end, length]:
                break
            agreeing = length
        for skipped in range(len(lost)):
            beyond = at + outwards * (1 + skipped)
            if ending[beyond, SIGNS] == BOUNDARY:
                break
            for length in range(LONGEST):
                term = ending[beyond + length if side == END else beyond, length]
                if term <= 0:
                    break
                expected[term] += lost[skipped] * trust[agreeing, length]


@compiled
def _next_row(own: _OwnLine, expected: Floats, facing: _Facing, row: _Row, best: _Best) -> None:
    """Make the row of the line before into this line's, from its end, and note each piece's best seam."""
    of_signs, of_pairs, of_triples = facing.weight[0], facing.weight[1], facing.weight[2]
    for at in range(len(facing.piece) - 1, -1, -1):
        odds = np.float32(1) - own.doubt * facing.originality[at]
        odds += expected[facing.signs[at]] * of_signs[at]
        odds += expected[facing.pairs[at]] * of_pairs[at] + expected[facing.triples[at]] * of_triples[at]
        before, length = row.odds[at], row.length[at] + 1
        if before <= own.starting:
            before, length = own.starting, 1
        if facing.line[at] == 0:
            before, length = np.float32(1), 1
        odds = min(odds * before, np.float32(GREATEST_ODDS))
        row.odds[at + 1], row.length[at + 1] = odds, length

        piece, stopped = facing.piece[at], odds * max(own.stopping, facing.stopping[at])
        if stopped >= best.odds[piece]:
            best.odds[piece], best.length[piece] = stopped, length
            best.last_line[piece], best.other_last_line[piece] = own.number, facing.line[at]
