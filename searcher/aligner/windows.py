"""Where a segment's anchors are looked for: ahead of the best chains, and around its seeds."""

import numpy as np

from indexer.arrays.jit import inner
from indexer.arrays.ragged import Doubles
from searcher.aligner.chains import FOLLOWED, KEPT, NONE, Chains
from searcher.aligner.seeds import SEEDS, Seeds
from searcher.profile.layout import LINE_NUMBER
from searcher.profile.profiles import Profiles

FIRST, LAST, FLOOR = range(3)
"""A window has its columns, and the total that an anchor in it must pass."""


def blank_windows() -> Doubles:
    return np.empty((FOLLOWED + SEEDS, 3))


@inner
def set_window(windows: Doubles, count: int, first: int, stop: int, floor: float) -> int:
    """Add a window to so many. Returns the new count."""
    windows[count, FIRST], windows[count, LAST], windows[count, FLOOR] = first, stop, floor
    return count + 1


@inner
def ahead_of_leaders(
    windows: Doubles, chains: Chains, profiles: Profiles, chapter: int, line: int, length: int
) -> int:
    """Set the windows in which the best chains may go on with `length` signs of a line.

    Returns their count.
    """
    count, last_verse = 0, profiles.chapter_verse[chapter + 1]
    for k, leader in enumerate(chains.leader):
        if leader == NONE:
            continue
        column, total = chains.column[leader], chains.total[leader]
        lines = line - int(chains.layout[leader // KEPT, LINE_NUMBER])
        behind = max(0.0, chains.closed[0]) - total + chains.reach.line_without * (lines - 1)
        if lines > chains.reach.lines or behind > chains.ending.beam:
            chains.leader[k] = NONE
            continue
        verse = min(profiles.column_verse[column] + lines + chains.reach.ahead_verses, last_verse)
        stop = max(profiles.verse_column[verse], column + chains.reach.ahead_columns + length)
        stop = min(stop, column + chains.reach.columns, profiles.verse_column[last_verse])
        count = set_window(windows, count, column + 1, stop, total - chains.reach.behind_leader)
    return count


@inner
def around_seeds(
    windows: Doubles,
    count: int,
    closed: float,
    seeds: Seeds,
    n: int,
    below: int,
    length: int,
    profiles: Profiles,
    chapter: int,
) -> int:
    """Add the windows in which a passage may begin in segment n, which has so many `below` it.

    Returns the new count.
    """
    lowest = profiles.verse_column[profiles.chapter_verse[chapter]]
    highest = profiles.verse_column[profiles.chapter_verse[chapter + 1]]
    tuned = seeds.tuned
    needed = (tuned.inside if n else 0.0) - tuned.slack
    needed += tuned.goes_on * min(1.0, max(0.0, below / tuned.chip_lines - 1))
    for k in range(SEEDS):
        verse, expected = seeds.verse[n, k], seeds.bits[n, k]
        if expected > 0 and expected + profiles.verse_prior[verse] > needed:
            first, stop = profiles.verse_column[verse], profiles.verse_column[verse + 1]
            margin = min(length - 1, tuned.margin + max(0, length - (stop - first)))
            first, stop = max(lowest, first - margin), min(highest, stop + margin)
            count = set_window(windows, count, first, stop, max(0.0, closed) - expected)
    return count
