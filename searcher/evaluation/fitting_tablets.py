"""Fits the weights of restorations and readings to what editors wrote, and prints them for parameters.py.

    python -m searcher.evaluation.fitting_tablets WORKSPACE

A third of the workspace's transliterated fragments is asked, without its restorations and readings. The rest
only teach, so that they can be asked in a test.
"""

import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, LINE_END
from indexer.arrays.ragged import Doubles, Flags, Ints
from indexer.backends.embedded import Embedded
from indexer.core.parameters import TUNED, CandidateWeights, NeighbourWeights, ReadingWeights, WitnessWeights
from indexer.store.database import Database
from indexer.text.documents import RESTORED, Fragment, Text
from searcher.corpus import Corpus
from searcher.tablet.breaks import breaks, edges
from searcher.tablet.comparison import Comparison
from searcher.tablet.library import Library, library
from searcher.tablet.next_sign import Edge, Votes, Witnesses, of_tally
from searcher.tablet.reading_model import Field, posterior
from searcher.tablet.reading_network import Predictor, train
from searcher.tablet.readings import Learnt, Reader
from searcher.tablet.spellings import JOINING, REACH, Spellings
from searcher.tablet.study import Study

SIGNS = 4
"""Of each restoration."""
MOST_TABLETS, MOST_BROKEN, STEPS = 300, 24, 60
RESTORING_DECAY, READING_DECAY = 1.0, 1.0

Loss = Callable[[Doubles], tuple[float, Doubles]]


