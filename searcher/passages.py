"""A fragment against a chapter: the passages that it copies, and the bits that they are worth.

A hidden Markov model walks down the fragment. It is either outside the chapter or on one of its verses,
from which it expects the next. It can enter anywhere, again and again. A first pass, from the bottom up,
finds by shared bigrams the verses where entering could pay; the second follows the best paths from there.
"""

from typing import NamedTuple

import numpy as np

from indexer.compiled import Doubles, Floats, Ints, compiled, inner, offsets
from indexer.keys import EMPTY_RUN, extended, place
from indexer.lattice import LEAST_RUN_WEIGHT, LINE, START, STOP
from indexer.patches import Patches
from searcher.copying import PLACES, Odds, Stretch, blank_stretch, take_up, weigh
from searcher.profiles import SHARE, Profiles

SEEDS = 8
PATHS = 5
COMMONEST_SEED = 150
"""A bigram that stands in more verses points to none of them."""
NO_PATH = -1e30

VERSE, ROW, BEFORE, ENTERED = 0, 1, 2, 3
TOTAL, OWN = 0, 1
MOST_PROPOSALS = SEEDS + 7 * PATHS


class Pairs(NamedTuple):
    """Ranges of stretches, each to be aligned with a chapter."""

    first: Ints
    last: Ints
    chapter: Ints


class Passages(NamedTuple):
    bits: Doubles
    """For each pair."""
    start: Ints
    """Where each pair's stretches begin in the two arrays below."""
    row: Ints
    """The row that a stretch copies, or -1."""
    share: Floats
    """A stretch's part of its passage's bits."""


class _Search(NamedTuple):
    hope: Doubles
    """By verse, for the stretch in hand: the bits to expect from here on. Otherwise 0."""
    last_hit: Ints
    touched: Ints
    seed_verse: Ints
    seed_hope: Doubles
    proposal: Ints
    proposal_bits: Doubles
    step: Ints
    step_bits: Doubles
    places: Doubles
    """PATHS steps a stretch: where each is, its bits, and the odds of the patch's place in the line."""
    expected: Doubles
    found: Doubles


@inner
def _weakest(values: Doubles) -> int:
    weakest = 0
    for i in range(1, len(values)):
        if values[i] < values[weakest]:
            weakest = i
    return weakest


@inner
def _hope_of_bigrams(
    search: _Search, patches: Patches, profiles: Profiles, s: int, chapter: int, odds: Odds
) -> int:
    texts, seeds, touched = patches.texts, profiles.seeds, 0
    for i in range(patches.stretch[s, START] + 1, patches.stretch[s, STOP]):
        for a in range(texts.choice_start[i - 1], texts.choice_start[i]):
            for b in range(texts.choice_start[i], texts.choice_start[i + 1]):
                if texts.weight[a] * texts.weight[b] < LEAST_RUN_WEIGHT:
                    break
                bigram = extended(extended(EMPTY_RUN, texts.choice[a]), texts.choice[b])
                term = place(seeds.terms, extended(bigram, chapter + 1))
                if term < 0 or seeds.start[term + 1] - seeds.start[term] > COMMONEST_SEED:
                    continue
                onward = max(0.1, np.log2(patches.odds[b]))
                afresh = max(0.1, np.log2(patches.odds[a] * patches.odds[b]) - odds.opening)
                for verse in seeds.items[seeds.start[term] : seeds.start[term + 1]]:
                    if search.hope[verse] == 0:
                        search.touched[touched], touched = verse, touched + 1
                        search.hope[verse] = afresh
                    elif search.last_hit[verse] != i:
                        search.hope[verse] += onward if search.last_hit[verse] == i - 1 else afresh
                    search.last_hit[verse] = i
    return touched


