"""From a classifier's whole signs to the corpus's spelling, in which a compound fills several positions."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from indexer.text.documents import ILLEGIBLE, Guess

Language = Callable[[Sequence[Sequence[str]]], Iterable[float]]
"""For each run of signs: how much likelier its last sign is after the others than it is anywhere."""

BEAM = 6
LANGUAGE_WEIGHT = 0.8


class SpelledGuess(NamedTuple):
    spelling: tuple[str, ...]
    p: float


Slot = Sequence[SpelledGuess]
"""What one box may hold, likeliest first; nothing for a sign that was missed."""


class Hypothesis(NamedTuple):
    """The start of a line, with its log probability."""

    score: float
    signs: tuple[str, ...]


def positions(slot: Slot) -> list[tuple[Guess, ...]]:
    """The lattice's positions for a box: as many as its likeliest guess fills, with the parts of all."""
    if not slot:
        return [()]
    shares: list[dict[str, float]] = [defaultdict(float) for _ in slot[0].spelling]
    for candidate in slot:
        for share, sign in zip(shares, candidate.spelling, strict=False):
            share[sign] += candidate.p
    ranked = (sorted(share.items(), key=lambda item: -item[1]) for share in shares)
    return [tuple(Guess(sign, round(p, 3)) for sign, p in items) for items in ranked]


def best_reading(lines: Sequence[Sequence[Slot]], language: Language | None) -> list[tuple[str, ...]]:
    """Each line's likeliest signs, by a beam search that takes all lines a step at a time.

    The language chooses only among spellings of equal length, so that the lattice does not depend on it.
    """
    beams = [[Hypothesis(0, ())] for _ in lines]
    for step in range(max(map(len, lines), default=0)):
        extensions = [
            (number, hypothesis, guess)
            for number, line in enumerate(lines)
            if step < len(line)
            for guess in _choices(line[step])
            for hypothesis in beams[number]
        ]
        # A compound's later parts follow from its first, so only that is the language's to judge.
        runs = [hypothesis.signs + guess.spelling[:1] for _, hypothesis, guess in extensions]
        odds = language(runs) if language else [1] * len(runs)
        extended = defaultdict(list)
        for (number, hypothesis, guess), ratio in zip(extensions, odds, strict=True):
            score = hypothesis.score + math.log(guess.p) + LANGUAGE_WEIGHT * math.log(ratio)
            extended[number].append(Hypothesis(score, hypothesis.signs + guess.spelling))
        for number, beam in extended.items():
            beams[number] = sorted(beam, reverse=True)[:BEAM]
    return [beam[0].signs for beam in beams]


def _choices(slot: Slot) -> list[SpelledGuess]:
    """The guesses that are spelled as long as the likeliest. A missed sign is illegible."""
    if not slot:
        return [SpelledGuess((ILLEGIBLE,), 1)]
    return [guess for guess in slot if len(guess.spelling) == len(slot[0].spelling)]
