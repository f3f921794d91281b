"""`--score evidence`: in bits, how much likelier a fragment is as a chapter's copy than as any text."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from indexer.compiled import Doubles, Floats, Ints
from indexer.patches import Patches
from searcher.passages import Pairs, align
from searcher.profiles import Collated
from searcher.rivals import Rivalry, rivalry
from searcher.wording import wording

Confidence = Literal["strong", "possible", "weak"]

STRONG, POSSIBLE = 10.0, 6.0
CALIBRATED_ON = 22_500
"""Fragments. Twice as many give chance twice as many tries, which costs one more bit."""

ONE_RIVAL, ONE_RIVAL_AT_MOST = 0.6, 15.0
"""One other chapter may share a real passage, so it takes only this part of only so many bits."""
TWO_RIVALS, MOST_DISCOUNTED = 1.3, 0.95
"""What two others explain is a formula, and so is some of what stands around it."""
HINT_GIVES, HINT_TAKES, HINT_FADES_AT = 10.0, 40.0, 25.0
"""The bounds of the hint from wording: alone it is never `strong`. It fades as passages take over."""
DIGITS = 4


@dataclass(frozen=True, kw_only=True)
class Evidence:
    exhaustive: bool = False
    """Align every fragment that shares a bigram, not only the prefilter's best."""


def confidence(bits: float, fragments: int) -> Confidence:
    bits -= math.log2(max(1, fragments / CALIBRATED_ON))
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
    doubt: float
    """From 0 to 1: how little the background can be relied on, for want of fragments to learn from."""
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
    """Two copies of one chapter are duplicates all the same, so between fragments one rival takes nothing."""
    one = np.where(own >= 0, ONE_RIVAL * np.minimum(rivals.first, ONE_RIVAL_AT_MOST), 0)
    discount: Doubles = np.minimum(np.maximum(one, TWO_RIVALS * rivals.second), MOST_DISCOUNTED * bits)
    return discount


def _with_hint(bits: Doubles, words: Doubles) -> Doubles:
    """It grows with the bits, since HINT_GIVES is less than HINT_FADES_AT."""
    return np.round(bits + words * np.clip(1 - bits / HINT_FADES_AT, 0, 1), DIGITS) + 0.0


def best_pairs(contest: Contest, count: int) -> Scored:
    patches = contest.patches
    pairs = Pairs(patches.text_stretch[contest.text], patches.text_stretch[contest.text + 1], contest.target)
    found = align(patches, contest.targets.profiles, pairs, contest.doubt)
    words = wording(patches, contest.targets, pairs, contest.chapters, contest.own)
    words *= (1 - contest.doubt / 2) / (1 + np.maximum(words / HINT_GIVES, -words / HINT_TAKES))
    bits, rival = _with_hint(found.bits, words), np.full(len(words), -1, np.int32)
    # Rivals only lower a score, so they are looked for from the top until the queue is settled.
    settled, home = found.bits <= 0, contest.own if contest.home is None else contest.home
    while True:
        order = np.argsort(-bits, kind="stable").astype(np.int32)
        if settled[order[:count]].all():
            break
        hits = order[: count + count // 2 + 4]
        hits = hits[~settled[hits]]
        own, gross = contest.own[hits], found.bits[hits]
        rivals = rivalry(patches, contest.chapters, pairs, found, hits, own, home[hits], contest.doubt)
        kept = 1 - _discount(gross, rivals, own) / gross
        # The words of a formula are no hint either.
        bits[hits] = _with_hint(gross * kept, np.minimum(words[hits], words[hits] * kept))
        rival[hits] = np.where(
            rivals.rival_bits >= np.clip(gross / 4, POSSIBLE, 2 * STRONG), rivals.rival, -1
        )
        settled[hits] = True
    best = order[:count]
    spans = pairs.first[best], found.start[best], found.start[best + 1]
    return Scored(best, bits[best], rival[best], *spans, found.row, found.share)