@inner
def _seed(search: _Search, patches: Patches, profiles: Profiles, pairs: Pairs, pair: int, odds: Odds) -> None:
    """For each stretch, the verses with the most hope: of their own bigrams and of the lines below."""
    first, count, links = pairs.first[pair], pairs.last[pair] - pairs.first[pair], profiles.preceding
    for n in range(count - 1, -1, -1):
        touched = _hope_of_bigrams(search, patches, profiles, first + n, pairs.chapter[pair], odds)
        for k in range(SEEDS if n + 1 < count else 0):
            if search.seed_hope[n + 1, k] > odds.line_cost + odds.least_hope:
                below = search.seed_verse[n + 1, k]
                for link in range(links.start[below], links.start[below + 1]):
                    verse, gain = (
                        links.verse[link],
                        search.seed_hope[n + 1, k] - odds.line_cost + links.bits[link],
                    )
                    if gain > 0 and (search.hope[verse] == 0 or search.last_hit[verse] >= 0):
                        search.touched[touched] = verse
                        touched += search.hope[verse] == 0
                        search.hope[verse] += gain
                        search.last_hit[verse] = -1
        for k in range(SEEDS):
            search.seed_hope[n, k] = 0
        weakest = 0
        for verse in search.touched[:touched]:
            if search.hope[verse] > max(odds.least_hope, search.seed_hope[n, weakest]):
                search.seed_verse[n, weakest], search.seed_hope[n, weakest] = verse, search.hope[verse]
                weakest = _weakest(search.seed_hope[n])
            search.hope[verse] = 0


@inner
def _propose(search: _Search, count: int, verse: int, before: int, entered: int, bits: float) -> int:
    """Keep the best way to reach each verse."""
    k = 0
    while k < count and search.proposal[k, VERSE] != verse:
        k += 1
    if k == count or bits > search.proposal_bits[k]:
        search.proposal[k, VERSE], search.proposal[k, BEFORE], search.proposal[k, ENTERED] = (
            verse,
            before,
            entered,
        )
        search.proposal_bits[k] = bits
    return max(count, k + 1)


@inner
def _expect(search: _Search, before: int, odds: Odds) -> None:
    """The patch's place in this line, from its place in the line above; -1 for no such line."""
    anywhere = (1 - odds.keep_place - 2 * odds.near_place) / PLACES
    for p in range(PLACES):
        search.expected[p] = 1 / PLACES
        if before >= 0:
            near = search.places[before, max(p - 1, 0)] + search.places[before, min(p + 1, PLACES - 1)]
            search.expected[p] = (
                odds.keep_place * search.places[before, p] + odds.near_place * near + anywhere
            )


@inner
def _try(
    search: _Search, hand: Stretch, patches: Patches, profiles: Profiles, k: int, n: int, odds: Odds
) -> None:
    """Make proposal k one of stretch n's steps, with its verse's best row, if it beats one of them."""
    verse, best_row, best = search.proposal[k, VERSE], -1, NO_PATH
    for row in range(profiles.verse_row[verse], profiles.verse_row[verse + 1]):
        weigh(hand, patches, profiles, row, odds)
        ratio = 0.0
        for p in range(PLACES):
            ratio += search.expected[p] * hand.by_place[p]
        bits = np.log2(ratio) + profiles.rows[row, SHARE]
        if bits > best:
            best_row, best = row, bits
            for p in range(PLACES):
                search.found[p] = search.expected[p] * hand.by_place[p] / ratio
    step = n * PATHS + _weakest(search.step_bits[TOTAL, n * PATHS : (n + 1) * PATHS])
    if search.proposal_bits[k] + best > search.step_bits[TOTAL, step]:
        search.step_bits[TOTAL, step], search.step_bits[OWN, step] = search.proposal_bits[k] + best, best
        for field in range(4):
            search.step[step, field] = search.proposal[k, field]
        search.step[step, ROW] = best_row
        for p in range(PLACES):
            search.places[step, p] = search.found[p]


