"""The test of Simonjetz et al. 2024: which chapter does a broken manuscript come from?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import get_args

import numpy as np

from indexer.arrays.ragged import Doubles
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter
from indexer.index.shingles import LONGEST
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.evaluation.baselines import Baselines
from searcher.evaluation.damage import legible, piece, written
from searcher.evaluation.holdout import Part, hold_out, scratch
from searcher.search.evidence import Evidence
from searcher.search.overlap import Overlap, Weight
from searcher.search.searches import identify

MANUSCRIPTS, BREAKS = 100, 10
DEEPEST = 3

Method = Callable[[Fragment], Doubles]


@dataclass(frozen=True)
class Precision:
    """The share of the pieces whose own chapter is first, among two and among three. Ties go by id."""

    method: str
    pieces: int
    at_1: float
    at_2: float
    at_3: float


def _methods(corpus: Corpus, chapters: Sequence[Chapter]) -> Iterator[tuple[str, Method]]:
    baselines, ids = Baselines(chapters), [chapter.id for chapter in chapters]
    yield "Jaccard", baselines.jaccard
    yield "longest common substring", baselines.longest_common_substring
    yield "Needleman-Wunsch", baselines.needleman_wunsch
    for weight in get_args(Weight):
        for longest in range(1, LONGEST + 1):
            score = Overlap(ngrams=range(1, longest + 1), weight=weight)
            yield f"overlap, n = 1-{longest}, weight {weight}", partial(score.with_chapters, corpus.backend)

    def evidence(fragment: Fragment) -> Doubles:
        bits = {hit.chapter: hit.score for hit in identify(corpus, fragment, Evidence(), Filter(), DEEPEST)}
        return np.array([bits.get(id, -np.inf) for id in ids])

    yield "evidence", evidence


def paper_test(
    chapters: Sequence[Chapter], fragments: Sequence[Fragment], seed: int, part: Part, progress: Progress
) -> list[Precision]:
    """`chapters` are in the order of their ids. `fragments` teach the evidence score its background."""
    random = Random(seed)
    rest, taken = hold_out(chapters, MANUSCRIPTS, random, part)
    broken = [(one.chapter, piece(one.lines, random)) for one in taken for _ in range(BREAKS)]
    ordinal = {chapter.id: n for n, chapter in enumerate(rest)}
    pieces = [(ordinal[id], Fragment(id="", signs=written(lines))) for id, lines in broken if legible(lines)]
    results: list[Precision] = []
    with scratch([*rest, *fragments]) as corpus:
        methods = list(_methods(corpus, rest))
        for name, method in methods:
            ranks = []
            for own, fragment in pieces:
                scores = method(fragment)
                ahead = (scores > scores[own]).sum() + (scores[:own] == scores[own]).sum()
                ranks.append(ahead if scores[own] > -np.inf else DEEPEST)
                progress(
                    "The paper's test", len(results) * len(pieces) + len(ranks), len(methods) * len(pieces)
                )
            shares = (round(float(np.mean(np.less(ranks, k + 1))), 4) for k in range(DEEPEST))
            results.append(Precision(name, len(pieces), *shares))
    return results
