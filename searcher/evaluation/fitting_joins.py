"""Refitting the joins' numbers: `python -m searcher.evaluation.fitting_joins WORKSPACE`, or `make fit`.

They are fitted by maximum likelihood on the recorded joins and the broken tablets of the tuning part. The
held-out part shows whether that has helped. Nothing is changed: the numbers are printed, to be put into
`indexer/core/parameters.py`.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from indexer.arrays.ragged import Doubles, Flags, Ints, offsets, owners
from indexer.backends.embedded import Embedded
from indexer.core.parameters import TUNED, JoinSeams, JoinWeights
from indexer.core.progress import silent
from indexer.store.database import Database
from searcher.corpus import Corpus
from searcher.evaluation import unassigned
from searcher.evaluation.damage import SIDE_BY_SIDE
from searcher.evaluation.holdout import Part
from searcher.evaluation.joins import TOP, JoinQuery, JoinTrial, broken_trial, recorded_trial
from searcher.evidence.score import STRONG, least_bits
from searcher.joins.score import Features, JoinEvidence, compared_with_all, scored, with_seams
from searcher.joins.survey import Survey

TUNING_SEEDS, HELD_OUT_SEEDS = (101, 102), (103,)
BEST, RANDOM = 100, 100
"""Each piece is compared with so many of its best wrong pieces, and so many that stand for all the rest."""
HOPELESS = 1e-4
"""A right piece is taken to have at least this chance, since many pairs have nothing in common."""
RIDGE = 1e-4
TRUST = 0.8
"""The share of the strong rows that should be right."""
SEAM_STEPS = 6


class Sample(NamedTuple):
    """A case's mates, and some wrong pieces."""

    survey: Survey
    case: JoinQuery
    others: Ints
    stands_for: Doubles
    """How many wrong pieces each one stands for; 0 for a mate."""
    without_seams: JoinEvidence

    def comparison(self, tuned: JoinSeams) -> JoinEvidence:
        return with_seams(self.survey, self.case.piece, self.others, self.without_seams, tuned)[0]


class Samples(NamedTuple):
    """Some samples, end to end."""

    comparison: JoinEvidence
    stands_for: Doubles
    start: Ints
    kinds: list[str]
    """Each sample's."""
    strong_from: float

    def is_mate(self) -> Flags:
        return np.logical_not(self.stands_for)


def samples_of(trial: JoinTrial, random: Random) -> Iterator[Sample]:
    survey, cases = trial
    legible = survey.pieces.described.legible > 0
    for case in cases:
        ranked = scored(survey, case.piece, legible, BEST).others
        best = ranked[~np.isin(ranked, case.mates)][:BEST]
        rest = np.setdiff1d(np.flatnonzero(legible), [case.piece, *case.mates, *best]).tolist()
        drawn = random.sample(rest, min(RANDOM, len(rest)))
        others = np.array([*case.mates, *best, *drawn], np.int32)
        each = [0, 1, len(rest) / max(len(drawn), 1)]
        stands_for = np.repeat(each, [len(case.mates), len(best), len(drawn)])
        every = compared_with_all(survey, case.piece, survey.layout.meetings(case.piece))
        yield Sample(survey, case, others, stands_for, every.take(others))


def table_of(samples: Sequence[Sample], tuned: JoinSeams) -> Samples:
    features, *rest = zip(*(sample.comparison(tuned) for sample in samples), strict=True)
    joined = Features._make(map(np.concatenate, zip(*features, strict=True)))
    return Samples(
        JoinEvidence._make([joined, *map(np.concatenate, rest)]),
        np.concatenate([sample.stands_for for sample in samples]),
        offsets(np.array([len(sample.others) for sample in samples])),
        [sample.case.kind for sample in samples],
        least_bits(STRONG, len(samples[0].survey.ids)),
    )


def loss(table: Samples, weights: JoinWeights) -> float:
    """The mean surprise at a mate among its wrong pieces. Each kind of case counts the same."""
    odds, sample = np.exp2(table.comparison.bits(weights).clip(-200, 200)), owners(table.start)
    mates, wrong = table.is_mate(), np.bincount(sample, odds * table.stands_for)
    chance = odds[mates] / (odds[mates] + wrong[sample[mates]])
    kinds = [table.kinds[n] for n in sample[mates]]
    sizes = Counter(kinds)
    return float(np.average(-np.log2(chance + HOPELESS), weights=[1 / sizes[kind] for kind in kinds]))


def _minimum(function: Callable[[Doubles], float], start: Sequence[float], **options: float) -> Doubles:
    found: Doubles = minimize(function, np.array(start), method="L-BFGS-B", options=options).x
    return found


