"""Which line of the text each line of a witness belongs to.

A search can leave a doubtful line in a verse of its own; an edition must place it. So each witness in turn is
laid along the lines that the others give, by its signs and by the order of its lines. Costs are in bits.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, Lattice, runs
from indexer.arrays.postings import Postings, places, postings
from indexer.arrays.ragged import Doubles, Flags, Ints, owners
from indexer.text.documents import Manuscript

ROUNDS = 3
STEPS = {1: 0.0, 2: 4.0, 3: 6.0, 4: 8.0, 5: 9.0, 6: 10.0, -1: 9.0, -2: 11.0}
"""Going on to the line that another witness has so many lines further down."""
OWN_WAY, LONGEST_REFRAIN = 3, 12
"""Lines."""
CELLS_AT_ONCE = 1 << 23
NEW = -1
IMPOSSIBLE = -1e9


class Costs(NamedTuple):
    """Chosen on real scores, and on copies cut from long manuscripts. See docs/editions.md."""

    kept: float = 0.7
    """The chance that a copy has a sign of its exemplar, where that is preserved."""
    sign: float = 0.65
    pair: float = 0.5
    """What a shared sign, and a shared pair of signs, count of their rarity."""
    worst: float = 8.0
    best: float = 14.0
    """No line speaks more against its place, or for it: a text repeats whole lines."""
    extra_line: float = 9.0
    further_extra_line: float = 0.3
    split_line: float = 5.0
    jump: float = 20.0
    """Besides naming the line that is jumped to. It is free where a side, a column or the tablet begins."""
    aligned: float = 40.0
    """For the line that a piece's alignment names."""


COSTS = Costs()


class _Lines(NamedTuple):
    """The lines of all witnesses."""

    holders: Postings
    """The lines that have a sign, or a pair of signs."""
    term_start: Ints
    term: Ints
    is_pair: Flags
    """Each line's terms, and for each term whether it is a pair."""
    size: Doubles
    whole: Doubles
    """How many signs it has, and about how much of the line that is."""
    begins: Flags
    hint: Ints


class _Text(NamedTuple):
    """The lines of the text, as the other witnesses give them."""

    of_line: Ints
    size: Doubles
    miss: Doubles
    """The cost of a sign that it lacks, which is less if little of it is preserved."""
    is_first: Flags
    is_last: Flags
    """Whether no witness leads up to it, and whether none goes on from it."""
    source: Ints
    target: Ints
    cost: Doubles
    """The steps from one line to another."""


class _Trellis(NamedTuple):
    """State `2 * k` is line k of the text, and the next an extra line after it. The last is no place yet."""

    fit: Doubles
    stamp: Ints
    score: Doubles
    back: Ints


@inner
def _fit(lines: _Lines, line: int, text: _Text, costs: Costs, fit: Doubles, stamp: Ints) -> None:
    """How much likelier the line's signs are in a copy of each line of the text than anywhere."""
    for k in range(len(fit)):
        fit[k], stamp[k] = 0.0, -1
    signs, start = 0, lines.holders.start
    for term in lines.term[lines.term_start[line] : lines.term_start[line + 1]]:
        signs += not lines.is_pair[term]
        rarity = np.log2(len(lines.size) / (start[term + 1] - start[term]))
        for other in lines.holders.items[start[term] : start[term + 1]]:
            k = text.of_line[other]
            if k >= 0 and stamp[k] != term:
                stamp[k] = term
                fit[k] += costs.pair * rarity if lines.is_pair[term] else rarity * costs.sign + text.miss[k]
    for k in range(len(fit)):
        fit[k] = min(max(fit[k] - signs * text.miss[k], -costs.worst), costs.best)
    if lines.hint[line] >= 0 and text.of_line[lines.hint[line]] >= 0:
        fit[text.of_line[lines.hint[line]]] += costs.aligned


@inner
def _offer(score: Doubles, back: Ints, state: int, value: float, source: int) -> None:
    if value > score[state]:
        score[state], back[state] = value, source


