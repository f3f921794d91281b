"""How much a fragment sounds like a chapter, for passages that no manuscript preserves."""

import numpy as np

from indexer.compiled import Doubles, compiled, inner
from indexer.keys import EMPTY_RUN, NO_RUN, extended, place
from indexer.lattice import FIRST_SIGN, START, STOP
from indexer.patches import Patches
from searcher.copying import Odds
from searcher.passages import Pairs
from searcher.profiles import Profiles


@inner
def _verses_with(profiles: Profiles, run: np.uint64, chapter: int) -> int:
    term = place(profiles.seeds.terms, extended(run, chapter + 1))
    return profiles.seeds.start[term + 1] - profiles.seeds.start[term] if term >= 0 else 0


@compiled
def _wording(patches: Patches, profiles: Profiles, pairs: Pairs, bits: Doubles, odds: Odds) -> None:
    texts = patches.texts
    for pair in range(len(bits)):
        chapter = pairs.chapter[pair]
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
                p = (uses + odds.a1 * background) / (profiles.chapter_signs[chapter] + odds.a1)
                p = (after_one + odds.a2 * p) / (ones + odds.a2)
                p = (after_two + odds.a3 * p) / (twos + odds.a3)
                ratio *= 1 + odds.lam * texts.weight[c] * (p / background - 1)
                ones, twos = uses, after_one
            bits[pair] += np.log2(ratio)


def wording(patches: Patches, profiles: Profiles, pairs: Pairs, odds: Odds) -> Doubles:
    """The bits of the chapter, as a model of signs after two others, over the background."""
    bits = np.zeros(len(pairs.first))
    _wording(patches, profiles, pairs, bits, odds)
    return bits
