"""`--score evidence`: in bits, how much likelier a fragment is as a chapter's copy than as any text."""

import math
from typing import Literal, NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Doubles, Ints, owners
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED, Parameters
from searcher.aligner.align import align
from searcher.aligner.alignments import Alignments, Pairs
from searcher.evidence.chapter_index import ChapterIndex
from searcher.evidence.rivals import rivals
from searcher.evidence.shared_phrases import distinctive_signs
from searcher.evidence.wording_hint import wording

Confidence = Literal["strong", "possible", "weak"]

STRONG, POSSIBLE = 10.0, 6.0
"""The bits at which the levels of confidence start. They define the scale to which the score is fitted."""
STRONG_PAIR = 20.0
"""For two fragments. Below it most share only a formula, since there are far more tablets than chapters."""
CALIBRATED_ON = 22_500
"""Fragments. Twice as many give chance twice as many tries, which costs one more bit."""

DIGITS = 4
"""A score is rounded to so many places, so that every machine ranks alike."""


def least_bits(level: float, fragments: int) -> float:
    """Where a level of confidence, such as POSSIBLE, starts in a corpus of so many fragments."""
    return level + math.log2(max(1, fragments / CALIBRATED_ON))


def confidence(bits: float, fragments: int, strong: float = STRONG) -> Confidence:
    if bits < least_bits(POSSIBLE, fragments):
        return "weak"
    return "strong" if bits >= least_bits(strong, fragments) else "possible"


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
    found: Alignments


def _less_formulae(batch: ScoringBatch, found: Alignments) -> tuple[Alignments, Doubles]:
    """The alignments, less the bits of wording that several chapters have; and how distinctive each is.

    The aligner knows a formula by the chapter's signs. Where those are broken, the fragment's may show it.
    """
    texts, pair = batch.fragments.texts, owners(found.start)
    by_chapter = batch.targets.profiles.distinctive[found.column]
    by_both, telling = by_chapter.copy(), np.flatnonzero(found.share > 0)
    chosen, text = np.unique(batch.text[pair[telling]], return_inverse=True)
    some = texts.take(chosen)
    positions = found.position[telling] + (some.text_start()[:-1] - texts.text_start()[chosen])[text]
    by_fragment = distinctive_signs(some, batch.chapters.phrases)[positions]
    by_both[telling] = np.minimum(by_chapter[telling], by_fragment)
    share = found.share * by_both / np.maximum(by_chapter, 1e-30)
    lost = np.bincount(pair, found.share - share, len(found.bits))
    distinctive = (1 + np.bincount(pair, by_both, len(found.bits))) / (1 + np.diff(found.start))
    return found._replace(bits=found.bits - lost, share=share), distinctive


def _lines_met(texts: Lattice, found: Alignments) -> Ints:
    """For each pair: in how many of its text's lines its passages lie."""
    pair, line = owners(found.start), np.searchsorted(texts.line_start, found.position, "right")
    is_new = (np.diff(pair, prepend=-1) != 0) | (np.diff(line, prepend=-1) != 0)
    return np.bincount(pair[is_new], minlength=len(found.bits)).astype(np.int32)


def _passage_bits(batch: ScoringBatch, found: Alignments, distinctive: Doubles) -> Doubles:
    """The aligner's bits, weighed by the part of each text's lines that meet the chapter."""
    texts, tuned, nothing = batch.fragments.texts, batch.tuned.coverage, batch.tuned.ending.nothing
    met, lines = _lines_met(texts, found), np.maximum(1, np.diff(texts.text_line)[batch.text])
    # Any hit has one line, so only the others gain, and only as far as they are likelier than chance.
    gain = tuned.all_lines * distinctive * np.maximum(0, met - 1) / lines
    gain *= np.clip((found.bits - nothing) / (-2 * nothing), 0, 1)
    loss = (1 - tuned.above_knee) * (1 - met / lines) * np.maximum(0, found.bits - tuned.knee)
    bits: Doubles = found.bits + gain - loss
    return bits


def all_bits(batch: ScoringBatch) -> tuple[Doubles, Alignments]:
    """Each pair's score: the bits of its passages, and the hint from its wording as far as those are few."""
    fragments, tuned, pairs = batch.fragments, batch.tuned.hint, Pairs(batch.text, batch.target)
    found = align(fragments, batch.targets.profiles, pairs, batch.uncertainty, batch.tuned)
    found, distinctive = _less_formulae(batch, found)
    words = wording(fragments, batch.targets, pairs, batch.chapters, batch.own, tuned)
    # The hint is squeezed between its bounds, and counts less where the background is uncertain.
    words *= (1 - batch.uncertainty / 2) / (1 + np.maximum(words / tuned.gives, -words / tuned.takes))
    # A formula gains nothing by its words or its coverage.
    words, passages = np.minimum(words, words * distinctive), _passage_bits(batch, found, distinctive)
    bits = passages + words * np.clip(1 - passages / tuned.fades_at, 0, 1)
    # A tablet that only quotes a passage has other words around it, and the passage has paid for those
    # already. So the more signs differ around it, the less the hint may take away.
    quoted = passages - tuned.unquoted / (1 + found.differing_signs() / tuned.quoted_among) ** 2
    bits = np.maximum(bits, np.minimum(quoted, tuned.chance_passage * quoted))
    return np.round(bits, DIGITS) + 0.0, found


def best_pairs(batch: ScoringBatch, top: int, all_from: float = math.inf) -> Scored:
    """Score a batch, and keep the pairs with `all_from` bits or more and the `top` best of the others."""
    bits, found = all_bits(batch)
    best = np.argsort(-bits, kind="stable")[: top + int((bits >= all_from).sum())].astype(np.int32)
    barred = np.column_stack([batch.own, batch.own if batch.home is None else batch.home])[best]
    found = found.take(best)
    return Scored(
        best, bits[best], rivals(batch.fragments.texts.sign, found, batch.chapters.holders, barred), found
    )
