"""One stretch of a fragment against one row of a chapter: how much likelier it is as a copy.

A copy runs in step with the row's columns, or passes through a spelling that no manuscript has. The odds
out of each state add up to at most 1. Signs that the row does not predict come from the background, so
they count 1 in the ratio.
"""

from typing import NamedTuple

import numpy as np

from indexer.compiled import Doubles, Ints, Keys, inner
from indexer.lattice import FIRST_SIGN, START, STOP
from indexer.patches import LONGEST_STRETCH, Patches
from searcher.collation import WIDEST_ROW
from searcher.columns import PLACE, SKIP, UNKNOWN, VARY
from searcher.profiles import UNRELATED, WIDTH, Profiles

PLACES = 5
"""Where a patch lies in its line, from flush left to flush right. The lines of one fragment tend to agree."""
SLOTS = 1024


class Odds(NamedTuple):
    omit: float = 0.2
    one: float = 0.62
    two: float = 0.13
    three: float = 0.05
    stay: float = 0.42
    extra: float = 0.02
    over: float = 0.3
    tail: float = 0.7
    blur: float = 1.0
    blur_slack: float = 0.12
    anywhere: float = 0.15
    own_words: float = 0.05
    keep_place: float = 0.65
    near_place: float = 0.1
    from_start: float = -0.3
    not_start: float = -2.3
    enter: float = -7.0
    leave: float = -4.0
    slack: float = 6.0
    line_cost: float = 4.0
    opening: float = 2.0
    beam: float = 10.0
    least_hope: float = 3.0
    a1: float = 1500.0
    a2: float = 8.0
    a3: float = 3.0
    lam: float = 0.7


class Stretch(NamedTuple):
    """The stretch in hand, and the tables of its alignment with the last row."""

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


def blank_stretch() -> Stretch:
    tables = (np.zeros((WIDEST_ROW + 1, LONGEST_STRETCH + 4)) for _ in range(3))
    opening = np.zeros(WIDEST_ROW + LONGEST_STRETCH)
    return Stretch(np.zeros(4, np.int32), np.zeros(SLOTS, np.uint64), *tables, opening, np.zeros(PLACES))


@inner
def take_up(hand: Stretch, patches: Patches, stretch: int) -> None:
    texts = patches.texts
    for c in range(texts.choice_start[hand.extent[0]], texts.choice_start[hand.extent[0] + hand.extent[1]]):
        hand.has[texts.choice[c] % SLOTS] = 0
    start = first = patches.stretch[stretch, START]
    stop = last = patches.stretch[stretch, STOP]
    while first < last and texts.sign[first] < FIRST_SIGN:
        first += 1
    while first < last and texts.sign[last - 1] < FIRST_SIGN:
        last -= 1
    hand.extent[0], hand.extent[1], hand.extent[2], hand.extent[3] = (
        first,
        last - first,
        first - start,
        stop - start,
    )
    for i in range(first, last):
        for c in range(texts.choice_start[i], texts.choice_start[i + 1]):
            hand.has[texts.choice[c] % SLOTS] |= np.uint64(1) << np.uint64(i - first)


@inner
def _compare(hand: Stretch, patches: Patches, profiles: Profiles, column: int, j: int, odds: Odds) -> None:
    texts, columns = patches.texts, profiles.columns
    first, unknown = hand.extent[0], columns.table[column, UNKNOWN]
    for i in range(hand.extent[1]):
        hand.ratio[j, i] = unknown + (1 - unknown) * patches.rest[first + i]
    for e in range(columns.sign_start[column], columns.sign_start[column + 1]):
        positions, i = hand.has[columns.sign[e] % SLOTS], 0
        while positions:
            if positions & np.uint64(1):
                for c in range(texts.choice_start[first + i], texts.choice_start[first + i + 1]):
                    if texts.choice[c] == columns.sign[e]:
                        # Another text may well use this chapter's favourite signs.
                        favoured = columns.frequency[e] * patches.odds[c] / texts.weight[c]
                        hand.ratio[j, i] += (
                            columns.p[e] * patches.odds[c] / (1 + odds.own_words * (favoured - 1))
                        )
            positions, i = positions >> np.uint64(1), i + 1


@inner
def weigh(hand: Stretch, patches: Patches, profiles: Profiles, row: int, odds: Odds) -> None:
    """Fill the tables from the right, and `by_place` with the stretch's ratio at each place in the line."""
    length, left = hand.extent[1], profiles.row_column[row]
    width, table = profiles.row_column[row + 1] - left, profiles.columns.table
    unrelated = profiles.rows[row, UNRELATED] if length else 1.0
    for place in range(PLACES):
        hand.by_place[place] = unrelated
    if unrelated == 1:
        return
    in_step, astray = hand.in_step, hand.astray
    beyond = odds.over
    for i in range(length - 1, -1, -1):
        in_step[width, i] = astray[width, i] = beyond
        beyond *= odds.tail
    best = 0.0
    for j in range(width - 1, -1, -1):
        _compare(hand, patches, profiles, left + j, j, odds)
        in_step[j + 1, length] = astray[j + 1, length] = 1
        astray[j + 1, length + 1] = astray[j + 1, length + 2] = 1
        skip, vary = table[left + j, SKIP], table[left + j, VARY]
        for i in range(length):
            same = hand.ratio[j, i] * (
                (1 - odds.extra) * in_step[j + 1, i + 1] + odds.extra * astray[j + 1, i + 2]
            )
            other = odds.omit * astray[j + 1, i] + odds.one * astray[j + 1, i + 1]
            other += odds.two * astray[j + 1, i + 2] + odds.three * astray[j + 1, i + 3]
            in_step[j, i] = skip * in_step[j + 1, i] + (1 - skip) * (same + vary * (other - same))
            astray[j, i] = skip * astray[j + 1, i] + (1 - skip) * (same + odds.stay * (other - same))
        hand.opening[j] = in_step[j, 0] - skip * in_step[j + 1, 0]
        best = max(best, hand.opening[j])
    in_step[0, length], beyond = 1, odds.tail
    for i in range(1, length + 1):
        hand.opening[width + i - 1] = in_step[0, i] * beyond
        best, beyond = max(best, in_step[0, i] * beyond), beyond * odds.tail

    slack = profiles.rows[row, WIDTH] - hand.extent[3]
    blur = odds.blur + odds.blur_slack * abs(slack)
    near, anywhere = (1 - odds.anywhere) * 2 / (np.pi * blur), odds.anywhere / (width + length)
    for j in range(width + length):
        if hand.opening[j] > best / 32:
            x = (table[left + j, PLACE] if j < width else width - 1 - j) - hand.extent[2]
            for place in range(PLACES):
                off = (x - slack * place / (PLACES - 1)) / blur
                odds_here = near / (1 + off * off) ** 2 + anywhere
                hand.by_place[place] += (1 - unrelated) * hand.opening[j] * odds_here
