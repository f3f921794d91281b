"""A vector for each pair of signs, from the company that it keeps in all texts, read or bare.

Pairs with the same neighbours are mostly of one language, and have one place in a word. So the few texts that
have readings can teach pairs that they lack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, LINE_END
from indexer.arrays.ragged import Floats, Ints
from indexer.core.parameters import TUNED

COMPANY = ((-1,), (2,), (-5, -4, -3, -2, 3, 4, 5, 6))
"""From a pair's first sign: the sign before the pair, the sign after it, and those further off."""
SURROUNDINGS = 4
"""The vectors around a position: of the pairs that end and start there, of its line and of its text."""


class PairVectors(NamedTuple):
    key: NDArray[np.int64]
    """Ascending."""
    vector: Floats
    """A row for each key, and one of zeros for any other pair."""


class Surroundings(NamedTuple):
    vector: Floats
    row: Ints
    """For each position: its SURROUNDINGS rows of `vector`."""


def _keys(sign: Ints) -> NDArray[np.int64]:
    """Of the pair that starts at each position."""
    keys: NDArray[np.int64] = sign.astype(np.int64) << 32 | np.roll(sign, -1)
    return keys


def learn_pair_vectors(sign: Ints) -> PairVectors:
    keys, pair, uses = np.unique(_keys(sign), return_inverse=True, return_counts=True)
    # Only the commonest signs are told apart as company.
    rank = np.argsort(np.argsort(-np.bincount(sign), kind="stable"))
    company = np.minimum(rank, TUNED.reading_network.company_signs - 1)[sign]
    parts = [_components(_company_counts(pair, company, distances), uses) for distances in COMPANY]
    return PairVectors(keys, np.pad(np.hstack(parts), ((0, 1), (0, 0))))


def _company_counts(pair: NDArray[np.intp], company: NDArray[np.intp], distances: Sequence[int]) -> Floats:
    """For each pair: how often each sign stands at one of these distances, on average."""
    signs = TUNED.reading_network.company_signs
    counts = np.zeros((pair.max() + 1) * signs, np.float32)
    for distance in distances:
        np.add.at(counts, pair * signs + np.roll(company, -distance), np.float32(1 / len(distances)))
    return counts.reshape(-1, signs)


def _components(counts: Floats, uses: NDArray[np.intp]) -> Floats:
    """The principal components of the roots of each row's shares, with a mean square length of 1."""
    tuned, weights = TUNED.reading_network, (uses / uses.sum()).astype(np.float32)
    usual, doubt = counts.sum(axis=0) / counts.sum(), tuned.company_doubt
    roots = np.sqrt((counts + doubt * usual) / (counts.sum(axis=1, keepdims=True) + doubt))
    roots -= weights @ roots
    variance, directions = np.linalg.eigh((roots * weights[:, None]).T @ roots)
    variance, directions = variance[-tuned.dimensions :].clip(1e-9), directions[:, -tuned.dimensions :]
    # Halfway to equal variances, so that the first components do not drown the others.
    components: Floats = roots @ (directions / variance**0.25 / np.sqrt(np.sqrt(variance).sum()))
    return components


def surroundings(pairs: PairVectors, sign: Ints, text: Ints) -> Surroundings:
    """The vectors around each position of some texts."""
    from scipy.sparse import csr_array

    tuned, keys = TUNED.reading_network, _keys(sign)
    pair = np.searchsorted(pairs.key, keys).clip(max=len(pairs.key) - 1)
    pair[pairs.key[pair] != keys] = len(pairs.key)
    is_legible = (sign >= FIRST_SIGN) & (np.roll(sign, -1) >= FIRST_SIGN)

    used, pair = np.unique(pair, return_inverse=True)
    vectors, rows = [pairs.vector[used]], [np.roll(pair, 1), pair]
    for group in (np.cumsum(sign == LINE_END), np.unique(text, return_inverse=True)[1]):
        members = csr_array((is_legible.astype(np.float32), (group, pair)))
        rows.append(group + sum(map(len, vectors)))
        vectors.append(tuned.mean_weight * (members @ vectors[0]) / (members.sum(axis=1)[:, None] + 2))
    return Surroundings(np.vstack(vectors), np.stack(rows, axis=1).astype(np.int32))
