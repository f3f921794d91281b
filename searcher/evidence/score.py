"""`--score evidence`: in bits, how much likelier a fragment is as a chapter's copy than as any text."""

import math
from typing import Literal, NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Floats, Ints
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED, Hint, Parameters, Rivals
from searcher.evidence.passage_hmm import Pairs, align
from searcher.evidence.rivals import Rivalry, rivalry
from searcher.evidence.wording_hint import wording
from searcher.profile.build import ChapterIndex

Confidence = Literal["strong", "possible", "weak"]

STRONG, POSSIBLE = 10.0, 6.0
CALIBRATED_ON = 22_500
"""Fragments. Twice as many give chance twice as many tries, which costs one more bit."""

DIGITS = 4
EXCERPT_LINES, EXCERPT_SHARE = 4, 1 / 3
"""A hit is called an excerpt if its best passage has at most so many lines, and this part of its tablet's."""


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
    tuned: Parameters = TUNED


class Scored(NamedTuple):
    """The best pairs of a batch, best first and ties in the batch's order."""

    pair: Ints
    bits: Doubles
    rival: Ints
    excerpt: Flags
    """Whether the hit is a few lines in a tablet that is mostly other matter."""
    first_segment: Ints
    start: Ints
    stop: Ints
    """Where each pair's segments are in the arrays below."""
    row: Ints
    share: Floats


def _kept(bits: Doubles, rivals: Rivalry, own: Ints, tuned: Rivals) -> Doubles:
    """The part of the bits that rivals leave. One rival of an unstored chapter may be its own text."""
    one = np.where(own >= 0, tuned.one * np.minimum(rivals.first, tuned.one_at_most), 0)
    two = tuned.two * np.minimum(rivals.second, tuned.two_at_most)
    kept: Doubles = 1 - np.minimum(np.maximum(one, two) / bits, tuned.most)
    return kept


def _with_hint(bits: Doubles, words: Doubles, kept: Doubles, tuned: Hint) -> Doubles:
    """The bits that are kept, and the hint. The words of a formula are no hint either."""
    bits, words = np.minimum(bits, bits * kept), np.minimum(words, words * kept)
    return np.round(bits + words * np.clip(1 - bits / tuned.fades_at, 0, 1), DIGITS) + 0.0


def best_pairs(batch: ScoringBatch, top: int, all_from: float = math.inf) -> Scored:
    """Score a batch, and keep the pairs with `all_from` bits or more and the `top` best of the others."""
    fragments, tuned = batch.fragments, batch.tuned
    pairs = Pairs(fragments.text_segment[batch.text], fragments.text_segment[batch.text + 1], batch.target)
    found = align(fragments, batch.targets.profiles, pairs, batch.uncertainty, tuned)
    words = wording(fragments, batch.targets, pairs, batch.chapters, batch.own, tuned.hint)
    words *= (1 - batch.uncertainty / 2) / (
        1 + np.maximum(words / tuned.hint.gives, -words / tuned.hint.takes)
    )
    # A pair is judged as a whole, and by its best passage alone, of which the tablet's wording says nothing.
    gross, words = np.stack([found.bits, found.excerpt]), np.stack([words, np.zeros_like(words)])
    ways, most = _with_hint(gross, words, np.ones(1), tuned.hint), gross.max(axis=0)
    barred = np.column_stack([batch.own, batch.own if batch.home is None else batch.home])
    rival, settled = np.full(len(most), -1, np.int32), most <= 0
    # Rivals only lower a score, so they are looked for from the top until the queue is settled.
    while True:
        bits = ways.max(axis=0)
        order, count = np.argsort(-bits, kind="stable").astype(np.int32), top + int((bits >= all_from).sum())
        if settled[order[:count]].all():
            break
        hits = order[: count + count // 2 + 4]
        hits = hits[~settled[hits]]
        rivals = rivalry(
            fragments, batch.chapters, pairs, found, hits, barred[hits], batch.uncertainty, tuned
        )
        kept = _kept(most[hits], rivals, batch.own[hits], tuned.rivals)
        ways[:, hits] = _with_hint(gross[:, hits], words[:, hits], kept, tuned.hint)
        named = rivals.rival_bits >= np.clip(most[hits] / 4, POSSIBLE, 2 * STRONG)
        rival[hits], settled[hits] = np.where(named, rivals.rival, -1), True
    best = order[:count]
    longest = np.minimum(EXCERPT_LINES, EXCERPT_SHARE * (pairs.last - pairs.first))
    excerpt = (ways[1] > 0) & (found.excerpt_size <= longest)
    spans = pairs.first[best], found.start[best], found.start[best + 1]
    return Scored(best, bits[best], rival[best], excerpt[best], *spans, found.row, found.share)
