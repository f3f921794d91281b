"""What texts are about, as vectors that are learnt from all of them, catalogued or not.

A term is a run of one to three signs. The vectors' dimensions are those in which the first half of a text
agrees with its second: what stays the same down a tablet is its subject. A small fragment has few terms, so
its vector is blended with those of the texts nearest to it, and of those that have its rare terms, such as
its duplicates.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE_END, code
from indexer.arrays.packing import unpacked
from indexer.arrays.postings import KeySet, key_set, places, runs_ending
from indexer.arrays.ragged import Flags, Floats, Ints, Keys, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.core.parameters import TUNED
from searcher.tablet.library import LibraryTexts, TextName

if TYPE_CHECKING:
    from scipy.sparse import csr_array

AT_ONCE = 1000
"""Texts whose neighbours are searched together."""
POWER_ITERATIONS = 2


class Space(NamedTuple):
    terms: KeySet
    idf: Floats
    rare_holders: TermMatrix
    """A row for each term, with its weight in each text that has it. A common term's row is empty."""
    common: Ints
    """The terms that the latent dimensions are made of."""
    basis: NDArray[np.float16]
    latent: NDArray[np.float16]
    """A row for each text that it was learnt from."""
    names: NDArray[np.uint8]


class _Runs(NamedTuple):
    key: Keys
    text: Ints
    in_first_half: Flags


def _runs(texts: LibraryTexts) -> _Runs:
    """Every run of one to three signs, of which one may be a line's end."""
    signs, readings = unpacked(texts.signs, list[str]), unpacked(texts.readings, list[str])
    of_sign = np.array([0, GAP, LINE_END, *map(code, signs[FIRST_SIGN:])], np.uint32)
    of_reading = np.array([code(reading.partition(" ")[0]) for reading in readings], np.uint32)
    # Bare strings hold their restorations and do not mark their gaps, so all texts are taken that way.
    codes = np.where(texts.reading > 0, of_reading[texts.reading], of_sign[texts.sign])
    positions = np.flatnonzero(codes != GAP)
    codes, owner = codes[positions], owners(texts.start)[positions]
    middle = (texts.start[:-1] + texts.start[1:]) // 2
    in_first_half, is_end = positions < middle[owner], codes == LINE_END

    by_length, keys = [], None
    for reach in range(3):
        keys = runs_ending(codes, keys)
        is_empty = is_end & np.roll(is_end, min(reach, 1))
        kept = (keys > 0) & (owner == np.roll(owner, reach)) & ~is_empty
        by_length.append(_Runs(keys[kept], owner[kept], in_first_half[kept]))
    return _Runs._make(map(np.concatenate, zip(*by_length, strict=True)))


def _counts(term: NDArray[Any], text: Ints, shape: tuple[int, int]) -> "csr_array":
    """How often each text has each term. A term of -1 is left out."""
    from scipy.sparse import csr_array

    known = term >= 0
    return csr_array((np.ones(np.count_nonzero(known), np.float32), (text[known], term[known])), shape)


def _weighted(counts: "csr_array", idf: Floats) -> "csr_array":
    """TF-IDF, in rows of unit length."""
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    lengths = np.sqrt((counts * counts).sum(axis=1))
    counts.data /= lengths.repeat(np.diff(counts.indptr))
    return counts


def as_term_matrix(matrix: "csr_array") -> TermMatrix:
    return TermMatrix(matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32))


def _unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Floats = (vectors / (lengths + 1e-9)).astype(np.float32)
    return scaled


def learn_space(texts: LibraryTexts) -> Space:
    tuned, count, runs = TUNED.subjects, len(texts.has_states), _runs(texts)
    every_term = key_set(runs.key)
    term, shape = places(every_term, runs.key), (count, len(every_term.keys))
    first, second = (
        _counts(term[half], runs.text[half], shape) for half in (runs.in_first_half, ~runs.in_first_half)
    )
    whole = first + second
    holding = np.bincount(whole.indices, minlength=shape[1])
    kept = np.flatnonzero(holding >= tuned.fewest_holders)
    holding = holding[kept]
    idf = (1 + np.log(count / holding)).astype(np.float32)

    weights = as_term_matrix(_weighted(whole[:, kept], idf))
    rare_holders = weights.where(holding[weights.column] <= tuned.most_holders).transposed(len(kept))

    common = np.sort(np.argsort(-holding, kind="stable")[: tuned.terms]).astype(np.int32)
    first, second, whole = (_weighted(part[:, kept[common]], idf[common]) for part in (first, second, whole))
    reliability = np.minimum(np.diff(whole.indptr) / tuned.reliable_terms, 1).astype(np.float32)
    basis = _shared_dimensions(first, second, reliability)[:, 1:]  # the first is what all texts share
    latent = (whole @ basis).astype(np.float16)
    terms = key_set(every_term.keys[kept])
    return Space(terms, idf, rare_holders, common, basis.astype(np.float16), latent, texts.names)


