"""Refitting the score's numbers on plants: `python -m searcher.evaluation.fitting WORKSPACE`, or `make fit`.

They are fitted on two thirds of the chapters. The other third, with plants of other seeds, shows whether
that has helped. Nothing is changed: the numbers are printed, to be put into `indexer/core/parameters.py`.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from indexer.arrays.lattice import flatten
from indexer.arrays.ragged import Doubles, Flags, Ints
from indexer.backends.embedded import Embedded
from indexer.background.weighted_fragments import WeightedFragments, weigh_fragments
from indexer.core.parameters import FITTED, TUNED, Parameters
from indexer.store.database import Database
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.evaluation import unassigned
from searcher.evaluation.damage import DAMAGES
from searcher.evaluation.holdout import hold_out, scratch
from searcher.evaluation.planted import PLANTS, hosts_among, planted
from searcher.evidence.chapter_index import ChapterIndex, QueryProfile, chapter_index
from searcher.evidence.score import STRONG, ScoringBatch, all_bits, best_pairs
from searcher.search.sweeping import candidates

FITTING_SEEDS, HELD_OUT_SEEDS = (101, 102), (103, 104, 105)
REAL, OTHER_CHAPTERS = 40, 3
"""How many of a queue's real fragments, and of a plant's wrong chapters, are scored anew at each step."""
STEPS, LEAST_GAIN = (0.3, 0.15), 1e-3
ALARM = 0.05
"""What a strong real fragment in the average queue costs, as a part of the plants."""


class Trial(NamedTuple):
    """The pairs that decide the figures: each queue's best real fragments, and each plant's best chapters."""

    real: ScoringBatch
    plants: ScoringBatch
    home: Ints
    kind: Ints
    """By plant: its chapter, and its place among DAMAGES."""


class Outcome(NamedTuple):
    """By plant: its kind, its bits, and how many real fragments and wrong chapters stand above it."""

    kind: Ints
    bits: Doubles
    fragments: Doubles
    chapters: Doubles
    alarms: Doubles
    """By queue: its strong real fragments."""


def _batch(
    corpus: Corpus, index: ChapterIndex, texts: WeightedFragments, text: Any, chapter: Any
) -> ScoringBatch:
    text, chapter = (np.array(column, np.int32) for column in np.broadcast_arrays(text, chapter))
    return ScoringBatch(texts, text, index, chapter, index, chapter, corpus.inputs.uncertainty())


def trial(
    corpus: Corpus, chapters: list[Chapter], hosts: list[Fragment], seed: int, chosen: Flags, rivals: int
) -> Trial:
    """Plants of all kinds from the chosen chapters, each with its best so many wrong chapters.

    They are not stored, and so teach one another nothing.
    """
    random, ids = Random(seed), [chapter.id for chapter in chapters]
    rest, taken = hold_out(chapters, 2 * PLANTS, random)
    taken = [one for one in taken if chosen[ids.index(one.chapter)]]
    made = [(n, *plant) for n, kind in enumerate(DAMAGES) for plant in planted(taken, kind, hosts, random)]
    home = np.array([ids.index(chapter) for _, _, chapter in made], np.int32)
    index, stored, every = chapter_index(rest), corpus.backend.index, np.arange(len(ids))
    plants = weigh_fragments(
        flatten(plant for _, plant, _ in made), stored.background(), np.zeros(len(made), bool)
    )
    rivalled = [
        {own, *best_pairs(_batch(corpus, index, plants, n, every), rivals + 1).pair.tolist()}
        for n, own in enumerate(home.tolist())
    ]
    among, queues = np.ones(len(stored.fragment_ids()), bool), []
    for n in np.unique(home).tolist():
        ordinals = candidates(corpus, QueryProfile(rest[n], index, n, n), among, REAL)
        best = best_pairs(_batch(corpus, index, *stored.weighted(ordinals), n), REAL).pair
        queues += [(ordinal, n) for ordinal in ordinals[best].tolist()]
    ordinals, queue = np.array(queues, np.int32).reshape(-1, 2).T
    pairs = np.array([(n, chapter) for n, own in enumerate(rivalled) for chapter in own]).reshape(-1, 2).T
    batches = _batch(corpus, index, *stored.weighted(ordinals), queue), _batch(corpus, index, plants, *pairs)
    return Trial(*batches, home, np.array([kind for kind, _, _ in made], np.int32))


def _bits(batch: ScoringBatch, tuned: Parameters) -> Doubles:
    return all_bits(batch._replace(tuned=tuned))[0]


def _above(gap: Doubles, blur: float) -> Doubles:
    """Whether a gap in bits is positive. With some blur, a small change of a number shows in it."""
    return 0.5 + 0.5 * np.tanh(gap / blur)


def outcome(trials: Sequence[Trial], tuned: Parameters, blur: float = 1e-9) -> Outcome:
    parts = []
    for real, plants, home, kind in trials:
        theirs, ours = _bits(real, tuned), _bits(plants, tuned)
        at_home = plants.own == home[plants.text]
        bits = ours[at_home]
        fragments = (_above(theirs - bits[:, None], blur) * (real.own == home[:, None])).sum(axis=1)
        chapters = np.bincount(plants.text, _above(ours - bits[plants.text], blur) * ~at_home)
        alarms = np.bincount(real.own, _above(theirs - STRONG, blur))[np.unique(real.own)]
        parts.append((kind, bits, fragments, chapters, alarms))
    return Outcome._make(map(np.concatenate, zip(*parts, strict=True)))


def merit(trials: Sequence[Trial], tuned: Parameters) -> float:
    """High if plants lead their queues, name their chapters and are strong, while few real fragments are."""
    found = outcome(trials, tuned, blur=2)
    placed = 10 / (10 + found.fragments) + 0.5 / (1 + found.chapters) + 0.5 * _above(found.bits - STRONG, 2)
    return float(placed.mean() - ALARM * found.alarms.mean())


def _moved(value: float, step: float) -> float:
    """A little more or less. It keeps its sign, and a chance stays below 1."""
    moved = value * math.exp(step)
    return float(f"{moved / (1 - value + moved) if 0 < value < 1 else moved:.3g}")


def _sound(tuned: Parameters) -> bool:
    """Whether the odds add up, the hint alone is never strong, and more bits never give a lower score."""
    odds = tuned.copying.line_for_line + tuned.copying.unbroken
    return odds < 1 and tuned.hint.gives <= min(STRONG, tuned.hint.fades_at)


def coordinate_search(
    merit_of: Callable[[Parameters], float],
    tuned: Parameters,
    numbers: Sequence[tuple[str, str]],
    steps: Sequence[float],
    least_gain: float,
) -> Iterator[tuple[str, Parameters]]:
    """Try each of the named numbers a step up and down. Yields each change that gains, with its result."""
    best = merit_of(tuned)
    for size in steps:
        for stage, name in numbers:
            own = getattr(tuned, stage)
            old = getattr(own, name)
            for step in (size, -size) if isinstance(old, float) else ():
                tried = tuned._replace(**{stage: own._replace(**{name: _moved(old, step)})})
                if _sound(tried) and (value := merit_of(tried)) > best + least_gain:
                    best, tuned = value, tried
                    yield f"{stage}.{name}: {old:g} -> {_moved(old, step):g}", tuned
                    break


def fit(trials: Sequence[Trial], tuned: Parameters) -> Iterator[tuple[str, Parameters]]:
    numbers = [(stage, name) for stage in FITTED for name in getattr(tuned, stage)._fields]
    return coordinate_search(partial(merit, trials), tuned, numbers, STEPS, LEAST_GAIN)


def figures(trials: Sequence[Trial], tuned: Parameters) -> Iterator[str]:
    found = outcome(trials, tuned)
    for n, kind in enumerate(DAMAGES):
        if (own := found.kind == n).any():
            shares = found.fragments < 10, found.chapters < 3, found.bits >= STRONG
            at_10, at_3, strong = (share[own].mean() for share in shares)
            yield f"  {kind:8} {own.sum():4} plants  R@10 {at_10:.3f}  P@3 {at_3:.3f}  strong {strong:.3f}"
    yield f"  strong real fragments in a queue: {found.alarms.mean():.2f}"


def refit(folder: Path) -> Iterator[str]:
    """The report, line by line."""
    with closing(Database(folder)) as record, (backend := Embedded(record)).snapshot():
        chapters = list(backend.documents.chapters(backend.documents.chapter_ids()))
        hosts, fragments = hosts_among(unassigned(backend, chapters), Random(0))
    held_out, tuned = np.arange(len(chapters)) % 3 == 2, TUNED
    with scratch(fragments) as corpus:
        for change, changed in fit(
            [trial(corpus, chapters, hosts, s, ~held_out, OTHER_CHAPTERS) for s in FITTING_SEEDS], TUNED
        ):
            tuned = changed
            yield change
        # Other numbers favour other wrong chapters, so the present best few would flatter any change.
        checks = [trial(corpus, chapters, hosts, seed, held_out, len(chapters)) for seed in HELD_OUT_SEEDS]
        for title, numbers in (("present", TUNED), ("refitted", tuned)):
            yield f"Held-out chapters, with the {title} numbers:"
            yield from figures(checks, numbers)


if __name__ == "__main__":
    for line in refit(Path(sys.argv[1])):
        print(line, flush=True)
