"""What a sign is worth in collating.

It is learnt from the witnesses alone, so no other text changes a score.
"""

import numpy as np

from indexer.arrays.lattice import Lattice, code
from indexer.arrays.postings import NO_RUN, extend, runs_ending
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys, owners
from indexer.background.ngram_model import SIGNARY
from indexer.background.weighted_fragments import WeightedFragments, segments
from indexer.core.parameters import TUNED

DIVIDERS = [code("ABZ377n1"), code("ABZ363")]


def _repeats(keys: Keys, text: Ints) -> Doubles:
    """How often each position's run stands elsewhere on its own tablet."""
    _, same, count = np.unique(extend(keys, text + 1), return_inverse=True, return_counts=True)
    return np.where(keys != NO_RUN, count[same] - 1.0, 0.0)


def weighted(texts: Lattice, body: Flags) -> WeightedFragments:
    """A sign counts by its rarity in the text, and little where its own tablet repeats the phrase."""
    signs, text = texts.legible(), owners(texts.text_start())
    kinds, kind, count = np.unique(texts.choice, return_inverse=True, return_counts=True)
    p = (count[kind] + 1) / (len(kind) + max(SIGNARY, len(kinds)))
    formula, run = np.zeros(len(signs)), runs_ending(signs, None)
    for doubt in (3, 1):
        context, run = np.roll(_repeats(run, text), 1), runs_ending(signs, run)
        formula = np.maximum(formula, _repeats(run, text) / (context + doubt))
    position = owners(texts.choice_start)
    odds = texts.weight / np.minimum(np.maximum(p, formula[position]), TUNED.collating.likeliest)
    odds[np.isin(texts.choice, DIVIDERS)] = TUNED.collating.divider_odds
    rest = np.maximum(0, 1 - np.bincount(position, texts.weight, len(signs)))
    nothing = np.zeros(len(rest), np.float32)
    spans, text_segment = segments(texts, body)
    return WeightedFragments(
        texts, odds.astype(np.float32), rest.astype(np.float32), nothing, nothing, spans, text_segment
    )
