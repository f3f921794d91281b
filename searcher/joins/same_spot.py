"""Whether two pieces preserve the same spot of a text, in which case they are of two tablets.

Each measure is a degree from 0 to 1, which sets in gradually so that no score jumps. At 1 a pair is flagged.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, flatten
from indexer.arrays.ragged import Doubles, Ints
from indexer.core.parameters import TUNED
from indexer.text.documents import Fragment
from searcher.joins.edges import END
from searcher.joins.seams import Seam

TriplesByLine = list[set[tuple[int, int, int]]]


def degree(value: Any, certain_from: Any) -> Doubles:
    """1 from the given value on, and falling to 0 somewhat below it."""
    begins = TUNED.same_spot.doubt_from
    return np.asarray(np.clip((value / certain_from - begins) / (1 - begins), 0, 1), np.float64)


def as_duplicates(bits: Any) -> Doubles:
    """By the pair's score as duplicates."""
    return degree(bits, TUNED.same_spot.duplicate_bits)


def by_shared_triples(shared: Ints, smaller_signs: Ints) -> Doubles:
    """By their shared runs of three signs, since not all copies of a common text have been compared."""
    tuned = TUNED.same_spot
    return degree(shared, np.maximum(tuned.triples, tuned.triples_a_sign * smaller_signs))


def triples_by_line(text: Fragment) -> TriplesByLine:
    """Each line's runs of three signs, and an empty line to end."""
    lattice, lines = flatten([text]), []
    for start, stop in pairwise(lattice.line_start):
        signs = lattice.sign[start:stop].tolist()
        triples = zip(signs, signs[1:], signs[2:], strict=False)
        lines.append({triple for triple in triples if min(triple) >= FIRST_SIGN})
    return [*lines, set()]


def by_shifted_lines(one: TriplesByLine, other: TriplesByLine, seam: Seam) -> float:
    """By whether a seam comes from two copies of one passage that are laid out alike.

    There too the end of a line in one goes on at the opening of a line in the other. But that line is then
    simply the first copy's next.
    """
    if seam.side == END:
        left, right, lines = one, other, zip(seam.lines, seam.other_lines, strict=True)
    else:
        left, right, lines = other, one, zip(seam.other_lines, seam.lines, strict=True)
    repeated = sum(not left[line + 1].isdisjoint(right[facing]) for line, facing in lines)
    tuned = TUNED.same_spot
    return float(degree(repeated, max(tuned.shifted_lines, tuned.shifted_share * len(seam.lines))))


def objection(both_mark_breaks: bool) -> str:
    """What is said of such a pair. Only texts that mark their breaks tell the clay from restorations."""
    reason = "they preserve the same spot, so they cannot join"
    if both_mark_breaks:
        return reason
    return f"{reason}, unless one record restores those signs or already includes the other piece"
