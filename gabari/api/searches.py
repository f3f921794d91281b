"""Searching, aligning and evaluating."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from gabari.api.arguments import EVERYTHING, Chapters, ScoreName, as_chapters, as_settings
from gabari.api.holdings import Holdings
from gabari.defaults import TOP
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Document, Fragment
from searcher.overlap import Overlap
from searcher.results import Alignment, Hit, Match, Queue
from searcher.review import reviewed_search
from searcher.search.scoring import Score

if TYPE_CHECKING:
    from searcher.evaluation import Evaluation, Test


class Searches(Holdings):
    def sweep(
        self,
        chapter: str | Chapter,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
        new: bool = False,
    ) -> Queue[Hit]:
        """The fragments that most likely copy a chapter.

        Known and decided ones are hidden. With `new`, so are those of the top that an export has held.
        """
        (queue,) = self.sweep_many(
            [chapter], score=score, top=top, only=only, include_hidden=include_hidden, new=new
        )
        return queue

    def sweep_many(
        self,
        chapters: Chapters,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
        new: bool = False,
        progress: Progress = silent,
    ) -> list[Queue[Hit]]:
        """A queue for each chapter, on all cores."""
        settings = as_settings(score, top, only, include_hidden, new)
        with self.reading() as corpus:
            return [
                swept.queue
                for swept in reviewed_search.sweep(corpus, as_chapters(chapters), settings, progress)
            ]

    def identify(
        self,
        fragment: str | Fragment,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
    ) -> Queue[Hit]:
        """The chapters that a fragment most likely copies. It need not be in the workspace."""
        with self.reading() as corpus:
            document = corpus.fragment(fragment) if isinstance(fragment, str) else fragment
            return reviewed_search.identify(corpus, document, as_settings(score, top, only))

    def similar(
        self,
        document: str | Document,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
    ) -> Queue[Match]:
        """The fragments most like a fragment, or the chapters most like a chapter."""
        with self.reading() as corpus:
            query = corpus.document(document) if isinstance(document, str) else document
            return reviewed_search.similar(corpus, query, as_settings(score, top, only, include_hidden))

    def align(self, fragment: str | Fragment, chapter: str | Document) -> Alignment:
        """A fragment beside a chapter's manuscripts, sign by sign."""
        with self.reading() as corpus:
            return reviewed_search.align(
                corpus,
                corpus.fragment(fragment) if isinstance(fragment, str) else fragment,
                corpus.document(chapter, "chapter") if isinstance(chapter, str) else chapter,
            )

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
