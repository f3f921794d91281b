"""The sweep test: where does a broken manuscript land among the real fragments?"""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from indexer.core.progress import Progress
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.evaluation.damage import DAMAGES, legible, written
from searcher.evaluation.holdout import Part, Taken, hold_out, scratch
from searcher.search.evidence import Evidence
from searcher.search.overlap import Overlap
from searcher.search.score import Score
from searcher.search.searches import sweep
from searcher.search.settings import Settings

PLANTS = 200
TOP = 500
LEAST_SIGNS, ATTEMPTS = 6, 50
HOST_LINES = 12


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


def hosts_among(fragments: Sequence[Fragment], random: Random) -> tuple[list[Fragment], list[Fragment]]:
    """Some longer tablets to put excerpts into, and the other fragments."""
    long = [fragment for fragment in fragments if fragment.signs.count("\n") + 1 >= HOST_LINES]
    hosts = {host.id: host for host in random.sample(long, min(PLANTS, len(long) // 2))}
    return list(hosts.values()), [fragment for fragment in fragments if fragment.id not in hosts]


def planted(
    taken: Sequence[Taken], kind: str, hosts: Sequence[Fragment], random: Random
) -> Iterator[tuple[Fragment, str]]:
    """A plant of one kind from each manuscript that leaves enough signs, and its chapter."""
    for n, (chapter, lines) in enumerate(taken if hosts or kind != "excerpt" else ()):
        attempts = (DAMAGES[kind](lines, random) for _ in range(ATTEMPTS))
        if rest := next((attempt for attempt in attempts if legible(attempt) >= LEAST_SIGNS), None):
            around = hosts[n % len(hosts)].signs.split("\n") if kind == "excerpt" else []
            around.insert(random.randint(0, len(around)) if around else 0, written(rest))
            yield Fragment(id=f"Plant.{kind}.{n}", signs="\n".join(around)), chapter


def recall(corpus: Corpus, homes: dict[str, dict[str, str]], score: Score) -> Iterator[Recall]:
    """`homes` has, for each kind, the chapter of each of the corpus's plants."""
    home = {plant: chapter for own in homes.values() for plant, chapter in own.items()}
    ranks, strong, others = dict.fromkeys(home, TOP), set(), []
    for swept in sweep(
        corpus,
        corpus.backend.documents.chapters(dict.fromkeys(home.values())),
        Settings(score=score, top=TOP),
    ):
        real = 0
        for hit in swept.queue:
            if hit.fragment not in home:
                real += 1
            elif home[hit.fragment] == hit.chapter:
                ranks[hit.fragment] = real + 1
                strong |= {hit.fragment} if hit.confidence == "strong" else set()
        others.append(sum(hit.confidence == "strong" for hit in swept.queue if hit.fragment not in home))
    for kind, own in homes.items():
        at_10, at_50 = (round(sum(ranks[plant] <= k for plant in own) / len(own), 4) for k in (10, 50))
        figures = len(own), at_10, at_50, statistics.median(ranks[plant] for plant in own)
        if not score.in_bits:
            yield Recall(kind, score.name, *figures, None, None)
        else:
            marked = round(len(strong & set(own)) / len(own), 4), round(statistics.mean(others), 2)
            yield Recall(kind, score.name, *figures, *marked)


def planted_test(
    chapters: Sequence[Chapter], fragments: Sequence[Fragment], seed: int, part: Part, progress: Progress
) -> list[Recall]:
    random = Random(seed)
    rest, taken = hold_out(chapters, PLANTS, random, part)
    (hosts, others), results = hosts_among(fragments, Random(seed)), []
    # One kind at a time, or a manuscript's whole would teach the background its chips.
    for done, kind in enumerate(DAMAGES):
        progress("The sweep test", done, len(DAMAGES))
        if plants := list(planted(taken, kind, hosts, random)):
            home = {plant.id: chapter for plant, chapter in plants}
            real = others if kind == "excerpt" else fragments
            with scratch([*rest, *real, *(plant for plant, _ in plants)]) as corpus:
                results += [
                    *recall(corpus, {kind: home}, Overlap()),
                    *recall(corpus, {kind: home}, Evidence()),
                ]
    progress("The sweep test", len(DAMAGES), len(DAMAGES))
    return results
