"""All fragments as the search for joins reads them: learnt once, and kept up to date with small changes."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays.lattice import FIRST_SIGN, Lattice, flatten
from indexer.arrays.ragged import Flags, Floats, Ints, members, offsets, owners
from indexer.arrays.term_matrix import TermMatrix
from indexer.backends.base import Backend
from indexer.backends.derived import Derived, FragmentChanges
from indexer.text.documents import Fragment, Text
from searcher.joins import wording
from searcher.joins.edges import Edges, Usage, edges_of, marks_breaks, usage_of
from searcher.joins.terms import RunVocabulary, TermsByPosition, terms_of, vocabulary_of
from searcher.joins.wording import Neighbourhoods, TermWeights, Vectors


class CorpusStatistics(NamedTuple):
    """What the corpus teaches. Small changes leave it as it is."""

    vocabulary: RunVocabulary
    weights: TermWeights
    usage: Usage


class Described(NamedTuple):
    """What is known of each of some texts by itself."""

    vectors: Vectors
    text_line: Ints
    """Each text's first line among the `edges`."""
    edges: Edges
    legible: Ints
    originality: Floats
    """The part of its legible signs that is no formula."""
    marks_breaks: Flags

    def followed_by(self, more: "Described") -> "Described":
        vectors = Vectors(
            self.vectors.terms.followed_by(more.vectors.terms),
            np.concatenate([self.vectors.norms, more.vectors.norms]),
        )
        return Described(
            vectors,
            np.concatenate([self.text_line[:-1], more.text_line + self.text_line[-1]]),
            Edges._make(np.concatenate(both, axis=1) for both in zip(self.edges, more.edges, strict=True)),
            np.append(self.legible, more.legible),
            np.append(self.originality, more.originality),
            np.append(self.marks_breaks, more.marks_breaks),
        )

    def take(self, texts: Ints) -> "Described":
        """These texts alone, in this order."""
        lines, _ = members(self.text_line, texts)
        return Described(
            Vectors(self.vectors.terms.take(texts), self.vectors.norms[texts]),
            offsets(np.diff(self.text_line)[texts]),
            Edges._make(array.take(lines, axis=1) for array in self.edges),
            self.legible[texts],
            self.originality[texts],
            self.marks_breaks[texts],
        )


class PieceArrays(NamedTuple):
    learnt: CorpusStatistics
    described: Described
    holders: TermMatrix
    """The transpose of the described texts' terms."""
    links: Neighbourhoods


PIECES = Derived("pieces", PieceArrays, ("fragment",), before_stage="join_seams")
"""It is larger than a push should be, and quick to learn, so each machine has its own."""


class Pieces:
    """Texts by their numbers, with the matrices that every comparison needs."""

    def __init__(self, arrays: PieceArrays) -> None:
        self.arrays = arrays
        self.learnt, self.described, self.holders, self.links = arrays
        self.count = len(self.described.legible)

    @cached_property
    def _sparse_holders(self) -> csr_array:
        return csr_array(tuple(self.holders), shape=(len(self.learnt.weights.weight), self.count))

    @cached_property
    def walk_step(self) -> csr_array:
        return wording.walk_step(self.links)

    def likeness(self, piece: int) -> wording.Likeness:
        return wording.likeness(piece, self.described.vectors, self._sparse_holders, self.learnt.weights)

    def with_texts(self, texts: Sequence[Fragment]) -> "Pieces":
        """These pieces, followed by texts that are not stored."""
        every = np.arange(self.count + len(texts), dtype=np.int32)
        return Pieces(_changed(self.arrays, flatten(texts), every))


def stored_pieces(backend: Backend) -> Pieces:
    """The corpus as it stands, by ordinal. After a small change, only the changed fragments are read."""
    index = backend.index

    def update(stored: PieceArrays, changes: FragmentChanges) -> PieceArrays:
        kept = np.flatnonzero(changes.new_ordinal >= 0)
        sources = np.empty(len(index.fragment_ids()), np.int32)
        sources[changes.new_ordinal[kept]] = kept
        sources[changes.fresh] = len(changes.new_ordinal) + np.arange(len(changes.fresh))
        return _changed(stored, index.texts(changes.fresh), sources)

    return Pieces(PIECES.updated(backend, lambda: _learn(backend), update))


def _learn(backend: Backend) -> PieceArrays:
    index = backend.index
    every = np.arange(len(index.fragment_ids()), dtype=np.int32)
    texts, counted = index.texts(every), index.catalogue().counted
    edited = backend.documents.fragments(compress(index.fragment_ids(), counted))
    vocabulary = vocabulary_of(texts, flatten(Text(signs=fragment.signs) for fragment in edited))
    terms, width = terms_of(vocabulary, texts), len(vocabulary.terms.keys) + 1
    counts = wording.term_counts(texts, terms, width)
    learnt = CorpusStatistics(
        vocabulary, wording.term_weights(counts, terms, width), usage_of(texts, terms, counted, width)
    )
    described = _described(learnt, texts, terms, counts)
    holders = described.vectors.terms.transposed(width)
    return PieceArrays(learnt, described, holders, wording.links_of(every, described.vectors, holders))


def _described(
    learnt: CorpusStatistics, texts: Lattice, terms: TermsByPosition, counts: TermMatrix
) -> Described:
    is_legible, count = texts.sign >= FIRST_SIGN, len(counts.sizes())
    text = owners(texts.text_start())[is_legible]
    legible = np.bincount(text, minlength=count).astype(np.int32)
    originality = np.bincount(text, terms.originality[is_legible], count) / legible.clip(1)
    return Described(
        wording.vectors_of(texts, terms, counts, learnt.weights),
        texts.text_line,
        edges_of(texts, terms, learnt.usage),
        legible,
        originality.astype(np.float32),
        marks_breaks(texts),
    )


def _changed(earlier: PieceArrays, texts: Lattice, sources: Ints) -> PieceArrays:
    """Other pieces. Each one's source is an earlier piece or, counted on from those, one of the texts."""
    learnt, width = earlier.learnt, len(earlier.learnt.weights.weight)
    terms = terms_of(learnt.vocabulary, texts)
    added = _described(learnt, texts, terms, wording.term_counts(texts, terms, width))
    described = earlier.described.followed_by(added).take(sources)
    holders = described.vectors.terms.transposed(width)

    count = len(earlier.described.legible)
    new_number = np.full(count + len(added.legible), -1, np.int32)
    new_number[sources] = np.arange(len(sources))
    empty_rows = ((0, len(added.legible)), (0, 0))
    neighbour = new_number[np.pad(earlier.links.neighbour, empty_rows)[sources]]
    share = np.pad(earlier.links.share, empty_rows)[sources]
    share[neighbour < 0] = 0
    fresh = new_number[count:]
    neighbour[fresh], share[fresh] = wording.links_of(fresh, described.vectors, holders)
    return PieceArrays(learnt, described, holders, Neighbourhoods(neighbour.clip(0), share))
