"""`--score evidence`: in bits, how much likelier one text is as a copy of the other than as any text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from indexer.arrays.ragged import Flags
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.results import Alignment, Hit
from searcher.search import duplicates, identifying, similarity, sweeping
from searcher.search.score import Cutoff, Score, Spare, Swept


@dataclass(frozen=True, kw_only=True)
class Evidence(Score):
    name: ClassVar[str] = "evidence"
    in_bits: ClassVar[bool] = True

    exhaustive: bool = False
    """Align every fragment that shares a bigram, not only the prefilter's best."""

    def describe(self) -> str:
        return "evidence score, exhaustive" if self.exhaustive else "evidence score"

    def sweep(
        self, corpus: Corpus, chapters: Iterable[Chapter], among: Flags, cutoff: Cutoff, spare: Spare
    ) -> Iterator[Swept]:
        return sweeping.sweep(corpus, chapters, among, cutoff, spare, exhaustive=self.exhaustive)

    def identify(
        self, corpus: Corpus, fragment: Fragment, among: Flags, top: int, unstored: Sequence[Chapter]
    ) -> list[Hit]:
        return identifying.best_chapters(corpus, fragment, among, top, unstored)

    def similar_fragments(
        self, corpus: Corpus, query: Fragment, among: Flags, cutoff: Cutoff, spare: int
    ) -> list[Hit]:
        at_least = len(among) if self.exhaustive else cutoff.top or 0
        pairs = duplicates.duplicates(corpus, query, among, at_least)
        # One more tells how good the best unlisted one is.
        count = int(np.count_nonzero(pairs.bits >= cutoff.least)) + 1
        if cutoff.top:
            count = min(count, cutoff.top + spare)
        return duplicates.best_hits(corpus, query, pairs, count)

    def similar_chapters(self, corpus: Corpus, query: Chapter, among: Flags, top: int) -> list[Hit]:
        return similarity.by_best_manuscript(corpus, query, among)[:top]

    def align(self, corpus: Corpus, fragment: Fragment, chapter: Chapter) -> Alignment:
        return identifying.align(corpus, fragment, chapter)
