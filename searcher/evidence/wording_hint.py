"""How much a fragment sounds like a chapter: a hint, for passages that no manuscript preserves."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, extended, place
from indexer.arrays.ragged import Doubles, Ints, offsets
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import WordingHint
from searcher.aligner.alignments import Pairs
from searcher.evidence.chapter_index import ChapterIndex
from searcher.profile.profiles import Profiles
from searcher.profile.vocabulary import Vocabulary, favour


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
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    bits: Doubles,
    signs: Doubles,
    tuned: WordingHint,
) -> None:
    """The bits of the chapter, as a trigram model, over the background; and the legible signs."""
    texts = fragments.texts
    for pair in range(len(bits)):
        chapter = pairs.chapter[pair]
        for s in range(
            fragments.text_segment[pairs.text[pair]], fragments.text_segment[pairs.text[pair] + 1]
        ):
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
                p = (uses + tuned.pseudocounts[0] * background) / (
                    profiles.chapter_signs[chapter] + tuned.pseudocounts[0]
                )
                p = (after_one + tuned.pseudocounts[1] * p) / (ones + tuned.pseudocounts[1])
                p = (after_two + tuned.pseudocounts[2] * p) / (twos + tuned.pseudocounts[2])
                ratio *= 1 + tuned.trust * texts.weight[c] * (p / background - 1)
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
    tuned: WordingHint,
) -> None:
    """The bits of the chapter's vocabulary over all the chapters', and of those beside the background."""
    texts, known, pooled = fragments.texts, vocabulary.holders.terms, vocabulary.pooled
    for pair in range(len(pairs.text)):
        for s in range(
            fragments.text_segment[pairs.text[pair]], fragments.text_segment[pairs.text[pair] + 1]
        ):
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
                    p = (pooled[bigram] + tuned.pool_pseudocount * pooled[single]) / (
                        pooled[before] + tuned.pool_pseudocount
                    )
                    ratio *= 1 + p * fragments.odds[c]
                favoured[pair] += texts.weight[c] * bits
                one, before = extended(EMPTY_RUN, sign), single
            literary[pair] += np.log2(ratio)


def wording(
    fragments: WeightedFragments,
    targets: ChapterIndex,
    pairs: Pairs,
    chapters: ChapterIndex,
    own: Ints,
    tuned: WordingHint,
) -> Doubles:
    """Each pair's hint in bits, for or against: a weighted sum of its phrasing and its vocabulary.

    `own` is each pair's chapter among `chapters`, or -1 throughout.
    """
    phrasing, signs, favoured, literary = np.zeros((4, len(own)))
    stored = bool((own >= 0).all())

    def some(part: slice) -> None:
        few = Pairs(*(column[part] for column in pairs))
        _phrasing(fragments, targets.profiles, few, phrasing[part], signs[part], tuned)
        if stored:
            size = len(chapters.vocabulary.pooled)
            terms = _Terms(np.full(size, -1, np.int32), np.empty(size))
            few = few._replace(chapter=own[part])
            _words(fragments, chapters.vocabulary, few, terms, favoured[part], literary[part], tuned)

    in_parts(some, offsets(fragments.text_segment[pairs.text + 1] - fragments.text_segment[pairs.text])[1:])
    bits: Doubles = (
        tuned.phrasing * phrasing / np.maximum(1, signs / tuned.short_text) ** tuned.phrasing_fades
    )
    if not stored:
        return bits + tuned.unstored
    length = signs + tuned.scrap
    bits += tuned.favoured * favoured / length**tuned.favoured_fades + tuned.literary * literary / length
    bits += tuned.unparalleled * np.log2(targets.unparalleled[pairs.chapter] + 0.5)
    return bits + tuned.usually
