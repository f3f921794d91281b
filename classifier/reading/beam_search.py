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


class Candidate(NamedTuple):
    spelling: tuple[str, ...]
    p: float


Slot = Sequence[Candidate]
"""What one box may hold, likeliest first; nothing for a sign that was missed."""


def positions(slot: Slot) -> list[tuple[Guess, ...]]:
    """As many positions as the likeliest candidate fills. Each other gives its parts to those it reaches."""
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
    beams: list[list[tuple[float, tuple[str, ...]]]] = [[(0, ())] for _ in lines]
    for step in range(max(map(len, lines), default=0)):
        longer = [
            (n, score + math.log(candidate.p), signs + candidate.spelling, len(signs))
            for n, line in enumerate(lines)
            if step < len(line)
            for candidate in line[step] or [Candidate((ILLEGIBLE,), 1)]
            if not line[step] or len(candidate.spelling) == len(line[step][0].spelling)
            for score, signs in beams[n]
        ]
        # A compound's later parts follow from its first, so only that is the language's to judge.
        odds = (
            language([signs[: start + 1] for *_, signs, start in longer]) if language else [1] * len(longer)
        )
        grown = defaultdict(list)
        for (n, score, signs, _), ratio in zip(longer, odds, strict=True):
            grown[n].append((score + LANGUAGE_WEIGHT * math.log(ratio), signs))
        for n, beam in grown.items():
            beams[n] = sorted(beam, reverse=True)[:BEAM]
    return [beam[0][1] for beam in beams]
