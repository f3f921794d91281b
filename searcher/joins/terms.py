"""Runs of one to three signs, numbered by a corpus's vocabulary, and the formulae that many texts share."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import GAP, LINE_END, Lattice
from indexer.arrays.postings import KeySet, distinct, key_set, places, postings, runs_ending
from indexer.arrays.ragged import Flags, Floats, Ints, Keys, owners
from indexer.core.parameters import TUNED

LONGEST = 3
SIGNS, PAIRS, TRIPLES = range(LONGEST)
BOUNDARY = -1
"""The end of a line or a gap of unknown length: no distance can be counted across it. No term is 0."""
LEAST_ORIGINALITY = 1e-4
"""Above 0, so that a formula's terms can still be looked up."""


class Vocabulary(NamedTuple):
    terms: KeySet
    formulae: KeySet
    """The longer runs that several texts have."""
    formula_texts: Ints
    """How many texts have each of them. A 0 follows the last."""


class Terms(NamedTuple):
    """What stands at each position of some texts."""

    ending: Ints
    """By position and length: the term that ends there, counted from 1. Boundaries follow the last."""
    originality: Floats
    """Near 1 for a text's own words, and near 0 for a sign of a formula."""


def _runs_ending(texts: Lattice, longest: int) -> list[Keys]:
    signs = texts.legible()
    keys = [runs_ending(signs, None)]
    while len(keys) < longest:
        keys.append(runs_ending(signs, keys[-1]))
    return keys


def vocabulary_of(texts: Lattice, counted: Flags) -> Vocabulary:
    """The terms of all the texts, and the formulae of the counted ones."""
    *keys, long_runs = _runs_ending(texts, TUNED.join_wording.formula_signs)
    text = owners(texts.text_start())
    holders = postings(long_runs[counted[text]], text[counted[text]], reusing=True)
    holding = np.diff(holders.start)
    return Vocabulary(
        key_set(np.concatenate([distinct(own, reusing=True) for own in keys[:LONGEST]])),
        key_set(holders.terms.keys[holding > 1]),
        np.append(holding[holding > 1], 0).astype(np.int32),
    )


def terms_of(vocabulary: Vocabulary, texts: Lattice) -> Terms:
    tuned = TUNED.join_wording
    *keys, long_runs = _runs_ending(texts, tuned.formula_signs)
    ending = np.full((len(texts.sign) + LONGEST, LONGEST), BOUNDARY, np.int32)
    for length in range(LONGEST):
        ending[: len(texts.sign), length] = places(vocabulary.terms, keys[length]) + 1
    ending[np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))] = BOUNDARY

    # A sign is as common as the commonest long run that it is part of.
    run_texts = vocabulary.formula_texts[places(vocabulary.formulae, long_runs)]
    sign_texts = run_texts.copy()
    for back in range(1, tuned.formula_signs):
        np.maximum(sign_texts[:-back], run_texts[back:], out=sign_texts[:-back])
    originality = np.exp(-np.square(sign_texts.astype(np.float32) / tuned.formula_texts))
    return Terms(ending, np.maximum(originality, LEAST_ORIGINALITY))