def _shared_dimensions(first: "csr_array", second: "csr_array", weights: Floats) -> Floats:
    """The directions in which two halves of the weighted texts agree, the strongest first.

    They are the leading eigenvectors of the halves' cross-covariance, by a randomised range finder
    (Halko, Martinsson and Tropp 2011).
    """

    def covariance_times(columns: Floats) -> Floats:
        of_first, of_second = weights[:, None] * (first @ columns), weights[:, None] * (second @ columns)
        product: Floats = first.T @ of_second + second.T @ of_first
        return product

    span = np.random.default_rng(0).standard_normal((first.shape[1], TUNED.subjects.dimensions), np.float32)
    for _ in range(POWER_ITERATIONS):
        span = _orthonormal(covariance_times(span))
    within_span = (first @ span).T @ (weights[:, None] * (second @ span))
    agreement, directions = np.linalg.eigh(within_span + within_span.T)
    found: Floats = span @ directions[:, agreement > 0][:, ::-1]
    return found


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the columns' span."""
    strength, directions = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = strength > 1e-6 * strength.max(initial=0)
    basis: Floats = columns @ (directions[:, kept] / np.sqrt(strength[kept])).astype(np.float32)
    return basis


class Subjects:
    """Gives any text its vectors."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._latent = space.latent.astype(np.float32)
        self._directions = _unit(self._latent)
        names = unpacked(space.names, list[TextName])
        self._rows = {name.id: row for row, name in enumerate(names) if not name.siglum}

    def vectors(self, texts: LibraryTexts) -> tuple["csr_array", Floats]:
        """A row of unit length for each text: of its own terms, and of its subject."""
        names, runs = unpacked(texts.names, list[TextName]), _runs(texts)
        terms = self._terms(runs.key, runs.text, len(names))
        stored = np.array([self._rows.get(name.id, -1) for name in names], np.int32)
        subjects = self._projected(terms)
        for first in range(0, len(subjects), AT_ONCE):
            part = slice(first, first + AT_ONCE)
            subjects[part] += self._of_nearest(subjects[part], stored[part])
        return terms, _unit(_unit(subjects) + self._of_duplicates(terms, stored))

    def of_groups(self, texts: LibraryTexts, groups: Sequence[Sequence[int]]) -> tuple["csr_array", Floats]:
        """The same for groups of texts. A group has signs enough, and does without its neighbours."""
        group = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
        runs = _runs(texts.take(np.concatenate(groups)))
        terms = self._terms(runs.key, group[runs.text], len(groups))
        return terms, self._projected(terms)

    def _terms(self, keys: Keys, text: Ints, texts: int) -> "csr_array":
        space = self._space
        return _weighted(_counts(places(space.terms, keys), text, (texts, len(space.idf))), space.idf)

    def _projected(self, terms: "csr_array") -> Floats:
        common = terms[:, self._space.common]
        used = np.unique(common.indices)
        return _unit(common[:, used] @ self._space.basis[used].astype(np.float32))

    def _of_nearest(self, vectors: Floats, stored: Ints) -> Floats:
        """The blend of the texts whose vectors are nearest, apart from each one's own stored record."""
        likeness = vectors @ self._directions.T
        likeness[np.flatnonzero(stored >= 0), stored[stored >= 0]] = -1
        count = min(TUNED.subjects.neighbours, len(self._latent) // 10)
        nearest = np.argpartition(likeness, -count - 1, axis=1)[:, -count - 1 :]
        return self._blend(nearest, np.take_along_axis(likeness, nearest, axis=1))

    def _of_duplicates(self, terms: "csr_array", stored: Ints) -> Floats:
        """The blend of the texts that share most of the rare terms."""
        undamped, count = np.ones(len(self._latent), np.float32), TUNED.subjects.duplicates + 1
        found = top_neighbours(as_term_matrix(terms), stored, self._space.rare_holders, undamped, count)
        return self._blend(found.text, found.vote)

    def _blend(self, texts: NDArray[Any], likeness: Floats) -> Floats:
        """For each row of texts: their vectors, each weighed by how much more alike it is than the last."""
        weights = likeness - likeness.min(axis=1, keepdims=True)
        return _unit(np.einsum("tn,tnd->td", weights, self._latent[texts]))
