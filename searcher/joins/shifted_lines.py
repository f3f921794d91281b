"""Telling a seam from two copies of one passage that are laid out alike.

There too the end of a line in one goes on at the opening of a line in the other. But that line is then
simply the first copy's next.
"""

from itertools import pairwise

from indexer.arrays.lattice import FIRST_SIGN, flatten
from indexer.text.documents import Fragment
from searcher.joins.edges import END, Seam

FEWEST_LINES, SHARE = 2, 0.4
"""So many of a seam's lines, and such a share of them, must repeat three signs of the other's next line."""

Runs = list[set[tuple[int, int, int]]]


def runs_by_line(text: Fragment) -> Runs:
    """Each line's runs of three signs, and an empty line to end."""
    lattice = flatten([text])
    lines = (lattice.sign[start:stop].tolist() for start, stop in pairwise(lattice.line_start))
    every = (zip(line, line[1:], line[2:], strict=False) for line in lines)
    return [{run for run in runs if min(run) >= FIRST_SIGN} for runs in every] + [set()]


def are_copies(one: Runs, other: Runs, seam: Seam) -> bool:
    sides = (one, seam.lines), (other, seam.other_lines)
    (left, lines), (right, its_lines) = sides if seam.side == END else sides[::-1]
    pairs = zip(lines, its_lines, strict=True)
    repeats = sum(bool(left[line + 1] & right[its_line]) for line, its_line in pairs)
    return repeats >= max(FEWEST_LINES, SHARE * len(lines))
