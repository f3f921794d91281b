"""A tablet's breaks, and the likeliest runs of signs that stood in them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP
from indexer.arrays.ragged import Doubles, Ints
from indexer.core.parameters import TUNED
from indexer.text import documents
from searcher.tablet.comparison import Comparison
from searcher.tablet.next_sign import Edge, Votes, Witnesses

LONGEST = 10
"""Signs in a restoration."""


class Break(NamedTuple):
    """Neighbouring positions of a line that cannot be read. On a bare line's end there may be none."""

    line: int
    start: int
    stop: int
    """In the comparison's positions."""
    first_gap: int
    last_gap: int
    """Traces may part it into several gaps, which are counted from 1 in each line."""
    room: int | None
    """How many signs it holds, if the editor says so with `[x x]`."""
    is_certain: bool
    """Whether something is lost. Bare signs do not tell a line's end from a broken edge."""


def breaks(comparison: Comparison) -> Iterator[Break]:
    tablet, lines = comparison.tablet, comparison.own_lines.tolist()
    states, tokens = tablet.states.split("\n"), tablet.signs.split("\n")
    for line, (before, end) in enumerate(pairwise(lines)):
        signs = comparison.sign[before + 1 : end].tolist()
        if tablet.states:
            yield from _marked(line, before + 1, signs, states[line], tokens[line].split())
        else:
            yield from _unmarked(line, before + 1, signs)