def _rounded(values: Doubles) -> list[float]:
    return [float(f"{value:.3g}") for value in values]


def fitted_weights(table: Samples, present: JoinWeights) -> JoinWeights:
    """The search starts from weights that know nothing, so the present ones leave no trace but the offset."""
    names = [name for name in JoinWeights._fields if name != "offset"]

    def weights(values: Sequence[float] | Doubles) -> JoinWeights:
        return present._replace(**dict(zip(names, values, strict=True)))

    def penalised(values: Doubles) -> float:
        return loss(table, weights(values)) + RIDGE * float(values @ values)

    fitted = weights(_rounded(_minimum(penalised, [0.5] * len(names))))
    return fitted._replace(offset=_calibrated_offset(table, fitted))


def _calibrated_offset(table: Samples, weights: JoinWeights) -> float:
    """The highest at which enough of the strong rows are right."""
    bits = table.comparison.bits(weights)
    order = np.argsort(-bits)
    right, wrong = np.cumsum(table.is_mate()[order]), np.cumsum(table.stands_for[order])
    trusted = np.flatnonzero(right >= TRUST * (right + wrong))
    lowest = bits[order[trusted.max(initial=0)]]
    return round(float(weights.offset + table.strong_from - lowest), 1)


def fitted_seams(samples: Sequence[Sample], present: JoinSeams, weights: JoinWeights) -> JoinSeams:
    """Each try finds all seams anew, so this takes only a few steps from the present numbers."""
    names = [name for name, value in present._asdict().items() if isinstance(value, float)]
    start = np.array([getattr(present, name) for name in names])

    def seams(logarithms: Doubles) -> JoinSeams:
        values = _rounded(np.minimum(start * np.exp(logarithms), 1))
        changed: dict[str, Any] = dict(zip(names, values, strict=True))
        return present._replace(**changed)

    def of_seams(logarithms: Doubles) -> float:
        return loss(table_of(samples, seams(logarithms)), weights)

    return seams(_minimum(of_seams, [0.0] * len(names), eps=0.1, maxfun=SEAM_STEPS * len(names)))


def figures(table: Samples, weights: JoinWeights) -> Iterator[str]:
    bits, sample, mates = table.comparison.bits(weights), owners(table.start), table.is_mate()
    for kind in dict.fromkeys(table.kinds):
        own = np.array(table.kinds)[sample] == kind
        above = []
        for mate in np.flatnonzero(own & mates):
            rows = slice(*table.start[sample[mate] : sample[mate] + 2])
            above.append(table.stands_for[rows] @ (bits[rows] >= bits[mate]))
        strong = bits >= table.strong_from
        other_strong = table.stands_for[own & strong].sum() / table.kinds.count(kind)
        yield (
            f"  {kind:12} {len(above) // 2:4} pairs  R@{TOP} {np.mean(np.less(above, TOP)):.3f}"
            f"  strong {strong[own & mates].mean():.3f}  other strong {other_strong:.3f}"
        )


@contextmanager
def samples_in(corpus: Corpus, part: Part, seeds: Sequence[int]) -> Iterator[list[Sample]]:
    """The part's recorded joins, and its tablets as each seed breaks them."""
    documents, random = corpus.backend.documents, Random(seeds[0])
    chapters = list(documents.chapters(documents.chapter_ids()))
    fragments = unassigned(corpus.backend, chapters)
    with ExitStack() as scratches:
        trials = [recorded_trial(corpus, part, random, silent)]
        for seed in seeds:
            trials.append(
                scratches.enter_context(broken_trial(chapters, fragments, part, Random(seed), silent))
            )
        yield [sample for trial in trials if trial for sample in samples_of(trial, random)]


def refit(folder: Path) -> Iterator[str]:
    """The report, line by line."""
    present = TUNED.join_seams, TUNED.join_weights
    with closing(Database(folder)) as record, (backend := Embedded(record)).snapshot():
        with samples_in(Corpus(backend), "tuning", TUNING_SEEDS) as samples:
            seams = fitted_seams([one for one in samples if one.case.kind == SIDE_BY_SIDE], *present)
            yield repr(seams)
            weights = fitted_weights(table_of(samples, seams), TUNED.join_weights)
            yield repr(weights)
        with samples_in(Corpus(backend), "held-out", HELD_OUT_SEEDS) as samples:
            for title, (own_seams, own_weights) in (("present", present), ("refitted", (seams, weights))):
                yield f"Held-out tablets, with the {title} numbers:"
                yield from figures(table_of(samples, own_seams), own_weights)


if __name__ == "__main__":
    for line in refit(Path(sys.argv[1])):
        print(line, flush=True)
