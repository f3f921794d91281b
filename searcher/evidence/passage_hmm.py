"""A fragment against a chapter: the passages that it copies, and the bits that they are worth.

A hidden Markov model walks down the fragment. It is either outside the chapter or on one of its verses,
from which it expects the next. It can enter anywhere, again and again. Only the best few paths are followed.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import LINE
from indexer.arrays.ragged import Doubles, Floats, Ints, offsets
from indexer.arrays.term_matrix import weakest
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED, Copying, Excerpts, Parameters, Passing
from searcher.evidence.line_hmm import PLACES, LineScratch, blank_scratch, take_up, weigh
from searcher.evidence.seeds import SEEDS, Seeds, blank_seeds, find_seeds
from searcher.profile.build import SHARE, Profiles
from searcher.profile.transitions import MOST_LINKS, Links

PATHS = 5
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
    excerpt: Doubles
    """For each pair: the bits of its best passage alone, as an excerpt in a tablet of other matter."""
    excerpt_size: Ints
    """That passage's segments."""


class _Paths(NamedTuple):
    """PATHS steps for each segment, and the steps proposed for the one being aligned."""

    step: Ints
    total: Doubles
    own: Doubles
    """The bits of the step's segment alone."""
    passage: Doubles
    passage_top: Ints
    """The bits of the best passage that ends with the step, and its first step."""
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
def _expect(paths: _Paths, before: int, tuned: Copying) -> None:
    """The patch's place in this line, from its place in the line above; -1 for no such line."""
    for p in range(PLACES):
        paths.expected[p] = 1 / PLACES
        if before >= 0:
            near = paths.places[before, max(p - 1, 0)] + paths.places[before, min(p + 1, PLACES - 1)]
            anywhere = (1 - tuned.same_place - 2 * tuned.next_place) / PLACES
            paths.expected[p] = (
                tuned.same_place * paths.places[before, p] + tuned.next_place * near + anywhere
            )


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
    best = min(best, best * (1 - scratch.tuned.stock_phrases * scratch.uncertainty))
    best = min(best, knee + scratch.tuned.above_knee * (best - knee))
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
    odds: Passing,
) -> tuple[float, int]:
    """The best path's bits and its last step."""
    links = profiles.following
    outside, left_at, leader = odds.opens_outside, -1, NO_PATH
    for n in range(count):
        line = fragments.segment[first + n, LINE]
        same_line = n > 0 and line == fragments.segment[first + n - 1, LINE]
        turn = fragments.texts.turns[line] and not same_line
        proposals, above = 0, range(max(0, n - 1) * PATHS, n * PATHS)
        for step in above:
            verse, total = paths.step[step, VERSE], paths.total[step]
            if total > leader - odds.beam:
                for link in range(links.start[verse], links.start[verse + 1]):
                    bits = total + links.bits[link] + odds.same_line_other_verse * same_line
                    if bits > leader - odds.beam:
                        proposals = _propose(paths, proposals, links.verse[link], step, bits, False)
                if same_line:
                    proposals = _propose(
                        paths, proposals, verse, step, total + odds.same_line_same_verse, False
                    )
                leaves = odds.leaves_at_edge if _at_edge(links, verse, MOST_LINKS + 1) else odds.leaves
                if total + (odds.leaves_at_turn if turn else leaves) > outside:
                    outside, left_at = total + (odds.leaves_at_turn if turn else leaves), step
        for k in range(SEEDS):
            if seeds.bits[n, k] > 0:
                verse = seeds.verse[n, k]
                enters = (
                    odds.enters_at_edge if _at_edge(profiles.preceding, verse, MOST_LINKS) else odds.enters
                )
                bits = outside + (odds.enters_at_turn if turn else enters) if n else odds.opens_inside
                bits += profiles.verse_prior[verse]
                if bits + seeds.bits[n, k] + seeds.tuned.slack > outside:
                    proposals = _propose(paths, proposals, verse, left_at, bits, True)
        for step in range(n * PATHS, (n + 1) * PATHS):
            paths.total[step] = NO_PATH
        if proposals:
            take_up(scratch, fragments, first + n)
        for k in range(proposals):
            before = -1 if paths.proposal[k, ENTERED] else paths.proposal[k, BEFORE]
            _expect(paths, -1 if same_line or turn else before, scratch.tuned)
            # What the line has earned before a gap counts towards its knee.
            earned = max(0.0, paths.own[before]) if same_line and before >= 0 else 0.0
            _try(paths, scratch, fragments, profiles, k, n, max(0.0, scratch.tuned.knee - earned))
        leader = outside = outside + (odds.stays_outside_at_turn if turn else odds.stays_outside)
        for step in range(n * PATHS, (n + 1) * PATHS):
            leader = max(leader, paths.total[step])
    for step in range(max(0, count - 1) * PATHS, count * PATHS):
        if paths.total[step] > outside:
            outside, left_at = paths.total[step], step
    return outside, left_at


