"""Runs of one to three signs, numbered by a corpus's vocabulary, and the formulae that many texts share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import GAP, LINE_END, Lattice
from indexer.arrays.postings import NO_RUN, KeySet, distinct, key_set, places, postings, runs_ending
from indexer.arrays.ragged import Floats, Ints, Keys, owners
from indexer.core.parameters import TUNED

LONGEST = 3
SIGNS, PAIRS, TRIPLES = range(LONGEST)
BOUNDARY = -1
"""The end of a line or a gap of unknown length: no distance can be counted across it. No term is 0."""
LEAST_ORIGINALITY = 1e-4
"""Above 0, so that a formula's terms can still be looked up."""


class RunVocabulary(NamedTuple):
    terms: KeySet
    formulae: KeySet
    """The longer runs that several texts have."""
    commonness: Floats
    """How many texts have each of them, over how many make a formula. A 0 follows the last."""


class TermsByPosition(NamedTuple):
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


def vocabulary_of(texts: Lattice, as_edited: Lattice) -> RunVocabulary:
    """The terms of the texts, and the formulae of those `as_edited`: editors restore formulae above all."""
    tuned = TUNED.join_wording
    terms = [distinct(keys, reusing=True) for keys in _runs_ending(texts, LONGEST)]
    long_runs = _runs_ending(as_edited, tuned.formula_signs)[-1]
    holders = postings(long_runs, owners(as_edited.text_start()), reusing=True)
    holding = np.diff(holders.start)
    formula_texts = np.hypot(tuned.formula_texts, tuned.formula_share * (len(as_edited.text_line) - 1))
    return RunVocabulary(
        key_set(np.concatenate(terms)),
        key_set(holders.terms.keys[holding > 1]),
        np.append(holding[holding > 1] / formula_texts, 0).astype(np.float32),
    )


def terms_of(vocabulary: RunVocabulary, texts: Lattice) -> TermsByPosition:
    runs = _runs_ending(texts, max(LONGEST, TUNED.join_wording.formula_signs))
    ending = np.full((len(texts.sign) + LONGEST, LONGEST), BOUNDARY, np.int32)
    for length in range(LONGEST):
        ending[: len(texts.sign), length] = places(vocabulary.terms, runs[length]) + 1
    ending[np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))] = BOUNDARY
    return TermsByPosition(
        ending, _originality(vocabulary, texts, runs[TUNED.join_wording.formula_signs - 1])
    )


def _originality(vocabulary: RunVocabulary, texts: Lattice, long_runs: Keys) -> Floats:
    """A sign is as common as the commonest long run that it is part of.

    One that is part of none, in a scrap of a line, is taken to be like the rest of its text.
    """
    tuned = TUNED.join_wording
    commonness = _greatest_over_runs(vocabulary.commonness[places(vocabulary.formulae, long_runs)])
    originality = np.exp(-np.square(commonness))

    is_judged = _greatest_over_runs(long_runs != NO_RUN)
    text, count = owners(texts.text_start()), len(texts.text_line) - 1
    # One run's worth of original signs is added, for the texts that have few long runs or none.
    original = np.bincount(text[is_judged], originality[is_judged], count) + tuned.formula_signs
    judged = np.bincount(text[is_judged], minlength=count) + tuned.formula_signs
    originality[~is_judged] = (original / judged)[text[~is_judged]]
    return np.asarray(np.maximum(originality, LEAST_ORIGINALITY), np.float32)


def _greatest_over_runs(at_end: NDArray[Any]) -> NDArray[Any]:
    """For each position, the greatest value among the long runs that cover it, given by where they end."""
    greatest = at_end.copy()
    for back in range(1, TUNED.join_wording.formula_signs):
        np.maximum(greatest[:-back], at_end[back:], out=greatest[:-back])
    return greatest
