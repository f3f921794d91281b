"""`--score overlap`: the weighted overlap coefficient of Simonjetz et al. 2024."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from indexer.arrays.ragged import Doubles
from indexer.backends.base import Backend, coefficient
from indexer.core.errors import InputError
from indexer.index import shingles
from indexer.index.shingles import LONGEST, USUAL_SIZES, Normaliser, OverlapQuery
from indexer.text.documents import Document

Weight = Literal["none", "length", "idf", "both"]


@dataclass(frozen=True, kw_only=True)
class Overlap:
    ngrams: Sequence[int] = USUAL_SIZES
    weight: Weight = "both"
    normalise: Normaliser = "smaller"
    """Divide the shared weight by that of the smaller document, by the query's, or not at all."""
    shingles: bool = False
    """List the shared shingles with each hit."""

    def __post_init__(self) -> None:
        if not self.ngrams or not all(1 <= size <= LONGEST for size in self.ngrams):
            raise InputError(f"n-gram lengths must be from 1 to {LONGEST}", "For example: 1-3, or 2,4.")
        for value, choices in ((self.weight, get_args(Weight)), (self.normalise, get_args(Normaliser))):
            if value not in choices:
                raise InputError(f'"{value}" is no setting of overlap', f"Choose from {', '.join(choices)}.")

    def query(self, backend: Backend, document: Document) -> OverlapQuery:
        idf = self.weight in ("idf", "both")
        if idf and len(backend.documents.chapter_ids()) < 2:
            raise InputError(
                "IDF weights need at least two chapters", "Add more chapters, or use --weight length."
            )
        factors = {size: size**2 if self.weight in ("length", "both") else 1 for size in self.ngrams}
        keys = shingles.keys_of(document, factors)
        weights = {
            size: factor
            * (backend.index.chapter_shingles(size).idf(keys[size]) if idf else np.ones(len(keys[size])))
            for size, factor in factors.items()
        }
        return OverlapQuery(document, keys, weights, factors, idf, self.normalise)

    def with_chapters(self, backend: Backend, document: Document) -> Doubles:
        return backend.index.chapter_overlaps(self.query(backend, document))

    def between(self, backend: Backend, document: Document, query: Document) -> float:
        ours, theirs = self.query(backend, query), self.query(backend, document)
        shared = sum(
            weights[np.isin(ours.keys[size], theirs.keys[size])].sum()
            for size, weights in ours.weights.items()
        )
        return float(coefficient(np.array([shared]), np.array([theirs.total]), ours)[0])

    def spelled(self, document: Document) -> list[str]:
        """The document's shingles, longest first."""
        sizes = sorted(set(self.ngrams), reverse=True)
        return [shingle for size in sizes for shingle in shingles.spelled(document, size).values()]

    def shared(self, query: Document, others: Iterable[Document]) -> list[tuple[str, ...]]:
        own = set(self.spelled(query))
        return [tuple(shingle for shingle in self.spelled(other) if shingle in own) for other in others]