@inner
def _walk(
    search: _Search, hand: Stretch, patches: Patches, profiles: Profiles, first: int, count: int, odds: Odds
) -> tuple[float, int]:
    """The best path's bits and its last step."""
    links, totals = profiles.following, search.step_bits[TOTAL]
    outside, left_at, entering, leader = odds.not_start, -1, odds.from_start, NO_PATH
    for n in range(count):
        same_line = n > 0 and patches.stretch[first + n, LINE] == patches.stretch[first + n - 1, LINE]
        proposals = 0
        for step in range(max(0, n - 1) * PATHS, n * PATHS):
            verse = search.step[step, VERSE]
            if totals[step] > leader - odds.beam and totals[step] > entering + profiles.verse_prior[verse]:
                for link in range(links.start[verse], links.start[verse + 1]):
                    bits = totals[step] + links.bits[link] - 2 * same_line
                    if bits > leader - odds.beam:
                        proposals = _propose(search, proposals, links.verse[link], step, np.int64(0), bits)
                if same_line:
                    proposals = _propose(search, proposals, verse, step, np.int64(0), totals[step] - 0.5)
        for k in range(SEEDS):
            verse = search.seed_verse[n, k]
            bits = entering + profiles.verse_prior[verse]
            if search.seed_hope[n, k] > 0 and bits + search.seed_hope[n, k] + odds.slack > outside:
                proposals = _propose(search, proposals, verse, left_at, np.int64(1), bits)
        for step in range(max(0, n - 1) * PATHS, n * PATHS):
            if totals[step] + odds.leave > outside:
                outside, left_at = totals[step] + odds.leave, step
        for step in range(n * PATHS, (n + 1) * PATHS):
            totals[step], search.step[step, VERSE] = NO_PATH, 0
        if proposals:
            take_up(hand, patches, first + n)
        for k in range(proposals):
            _expect(
                search, -1 if same_line or search.proposal[k, ENTERED] else search.proposal[k, BEFORE], odds
            )
            _try(search, hand, patches, profiles, k, n, odds)
        outside += np.log2(1 - 2**odds.enter)
        entering, leader = outside + odds.enter, outside
        for step in range(n * PATHS, (n + 1) * PATHS):
            leader = max(leader, totals[step])
    for step in range(max(0, count - 1) * PATHS, count * PATHS):
        if totals[step] > outside:
            outside, left_at = totals[step], step
    return outside, left_at


@inner
def _trace(search: _Search, step: int, row: Ints, share: Floats) -> None:
    """Note each step's row, and share out each passage's bits among the lines that earned them."""
    totals, own = search.step_bits[TOTAL], search.step_bits[OWN]
    while step >= 0:
        last, earned = step, max(0.0, own[step])
        while not search.step[step, ENTERED]:
            step = search.step[step, BEFORE]
            earned += max(0.0, own[step])
        before = search.step[step, BEFORE]
        worth = max(0.0, totals[last] - (totals[before] if before >= 0 else 0))
        while last != before:
            row[last // PATHS] = search.step[last, ROW]
            share[last // PATHS] = worth * max(0.0, own[last]) / max(earned, 1e-9)
            last = search.step[last, BEFORE]
        step = before


@compiled
def _align(
    search: _Search,
    hand: Stretch,
    patches: Patches,
    profiles: Profiles,
    pairs: Pairs,
    found: Passages,
    odds: Odds,
) -> None:
    for pair in range(len(pairs.first)):
        start, stop = found.start[pair], found.start[pair + 1]
        _seed(search, patches, profiles, pairs, pair, odds)
        found.bits[pair], step = _walk(search, hand, patches, profiles, pairs.first[pair], stop - start, odds)
        _trace(search, step, found.row[start:stop], found.share[start:stop])


def align(patches: Patches, profiles: Profiles, pairs: Pairs, odds: Odds) -> Passages:
    start = offsets(pairs.last - pairs.first)
    verses, height = len(profiles.verse_prior), np.diff(start).max(initial=0)
    search = _Search(
        np.zeros(verses),
        np.zeros(verses, np.int32),
        np.zeros(verses + 1, np.int32),
        np.zeros((height, SEEDS), np.int32),
        np.zeros((height, SEEDS)),
        np.zeros((MOST_PROPOSALS, 4), np.int32),
        np.zeros(MOST_PROPOSALS),
        np.zeros((height * PATHS, 4), np.int32),
        np.zeros((2, height * PATHS)),
        np.zeros((height * PATHS, PLACES)),
        np.zeros(PLACES),
        np.zeros(PLACES),
    )
    found = Passages(
        np.zeros(len(start) - 1), start, np.full(start[-1], -1, np.int32), np.zeros(start[-1], np.float32)
    )
    _align(search, blank_stretch(), patches, profiles, pairs, found, odds)
    return found
