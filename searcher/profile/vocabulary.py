"""Which signs and bigrams each chapter favours, against all the chapters together.

A chapter is too short to show its whole vocabulary, so it borrows from its kin: the chapters that best
predict its bigrams, such as the other tablets of its series.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.postings import Postings, places, postings
from indexer.arrays.ragged import Doubles, Floats, Ints, Keys, offsets, owners

BORROWED, FROM_KIN = 1500, 0.6
"""How many of a chapter's own signs the other chapters are worth, and the part of that which is its kin's."""
SHORT_CHAPTER = 1000
ROUNDS, RAREST_BIGRAM = 8, 3e-5
MOST_HOLDERS = 64
"""A bigram that more chapters hold says little of kinship, and costs the square of their number."""


class Vocabulary(NamedTuple):
    holders: Postings
    """The chapters that hold a term, which is a sign or a bigram."""
    verses: Floats
    """For each of those, in how many verses."""
    pooled: Floats
    """Each term's frequency in all the chapters, and a last 0 for any other term."""
    blend: Floats
    """By two chapters: what a verse of the second adds to a term's frequency in the first."""


@inner
def favour(vocabulary: Vocabulary, term: int, chapter: int) -> float:
    """In bits: how much commoner the term is in this chapter than in them all."""
    holders, frequency = vocabulary.holders, 0.0
    for entry in range(holders.start[term], holders.start[term + 1]):
        frequency += vocabulary.verses[entry] * vocabulary.blend[chapter, holders.items[entry]]
    return float(np.log2(frequency / vocabulary.pooled[term]))


def learn_vocabulary(keys: list[Keys], verse: list[Ints], verse_chapter: Ints, signs: Floats) -> Vocabulary:
    """`keys` has the signs and the bigrams, `verse` where they stand, and `signs` each chapter's length."""
    by_verse = postings(np.concatenate(keys), np.concatenate(verse))
    term, chapter = owners(by_verse.start), verse_chapter[by_verse.items]
    first = np.flatnonzero(np.diff(term, prepend=-1) | np.diff(chapter, prepend=-1))
    term, chapter, verses = term[first], chapter[first], np.diff(first, append=len(term))
    holders = Postings(by_verse.terms, offsets(np.bincount(term)), chapter)
    # A long chapter weighs more in the pool than a short one, but not in proportion.
    in_pool = (signs + SHORT_CHAPTER) ** -0.5
    in_pool /= (in_pool * np.maximum(signs, 1)).sum()
    pooled = np.bincount(term, verses * in_pool[chapter], len(holders.start))
    per_sign = 1 / (signs + SHORT_CHAPTER / 3)
    bigrams = np.unique(places(holders.terms, keys[1]))
    kin = _kinship(holders, verses * per_sign[chapter], bigrams, len(signs))
    borrowed = BORROWED * (FROM_KIN * kin * per_sign + (1 - FROM_KIN) * in_pool)
    blend = (np.eye(len(signs)) + borrowed) / (signs + BORROWED)[:, None]
    return Vocabulary(holders, *(array.astype(np.float32) for array in (verses, pooled, blend)))


@compiled
def _credit(holders: Postings, frequency: Doubles, terms: Ints, kin: Doubles, credit: Doubles) -> None:
    """Share out each chapter's bigrams among the other chapters, as far as they predict them."""
    for term in terms:
        entries = range(holders.start[term], holders.start[term + 1])
        for own in entries:
            chapter, predicted = holders.items[own], RAREST_BIGRAM
            for other in entries:
                predicted += kin[chapter, holders.items[other]] * frequency[other]
            for other in entries:
                credit[chapter, holders.items[other]] += frequency[other] / predicted


def _kinship(holders: Postings, frequency: Doubles, bigrams: Ints, chapters: int) -> Doubles:
    """Each chapter as a mixture of the others, by expectation-maximisation. A lone one is its own kin."""
    bigrams = bigrams[np.diff(holders.start)[bigrams] <= MOST_HOLDERS]
    kin = (1 - np.eye(chapters)) / max(1, chapters)
    for _ in range(ROUNDS):
        credit = np.zeros_like(kin)
        _credit(holders, frequency, bigrams, kin, credit)
        kin *= credit
        kin /= np.maximum(kin.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return kin + np.diag(~kin.any(axis=1))
