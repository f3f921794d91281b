"""Searching, aligning and evaluating."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from gabari.api.arguments import EVERYTHING, Chapters, as_chapters
from gabari.api.holdings import Holdings
from gabari.defaults import TOP
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Document, Fragment
from searcher.overlap import Overlap
from searcher.results import Alignment, Hit, Match, Queue, Queues
from searcher.review import reviewed_search
from searcher.search.settings import Options, Score, ScoreName, Settings

if TYPE_CHECKING:
    from searcher.evaluation import Evaluation, Test


class Searches(Holdings):
    def sweep(self, chapter: str | Chapter, **options: Unpack[Options]) -> Queue[Hit]:
        """The fragments that most likely copy a chapter: by default, every strong and possible hit.

        Known and decided ones are hidden. With `new`, so are those that an export has held.
        """
        return self.sweep_many([chapter], **options)[0]

    def sweep_many(
        self, chapters: Chapters, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queues:
        """A queue for each chapter, on all cores."""
        settings = Settings.of(**options)
        with self.reading() as corpus:
            every = reviewed_search.sweep(corpus, as_chapters(chapters), settings, progress)
            return Queues(swept.queue for swept in every)

    def identify(
        self,
        fragment: str | Fragment,
        *,
        score: Score | ScoreName = "evidence",
        top: int | None = TOP,
        min_bits: float | None = None,
        only: Filter = EVERYTHING,
    ) -> Queue[Hit]:
        """The chapters that a fragment most likely copies. It need not be in the workspace."""
        settings = Settings.of(score=score, top=top, min_bits=min_bits, only=only)
        with self.reading() as corpus:
            document = corpus.fragment(fragment) if isinstance(fragment, str) else fragment
            return reviewed_search.identify(corpus, document, settings)

    def similar(
        self,
        document: str | Document,
        *,
        score: Score | ScoreName = "evidence",
        top: int | None = TOP,
        min_bits: float | None = None,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
    ) -> Queue[Match]:
        """The fragments most like a fragment, or the chapters most like a chapter."""
        settings = Settings.of(
            score=score, top=top, min_bits=min_bits, only=only, include_hidden=include_hidden
        )
        with self.reading() as corpus:
            query = corpus.document(document) if isinstance(document, str) else document
            return reviewed_search.similar(corpus, query, settings)

    def align(self, fragment: str | Fragment, chapter: str | Document) -> Alignment:
        """A fragment beside a chapter's manuscripts, sign by sign."""
        with self.reading() as corpus:
            found = reviewed_search.align(
                corpus,
                corpus.fragment(fragment) if isinstance(fragment, str) else fragment,
                corpus.document(chapter, "chapter") if isinstance(chapter, str) else chapter,
            )
            return replace(found, signs=corpus.signs())

    def overlap(self, document: Document, query: Document, score: Overlap) -> float:
        """The paper's score of any two documents."""
        with self.reading() as corpus:
            return score.between(corpus.backend, document, reviewed_search.beside(corpus, document, query))

    def evaluate(
        self, *, tests: "Collection[Test]" = ("paper", "sweep"), seed: int = 1, progress: Progress = silent
    ) -> "Evaluation":
        """How well each score finds this workspace's own manuscripts, once they are broken."""
        from searcher.evaluation import evaluate

        return evaluate(self.embedded, tests, seed, progress)
