"""A fragment against a chapter: the passages that it copies, and the bits that they are worth.

A hidden Markov model walks down the fragment. It is either outside the chapter or on one of its verses,
from which it expects the next. It can enter anywhere, again and again. Only the best few paths are followed.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import LINE
from indexer.arrays.ragged import Doubles, Floats, Ints, offsets
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.line_hmm import PLACES, LineScratch, blank_scratch, take_up, weigh
from searcher.evidence.seeds import SEEDS, Seeds, blank_seeds, find_seeds, weakest
from searcher.profile.build import SHARE, Profiles
from searcher.profile.transitions import MOST_LINKS, Links

# The chances of entering and leaving the chapter, in bits. A true copy seldom does either, except where
# the manuscripts break off or the tablet turns to another side or column.
OPENS_INSIDE, OPENS_OUTSIDE = -0.07, -4.5
ENTERS, ENTERS_AT_EDGE, ENTERS_AT_TURN = -11.0, -8.0, -2.5
LEAVES, LEAVES_AT_EDGE, LEAVES_AT_TURN = -7.0, -1.5, -1.5
STAYS_OUTSIDE, STAYS_OUTSIDE_AT_TURN = -0.006, -0.3
SAME_LINE_SAME_VERSE, SAME_LINE_OTHER_VERSE = -0.5, -2.0

SAME_PLACE, NEXT_PLACE = 0.65, 0.1
"""From one line to the next, the patch keeps its place, or moves by one."""
KNEE, ABOVE_KNEE = 10.0, 0.6
"""Texts borrow whole lines from one another, so a single line's bits count less from here on."""
STOCK_PHRASES = 0.35
"""The part of a line's bits that a small corpus cannot tell from a stock phrase."""

PATHS, BEAM, SEED_SLACK = 5, 10.0, 4.0
NO_PATH = -1e30
VERSE, ROW, BEFORE, ENTERED = 0, 1, 2, 3


class Pairs(NamedTuple):
    """Ranges of segments, each to be aligned with a chapter."""

    first: Ints
    last: Ints
    chapter: Ints


class Passages(NamedTuple):
    bits: Doubles
    """For each pair."""
    start: Ints
    """Where each pair's segments begin in the two arrays below."""
    row: Ints
    """The row that a segment copies, or -1."""
    share: Floats
    """A segment's part of its passage's bits."""


class _Paths(NamedTuple):
    """PATHS steps for each segment, and the steps proposed for the one being aligned."""

    step: Ints
    total: Doubles
    own: Doubles
    """The bits of the step's segment alone."""
    places: Doubles
    proposal: Ints
    proposal_bits: Doubles
    expected: Doubles
    found: Doubles
    """The odds of the patch's place in its line, before and after the line is seen."""


@inner
def _at_edge(links: Links, verse: int, usual: int) -> bool:
    """Whether the manuscripts break off within a line or two of the verse."""
    return bool(links.start[verse + 1] - links.start[verse] < usual)


@inner
def _propose(paths: _Paths, count: int, verse: int, before: int, bits: float, entered: bool) -> int:
    """Keep the best way to reach each verse. Returns the new count."""
    k = 0
    while k < count and paths.proposal[k, VERSE] != verse:
        k += 1
    if k == count or bits > paths.proposal_bits[k]:
        paths.proposal[k, VERSE], paths.proposal[k, BEFORE] = verse, before
        paths.proposal[k, ENTERED], paths.proposal_bits[k] = entered, bits
    return max(count, k + 1)


@inner
def _expect(paths: _Paths, before: int) -> None:
    """The patch's place in this line, from its place in the line above; -1 for no such line."""
    for p in range(PLACES):
        paths.expected[p] = 1 / PLACES
        if before >= 0:
            near = paths.places[before, max(p - 1, 0)] + paths.places[before, min(p + 1, PLACES - 1)]
            anywhere = (1 - SAME_PLACE - 2 * NEXT_PLACE) / PLACES
            paths.expected[p] = SAME_PLACE * paths.places[before, p] + NEXT_PLACE * near + anywhere


@inner
def _try(
    paths: _Paths,
    scratch: LineScratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    k: int,
    n: int,
    knee: float,
) -> None:
    """Make proposal k one of segment n's steps, with its verse's best row, if it beats one of them."""
    verse, best_row, best = paths.proposal[k, VERSE], -1, NO_PATH
    for row in range(profiles.verse_row[verse], profiles.verse_row[verse + 1]):
        weigh(scratch, fragments, profiles, row)
        ratio = 0.0
        for p in range(PLACES):
            ratio += paths.expected[p] * scratch.by_place[p]
        bits = np.log2(ratio) + profiles.rows[row, SHARE]
        if bits > best:
            best_row, best = row, bits
            for p in range(PLACES):
                paths.found[p] = paths.expected[p] * scratch.by_place[p] / ratio
    best = min(best, best * (1 - STOCK_PHRASES * scratch.uncertainty))
    best = min(best, knee + ABOVE_KNEE * (best - knee))
    step = n * PATHS + weakest(paths.total[n * PATHS : (n + 1) * PATHS])
    if paths.proposal_bits[k] + best > paths.total[step]:
        paths.total[step], paths.own[step] = paths.proposal_bits[k] + best, best
        for field in range(4):
            paths.step[step, field] = paths.proposal[k, field]
        paths.step[step, ROW] = best_row
        for p in range(PLACES):
            paths.places[step, p] = paths.found[p]