@compiled
def _lay(
    lines: _Lines, own: Ints, text: _Text, costs: Costs, work: _Trellis, path: Ints, gain: Doubles
) -> None:
    """The best state for each of a witness's lines, and the path's score up to it."""
    count = len(work.fit)
    nowhere, naming, best = 2 * count, np.log2(count + 1.0), 2 * count
    work.score[0, nowhere] = 0
    for n, line in enumerate(own):
        before, score, back = work.score[n], work.score[n + 1], work.back[n]
        leap = before[best] - (0 if lines.begins[line] or n == 0 else costs.jump)
        _offer(score, back, nowhere, leap, best)
        _offer(score, back, nowhere, before[nowhere], nowhere)
        for k in range(count):
            _offer(score, back, 2 * k, leap - naming, best)
            _offer(
                score,
                back,
                2 * k,
                before[nowhere] - naming - (0 if text.is_first[k] else costs.extra_line),
                nowhere,
            )
            extra, further = (0.0, 0.0) if text.is_last[k] else (costs.extra_line, costs.further_extra_line)
            _offer(score, back, 2 * k + 1, before[2 * k] - extra, 2 * k)
            _offer(score, back, 2 * k + 1, before[2 * k + 1] - further, 2 * k + 1)
            if n:
                excess = max(0.0, lines.size[line] + lines.size[own[n - 1]] - text.size[k])
                _offer(score, back, 2 * k, before[2 * k] - costs.split_line - 2 * excess, 2 * k)
        for e in range(len(text.source)):
            source = 2 * text.source[e]
            source += before[source + 1] > before[source]
            _offer(score, back, 2 * text.target[e], before[source] - text.cost[e], source)
        _fit(lines, line, text, costs, work.fit, work.stamp)
        best = nowhere
        for state in range(nowhere):
            score[state] += 0 if state % 2 else work.fit[state // 2]
            best = state if score[state] > score[best] else best
    for n in range(len(own) - 1, -1, -1):
        path[n], gain[n] = NEW if best % 2 or best == nowhere else best // 2, work.score[n + 1, best]
        best = work.back[n, best]


def _described(texts: Lattice, hint: Ints) -> _Lines:
    line = owners(texts.line_start)
    signs, pairs = runs(texts, 2)
    holders = postings(np.concatenate([signs.keys, pairs.keys]), line[np.concatenate([signs.end, pairs.end])])
    is_pair = np.zeros(len(holders.terms.keys), bool)
    is_pair[places(holders.terms, pairs.keys)] = True
    count = len(hint)
    size = np.bincount(line, texts.sign >= FIRST_SIGN, count).astype(np.float64)
    lost = np.bincount(line, (texts.sign == ILLEGIBLE) + 3 * (texts.sign == GAP), count)
    usual = np.quantile(size[size > 0], 0.6) if size.any() else 1
    whole = size / np.maximum(size + lost, usual)
    begins = texts.turns.copy()
    begins[texts.text_line[:-1]] = True
    return _Lines(holders, *holders.by_item(count), is_pair, size, whole, begins, hint)


def _text(lines: _Lines, owner: Ints, place: Ints, costs: Costs) -> tuple[_Text, Ints]:
    """The text that the placed lines make, with its lines counted anew, and each one's old number."""
    placed = np.flatnonzero(place >= 0)
    old, own = np.unique(place[placed], return_inverse=True)
    of_line = np.full(len(place), NEW, np.int32)
    of_line[placed] = own
    size, whole = np.zeros((2, len(old)))
    np.maximum.at(size, own, lines.size[placed])
    np.maximum.at(whole, own, lines.whole[placed])
    stretch, edges = np.cumsum(lines.begins)[placed], []
    for rank, step in enumerate(STEPS):
        ends = own[: -abs(step)], own[abs(step) :]
        source, target = ends if step > 0 else ends[::-1]
        within = owner[placed] if step == 1 else stretch
        linked = (within[: -abs(step)] == within[abs(step) :]) & (source != target)
        edges.append(((source * len(old) + target) * len(STEPS) + rank)[linked])
    pair, ranks = np.divmod(np.unique(np.concatenate(edges)), len(STEPS))
    cheapest = np.diff(pair, prepend=-1) != 0
    source, target = (side.astype(np.int32) for side in np.divmod(pair[cheapest], max(1, len(old))))
    cost = np.array(list(STEPS.values()))[ranks[cheapest]]
    inside = stretch[1:] == stretch[:-1]
    is_first, is_last = np.ones((2, len(old)), bool)
    is_first[own[1:][inside]] = is_last[own[:-1][inside]] = False
    miss = -np.log2(1 - costs.kept * whole)
    return _Text(of_line, size, miss, is_first, is_last, source, target, cost), old.astype(np.int32)


def _laid(lines: _Lines, own: Ints, text: _Text, costs: Costs) -> tuple[Ints, Doubles]:
    """The line of the text for each of a witness's lines, or NEW, and the bits that speak for it."""
    path, gain = np.zeros(len(own), np.int32), np.zeros(len(own))
    count = len(text.size)
    height = max(50, CELLS_AT_ONCE // (2 * count + 1))
    for top in range(0, len(own), height):
        part = slice(top, top + height)
        shape = len(own[part]) + 1, 2 * count + 1
        work = _Trellis(
            np.zeros(count), np.zeros(count, np.int32), np.full(shape, IMPOSSIBLE), np.zeros(shape, np.int32)
        )
        _lay(lines, own[part], text, costs, work, path[part], gain[part])
        gain[part] = np.diff(gain[part], prepend=0)
    return _without_refrains(_once_each(path, gain), text, lines.hint[own] >= 0), gain


def _without_refrains(path: Ints, text: _Text, hinted: Flags) -> Ints:
    """A lesser passage is a repetition, not a copy, if witness and text both go their own ways around it."""
    placed = np.flatnonzero(path != NEW)
    passages = np.split(placed, np.flatnonzero(np.diff(placed) > OWN_WAY) + 1)
    longest = max(map(len, passages))
    for own in passages:
        if len(own) < min(longest, LONGEST_REFRAIN) and not hinted[own].any():
            above = own[0] >= OWN_WAY and not text.is_first[path[own[0]]]
            if above and own[-1] < len(path) - OWN_WAY and not text.is_last[path[own[-1]]]:
                path[own] = NEW
    return path


def _once_each(path: Ints, gain: Doubles) -> Ints:
    """A refrain fits wherever another witness has it. The visit with the better neighbours keeps the line."""
    around = np.convolve(gain, np.ones(41))[20 : 20 + len(gain)]
    visit = np.cumsum(np.diff(path, prepend=NEW - 1) != 0)
    best = {
        line: own for _, line, own in sorted(zip(around.tolist(), path.tolist(), visit.tolist(), strict=True))
    }
    return np.where([best[line] for line in path.tolist()] == visit, path, NEW)


def place_lines(
    witnesses: Sequence[Manuscript],
    texts: Lattice,
    aligned: Mapping[tuple[int, int], tuple[int, int]],
    costs: Costs = COSTS,
) -> list[list[int]]:
    """For each witness and line, a number that the copies of one line share; NEW for a colophon's.

    An edition's line numbers decide where it gives them. `aligned` names lines that are known to match.
    """
    tops, owner = texts.text_line.tolist(), owners(texts.text_line)
    hint = np.full(tops[-1], NEW, np.int32)
    for (one, line), (other, theirs) in aligned.items():
        hint[tops[one] + line] = tops[other] + theirs
    place = np.full(tops[-1], NEW, np.int32)
    first_with: dict[str, int] = {}
    bodies = []
    for top, bottom, witness in zip(tops, tops[1:], witnesses, strict=False):
        body = [n for n in range(bottom - top) if n not in witness.colophon]
        bodies.append(np.array(body, np.int32) + top)
        for n in body if witness.line_numbers else ():
            if number := witness.line_numbers[n]:
                place[top + n], hint[top + n] = first_with.setdefault(number, top + n), top + n
    lines, free, fresh = _described(texts, hint), place == NEW, tops[-1]
    fullest_first = sorted((own for own in bodies if free[own].any()), key=lambda own: -lines.size[own].sum())
    for own in fullest_first * ROUNDS:
        place[own[free[own]]] = NEW
        text, old = _text(lines, owner, place, costs)
        path, gain = _laid(lines, own, text, costs)
        if not free[own].all():
            # Its editor left these lines without a number, so their position alone is not enough.
            path[gain <= 0] = NEW
        found = np.where(path == NEW, np.arange(fresh, fresh + len(own)), np.append(old, NEW)[path])
        place[own], fresh = np.where(free[own], found, place[own]), fresh + len(own)
    return [part.tolist() for part in np.split(place, tops[1:-1])]
