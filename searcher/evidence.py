"""`--score evidence`: in bits, how much likelier a fragment is as a chapter's copy than as any text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from indexer.compiled import Doubles, Floats, Ints
from indexer.patches import Patches
from searcher.copying import Odds
from searcher.passages import Pairs, align
from searcher.profiles import Collated
from searcher.rivals import Rivalry, rivalry
from searcher.tuning import T
from searcher.wording import wording

Confidence = Literal["strong", "possible", "weak"]

STRONG, POSSIBLE = 11.0, 5.0
DIGITS = 4


@dataclass(frozen=True, kw_only=True)
class Evidence:
    exhaustive: bool = False
    """Align every fragment that shares a bigram, not only the prefilter's best."""


def confidence(bits: float, fragments: int) -> Confidence:
    return "strong" if bits >= STRONG else "possible" if bits >= POSSIBLE else "weak"


class Contest(NamedTuple):
    """Pairs of a text among `patches` and a chapter among `targets`, which compete for one queue."""

    patches: Patches
    text: Ints
    targets: Collated
    target: Ints
    chapters: Collated
    """The workspace's, as rivals."""
    own: Ints
    """Each pair's chapter among those, or -1 if a fragment stands in for it."""
    odds: Odds
    home: Ints | None = None
    """For texts that are manuscripts: the chapter that each comes from, which is no rival."""


class Scored(NamedTuple):
    """The best pairs of a contest, best first and ties in the contest's order."""

    pair: Ints
    bits: Doubles
    rival: Ints
    first_stretch: Ints
    start: Ints
    stop: Ints
    """Where each pair's stretches are in the arrays below."""
    row: Ints
    share: Floats


def _discount(bits: Doubles, rivals: Rivalry, own: Ints) -> Doubles:
    """One other chapter may share a real passage, so it can take only so much. Two suggest a formula."""
    one = np.where(own >= 0, np.minimum(rivals.first, T["one_cap"]) * T["one"], 0)
    return np.minimum(np.maximum(one, T["two"] * rivals.second), T["most"] * np.maximum(bits, 0))


def _with_wording(bits: Doubles, words: Doubles) -> Doubles:
    """Wording orders the pairs that have little else. It is bounded, and fades as passages take over."""
    fade = np.clip(1 - bits / T["fade"], 0, 1)
    return np.round(bits + T["wcap"] * words / (np.abs(words) + T["wk"]) * fade, DIGITS)


def best_pairs(contest: Contest, count: int) -> Scored:
    patches, profiles, odds = contest.patches, contest.targets.profiles, contest.odds
    pairs = Pairs(patches.text_stretch[contest.text], patches.text_stretch[contest.text + 1], contest.target)
    found = align(patches, profiles, pairs, odds)
    words = wording(patches, profiles, pairs, odds)
    bits, rival = _with_wording(found.bits, words), np.full(len(words), -1, np.int32)
    # Rivals only lower a score, so they are looked for from the top until the queue is settled.
    settled, home = found.bits <= 0, contest.own if contest.home is None else contest.home
    while True:
        order = np.argsort(-bits, kind="stable").astype(np.int32)
        if settled[order[:count]].all():
            break
        hits = order[: count + count // 2 + 4]
        hits = hits[~settled[hits]]
        rivals = rivalry(patches, contest.chapters, pairs, found, hits, contest.own[hits], home[hits], odds)
        discounted = found.bits[hits] - _discount(found.bits[hits], rivals, contest.own[hits])
        bits[hits], settled[hits] = _with_wording(discounted, words[hits]), True
        rival[hits] = np.where(
            rivals.rival_bits >= np.clip(found.bits[hits] / 4, POSSIBLE, 20), rivals.rival, -1
        )
    best = order[:count]
    spans = pairs.first[best], found.start[best], found.start[best + 1]
    return Scored(best, bits[best], rival[best], *spans, found.row, found.share)
