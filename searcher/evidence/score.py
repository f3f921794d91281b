"""`--score evidence`: in bits, how much likelier a fragment is as a chapter's copy than as any text."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Floats, Ints
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.passage_hmm import Pairs, align
from searcher.evidence.rivals import Rivalry, rivalry
from searcher.evidence.wording_hint import wording
from searcher.profile.build import ChapterIndex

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


def least_bits(level: Literal["strong", "possible"], fragments: int) -> float:
    """Where a level of confidence starts, in a corpus of so many fragments."""
    return (STRONG if level == "strong" else POSSIBLE) + math.log2(max(1, fragments / CALIBRATED_ON))


def confidence(bits: float, fragments: int) -> Confidence:
    if bits < least_bits("possible", fragments):
        return "weak"
    return "strong" if bits >= least_bits("strong", fragments) else "possible"


class ScoringBatch(NamedTuple):
    """Pairs of a text among `fragments` and a chapter among `targets`, which compete for one queue."""

    fragments: WeightedFragments
    text: Ints
    targets: ChapterIndex
    target: Ints
    chapters: ChapterIndex
    """The workspace's, as rivals."""
    own: Ints
    """Each pair's chapter among those, or -1 if a fragment stands in for it."""
    uncertainty: float
    """From 0 to 1: how little the background can be relied on, for want of fragments to learn from."""
    home: Ints | None = None
    """For texts that are manuscripts: the chapter that each comes from, which is no rival."""


class Scored(NamedTuple):
    """The best pairs of a batch, best first and ties in the batch's order."""

    pair: Ints
    bits: Doubles
    rival: Ints
    first_segment: Ints
    start: Ints
    stop: Ints
    """Where each pair's segments are in the arrays below."""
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


def best_pairs(batch: ScoringBatch, top: int, all_from: float = math.inf) -> Scored:
    """Score a batch, and keep the pairs with `all_from` bits or more and the `top` best of the others."""
    fragments = batch.fragments
    pairs = Pairs(fragments.text_segment[batch.text], fragments.text_segment[batch.text + 1], batch.target)
    found = align(fragments, batch.targets.profiles, pairs, batch.uncertainty)
    words = wording(fragments, batch.targets, pairs, batch.chapters, batch.own)
    words *= (1 - batch.uncertainty / 2) / (1 + np.maximum(words / HINT_GIVES, -words / HINT_TAKES))
    bits, rival = _with_hint(found.bits, words), np.full(len(words), -1, np.int32)
    # Rivals only lower a score, so they are looked for from the top until the queue is settled.
    settled, home = found.bits <= 0, batch.own if batch.home is None else batch.home
    while True:
        order = np.argsort(-bits, kind="stable").astype(np.int32)
        count = top + int((bits >= all_from).sum())
        if settled[order[:count]].all():
            break
        hits = order[: count + count // 2 + 4]
        hits = hits[~settled[hits]]
        own, gross = batch.own[hits], found.bits[hits]
        rivals = rivalry(fragments, batch.chapters, pairs, found, hits, own, home[hits], batch.uncertainty)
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
