"""The sweep test: where does a broken manuscript land among the real fragments?"""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from indexer.catalogue import Filter
from indexer.documents import Chapter, Fragment
from indexer.progress import Progress
from searcher.corpus import Corpus
from searcher.evaluation.damage import DAMAGES, Damage, legible, written
from searcher.evaluation.trial import Taken, hold_out, scratch
from searcher.evidence import Evidence
from searcher.overlap import Overlap
from searcher.sweeping import Score, sweep

PLANTS = 200
TOP = 500
LEAST_SIGNS, ATTEMPTS = 6, 50


@dataclass(frozen=True)
class Recall:
    """A plant's rank counts only the real fragments above it."""

    kind: str
    score: str
    plants: int
    at_10: float
    at_50: float
    median_rank: float
    """TOP stands for any rank beyond."""
    strong: float | None
    """The share of the plants that are marked so."""
    other_strong: float | None
    """How many real fragments are, in an average queue."""


def _plants(taken: Sequence[Taken], damage: Damage, random: Random) -> Iterator[tuple[Fragment, str]]:
    for n, (chapter, lines) in enumerate(taken):
        attempts = (damage(lines, random) for _ in range(ATTEMPTS))
        if rest := next((attempt for attempt in attempts if legible(attempt) >= LEAST_SIGNS), None):
            yield Fragment(id=f"Plant.{n}", signs=written(rest)), chapter


def _recall(corpus: Corpus, home: dict[str, str], kind: str, score: Score) -> Recall:
    chapters = corpus.backend.chapters(dict.fromkeys(home.values()))
    ranks, strong, others = dict.fromkeys(home, TOP), 0, []
    for swept in sweep(corpus, chapters, score, Filter(), TOP):
        real = 0
        for hit in swept.queue:
            if hit.fragment not in home:
                real += 1
            elif home[hit.fragment] == hit.chapter:
                ranks[hit.fragment] = real + 1
                strong += hit.confidence == "strong"
        others.append(sum(hit.confidence == "strong" for hit in swept.queue if hit.fragment not in home))
    at_10, at_50 = (round(sum(rank <= k for rank in ranks.values()) / len(ranks), 4) for k in (10, 50))
    figures = len(ranks), at_10, at_50, statistics.median(ranks.values())
    if isinstance(score, Overlap):
        return Recall(kind, "overlap", *figures, None, None)
    return Recall(
        kind, "evidence", *figures, round(strong / len(ranks), 4), round(statistics.mean(others), 2)
    )


def planted_test(
    chapters: Sequence[Chapter], fragments: Sequence[Fragment], seed: int, progress: Progress
) -> list[Recall]:
    random = Random(seed)
    rest, taken = hold_out(chapters, PLANTS, random)
    results = []
    # One kind at a time, or a manuscript's whole would teach the background its chips.
    for done, (kind, damage) in enumerate(DAMAGES.items()):
        progress("The sweep test", done, len(DAMAGES))
        if plants := list(_plants(taken, damage, random)):
            home = {plant.id: chapter for plant, chapter in plants}
            with scratch([*rest, *fragments, *(plant for plant, _ in plants)]) as corpus:
                results += [_recall(corpus, home, kind, score) for score in (Overlap(), Evidence())]
    progress("The sweep test", len(DAMAGES), len(DAMAGES))
    return results