def _unreadable(signs: list[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for legible, run in groupby(signs, lambda sign: sign >= FIRST_SIGN):
        stop = start + len(list(run))
        if not legible:
            yield start, stop
        start = stop


def _marked(line: int, offset: int, signs: list[int], states: str, tokens: list[str]) -> Iterator[Break]:
    rest, gaps = iter(tokens), 0
    written = ["" if state == documents.GAP else next(rest) for state in states]
    for start, stop in _unreadable(signs):
        count = sum(lost for lost, _ in groupby(signs[start:stop], lambda sign: sign == GAP))
        if count:
            counted = all(token == documents.ILLEGIBLE for token in written[start:stop])
            room = stop - start if counted else None
            yield Break(line, offset + start, offset + stop, gaps + 1, gaps + count, room, True)
            gaps += count


def _unmarked(line: int, offset: int, signs: list[int]) -> Iterator[Break]:
    spans = list(_unreadable(signs))
    if signs and signs[0] >= FIRST_SIGN:
        spans.insert(0, (0, 0))
    if signs and signs[-1] >= FIRST_SIGN:
        spans.append((len(signs), len(signs)))
    for gap, (start, stop) in enumerate(spans, 1):
        room = stop - start if start > 0 and stop < len(signs) else None
        yield Break(line, offset + start, offset + stop, gap, gap, room, start < stop)


@dataclass(frozen=True)
class Run:
    """Signs that may have stood in a break, from one of its edges on."""

    gap: Break
    edge: Edge
    fewest: int = 1
    """It goes on to so many signs, however unlikely they are."""
    chances: tuple[float, ...] = ()
    """For each sign: the probability that all up to it are right."""
    witnesses: tuple[Ints, ...] = ()
    """For each sign: where witnesses have the edge and then all up to it; the weightiest first."""
    is_whole: bool = False
    """Whether it fills the room, or its witnesses have nothing more for the break."""
    cut_off: tuple[int, ...] = ()
    """The further signs of a run of which this is the beginning."""

    @property
    def number(self) -> int:
        """That of the gap at its edge."""
        return self.gap.first_gap if self.edge.step > 0 else self.gap.last_gap

    @property
    def p(self) -> float:
        return self.chances[-1] if self.chances else 1.0

    @property
    def expected_right(self) -> float:
        """The expected worth of its first signs. A whole run loses nothing by being short."""
        worth = TUNED.restoring.first_signs
        rest = (self.p,) * len(worth) if self.is_whole else ()
        return sum(p * share for p, share in zip(self.chances + rest, worth, strict=False))

    def longer(self, sign: int, p: float, votes: Votes) -> "Run":
        restored = (*self.edge.restored, sign)
        order = np.argsort(-votes.weights(TUNED.witnesses), kind="stable")
        attesting = order[(votes.sign[order] == sign) & (votes.run[order] >= len(restored))]
        p *= 1 - TUNED.restoring.variant / max(1, len(attesting)) ** 0.5
        return replace(
            self,
            edge=self.edge._replace(restored=restored),
            chances=(*self.chances, self.p * p),
            witnesses=(*self.witnesses, votes.witness[attesting]),
            is_whole=len(restored) == self.gap.room,
        )

    def surest_part(self) -> "Run":
        """Its beginning, for as long as further signs add little doubt.

        That of a guess is its first signs, but for a last one that would make a mere guess of sure ones.
        """
        tuned, first = TUNED.restoring, self.chances[: self.fewest]
        if len(first) > 1:
            count = len(first) - (first[-2] >= tuned.sure and first[-1] < tuned.least)
        else:
            count = sum(chance >= tuned.kept_share * first[0] for chance in self.chances)
        if count == len(self.chances):
            return self
        edge = self.edge._replace(restored=self.edge.restored[:count])
        chances, witnesses, cut_off = self.chances[:count], self.witnesses[:count], self.edge.restored[count:]
        return Run(self.gap, edge, self.fewest, chances, witnesses, is_whole=False, cut_off=cut_off)


def edges(comparison: Comparison, gap: Break) -> list[Edge]:
    beside = Edge(gap.start - 1, 1), Edge(gap.stop, -1)
    return [edge for edge in beside if comparison.sign[edge.position] >= FIRST_SIGN]


def restored(comparison: Comparison, aligned: dict[int, Ints], count: int, *, guessing: bool) -> list[Run]:
    """For each edge of each break: up to so many runs with different first signs. Each grows sign by sign."""
    witnesses = Witnesses(comparison, aligned)
    empty = [Run(gap, edge) for gap in breaks(comparison) for edge in edges(comparison, gap)]
    growing: list[Run] = []
    for run, votes in zip(empty, witnesses.votes([run.edge for run in empty]), strict=True):
        growing += _begun(run, votes, count, guessing)
    done: list[Run] = []
    while growing:
        done += [run for run in growing if not _may_grow(run)]
        growing, asked = [], [run for run in growing if _may_grow(run)]
        for run, votes in zip(asked, witnesses.votes([run.edge for run in asked]), strict=True):
            if votes.ending() > TUNED.restoring.ending:
                done.append(replace(run, is_whole=True))
            elif longer := _with_next_sign(run, votes):
                growing.append(longer)
            else:
                done.append(run)
    return done


def _chances(run: Run, votes: Votes) -> Doubles:
    """Each sign's probability to come next. Where the witnesses have nothing more, there may be none."""
    doubt = votes.ending() * (TUNED.restoring.empty_gap if run.gap.is_certain else 1)
    return (1 - doubt) * votes.chances(votes.weights(TUNED.witnesses), TUNED.candidates)


def _begun(empty: Run, votes: Votes, count: int, guessing: bool) -> Iterator[Run]:
    """The likeliest runs of one sign. Guesses need no least probability, and the close ones will go on."""
    tuned, chances = TUNED.restoring, _chances(empty, votes)
    best = FIRST_SIGN + np.argsort(-chances[FIRST_SIGN:], kind="stable")[:count]
    for sign, p in zip(best.tolist(), chances[best].tolist(), strict=True):
        if guessing or p >= tuned.least:
            goes_on = guessing and p >= tuned.close_share * chances[best[0]]
            yield replace(empty, fewest=len(tuned.first_signs) if goes_on else 1).longer(sign, p, votes)


def _may_grow(run: Run) -> bool:
    if run.is_whole or len(run.chances) == LONGEST:
        return False
    return len(run.chances) < run.fewest or run.p >= TUNED.restoring.least


def _with_next_sign(run: Run, votes: Votes) -> Run | None:
    """The run with one more sign, unless that would make it a mere guess."""
    chances = _chances(run, votes)
    sign = FIRST_SIGN + int(chances[FIRST_SIGN:].argmax())
    longer = run.longer(sign, float(chances[sign]), votes)
    return longer if len(run.chances) < run.fewest or longer.p >= TUNED.restoring.least else None
