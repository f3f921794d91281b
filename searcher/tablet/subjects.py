"""What texts are about, as vectors that are learnt from all of them, catalogued or not.

A small fragment has few signs in common with any catalogued one. So its vector is blended with those of the
texts nearest to it, in a latent semantic analysis of the signs and their pairs and triples.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE_END, code
from indexer.arrays.packing import unpacked
from indexer.arrays.postings import KeySet, key_set, places, runs_ending
from indexer.arrays.ragged import Floats, Ints, Keys, owners
from indexer.core.parameters import TUNED
from searcher.tablet.library import Name, Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

AT_ONCE = 1000
"""Texts whose neighbours are searched together."""


class Space(NamedTuple):
    terms: KeySet
    idf: Floats
    common: Ints
    """The terms that the latent dimensions are made of."""
    basis: NDArray[np.float16]
    latent: NDArray[np.float16]
    """A row for each text that it was learnt from."""
    names: NDArray[np.uint8]


def _runs(texts: Texts) -> tuple[Keys, Ints]:
    """Every run of one to three signs, of which one may be a line's end, and its text."""
    signs, readings = unpacked(texts.signs, list[str]), unpacked(texts.readings, list[str])
    of_sign = np.array([0, GAP, LINE_END, *map(code, signs[FIRST_SIGN:])], np.uint32)
    of_reading = np.array([code(reading.partition(" ")[0]) for reading in readings], np.uint32)
    # Bare strings hold their restorations and do not mark their gaps, so all texts are taken that way.
    codes = np.where(texts.reading > 0, of_reading[texts.reading], of_sign[texts.sign])
    codes, owner = codes[codes != GAP], owners(texts.start)[codes != GAP]
    is_end, keys, holders, run = codes == LINE_END, [], [], None
    for length in range(3):
        run = runs_ending(codes, run)
        kept = (run > 0) & (owner == np.roll(owner, length)) & ~(is_end & np.roll(is_end, min(length, 1)))
        keys.append(run[kept])
        holders.append(owner[kept])
    return np.concatenate(keys), np.concatenate(holders)


def _counts(terms: KeySet, keys: Keys, holders: Ints, texts: int) -> "csr_array":
    from scipy.sparse import csr_array

    term = places(terms, keys)
    ones = np.ones(np.count_nonzero(term >= 0), np.float32)
    return csr_array((ones, (holders[term >= 0], term[term >= 0])), (texts, len(terms.keys)))


def _unit_rows(matrix: "csr_array") -> "csr_array":
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    matrix.data /= lengths.repeat(np.diff(matrix.indptr))
    return matrix


def _weighted(counts: "csr_array", idf: Floats) -> "csr_array":
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return _unit_rows(counts)


def unit(vectors: NDArray[Any]) -> Floats:
    return (vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)).astype(np.float32)  # type: ignore[no-any-return]


def learn_space(texts: Texts) -> Space:
    tuned, count = TUNED.subjects, len(texts.has_states)
    keys, holders = _runs(texts)
    terms = key_set(keys)
    counts = _counts(terms, keys, holders, count)
    holding = np.bincount(counts.indices, minlength=len(terms.keys))
    kept = np.flatnonzero(holding >= tuned.fewest_holders)
    idf = (1 + np.log(count / holding[kept])).astype(np.float32)
    matrix = _weighted(counts[:, kept], idf)
    common = np.sort(np.argsort(-holding[kept], kind="stable")[: tuned.terms]).astype(np.int32)
    matrix = _unit_rows(matrix[:, common])
    basis = _singular_vectors(matrix, tuned.dimensions)[:, 1:]  # the first is what all texts share
    latent = (matrix @ basis).astype(np.float16)
    return Space(key_set(terms.keys[kept]), idf, common, basis.astype(np.float16), latent, texts.names)


def _singular_vectors(matrix: "csr_array", count: int) -> Floats:
    """The first right singular vectors, by a randomised range finder (Halko, Martinsson and Tropp 2011)."""
    probe = np.random.default_rng(0).standard_normal((matrix.shape[1], count), np.float32)
    for _ in range(2):
        probe = matrix.T @ _orthonormal(matrix @ probe)
    return _orthonormal(probe)


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the columns' span, the strongest direction first."""
    strength, directions = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(strength > 1e-6 * strength.max(initial=0))[::-1]
    return columns @ (directions[:, kept] / np.sqrt(strength[kept])).astype(np.float32)  # type: ignore[no-any-return]


class Subjects:
    """Gives any text its vectors."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._latent = space.latent.astype(np.float32)
        self._directions = unit(self._latent)
        names = unpacked(space.names, list[Name])
        self._rows = {name.id: row for row, name in enumerate(names) if not name.siglum}

    def vectors(self, texts: Texts) -> tuple["csr_array", Floats]:
        """A row of unit length for each text: of its own terms, and of its subject."""
        space, names = self._space, unpacked(texts.names, list[Name])
        terms = _weighted(_counts(space.terms, *_runs(texts), len(names)), space.idf)
        own = self._projected(terms)
        stored = np.array([self._rows.get(name.id, -1) for name in names], np.int32)
        for first in range(0, len(own), AT_ONCE):
            part = slice(first, first + AT_ONCE)
            own[part] += unit(self._of_neighbours(own[part], stored[part]))
        return terms, unit(own)

    def of_groups(self, texts: Texts, groups: Sequence[Sequence[int]]) -> tuple["csr_array", Floats]:
        """The same for groups of texts. A group has signs enough, and does without its neighbours."""
        members = np.concatenate(groups)
        group = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
        keys, holders = _runs(texts.take(members))
        terms = _weighted(_counts(self._space.terms, keys, group[holders], len(groups)), self._space.idf)
        return terms, self._projected(terms)

    def _projected(self, terms: "csr_array") -> Floats:
        common = terms[:, self._space.common]
        used = np.unique(common.indices)
        return unit(common[:, used] @ self._space.basis[used].astype(np.float32))

    def _of_neighbours(self, vectors: Floats, stored: Ints) -> Floats:
        """The nearest texts' vectors, each weighed by how much nearer it is than the next after them."""
        likeness = vectors @ self._directions.T
        likeness[np.flatnonzero(stored >= 0), stored[stored >= 0]] = -1
        count = min(TUNED.subjects.neighbours, len(self._latent) // 10)
        nearest = np.argpartition(likeness, -count - 1, axis=1)[:, -count - 1 :]
        weights = np.take_along_axis(likeness, nearest, axis=1)
        weights -= weights.min(axis=1, keepdims=True)
        return np.einsum("tn,tnd->td", weights, self._latent[nearest])  # type: ignore[no-any-return]