@inner
def _walk(
    paths: _Paths,
    seeds: Seeds,
    scratch: LineScratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    first: int,
    count: int,
) -> tuple[float, int]:
    """The best path's bits and its last step."""
    links = profiles.following
    outside, left_at, leader = OPENS_OUTSIDE, -1, NO_PATH
    for n in range(count):
        line = fragments.segment[first + n, LINE]
        same_line = n > 0 and line == fragments.segment[first + n - 1, LINE]
        turn = fragments.texts.turns[line] and not same_line
        proposals, above = 0, range(max(0, n - 1) * PATHS, n * PATHS)
        for step in above:
            verse, total = paths.step[step, VERSE], paths.total[step]
            if total > leader - BEAM:
                for link in range(links.start[verse], links.start[verse + 1]):
                    bits = total + links.bits[link] + SAME_LINE_OTHER_VERSE * same_line
                    if bits > leader - BEAM:
                        proposals = _propose(paths, proposals, links.verse[link], step, bits, False)
                if same_line:
                    proposals = _propose(paths, proposals, verse, step, total + SAME_LINE_SAME_VERSE, False)
                leaves = LEAVES_AT_EDGE if _at_edge(links, verse, MOST_LINKS + 1) else LEAVES
                if total + (LEAVES_AT_TURN if turn else leaves) > outside:
                    outside, left_at = total + (LEAVES_AT_TURN if turn else leaves), step
        for k in range(SEEDS):
            if seeds.bits[n, k] > 0:
                verse = seeds.verse[n, k]
                enters = ENTERS_AT_EDGE if _at_edge(profiles.preceding, verse, MOST_LINKS) else ENTERS
                bits = outside + (ENTERS_AT_TURN if turn else enters) if n else OPENS_INSIDE
                bits += profiles.verse_prior[verse]
                if bits + seeds.bits[n, k] + SEED_SLACK > outside:
                    proposals = _propose(paths, proposals, verse, left_at, bits, True)
        for step in range(n * PATHS, (n + 1) * PATHS):
            paths.total[step] = NO_PATH
        if proposals:
            take_up(scratch, fragments, first + n)
        for k in range(proposals):
            before = -1 if paths.proposal[k, ENTERED] else paths.proposal[k, BEFORE]
            _expect(paths, -1 if same_line or turn else before)
            # What the line has earned before a gap counts towards its knee.
            earned = max(0.0, paths.own[before]) if same_line and before >= 0 else 0.0
            _try(paths, scratch, fragments, profiles, k, n, max(0.0, KNEE - earned))
        leader = outside = outside + (STAYS_OUTSIDE_AT_TURN if turn else STAYS_OUTSIDE)
        for step in range(n * PATHS, (n + 1) * PATHS):
            leader = max(leader, paths.total[step])
    for step in range(max(0, count - 1) * PATHS, count * PATHS):
        if paths.total[step] > outside:
            outside, left_at = paths.total[step], step
    return outside, left_at


@inner
def _trace(paths: _Paths, step: int, row: Ints, share: Floats) -> None:
    """Note each step's row, and share out each passage's bits among the lines that earned them."""
    while step >= 0:
        last, earned = step, max(0.0, paths.own[step])
        while not paths.step[step, ENTERED]:
            step = paths.step[step, BEFORE]
            earned += max(0.0, paths.own[step])
        step = paths.step[step, BEFORE]
        worth = max(0.0, paths.total[last] - (paths.total[step] if step >= 0 else 0))
        while last != step:
            row[last // PATHS] = paths.step[last, ROW]
            share[last // PATHS] = worth * max(0.0, paths.own[last]) / max(earned, 1e-9)
            last = paths.step[last, BEFORE]


@compiled
def _align(
    paths: _Paths,
    seeds: Seeds,
    scratch: LineScratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    found: Passages,
) -> None:
    for pair in range(len(pairs.first)):
        first, start, stop = pairs.first[pair], found.start[pair], found.start[pair + 1]
        find_seeds(seeds, fragments, profiles, first, stop - start, pairs.chapter[pair])
        found.bits[pair], step = _walk(paths, seeds, scratch, fragments, profiles, first, stop - start)
        _trace(paths, step, found.row[start:stop], found.share[start:stop])


def _blank_paths(height: int) -> _Paths:
    steps, proposals = height * PATHS, SEEDS + (2 * MOST_LINKS + 1) * PATHS
    return _Paths(
        step=np.zeros((steps, 4), np.int32),
        total=np.zeros(steps),
        own=np.zeros(steps),
        places=np.zeros((steps, PLACES)),
        proposal=np.zeros((proposals, 4), np.int32),
        proposal_bits=np.zeros(proposals),
        expected=np.zeros(PLACES),
        found=np.zeros(PLACES),
    )


def align(fragments: WeightedFragments, profiles: Profiles, pairs: Pairs, uncertainty: float) -> Passages:
    start = offsets(pairs.last - pairs.first)
    height = int(np.diff(start).max(initial=0))
    bits, row, share = (
        np.zeros(len(start) - 1),
        np.full(start[-1], -1, np.int32),
        np.zeros(start[-1], np.float32),
    )

    def some(part: slice) -> None:
        scratch = (
            _blank_paths(height),
            blank_seeds(height, len(profiles.verse_prior)),
            blank_scratch(uncertainty),
        )
        found = Passages(bits[part], start[part.start : part.stop + 1], row, share)
        _align(*scratch, fragments, profiles, Pairs(*(column[part] for column in pairs)), found)

    in_parts(some, start[1:])
    return Passages(bits, start, row, share)
