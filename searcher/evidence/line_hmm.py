"""One segment of a fragment against one row of a chapter: how much likelier it is as a copy.

A copy runs in step with the row's columns, or goes astray in a spelling that no manuscript has. The odds
out of each state add up to at most 1. Signs that the row does not predict come from the background, so
they count 1 in the ratio.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.ragged import Doubles, Ints, Keys
from indexer.background.weighted_fragments import LONGEST_SEGMENT, WeightedFragments
from indexer.core.parameters import TUNED, Copying
from searcher.profile.build import UNRELATED, WIDTH, Profiles
from searcher.profile.collation import WIDEST_ROW
from searcher.profile.emissions import PLACE, SKIP, UNKNOWN, VARY

PLACES = 5
"""Where a patch lies in its line, from flush left to flush right. A fragment's lines tend to agree in it."""
SLOTS = 1024


class LineScratch(NamedTuple):
    """The segment being aligned, and the tables of its alignment with the last row."""

    extent: Ints
    """Its first legible position, how many follow, the illegible ones before it, and its whole length."""
    has: Keys
    """By a sign's last bits: which positions may have it, one bit each."""
    ratio: Doubles
    """By column and position: the likelihood ratio of the two being the same sign."""
    in_step: Doubles
    astray: Doubles
    """By column and position: the ratio of all that follows, in either state."""
    opening: Doubles
    """The ratio for each way to begin: in a column or, after those, so many signs left of the row."""
    by_place: Doubles
    uncertainty: float
    """From 0 to 1: how little the background can be relied on, for want of fragments to learn from."""
    tuned: Copying


def blank_scratch(uncertainty: float, tuned: Copying = TUNED.copying) -> LineScratch:
    ratio, in_step, astray = np.zeros((3, WIDEST_ROW + 1, LONGEST_SEGMENT + 4))
    extent, has = np.zeros(4, np.int32), np.zeros(SLOTS, np.uint64)
    opening = np.zeros(WIDEST_ROW + LONGEST_SEGMENT)
    return LineScratch(extent, has, ratio, in_step, astray, opening, np.zeros(PLACES), uncertainty, tuned)


@inner
def take_up(scratch: LineScratch, fragments: WeightedFragments, segment: int) -> None:
    texts = fragments.texts
    for c in range(
        texts.choice_start[scratch.extent[0]], texts.choice_start[scratch.extent[0] + scratch.extent[1]]
    ):
        scratch.has[texts.choice[c] % SLOTS] = 0
    start = first = fragments.segment[segment, START]
    stop = last = fragments.segment[segment, STOP]
    while first < last and texts.sign[first] < FIRST_SIGN:
        first += 1
    while first < last and texts.sign[last - 1] < FIRST_SIGN:
        last -= 1
    scratch.extent[0], scratch.extent[1] = first, last - first
    scratch.extent[2], scratch.extent[3] = first - start, stop - start
    for i in range(first, last):
        for c in range(texts.choice_start[i], texts.choice_start[i + 1]):
            scratch.has[texts.choice[c] % SLOTS] |= np.uint64(1) << np.uint64(i - first)


@inner
def _compare(
    scratch: LineScratch, fragments: WeightedFragments, profiles: Profiles, column: int, ratio: Doubles
) -> None:
    texts, columns = fragments.texts, profiles.columns
    first, unknown = scratch.extent[0], columns.table[column, UNKNOWN]
    rest = fragments.rest[first:]
    for i in range(scratch.extent[1]):
        ratio[i] = unknown + (1 - unknown) * rest[i]
    for e in range(np.uint32(columns.sign_start[column]), np.uint32(columns.sign_start[column + 1])):
        positions, i = scratch.has[columns.sign[e] % SLOTS], 0
        while positions:
            if positions & np.uint64(1):
                for c in range(texts.choice_start[first + i], texts.choice_start[first + i + 1]):
                    if texts.choice[c] == columns.sign[e]:
                        # Another text may well use this chapter's favourite signs.
                        favoured = columns.frequency[e] * fragments.odds[c] / texts.weight[c]
                        common = 1 + max(scratch.tuned.own_words, scratch.uncertainty) * max(
                            0.0, favoured - 1
                        )
                        ratio[i] += columns.p[e] * fragments.odds[c] / common
            positions, i = positions >> np.uint64(1), i + 1


