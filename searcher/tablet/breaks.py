"""A tablet's breaks, and the likeliest runs of signs that stood in them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
    chances: tuple[float, ...] = ()
    """For each sign: the probability that all up to it are right."""
    witnesses: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """Where witnesses have the edge, and then all these signs; the weightiest first."""
    rival: float = 0.0
    """The probability of the next best sign at the edge."""
    is_whole: bool = False
    """Whether its witnesses have nothing more for the break."""

    @property
    def number(self) -> int:
        """That of the gap at its edge."""
        return self.gap.first_gap if self.edge.step > 0 else self.gap.last_gap

    @property
    def p(self) -> float:
        return self.chances[-1] if self.chances else 1.0

    def longer(self, sign: int, p: float, votes: Votes) -> "Run":
        restored = (*self.edge.restored, sign)
        order = np.argsort(-votes.weights(TUNED.witnesses), kind="stable")
        attest = order[(votes.sign[order] == sign) & (votes.run[order] >= len(restored))]
        edge = self.edge._replace(restored=restored)
        return replace(self, edge=edge, chances=(*self.chances, self.p * p), witnesses=votes.witness[attest])


def edges(comparison: Comparison, gap: Break) -> list[Edge]:
    beside = Edge(gap.start - 1, 1), Edge(gap.stop, -1)
    return [edge for edge in beside if comparison.sign[edge.position] >= FIRST_SIGN]


def restored(comparison: Comparison, aligned: dict[int, Ints], count: int, least: float) -> list[Run]:
    """For each edge of each break: up to so many runs, with different first signs of the `least` chance."""
    witnesses = Witnesses(comparison, aligned)
    empty = [Run(gap, edge) for gap in breaks(comparison) for edge in edges(comparison, gap)]
    growing: list[Run] = []
    for run, votes in zip(empty, witnesses.votes([run.edge for run in empty]), strict=True):
        chances = _chances(run, votes)
        best = FIRST_SIGN + np.argsort(-chances[FIRST_SIGN:], kind="stable")[: count + 1]
        for sign, rival in zip(best[:count].tolist(), [*chances[best[1:]].tolist(), 0.0], strict=False):
            if chances[sign] >= least:
                growing.append(replace(run, rival=rival).longer(sign, float(chances[sign]), votes))
    done: list[Run] = []
    while growing:
        done += [run for run in growing if not _may_grow(run)]
        growing, asked = [], [run for run in growing if _may_grow(run)]
        for run, votes in zip(asked, witnesses.votes([run.edge for run in asked]), strict=True):
            if longer := _grown(run, votes):
                growing.append(longer)
            else:
                done.append(replace(run, is_whole=votes.ending() > TUNED.restoring.ending))
    return done


def _chances(run: Run, votes: Votes) -> Doubles:
    """Each sign's probability to come next. Where the witnesses have nothing more, there may be none."""
    doubt = votes.ending() * (TUNED.restoring.empty_gap if run.gap.is_certain else 1)
    return (1 - doubt) * votes.chances(votes.weights(TUNED.witnesses), TUNED.candidates)


def _may_grow(run: Run) -> bool:
    most = LONGEST if run.gap.room is None else min(LONGEST, run.gap.room)
    return len(run.chances) < most and run.p >= TUNED.restoring.least


def _grown(run: Run, votes: Votes) -> Run | None:
    """The run with one more sign, unless that would make it doubtful."""
    tuned, chances = TUNED.restoring, _chances(run, votes)
    sign = FIRST_SIGN + int(chances[FIRST_SIGN:].argmax())
    p = float(chances[sign])
    if votes.ending() > tuned.ending or run.p * p < max(tuned.least, run.rival):
        return None
    is_long = len(run.chances) >= tuned.sure_signs
    if is_long and p < tuned.sure:
        return None
    # What is sure is not given up for a sign that is a mere guess.
    if len(run.chances) > 1 and run.p >= tuned.sure > run.p * p and (is_long or p < tuned.guess):
        return None
    return run.longer(sign, p, votes)
