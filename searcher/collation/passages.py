"""Which of a witness's passages are set under the text: those that keep its order, or surely leave it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.core.parameters import TUNED
from searcher.aligner.alignments import Alignments


class AlignedPassage(NamedTuple):
    positions: list[int]
    columns: list[int]
    bits: float
    apart: float = 0
    """The signs for which witness and text differ on both sides of it."""


def passages_of(found: Alignments, pair: int) -> list[AlignedPassage]:
    own = slice(*found.start[pair : pair + 2])
    positions, columns, share = found.position[own].tolist(), found.column[own].tolist(), found.share[own]
    starts = [*np.flatnonzero(found.opens[own]).tolist(), len(positions)]
    before, after = found.before[own].tolist(), found.after[own].tolist()
    after = [
        max(pair)
        for pair in zip(
            after, [*np.where(found.is_first, 0, found.before)[own][1:].tolist(), 0], strict=False
        )
    ]
    return [
        AlignedPassage(
            positions[a:b],
            columns[a:b],
            float(share[a:b].sum()),
            _apart(positions, a, b, before[a], after[b - 1]),
        )
        for a, b in pairwise(starts)
    ]


def _apart(positions: list[int], start: int, stop: int, before: float, after: float) -> float:
    """What lies beyond another passage does not count."""
    if start:
        before = min(before, positions[start] - positions[start - 1])
    if stop < len(positions):
        after = min(after, positions[stop] - positions[stop - 1])
    return min(before, after)


def _in_order(passages: Sequence[AlignedPassage]) -> set[int]:
    """The passages with the most bits that follow one another in the text as they do on the tablet."""
    best: list[tuple[float, int]] = []
    for n, passage in enumerate(passages):
        before = range(max(0, n - TUNED.collating.looked_back), n)
        fitting = [(best[k][0], k) for k in before if passages[k].columns[-1] < passage.columns[0]]
        bits, last = max(fitting, default=(0.0, -1))
        best.append((bits + passage.bits, last))
    chosen, last = set(), max(range(len(best)), key=lambda n: best[n][0], default=-1)
    while last >= 0:
        chosen.add(last)
        last = best[last][1]
    return chosen


def _has_room(passages: Sequence[AlignedPassage], n: int, in_order: set[int]) -> bool:
    """Whether the text has lines of its own where the tablet has passage n, which then is a refrain."""
    above, below = [k for k in in_order if k < n], [k for k in in_order if k > n]
    if not above or not below:
        return False
    room = passages[min(below)].columns[0] - passages[max(above)].columns[-1]
    return room >= TUNED.collating.room * len(passages[n].columns)


def chosen(passages: Sequence[AlignedPassage]) -> tuple[list[AlignedPassage], list[AlignedPassage]]:
    """Those to be set under the text, and those that only resemble a place in it: a refrain or a
    moved line."""
    tuned = TUNED.collating
    passages = [passage for passage in passages if passage.bits >= tuned.least_bits]
    most = max((passage.bits for passage in passages), default=0)
    # A lesser passage is a repetition, not a copy, if both go their own ways around it.
    copies = [
        n
        for n, one in enumerate(passages)
        if one.bits >= min(most, tuned.refrain * min(1, one.apart / tuned.own_way) ** 2)
    ]
    kept = {copies[n] for n in _in_order([passages[n] for n in copies])}
    moved = [n for n in copies if n not in kept and not _has_room(passages, n, kept)]
    for n in sorted(moved, key=lambda n: -passages[n].bits):
        first, last = passages[n].columns[0], passages[n].columns[-1]
        is_free = not any(first <= column <= last for k in kept for column in passages[k].columns)
        if is_free and passages[n].bits >= tuned.transposed:
            kept.add(n)
    return [passages[n] for n in sorted(kept)], [one for n, one in enumerate(passages) if n not in kept]