@inner
def _fill(
    scratch: LineScratch, fragments: WeightedFragments, profiles: Profiles, left: int, width: int
) -> float:
    """Fill the tables from the right. Returns the best opening's ratio."""
    tuned = scratch.tuned
    length, table, beyond, best = scratch.extent[1], profiles.columns.table, tuned.runs_over, 0.0
    for i in range(length - 1, -1, -1):
        scratch.in_step[width, i] = scratch.astray[width, i] = beyond
        beyond *= tuned.overhang
    for j in range(width - 1, -1, -1):
        ratio, in_step, astray = scratch.ratio[j], scratch.in_step[j], scratch.astray[j]
        then_in_step, then_astray = scratch.in_step[j + 1], scratch.astray[j + 1]
        _compare(scratch, fragments, profiles, left + j, ratio)
        then_in_step[length] = then_astray[length] = then_astray[length + 1] = then_astray[length + 2] = 1
        skip, vary = table[left + j, SKIP], table[left + j, VARY]
        for i in range(length):
            same = ratio[i] * (
                (1 - tuned.extra_sign) * then_in_step[i + 1] + tuned.extra_sign * then_astray[i + 2]
            )
            other = tuned.replaced_by[0] * then_astray[i] + tuned.replaced_by[1] * then_astray[i + 1]
            other += tuned.replaced_by[2] * then_astray[i + 2] + tuned.replaced_by[3] * then_astray[i + 3]
            in_step[i] = skip * then_in_step[i] + (1 - skip) * (same + vary * (other - same))
            astray[i] = skip * then_astray[i] + (1 - skip) * (same + tuned.stays_astray * (other - same))
        scratch.opening[j] = in_step[0] - skip * then_in_step[0]
        best = max(best, scratch.opening[j])
    scratch.in_step[0, length], beyond = 1, tuned.overhang
    for i in range(1, length + 1):
        scratch.opening[width + i - 1] = scratch.in_step[0, i] * beyond
        best, beyond = max(best, scratch.in_step[0, i] * beyond), beyond * tuned.overhang
    return best


@inner
def weigh(scratch: LineScratch, fragments: WeightedFragments, profiles: Profiles, row: int) -> None:
    """Set `by_place` to the segment's ratio at each place in the line."""
    tuned, length, left = scratch.tuned, scratch.extent[1], profiles.row_column[row]
    width = profiles.row_column[row + 1] - left
    unrelated = profiles.rows[row, UNRELATED] if length else 1.0
    for place in range(PLACES):
        scratch.by_place[place] = unrelated
    if unrelated == 1:
        return
    worth_placing = max(_fill(scratch, fragments, profiles, left, width) / 32, unrelated / 8)
    slack = profiles.rows[row, WIDTH] - scratch.extent[3]
    sharpness = 1 / (tuned.blur + tuned.blur_of_slack * abs(slack))
    near, anywhere = (1 - tuned.anywhere) * 2 / np.pi * sharpness, tuned.anywhere / (width + length)
    for j in range(width + length):
        if scratch.opening[j] > worth_placing:
            x = (profiles.columns.table[left + j, PLACE] if j < width else width - 1 - j) - scratch.extent[2]
            for place in range(PLACES):
                off = (x - slack * (place / (PLACES - 1))) * sharpness
                scratch.by_place[place] += (
                    (1 - unrelated) * scratch.opening[j] * (near / (1 + off * off) ** 2 + anywhere)
                )


@compiled
def trace(
    scratch: LineScratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    segment: int,
    row: int,
    column: Ints,
) -> None:
    """Each position's column along the likeliest way through the tables. It counts on past the row's ends."""
    take_up(scratch, fragments, segment)
    left, length, lead = profiles.row_column[row], scratch.extent[1], scratch.extent[2]
    width, table = profiles.row_column[row + 1] - left, profiles.columns.table
    tuned, i, j = scratch.tuned, 0, 0
    if width and length:
        best = _fill(scratch, fragments, profiles, left, width)
        while j + 1 < width + length and scratch.opening[j] < best:
            j += 1
        i, j = (0, j) if j < width else (j - width + 1, 0)
    for before in range(lead + i):
        column[before] = j - (lead + i - before)
    astray = False
    while i < length and j < width:
        skip, vary = table[left + j, SKIP], tuned.stays_astray if astray else table[left + j, VARY]
        same = (1 - vary) * scratch.ratio[j, i]
        best, signs, now_astray = same * (1 - tuned.extra_sign) * scratch.in_step[j + 1, i + 1], 1, False
        for taken, p in enumerate(tuned.replaced_by):
            ratio = (vary * p + (same * tuned.extra_sign if taken == 2 else 0)) * scratch.astray[
                j + 1, i + taken
            ]
            if ratio > best:
                best, signs, now_astray = ratio, taken, True
        if skip * (scratch.astray[j + 1, i] if astray else scratch.in_step[j + 1, i]) > (1 - skip) * best:
            signs, now_astray = 0, astray
        for _ in range(min(signs, length - i)):
            column[lead + i], i = j, i + 1
        j, astray = j + 1, now_astray
    for after in range(lead + i, len(column)):
        column[after] = j + after - (lead + i)
