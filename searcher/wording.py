"""How much a fragment sounds like a chapter: a hint, for passages that no manuscript preserves."""

import numpy as np

from indexer.compiled import Doubles, compiled, inner
from indexer.keys import EMPTY_RUN, NO_RUN, extended, place
from indexer.lattice import FIRST_SIGN, START, STOP
from indexer.patches import Patches
from searcher.passages import Pairs
from searcher.profiles import Collated, Profiles

DOUBT = (1500.0, 8.0, 3.0)
"""For single signs, bigrams and trigrams: how many observations the estimate before is worth."""
TRUST = 0.6
"""The chapter's weight beside the background's."""
SHORT_TEXT, DAMPING = 12, 0.3
"""Beyond so many signs the bits grow more slowly, since a whole genre shares its words."""
MANY_MANUSCRIPTS, POPULARITY = 50, 2.0
"""A chapter that was seldom copied is the less likely home of another copy."""
HALFWAY = 7.0


@inner
def _verses_with(profiles: Profiles, run: np.uint64, chapter: int) -> int:
    term = place(profiles.seeds.terms, extended(run, chapter + 1))
    return profiles.seeds.start[term + 1] - profiles.seeds.start[term] if term >= 0 else 0


@compiled
def _wording(patches: Patches, profiles: Profiles, pairs: Pairs, bits: Doubles) -> None:
    texts = patches.texts
    for pair in range(len(bits)):
        chapter, signs = pairs.chapter[pair], 0
        for s in range(pairs.first[pair], pairs.last[pair]):
            ratio, one, two, ones, twos = 1.0, NO_RUN, NO_RUN, 0, 0
            for i in range(patches.stretch[s, START], patches.stretch[s, STOP]):
                sign, c = texts.sign[i], texts.choice_start[i]
                if sign < FIRST_SIGN:
                    ones = twos = 0
                    continue
                background = texts.weight[c] / patches.odds[c]
                one, two, three = extended(EMPTY_RUN, sign), extended(one, sign), extended(two, sign)
                uses = _verses_with(profiles, one, chapter)
                after_one = _verses_with(profiles, two, chapter) if ones and uses else 0
                after_two = _verses_with(profiles, three, chapter) if twos and after_one else 0
                p = (uses + DOUBT[0] * background) / (profiles.chapter_signs[chapter] + DOUBT[0])
                p = (after_one + DOUBT[1] * p) / (ones + DOUBT[1])
                p = (after_two + DOUBT[2] * p) / (twos + DOUBT[2])
                ratio *= 1 + TRUST * texts.weight[c] * (p / background - 1)
                ones, twos, signs = uses, after_one, signs + 1
            bits[pair] += np.log2(ratio)
        bits[pair] /= max(1.0, signs / SHORT_TEXT) ** DAMPING


def wording(patches: Patches, chapters: Collated, pairs: Pairs) -> Doubles:
    """From -1 to 1, by the bits of the chapter, as a trigram model, over the background."""
    bits = np.zeros(len(pairs.first))
    _wording(patches, chapters.profiles, pairs, bits)
    manuscripts = np.diff(chapters.witnesses.chapter_text)[pairs.chapter]
    bits += POPULARITY * np.log2(np.maximum(manuscripts, 1) / MANY_MANUSCRIPTS)
    return bits / (np.abs(bits) + HALFWAY)
