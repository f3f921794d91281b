"""How much a fragment sounds like a chapter: a hint, for passages that no manuscript preserves."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, extended, place
from indexer.arrays.ragged import Doubles, Ints, offsets
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.passage_hmm import Pairs
from searcher.profile.build import ChapterIndex, Profiles
from searcher.profile.vocabulary import Vocabulary, favour

PSEUDOCOUNTS = (1500.0, 8.0, 3.0)
"""For single signs, bigrams and trigrams: how many observations the estimate before is worth."""
TRUST = 0.6
"""The chapter's weight beside the background's."""
POOL_PSEUDOCOUNT = 1.3e-4
"""A sign of this frequency in the chapters says as much about the next one as that sign's own does."""

PHRASING, FAVOURED, LITERARY, UNPARALLELED, USUALLY = 0.3, 7.0, 13.0, 4.0, -22.0
"""What each measure weighs in the hint, and the bits that it starts from."""
BETWEEN_FRAGMENTS = -5.5
"""Those bits where a fragment stands in for the chapter, and only phrasing counts."""
SCRAP, SHORT_TEXT = 6, 12
"""A few signs sound like nothing. Past a short text, the measures grow slowly: a whole genre shares words."""


class _Terms(NamedTuple):
    """By term: the last pair that had it, and its favour in that pair's chapter."""

    pair: Ints
    favour: Doubles


@inner
def _verses_with(profiles: Profiles, run: np.uint64, chapter: int) -> int:
    term = place(profiles.seeds.terms, extended(run, chapter + 1))
    return profiles.seeds.start[term + 1] - profiles.seeds.start[term] if term >= 0 else 0


@compiled
def _phrasing(
    fragments: WeightedFragments, profiles: Profiles, pairs: Pairs, bits: Doubles, signs: Doubles
) -> None:
    """The bits of the chapter, as a trigram model, over the background; and the legible signs."""
    texts = fragments.texts
    for pair in range(len(bits)):
        chapter = pairs.chapter[pair]
        for s in range(pairs.first[pair], pairs.last[pair]):
            ratio, one, two, ones, twos = 1.0, NO_RUN, NO_RUN, 0, 0
            for i in range(fragments.segment[s, START], fragments.segment[s, STOP]):
                sign, c = texts.sign[i], texts.choice_start[i]
                if sign < FIRST_SIGN:
                    ones = twos = 0
                    continue
                background = texts.weight[c] / fragments.odds[c]
                one, two, three = extended(EMPTY_RUN, sign), extended(one, sign), extended(two, sign)
                uses = _verses_with(profiles, one, chapter)
                after_one = _verses_with(profiles, two, chapter) if ones and uses else 0
                after_two = _verses_with(profiles, three, chapter) if twos and after_one else 0
                p = (uses + PSEUDOCOUNTS[0] * background) / (
                    profiles.chapter_signs[chapter] + PSEUDOCOUNTS[0]
                )
                p = (after_one + PSEUDOCOUNTS[1] * p) / (ones + PSEUDOCOUNTS[1])
                p = (after_two + PSEUDOCOUNTS[2] * p) / (twos + PSEUDOCOUNTS[2])
                ratio *= 1 + TRUST * texts.weight[c] * (p / background - 1)
                ones, twos = uses, after_one
                signs[pair] += 1
            bits[pair] += np.log2(ratio)


@inner
def _once(vocabulary: Vocabulary, terms: _Terms, pairs: Pairs, pair: int, term: int) -> float:
    """A term's favour, the first time that the pair has it."""
    if term < 0 or terms.pair[term] == pair:
        return 0.0
    if terms.pair[term] < 0 or pairs.chapter[terms.pair[term]] != pairs.chapter[pair]:
        terms.favour[term] = favour(vocabulary, term, pairs.chapter[pair])
    terms.pair[term] = pair
    return float(terms.favour[term])


@compiled
def _words(
    fragments: WeightedFragments,
    vocabulary: Vocabulary,
    pairs: Pairs,
    terms: _Terms,
    favoured: Doubles,
    literary: Doubles,
) -> None:
    """The bits of the chapter's vocabulary over all the chapters', and of those beside the background."""
    texts, known, pooled = fragments.texts, vocabulary.holders.terms, vocabulary.pooled
    for pair in range(len(pairs.first)):
        for s in range(pairs.first[pair], pairs.last[pair]):
            ratio, one, before = 1.0, NO_RUN, -1
            for i in range(fragments.segment[s, START], fragments.segment[s, STOP]):
                sign, c = texts.sign[i], texts.choice_start[i]
                if sign < FIRST_SIGN:
                    one = NO_RUN
                    continue
                single = place(known, extended(EMPTY_RUN, sign))
                bits = _once(vocabulary, terms, pairs, pair, single)
                if one != NO_RUN:
                    bigram = place(known, extended(one, sign))
                    bits += _once(vocabulary, terms, pairs, pair, bigram)
                    p = (pooled[bigram] + POOL_PSEUDOCOUNT * pooled[single]) / (
                        pooled[before] + POOL_PSEUDOCOUNT
                    )
                    ratio *= 1 + p * fragments.odds[c]
                favoured[pair] += texts.weight[c] * bits
                one, before = extended(EMPTY_RUN, sign), single
            literary[pair] += np.log2(ratio)


def wording(
    fragments: WeightedFragments, targets: ChapterIndex, pairs: Pairs, chapters: ChapterIndex, own: Ints
) -> Doubles:
    """In bits, of either sign. `own` is each pair's chapter among `chapters`, or -1 throughout."""
    phrasing, signs, favoured, literary = np.zeros((4, len(own)))
    stored = bool((own >= 0).all())

    def some(part: slice) -> None:
        few = Pairs(*(column[part] for column in pairs))
        _phrasing(fragments, targets.profiles, few, phrasing[part], signs[part])
        if stored:
            size = len(chapters.vocabulary.pooled)
            terms = _Terms(np.full(size, -1, np.int32), np.empty(size))
            few = few._replace(chapter=own[part])
            _words(fragments, chapters.vocabulary, few, terms, favoured[part], literary[part])

    in_parts(some, offsets(pairs.last - pairs.first)[1:])
    bits: Doubles = PHRASING * phrasing / np.maximum(1, signs / SHORT_TEXT) ** 0.3
    if not stored:
        return bits + BETWEEN_FRAGMENTS
    bits += FAVOURED * favoured / (signs + SCRAP) ** 0.7 + LITERARY * literary / (signs + SCRAP)
    bits += UNPARALLELED * np.log2(targets.unparalleled[pairs.chapter] + 0.5)
    return bits + USUALLY
