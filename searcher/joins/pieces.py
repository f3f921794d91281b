"""All fragments as the search for joins reads them: learnt once, and kept up to date with small changes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from indexer.arrays.lattice import FIRST_SIGN, Lattice, flatten
from indexer.arrays.postings import KeySet
from indexer.arrays.ragged import Flags, Floats, Ints, members, offsets
from indexer.arrays.term_matrix import TermMatrix
from indexer.backends.base import Backend, Index
from indexer.backends.derived import Derived, FragmentChanges
from indexer.text.documents import Fragment
from searcher.joins import wording
from searcher.joins.edges import Edges, Usage, edges_of, marks_breaks, usage_of
from searcher.joins.terms import terms_of, vocabulary_of
from searcher.joins.wording import Links, Weights, rows_of, sparse


class Learnt(NamedTuple):
    vocabulary: KeySet
    weights: Weights
    usage: Usage


class Described(NamedTuple):
    vectors: TermMatrix
    norms: Floats
    text_line: Ints
    edges: Edges
    legible: Ints
    marks_breaks: Flags


class _Stored(NamedTuple):
    learnt: Learnt
    described: Described
    holders: TermMatrix
    links: Links


class Pieces:
    """Texts by their numbers. `holders` is `vectors` by columns."""

    def __init__(
        self, learnt: Learnt, described: Described, links: Links, holders: TermMatrix | None = None
    ) -> None:
        self.learnt, self.described, self.count = learnt, described, len(described.norms)
        self.vectors = sparse(described.vectors, len(learnt.weights.weight))
        self.holders = csc_array(tuple(holders), self.vectors.shape) if holders else self.vectors.tocsc()
        self.links = links

    @cached_property
    def step(self) -> csr_array:
        return wording.steps_of(self.links)

    def linked(self, fresh: Ints) -> "Pieces":
        """Find the neighbours of these pieces."""
        found = wording.links_of(fresh, self.vectors, self.holders, self.described.norms)
        self.links.neighbour[fresh], self.links.share[fresh] = found
        return self

    def changed(self, texts: Lattice, slots: Ints) -> "Pieces":
        """Other pieces: each slot is one of these or, counted on from them, one of the texts."""
        new = _described(self.learnt, texts, terms_of(self.learnt.vocabulary, texts))
        old, width = self.described, self.vectors.shape[1]
        text_line = np.concatenate([old.text_line[:-1], new.text_line + old.text_line[-1]])
        lines, _ = members(text_line, slots)
        described = Described(
            rows_of(vstack([self.vectors, sparse(new.vectors, width)], "csr")[slots]),
            np.concatenate([old.norms, new.norms])[slots],
            offsets(np.diff(text_line)[slots]),
            Edges(
                *(
                    np.concatenate(both, axis=1).take(lines, 1)
                    for both in zip(old.edges, new.edges, strict=True)
                )
            ),
            np.append(old.legible, new.legible)[slots],
            np.append(old.marks_breaks, new.marks_breaks)[slots],
        )
        now = np.full(self.count + len(new.norms), -1, np.int32)
        now[slots] = np.arange(len(slots))
        kept = Links._make(np.pad(rows, ((0, len(new.norms)), (0, 0)))[slots] for rows in self.links)
        links = Links(now[kept.neighbour].clip(0), kept.share * (now[kept.neighbour] >= 0))
        return Pieces(self.learnt, described, links).linked(now[self.count :])

    def with_texts(self, texts: Sequence[Fragment]) -> "Pieces":
        """These pieces, followed by texts that are not stored."""
        return self.changed(flatten(texts), np.arange(self.count + len(texts), dtype=np.int32))


def _described(learnt: Learnt, texts: Lattice, terms: Ints, uses: csr_array | None = None) -> Described:
    uses = wording.counts(texts, terms, len(learnt.weights.weight)) if uses is None else uses
    vectors, norms = wording.vectors(uses, learnt.weights)
    legible, edges = (
        np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.text_start()]),
        edges_of(texts, terms, learnt.usage),
    )
    return Described(rows_of(vectors), norms, texts.text_line, edges, legible, marks_breaks(texts))


def _learn(index: Index) -> _Stored:
    every = np.arange(len(index.fragment_ids()), dtype=np.int32)
    texts = index.texts(every)
    vocabulary = vocabulary_of(texts)
    terms, width = terms_of(vocabulary, texts), len(vocabulary.keys) + 1
    uses = wording.counts(texts, terms, width)
    usage = usage_of(texts, terms, index.catalogue().counted, width)
    learnt = Learnt(vocabulary, wording.weights_of(uses, terms), usage)
    shape = len(every), wording.NEIGHBOURS
    links = Links(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
    found = Pieces(learnt, _described(learnt, texts, terms, uses), links).linked(every)
    return _Stored(learnt, found.described, rows_of(found.holders), found.links)


PIECES = Derived("pieces", _Stored, ("fragment",))
"""It is larger than a push should be, and quick to learn, so each machine has its own."""


def stored_pieces(backend: Backend) -> Pieces:
    """The corpus as it stands, by ordinal. Only the fragments of small changes are read again."""
    index = backend.index

    def update(stored: _Stored, changes: FragmentChanges) -> _Stored:
        earlier = Pieces(stored.learnt, stored.described, stored.links, stored.holders)
        kept = np.flatnonzero(changes.new_ordinal >= 0)
        slots = np.empty(len(index.fragment_ids()), np.int32)
        slots[changes.new_ordinal[kept]] = kept
        slots[changes.fresh] = earlier.count + np.arange(len(changes.fresh))
        now = earlier.changed(index.texts(changes.fresh), slots)
        return _Stored(now.learnt, now.described, rows_of(now.holders), now.links)

    stored = PIECES.updated(backend, lambda: _learn(index), update)
    return Pieces(stored.learnt, stored.described, stored.links, stored.holders)
