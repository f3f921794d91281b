"""Which signs and bigrams each chapter favours, against all the chapters together.

A chapter is too short to show its whole vocabulary, so it borrows from its kin: the chapters that best
predict its bigrams, such as the other tablets of its series.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.postings import Postings, places, postings
from indexer.arrays.ragged import Doubles, Floats, Ints, Keys, members, offsets, owners
from indexer.core.parameters import TUNED, Profile


class Vocabulary(NamedTuple):
    holders: Postings
    """The chapters that hold a term, which is a sign or a bigram."""
    verses: Floats
    """For each of those, in how many verses."""
    pooled: Floats
    """Each term's frequency in all the chapters, and a last 0 for any other term."""
    kin: Ints
    """By chapter: itself, and then its kin, the closest first."""
    blend: Floats
    """What a verse of each of those adds to a term's frequency in the chapter; last, the pool's part."""


@inner
def favour(vocabulary: Vocabulary, term: int, chapter: int) -> float:
    """In bits: how much commoner the term is in this chapter than in them all."""
    holders, frequency = vocabulary.holders, 0.0
    lenders = vocabulary.kin.shape[1]
    for k in range(lenders):
        entry, stop, kin = holders.start[term], holders.start[term + 1], vocabulary.kin[chapter, k]
        while stop - entry > 1:  # a binary search for it among the term's holders
            middle = (entry + stop) // 2
            entry, stop = (middle, stop) if holders.items[middle] <= kin else (entry, middle)
        if holders.items[entry] == kin:
            frequency += vocabulary.verses[entry] * vocabulary.blend[chapter, k]
    return float(np.log2(frequency / vocabulary.pooled[term] + vocabulary.blend[chapter, lenders]))


def learn_vocabulary(keys: list[Keys], verse: list[Ints], verse_chapter: Ints, signs: Floats) -> Vocabulary:
    """Count each chapter's terms, and find its kin.

    `keys` has the signs and the bigrams, `verse` where they stand, and `signs` each chapter's length.
    """
    tuned = TUNED.profile
    by_verse = postings(np.concatenate(keys), np.concatenate(verse))
    term, chapter = owners(by_verse.start), verse_chapter[by_verse.items]
    first = np.flatnonzero(np.diff(term, prepend=-1) | np.diff(chapter, prepend=-1))
    term, chapter, verses = term[first], chapter[first], np.diff(first, append=len(term))
    holders = Postings(by_verse.terms, offsets(np.bincount(term)), chapter)
    # A long chapter weighs more in the pool than a short one, but not in proportion.
    in_pool = (signs + tuned.short_chapter) ** -0.5
    in_pool /= (in_pool * np.maximum(signs, 1)).sum()
    pooled = np.bincount(term, verses * in_pool[chapter], len(holders.start))
    per_sign = 1 / (signs + tuned.short_chapter / 3)
    bigrams = np.unique(places(holders.terms, keys[1]))
    kin, kinship = _kinship(holders, verses * per_sign[chapter], bigrams, len(signs))
    borrowed = tuned.borrowed * tuned.from_kin * kinship * per_sign[kin]
    own, from_pool = np.ones(len(signs)), np.full(len(signs), tuned.borrowed * (1 - tuned.from_kin))
    blend = np.column_stack([own, borrowed, from_pool]) / (signs + tuned.borrowed)[:, None]
    kin = np.column_stack([np.arange(len(signs), dtype=np.int32), kin])
    return Vocabulary(
        holders, verses.astype(np.float32), pooled.astype(np.float32), kin, blend.astype(np.float32)
    )


@compiled
def _mix(
    holders: Postings,
    frequency: Doubles,
    terms: Ints,
    chapter: int,
    kin: Doubles,
    credit: Doubles,
    tuned: Profile,
) -> None:
    """Share out a chapter's bigrams among the other chapters, as far as they predict them, in rounds."""
    for other in range(len(kin)):
        kin[other] = (other != chapter) / len(kin)
    for _ in range(tuned.kinship_rounds):
        for term in terms:
            entries, predicted = range(holders.start[term], holders.start[term + 1]), tuned.rarest_bigram
            for entry in entries:
                predicted += kin[holders.items[entry]] * frequency[entry]
            for entry in entries:
                credit[holders.items[entry]] += frequency[entry] / predicted
        total = 1e-300
        for other in range(len(kin)):
            kin[other], credit[other] = kin[other] * credit[other], 0
            total += kin[other]
        for other in range(len(kin)):
            kin[other] /= total


def _kinship(holders: Postings, frequency: Doubles, bigrams: Ints, chapters: int) -> tuple[Ints, Doubles]:
    """Each chapter as a mixture of its kin, by expectation-maximisation. A lone one is its own kin."""
    tuned = TUNED.profile
    bigrams = bigrams[np.diff(holders.start)[bigrams] <= tuned.common_bigram]
    entry, bigram = members(holders.start, bigrams)
    terms = bigrams[bigram][np.argsort(holders.items[entry], kind="stable")]
    start = offsets(np.bincount(holders.items[entry], minlength=chapters))
    kin, kinship = np.zeros((chapters, tuned.kin), np.int32), np.zeros((chapters, tuned.kin))
    mixture, credit = np.zeros((2, chapters))
    for chapter in range(chapters):
        _mix(holders, frequency, terms[start[chapter] : start[chapter + 1]], chapter, mixture, credit, tuned)
        mixture[chapter] = not mixture.any()
        closest = np.argsort(-mixture, kind="stable")[: tuned.kin]
        kin[chapter, : len(closest)], kinship[chapter, : len(closest)] = closest, mixture[closest]
    return kin, kinship / kinship.sum(axis=1, keepdims=True)