def _minimum(loss: Loss, start: Sequence[float], decay: float, cases: int) -> list[float]:
    def scaled(numbers: Doubles) -> tuple[float, Doubles]:
        value, slope = loss(numbers)
        return float(value + decay * numbers @ numbers) / cases, (slope + 2 * decay * numbers) / cases

    found = minimize(scaled, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    return [round(number, 2) for number in found.x.tolist()]


def third_of(id: str) -> int:
    """Which third of the tablets one is in. Only third 0 is fitted to."""
    return zlib.adler32(id.encode()) % 3


def unrestored(tablet: Fragment) -> Fragment:
    """The tablet with `[...]` in the place of each restoration."""
    lines = [[one for one in line.positions if one.state != RESTORED] for line in tablet.stored_lines()]
    return replace(
        tablet,
        signs="\n".join(" ".join(one.sign for one in line) for line in lines),
        readings="\n".join(" ".join(one.reading for one in line) for line in lines),
        states=re.sub(r"[r.]+", ".", tablet.states),
    )


def broken_off(tablet: Fragment, random: Random) -> Fragment:
    """The tablet without its restorations, and with the legible ends of some lines marked as restored.

    Editors restore from the very witnesses that vote, so their restorations alone would teach too much trust.
    """
    tablet = unrestored(tablet)
    lines = [list(states) for states in tablet.states.split("\n")]
    chosen = random.sample(range(len(lines)), min(MOST_BROKEN, len(lines) // 2))
    for n, states in enumerate(lines):
        clay, cut = [at for at, state in enumerate(states) if state != "."], random.randint(1, SIGNS)
        if n in chosen and len(clay) >= cut + 3:
            for at in clay[:cut] if random.random() < 0.5 else clay[-cut:]:
                states[at] = RESTORED
    return replace(tablet, states="\n".join(map("".join, lines)))


def restored_signs(comparison: Comparison, aligned: dict[int, Ints]) -> Iterator[tuple[Votes, int]]:
    """The votes for each of the first signs that the editor has restored beside the clay, and that sign."""
    asked, answers = [], []
    numbers = {sign: number for number, sign in enumerate(comparison.signs)}
    written = [
        comparison.readings[n].partition(" ")[0] for n in comparison.reading[comparison.first :].tolist()
    ]
    for gap in breaks(comparison):
        for edge in edges(comparison, gap):
            signs: tuple[int, ...] = ()
            for at in range(gap.start, gap.stop)[:: edge.step][:SIGNS]:
                sign = numbers.get(written[at - comparison.first], ILLEGIBLE)
                if comparison.sign[at] != GAP or sign < FIRST_SIGN:
                    break
                asked.append(Edge(edge.position, edge.step, signs))
                answers.append(sign)
                signs = (*signs, sign)
    return zip(Witnesses(comparison, aligned).votes(asked), answers, strict=True)


def fit_restoring(cases: list[tuple[Votes, int]], signs: int) -> tuple[WitnessWeights, CandidateWeights]:
    """Signs from that number on are unknown to the library, and are left out."""
    cases = [(votes, answer if answer < signs else ILLEGIBLE) for votes, answer in cases]
    of_signs = np.concatenate([votes.of_signs[:signs].astype(np.float32) for votes, _ in cases])
    language = np.array([votes.language[:signs] for votes, _ in cases])
    of_witnesses = np.concatenate([votes.of_witnesses for votes, _ in cases])
    voted = [np.where(votes.sign < signs, votes.sign, ILLEGIBLE) for votes, _ in cases]
    cell = np.concatenate([n * signs + own for n, own in enumerate(voted)])
    right, split = (np.arange(len(cases)), [answer for _, answer in cases]), len(WitnessWeights._fields)

    def loss(numbers: Doubles) -> tuple[float, Doubles]:
        weights = np.exp(np.minimum(of_witnesses @ numbers[:split], 60))
        tally = np.bincount(cell, weights, language.size).reshape(language.shape).astype(np.float64)
        votes = np.array(of_tally(tally, language))
        (plain, ample, shared), powers = np.split(numbers[split:], [len(votes)])
        odds = np.tensordot([plain, ample, shared], votes, 1)
        odds += (of_signs @ powers.astype(np.float32)).reshape(tally.shape)
        chances = np.exp(odds - odds.max(axis=1, keepdims=True))
        chances[:, [GAP, LINE_END]] = 0
        chances /= chances.sum(axis=1, keepdims=True)
        value = float(-np.log(chances[right] + 1e-30).sum())
        chances[right] -= 1
        by_tally = chances * (plain / (language + tally) + ample / (TUNED.restoring.ample_votes + tally))
        by_share = chances - (chances * votes[2]).sum(axis=1, keepdims=True)
        by_tally += shared * by_share / (1 + tally.sum(axis=1, keepdims=True))
        by_witness = (by_tally.ravel()[cell] * weights) @ of_witnesses
        by_power = chances.ravel().astype(np.float32) @ of_signs
        return value, np.concatenate([by_witness, np.tensordot(votes, chances, 2), by_power])

    found = _minimum(loss, [*TUNED.witnesses, *TUNED.candidates], RESTORING_DECAY, len(cases))
    return WitnessWeights(*found[:split]), CandidateWeights(*found[split:])


def read_states(learnt: Learnt, comparison: Comparison, edited: Text) -> tuple[Field, Flags]:
    """The field of a tablet's bare signs, and which states are the editor's. Where none is, all are."""
    spellings = learnt.spellings
    field = Reader(learnt, comparison, None).field([line.split() for line in edited.signs.split("\n")], [])
    words = {value.typed: word for value, word in zip(spellings.values, spellings.word.tolist(), strict=True)}
    rows = [(-1, False, 0)] * (REACH + 1)
    for line in edited.readings.translate(str.maketrans("", "", "?!*")).split("\n"):
        for typed in line.split():
            word, joined, part = rows[-1]
            bare = typed.rstrip(JOINING) or typed
            rows.append((word, joined, part + 1) if typed == "^" else (words.get(bare, -1), bare != typed, 0))
        rows.append(rows[0])
    word, joined, part = np.array(rows + rows[:REACH]).T[:, :, None]
    value = field.state // 2
    right = (spellings.word[value] == word) & (field.state % 2 == joined) & (spellings.part[value] == part)
    right &= field.barred == 0
    return field, right | ~right.any(axis=1, keepdims=True)


def fit_reading(cases: list[tuple[Field, Flags]]) -> tuple[ReadingWeights, NeighbourWeights]:
    field = Field._make(map(np.concatenate, zip(*(one for one, _ in cases), strict=True)))
    right, split = np.concatenate([right for _, right in cases]), len(ReadingWeights._fields)

    def loss(numbers: Doubles) -> tuple[float, Doubles]:
        odds, pair_odds = field.odds(ReadingWeights(*numbers[:split]), NeighbourWeights(*numbers[split:]))
        free, bound = posterior(odds, pair_odds), posterior(odds * (right + 1e-9), pair_odds)
        single = np.tensordot(free.single - bound.single, field.traits, 2)
        pairs = np.tensordot((free.pairs - bound.pairs).astype(np.float32), field.pair_traits, 3)
        return free.log_total - bound.log_total, np.concatenate([single, pairs])

    found = _minimum(loss, [*TUNED.readings, *TUNED.neighbours], READING_DECAY, len(right))
    return ReadingWeights(*found[:split]), NeighbourWeights(*found[split:])


def _without_readings(whole: Library, tablets: list[Fragment]) -> Library:
    asked = np.isin(whole.owner, [whole.by_name[tablet.id, ""] for tablet in tablets])
    return Library(whole.texts._replace(reading=np.where(asked, 0, whole.texts.reading).astype(np.int32)))


def fit(corpus: Corpus) -> Iterator[object]:
    ids = [id for id in corpus.backend.index.fragment_ids() if third_of(id) == 0]
    tablets = [
        one for one in corpus.backend.documents.fragments(ids) if one.readings and not one.machine_read
    ]
    tablets = tablets[:: 1 + len(tablets) // MOST_TABLETS]
    if not tablets:
        raise SystemExit("The workspace has no transliterated fragments to fit to.")
    random = Random(1)
    asked = [*tablets, *(broken_off(tablet, random) for tablet in tablets if tablet.states)]
    studies = (Study(corpus, tablet) for tablet in asked if RESTORED in tablet.states)
    cases = [case for study in studies for case in restored_signs(study.comparison, study.aligned)]
    yield from fit_restoring(cases, len(library(corpus).signs))
    bare = _without_readings(library(corpus), tablets)
    spellings = Spellings(bare)
    learnt = Learnt(spellings, Predictor(train(bare, spellings), bare, spellings))
    comparisons = (Comparison(bare, replace(tablet, readings="", states="")) for tablet in tablets)
    yield from fit_reading([read_states(learnt, *pair) for pair in zip(comparisons, tablets, strict=True)])


if __name__ == "__main__":
    for stage in fit(Corpus(Embedded(Database(Path(sys.argv[1]))))):
        print(stage, flush=True)
