"""How alike two pieces are in wording: directly, and through the tablets that each resembles most.

Two small pieces of one tablet often share no run of signs. But both resemble the same larger tablets,
which have the same subject and spell alike.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, diags_array

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Floats, Ints, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from searcher.joins.terms import LONGEST

BY_LENGTH = np.array([1.0, 1.0, 0.7], np.float32)
"""A run of three signs repeats what its two pairs say."""
NEIGHBOURS, MOST_HOLDERS = 12, 400
"""Each piece is linked to so many others, by the runs that at most so many pieces hold."""
DAMPING = 0.45
"""The power of a neighbour's norm that divides its votes. Less than 1 favours large tablets."""
STEPS = (4, 6)
"""The lengths of the walks along those links that are compared."""


class Weights(NamedTuple):
    """For each term: its number of signs less 1, and its weight."""

    length: Ints
    weight: Floats


def rows_of(matrix: csr_array | csc_array) -> TermMatrix:
    return TermMatrix(matrix.data, np.asarray(matrix.indices, np.int32), np.asarray(matrix.indptr, np.int32))


def sparse(rows: TermMatrix, width: int) -> csr_array:
    return csr_array(tuple(rows), shape=(len(rows.start) - 1, width))


class Links(NamedTuple):
    """For each piece, a row of its neighbours and of their shares, which add up to 1 or are all 0."""

    neighbour: Ints
    share: Floats


def counts(texts: Lattice, terms: Ints, width: int) -> csr_array:
    """How often each text uses each term."""
    start, flat = texts.text_start(), terms[: len(texts.sign)].ravel()
    uses = csr_array(((flat > 0).astype(np.float32), flat.clip(0), start * LONGEST), (len(start) - 1, width))
    uses.eliminate_zeros()
    uses.sum_duplicates()
    return uses


def weights_of(uses: csr_array, terms: Ints) -> Weights:
    length = np.zeros(uses.shape[1], np.int32)
    for n in range(LONGEST):
        length[terms[:, n].clip(0)] = n
    rarity = np.log((uses.shape[0] + 1) / np.bincount(uses.indices, minlength=len(length)).clip(1))
    return Weights(length, rarity.astype(np.float32) * BY_LENGTH[length])


def vectors(uses: csr_array, weights: Weights) -> tuple[csr_array, Floats]:
    """Each text's weighted terms, and their norm for each length of run."""
    value, count = (1 + np.log(uses.data)) * weights.weight[uses.indices], uses.shape[0]
    cell = owners(uses.indptr) * LONGEST + weights.length[uses.indices]
    norms = np.sqrt(np.bincount(cell, value**2, count * LONGEST)).reshape(count, LONGEST)
    return csr_array((value, uses.indices, uses.indptr), uses.shape), norms.astype(np.float32)


def links_of(pieces: Ints, own: csr_array, holders: csc_array, norms: Floats) -> Links:
    """The neighbours of these pieces among all."""
    queries, held = rows_of(own).take(pieces), rows_of(holders)
    queries = queries.where(held.sizes()[queries.column] <= MOST_HOLDERS)
    damping = (np.linalg.norm(norms, axis=1) + np.float32(1)) ** -DAMPING
    found = top_neighbours(queries, pieces, held, damping, NEIGHBOURS)
    squares = found.vote**2
    return Links(found.text.clip(0), squares / (squares.sum(axis=1, keepdims=True) + np.float32(1e-9)))


def steps_of(links: Links) -> csr_array:
    """One step of a walk along the links, which is the same in both directions."""
    count = len(links.share)
    start = np.arange(count + 1, dtype=np.int32) * NEIGHBOURS
    step = csr_array((links.share.ravel().astype(np.float64), links.neighbour.ravel(), start), (count, count))
    step = step + step.T
    scale = diags_array((step.sum(axis=1) + 1e-9) ** -0.5)
    return csr_array(scale @ step @ scale)


def cosines(piece: int, own: csr_array, holders: csc_array, norms: Floats, weights: Weights) -> Floats:
    """For each piece and each length of run: how alike its terms are to this piece's."""
    span = slice(*own.indptr[piece : piece + 2])
    terms = own.indices[span]
    by_length = np.zeros((len(terms), LONGEST), np.float32)
    by_length[np.arange(len(terms)), weights.length[terms]] = own.data[span]
    alike: Floats = holders[:, terms] @ by_length / np.maximum(norms * norms[piece], np.float32(1e-6))
    return alike


def shared_runs(piece: int, own: csr_array, holders: csc_array, weights: Weights) -> Ints:
    """For each piece: how many of this one's longest runs it has too."""
    terms = own.indices[slice(*own.indptr[piece : piece + 2])]
    held = holders[:, terms[weights.length[terms] == LONGEST - 1]].indices
    return np.bincount(held, minlength=own.shape[0]).astype(np.int32)


def walks(piece: int, step: csr_array) -> Floats:
    """For each piece and each of STEPS: how much more often than by chance a walk leads there."""
    reached, found = np.zeros(step.shape[0]), []
    reached[piece] = len(reached)
    for taken in range(1, max(STEPS) + 1):
        reached = step @ reached
        found += [reached] * (taken in STEPS)
    return np.stack(found, axis=1).astype(np.float32)
