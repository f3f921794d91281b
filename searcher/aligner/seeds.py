"""Where a copied passage might be: a rough pass over shared bigrams, from a fragment's last line up."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import inner
from indexer.arrays.lattice import LEAST_RUN_WEIGHT, START, STOP
from indexer.arrays.postings import EMPTY_RUN, extended, place
from indexer.arrays.ragged import Doubles, Ints
from indexer.arrays.term_matrix import weakest
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import Seeding
from searcher.profile.profiles import Profiles

SEEDS = 8
INHERITED = -1


class Seeds(NamedTuple):
    verse: Ints
    bits: Doubles
    """SEEDS for each segment: a verse, and the bits to expect from there on; 0 for no seed."""
    verse_bits: Doubles
    """By verse, for the segment being aligned. Otherwise 0."""
    last_hit: Ints
    """By verse: the position whose bigram it last shared, or INHERITED."""
    touched: Ints
    tuned: Seeding


def blank_seeds(segments: int, verses: int, tuned: Seeding) -> Seeds:
    by_verse = np.zeros(verses), np.zeros(verses, np.int32), np.zeros(verses + 1, np.int32)
    return Seeds(np.zeros((segments, SEEDS), np.int32), np.zeros((segments, SEEDS)), *by_verse, tuned)


@inner
def _bits_of_bigrams(
    seeds: Seeds, fragments: WeightedFragments, profiles: Profiles, segment: int, chapter: int
) -> int:
    """Returns how many verses it touched."""
    texts, index, touched = fragments.texts, profiles.seeds, 0
    for i in range(fragments.segment[segment, START] + 1, fragments.segment[segment, STOP]):
        for a in range(texts.choice_start[i - 1], texts.choice_start[i]):
            for b in range(texts.choice_start[i], texts.choice_start[i + 1]):
                if texts.weight[a] * texts.weight[b] < LEAST_RUN_WEIGHT:
                    break
                bigram = extended(extended(EMPTY_RUN, texts.choice[a]), texts.choice[b])
                term = place(index.terms, extended(bigram, chapter + 1))
                if term < 0 or index.start[term + 1] - index.start[term] > seeds.tuned.commonest:
                    continue
                onward = max(0.1, np.log2(fragments.odds[b]), fragments.least_bits[i])
                afresh = max(0.1, np.log2(fragments.odds[a] * fragments.odds[b]) - seeds.tuned.run_cost)
                for verse in index.items[index.start[term] : index.start[term + 1]]:
                    if seeds.verse_bits[verse] == 0:
                        seeds.touched[touched], touched = verse, touched + 1
                        seeds.verse_bits[verse] = afresh
                    elif seeds.last_hit[verse] != i:
                        seeds.verse_bits[verse] += onward if seeds.last_hit[verse] == i - 1 else afresh
                    seeds.last_hit[verse] = i
    return touched


@inner
def _bits_from_below(seeds: Seeds, below: int, first_verse: int, touched: int) -> int:
    """Let the verses that lead up to a seed of the next segment inherit its bits, each from one seed only."""
    tuned = seeds.tuned
    for k in range(SEEDS):
        expected = min(seeds.bits[below, k], tuned.most_inherited) - tuned.line_cost
        if expected <= tuned.least_bits:
            continue
        for back, cost in enumerate(tuned.verses_back):
            verse, gain = seeds.verse[below, k] - back, expected - cost
            if (
                verse >= first_verse
                and gain > 0
                and (seeds.verse_bits[verse] == 0 or seeds.last_hit[verse] >= 0)
            ):
                seeds.touched[touched] = verse
                touched += seeds.verse_bits[verse] == 0
                seeds.verse_bits[verse] += gain
                seeds.last_hit[verse] = INHERITED
    return touched


@inner
def find_seeds(
    seeds: Seeds, fragments: WeightedFragments, profiles: Profiles, first: int, count: int, chapter: int
) -> None:
    """For each of `count` segments from `first`, keep the chapter's verses with the most bits to expect."""
    tuned = seeds.tuned
    for n in range(count - 1, -1, -1):
        touched = _bits_of_bigrams(seeds, fragments, profiles, first + n, chapter)
        if n + 1 < count:
            touched = _bits_from_below(seeds, n + 1, profiles.chapter_verse[chapter], touched)
        for k in range(SEEDS):
            seeds.bits[n, k] = 0
        k, signs = 0, 0.0
        for i in range(fragments.segment[first + n, START], fragments.segment[first + n, STOP]):
            signs += 1 - min(1.0, fragments.rest[i])
        by_chance = tuned.sign_cost * max(0.0, min(signs, tuned.long_line) - tuned.short_line)
        for verse in seeds.touched[:touched]:
            expected = seeds.verse_bits[verse] - by_chance
            if expected > max(tuned.least_bits, seeds.bits[n, k]):
                seeds.verse[n, k], seeds.bits[n, k] = verse, expected
                k = weakest(seeds.bits[n])
            seeds.verse_bits[verse] = 0
