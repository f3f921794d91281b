"""Runs of one to three signs, by their numbers in a corpus's vocabulary."""

import numpy as np

from indexer.arrays.lattice import GAP, LINE_END, Lattice
from indexer.arrays.postings import KeySet, distinct, key_set, places, runs_ending
from indexer.arrays.ragged import Ints, Keys

LONGEST = 3
NO_TERM, BOUNDARY = 0, -1
"""A boundary is the end of a line or a gap of unknown length: no distance can be counted across it."""


def _keys(texts: Lattice) -> list[Keys]:
    signs = texts.legible()
    keys = [runs_ending(signs, None)]
    while len(keys) < LONGEST:
        keys.append(runs_ending(signs, keys[-1]))
    return keys


def vocabulary_of(texts: Lattice) -> KeySet:
    return key_set(np.concatenate([distinct(keys, reusing=True) for keys in _keys(texts)]))


def terms_of(vocabulary: KeySet, texts: Lattice) -> Ints:
    """For each position and length: the run that ends there, counted from 1. Boundaries follow the last."""
    terms = np.full((len(texts.sign) + LONGEST, LONGEST), BOUNDARY, np.int32)
    for length, keys in enumerate(_keys(texts)):
        terms[: len(keys), length] = places(vocabulary, keys) + 1
    terms[np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))] = BOUNDARY
    return terms