@inner
def _best_passage(paths: _Paths, profiles: Profiles, count: int) -> int:
    """The last step of the stretch of any path that is worth most by itself, or -1."""
    best = -1
    for step in range(count * PATHS):
        if paths.total[step] > NO_PATH:
            bits, top = profiles.verse_prior[paths.step[step, VERSE]] + paths.own[step], step
            if not paths.step[step, ENTERED]:
                before = paths.step[step, BEFORE]
                onward = paths.passage[before] + paths.total[step] - paths.total[before]
                bits, top = (onward, paths.passage_top[before]) if onward > bits else (bits, top)
            paths.passage[step], paths.passage_top[step] = bits, top
            best = step if best < 0 or bits > paths.passage[best] else best
    return best


@inner
def _share_out(paths: _Paths, top: int, last: int, worth: float, row: Ints, share: Floats) -> None:
    """Note the rows of a passage's steps, and share out its bits among the lines that earned them."""
    step, earned = last, 1e-9
    for _ in range(top // PATHS, last // PATHS + 1):
        step, earned = paths.step[step, BEFORE], earned + max(0.0, paths.own[step])
    for n in range(last // PATHS, top // PATHS - 1, -1):
        row[n], share[n] = paths.step[last, ROW], max(0.0, worth) * max(0.0, paths.own[last]) / earned
        last = paths.step[last, BEFORE]


@inner
def _trace(paths: _Paths, last: int, row: Ints, share: Floats) -> None:
    """Follow a path back, passage by passage."""
    while last >= 0:
        top = last
        while not paths.step[top, ENTERED]:
            top = paths.step[top, BEFORE]
        before = paths.step[top, BEFORE]
        _share_out(
            paths, top, last, paths.total[last] - (paths.total[before] if before >= 0 else 0), row, share
        )
        last = before


@compiled
def _align(
    paths: _Paths,
    seeds: Seeds,
    scratch: LineScratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    found: Passages,
    odds: Passing,
    excerpts: Excerpts,
) -> None:
    for pair in range(len(pairs.first)):
        first, start, stop = pairs.first[pair], found.start[pair], found.start[pair + 1]
        find_seeds(seeds, fragments, profiles, first, stop - start, pairs.chapter[pair])
        found.bits[pair], step = _walk(paths, seeds, scratch, fragments, profiles, first, stop - start, odds)
        row, share = found.row[start:stop], found.share[start:stop]
        _trace(paths, step, row, share)
        last = _best_passage(paths, profiles, stop - start)
        if last >= 0:
            top = paths.passage_top[last]
            size = found.excerpt_size[pair] = last // PATHS - top // PATHS + 1
            places = stop - start - size + 1
            bits = paths.passage[last] - excerpts.cost - excerpts.one_line / size - np.log2(places)
            found.excerpt[pair] = bits
            if bits > max(0.0, found.bits[pair]):
                _share_out(paths, top, last, bits, row, share)


def _blank_paths(height: int) -> _Paths:
    steps, proposals = height * PATHS, SEEDS + (2 * MOST_LINKS + 1) * PATHS
    return _Paths(
        step=np.zeros((steps, 4), np.int32),
        total=np.zeros(steps),
        own=np.zeros(steps),
        passage=np.zeros(steps),
        passage_top=np.zeros(steps, np.int32),
        places=np.zeros((steps, PLACES)),
        proposal=np.zeros((proposals, 4), np.int32),
        proposal_bits=np.zeros(proposals),
        expected=np.zeros(PLACES),
        found=np.zeros(PLACES),
    )


def align(
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    uncertainty: float,
    tuned: Parameters = TUNED,
) -> Passages:
    """Align each pair, on all cores if that pays."""
    start = offsets(pairs.last - pairs.first)
    height, size = int(np.diff(start).max(initial=0)), len(start) - 1
    row, share = np.full(start[-1], -1, np.int32), np.zeros(start[-1], np.float32)
    bits, excerpt, lines = np.zeros(size), np.full(size, -np.inf), np.zeros(size, np.int32)

    def some(part: slice) -> None:
        scratch = (
            _blank_paths(height),
            blank_seeds(height, len(profiles.verse_prior), tuned.seeding),
            blank_scratch(uncertainty, tuned.copying),
        )
        found = Passages(
            bits[part], start[part.start : part.stop + 1], row, share, excerpt[part], lines[part]
        )
        few = Pairs(*(column[part] for column in pairs))
        _align(*scratch, fragments, profiles, few, found, tuned.passing, tuned.excerpts)

    in_parts(some, start[1:])
    return Passages(bits, start, row, share, excerpt, lines)
