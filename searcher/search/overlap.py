"""`--score overlap`: the weighted overlap coefficient of Simonjetz et al. 2024."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal, get_args

import numpy as np

from indexer.arrays.ragged import Doubles, Flags
from indexer.backends.base import Backend, best_of, coefficient
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.index import shingles
from indexer.index.shingles import LONGEST, USUAL_SIZES, Normaliser, OverlapQuery
from indexer.text.documents import Chapter, Document, Fragment
from searcher.corpus import Corpus
from searcher.results import Alignment, Hit, Queue, Search, ranked, reading_flags
from searcher.search import identifying, sweeping
from searcher.search.score import Cutoff, Score, Spare, Swept

Weight = Literal["none", "length", "idf", "both"]


@dataclass(frozen=True, kw_only=True)
class Overlap(Score):
    name: ClassVar[str] = "overlap"
    in_bits: ClassVar[bool] = False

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

    def describe(self) -> str:
        lengths = ", ".join(map(str, self.ngrams))
        return f"overlap score (n-grams {lengths}; weight {self.weight}; normalised by {self.normalise})"

    # The coefficient

    def query(self, backend: Backend, document: Document) -> OverlapQuery:
        """The document's shingles with their weights."""
        idf = self.weight in ("idf", "both")
        if idf and len(backend.documents.chapter_ids()) < 2:
            hint = Hint(
                "Add more chapters, or weigh by length.",
                terminal="Add more chapters, or use --weight length.",
                python='Add more chapters, or use Overlap(weight="length").',
            )
            raise InputError("IDF weights need at least two chapters", hint)
        factors = {size: size**2 if self.weight in ("length", "both") else 1 for size in self.ngrams}
        keys = shingles.keys_of(document, factors)
        weights = {}
        for size, factor in factors.items():
            rarity = backend.index.chapter_shingles(size).idf(keys[size]) if idf else np.ones(len(keys[size]))
            weights[size] = factor * rarity
        return OverlapQuery(document, keys, weights, factors, idf, self.normalise)

    def with_chapters(self, backend: Backend, document: Document) -> Doubles:
        """The document's overlap with each stored chapter."""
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
        """The shingles that each of the others shares with the query."""
        own = set(self.spelled(query))
        return [tuple(shingle for shingle in self.spelled(other) if shingle in own) for other in others]

    # The searches

    def sweep(
        self, corpus: Corpus, chapters: Iterable[Chapter], among: Flags, cutoff: Cutoff, spare: Spare
    ) -> Iterator[Swept]:
        stored = corpus.backend.index.fragment_ordinals()
        for chapter in chapters:
            top = (cutoff.top or len(among)) + sum(id in stored for id in spare(chapter))
            queue = Queue(chapter.id, chapter.name, self._best_fragments(corpus, chapter, among, top))
            yield Swept(chapter, queue, partial(_alignments, corpus, chapter))

    def identify(
        self, corpus: Corpus, fragment: Fragment, among: Flags, top: int, unstored: Sequence[Chapter]
    ) -> list[Hit]:
        corpus.backend.check_private(fragment)
        flags = reading_flags(fragment.machine_read)
        hits = [
            Hit(found.match, fragment.id, found.rank, found.score, flags=flags, shingles=found.shingles)
            for found in self._best_chapters(corpus, fragment, among, top)
        ]
        others = [self._hit(corpus, fragment, chapter, query=fragment) for chapter in unstored]
        others = [hit for hit in others if hit.score > 0]
        return ranked(hits + others)[:top] if others else hits

    def similar_fragments(
        self, corpus: Corpus, query: Fragment, among: Flags, cutoff: Cutoff, spare: int
    ) -> list[Hit]:
        return self._best_fragments(corpus, query, among, (cutoff.top or len(among)) + spare)

    def similar_chapters(self, corpus: Corpus, query: Chapter, among: Flags, top: int) -> list[Hit]:
        return self._best_chapters(corpus, query, among, top)

    def align(self, corpus: Corpus, fragment: Fragment, chapter: Chapter) -> Alignment:
        hit = self._hit(corpus, fragment, chapter, query=chapter)
        return replace(identifying.align(corpus, fragment, chapter), hit=hit)

    def _hit(self, corpus: Corpus, fragment: Fragment, chapter: Chapter, query: Document) -> Hit:
        """The row of one pair. `query` is whichever of the two was asked for."""
        other = chapter if query is fragment else fragment
        return Hit(
            chapter.id,
            fragment.id,
            rank=1,
            score=self.between(corpus.backend, other, query),
            flags=reading_flags(fragment.machine_read),
            shingles=self.shared(query, [other])[0] if self.shingles else None,
        )

    def _best_fragments(self, corpus: Corpus, query: Document, among: Flags, top: int) -> list[Hit]:
        backend = corpus.backend
        best = backend.index.top_overlap(self.query(backend, query), among, top)
        ids, machine_read = backend.index.fragment_ids(), backend.index.catalogue().machine_read
        search = Search.SIMILAR if isinstance(query, Fragment) else Search.SWEEP
        query_machine_read = isinstance(query, Fragment) and query.machine_read
        hits: list[Hit] = []
        for ordinal, value in zip(best.ordinals.tolist(), best.scores.tolist(), strict=True):
            flags = reading_flags(machine_read[ordinal], query_machine_read)
            hits.append(Hit(query.id, ids[ordinal], len(hits) + 1, value, flags=flags, search=search))
        if self.shingles:
            self._add_shingles(hits, query, backend.documents.fragments(hit.match for hit in hits))
        return hits

    def _best_chapters(self, corpus: Corpus, query: Document, among: Flags, top: int) -> list[Hit]:
        backend = corpus.backend
        best = best_of(self.with_chapters(backend, query), among, top)
        ids = backend.documents.chapter_ids()
        hits: list[Hit] = []
        for ordinal, value in zip(best.ordinals.tolist(), best.scores.tolist(), strict=True):
            hits.append(Hit(query.id, ids[ordinal], len(hits) + 1, value, search=Search.SIMILAR))
        if self.shingles:
            self._add_shingles(hits, query, backend.documents.chapters(hit.match for hit in hits))
        return hits

    def _add_shingles(self, hits: list[Hit], query: Document, matches: Iterable[Document]) -> None:
        for hit, shared in zip(hits, self.shared(query, matches), strict=True):
            hit.shingles = shared


def _alignments(corpus: Corpus, chapter: Chapter, hits: list[Hit]) -> list[Alignment]:
    """Overlap has no alignment of its own, so its hits are shown with those of the evidence score."""
    if not hits:
        return []
    aligned = sweeping.align_stored(corpus, chapter, [hit.match for hit in hits])
    by_id = {found.fragment.id: found for found in aligned}
    return [replace(by_id[hit.match], hit=hit) for hit in hits]
