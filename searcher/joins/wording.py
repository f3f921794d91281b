"""How alike two pieces are in wording: by TF-IDF cosines, and by random walks over their nearest neighbours.

Two small pieces of one tablet often share no run of signs. But both resemble the same larger tablets,
which have the same subject and spell alike.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Doubles, Floats, Ints, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.core.parameters import TUNED
from searcher.joins.terms import LONGEST, TRIPLES, TermsByPosition


class TermWeights(NamedTuple):
    """For each term: its number of signs less 1, and its weighted IDF."""

    length: Ints
    weight: Floats


class Vectors(NamedTuple):
    """The texts' weighted terms."""

    terms: TermMatrix
    """A term counts only as far as it is no part of a formula."""
    norms: Floats
    """By text and length of run. Formulae count in full here, so that they make no two texts alike."""


class Neighbourhoods(NamedTuple):
    """For each piece, a row of its neighbours and of their shares, which add up to 1 or are all 0."""

    neighbour: Ints
    share: Floats


def _summed(texts: Lattice, terms: TermsByPosition, values: Floats, width: int) -> TermMatrix:
    """For each text and term, the sum of the values that are given by position and length."""
    ending = terms.ending[: len(texts.sign)]
    start = texts.text_start() * LONGEST
    entries = np.where(ending > 0, values, np.float32(0)).ravel(), ending.clip(0).ravel(), start
    sums = csr_array(entries, (len(start) - 1, width))
    sums.eliminate_zeros()
    sums.sum_duplicates()
    return TermMatrix(sums.data, sums.indices.astype(np.int32), sums.indptr.astype(np.int32))


def term_counts(texts: Lattice, terms: TermsByPosition, width: int) -> TermMatrix:
    """How often each text uses each of `width` terms."""
    return _summed(texts, terms, np.ones(1, np.float32), width)


def term_weights(counts: TermMatrix, terms: TermsByPosition, width: int) -> TermWeights:
    length = np.zeros(width, np.int32)
    for n in range(LONGEST):
        length[terms.ending[:, n].clip(0)] = n
    holding = np.bincount(counts.column, minlength=width).clip(1)
    idf = np.log((len(counts.sizes()) + 1) / holding).astype(np.float32)
    idf[length == TRIPLES] *= TUNED.join_wording.triple_weight
    return TermWeights(length, idf)


def vectors_of(texts: Lattice, terms: TermsByPosition, counts: TermMatrix, weights: TermWeights) -> Vectors:
    value = (1 + np.log(counts.value)) * weights.weight[counts.column]
    cell = owners(counts.start) * LONGEST + weights.length[counts.column]
    norms = np.sqrt(np.bincount(cell, value**2, len(counts.sizes()) * LONGEST)).reshape(-1, LONGEST)

    # A run is as original as its signs are on average.
    signs = np.stack([np.roll(terms.originality, back) for back in range(LONGEST)], axis=1)
    runs = signs.cumsum(axis=1) / np.arange(1, LONGEST + 1, dtype=np.float32)
    originality = _summed(texts, terms, runs, len(weights.weight)).value / counts.value
    return Vectors(counts._replace(value=value * originality), norms.astype(np.float32))


def links_of(pieces: Ints, vectors: Vectors, holders: TermMatrix) -> Neighbourhoods:
    """The nearest neighbours of these pieces among all. `holders` is the transpose of their terms."""
    tuned, queries = TUNED.join_wording, vectors.terms.take(pieces)
    queries = queries.where(holders.sizes()[queries.column] <= tuned.most_holders)
    damping = (np.linalg.norm(vectors.norms, axis=1) + np.float32(1)) ** -tuned.damping
    found = top_neighbours(queries, pieces, holders, damping, tuned.neighbours)
    squares = found.vote**2
    return Neighbourhoods(
        found.text.clip(0), squares / (squares.sum(axis=1, keepdims=True) + np.float32(1e-9))
    )


def walk_step(links: Neighbourhoods) -> csr_array:
    """The matrix of one step along the links, made the same in both directions."""
    count, neighbours = links.share.shape
    start = np.arange(count + 1, dtype=np.int32) * neighbours
    step = csr_array((links.share.ravel().astype(np.float64), links.neighbour.ravel(), start), (count, count))
    step = step + step.T
    scale = diags_array((step.sum(axis=1) + 1e-9) ** -0.5)
    return csr_array(scale @ step @ scale)


def walks(piece: int, step: csr_array) -> list[Doubles]:
    """For each length of walk from this piece: how much more often than by chance it ends at each piece."""
    lengths, found = TUNED.join_wording.walk_lengths, []
    reached = np.zeros(step.shape[0])
    reached[piece] = len(reached)
    for length in range(1, max(lengths) + 1):
        reached = step @ reached
        if length in lengths:
            found.append(reached)
    return found


class Likeness(NamedTuple):
    """One piece beside each of all."""

    cosines: Floats
    """By piece and length of run."""
    shared_triples: Ints


def likeness(piece: int, vectors: Vectors, holders: csr_array, weights: TermWeights) -> Likeness:
    own = slice(*vectors.terms.start[piece : piece + 2])
    terms = vectors.terms.column[own]
    length = weights.length[terms]
    by_length = np.zeros((len(terms), LONGEST), np.float32)
    by_length[np.arange(len(terms)), length] = vectors.terms.value[own]
    products = holders[terms].T @ by_length
    cosines = products / np.maximum(vectors.norms * vectors.norms[piece], np.float32(1e-6))
    shared = np.bincount(holders[terms[length == TRIPLES]].indices, minlength=len(cosines))
    return Likeness(cosines, shared.astype(np.int32))
