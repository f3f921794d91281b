"""Which lines of its members a group holds, and how many different lines those are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN
from indexer.arrays.ragged import offsets
from indexer.backends.base import Index
from indexer.background.colophons import colophon_lines
from searcher.groups.links import GROUPING, Links

AGREES = 0.5
"""Two lines with these bits are copies of one."""
LONGEST_GAP = 5
"""A passage runs on over so many lines that have no copy."""


class Link(NamedTuple):
    bits: float
    score: float
    lines: list[tuple[int, int]]
    """The fragment's lines that agree with one of the other's, each with that one."""


Met = dict[int, dict[int, Link]]
"""Each fragment's links."""
Line = tuple[int, int]
"""A fragment, and one of its lines."""


def meetings(links: Links) -> Met:
    met: Met = defaultdict(dict)
    for pairs in (links.found.pairs, links.found.pairs.turned()):
        agree = pairs.line_bits > AGREES
        lines = list(zip(pairs.line[agree].tolist(), pairs.other_line[agree].tolist(), strict=True))
        spans = pairwise(offsets(agree)[pairs.start].tolist())
        columns = (column.tolist() for column in (pairs.one, pairs.other, links.bits, pairs.bits))
        for one, other, bits, score, (start, stop) in zip(*columns, spans, strict=True):
            met[one][other] = Link(bits, score, lines[start:stop])
    return met


def _copied(met: Met, tablet: int, others: Iterable[int]) -> set[int]:
    return {line for other in met[tablet].keys() & others for line, _ in met[tablet][other].lines}


def add_further_texts(sets: list[set[int]], met: Met, apart: set[tuple[int, int]]) -> None:
    """Put a tablet also in the set of a smaller one that copies a further passage of it."""
    home = {one: members for members in sets for one in members}
    for tablet, own in sorted(home.items()):
        for other, link in sorted(met[tablet].items(), key=lambda item: -item[1].bits):
            theirs = home.get(other, own)
            if (
                tablet in theirs
                or link.bits < GROUPING.further_text
                or any((tablet, one) in apart for one in theirs)
            ):
                continue
            lines = {line for line, _ in link.lines}
            taken = _filled(set().union(*(_copied(met, tablet, one) for one in sets if tablet in one)))
            if len(lines - taken) >= max(GROUPING.fewest_lines, 0.75 * len(lines)):
                theirs.add(tablet)


def _filled(lines: set[int]) -> set[int]:
    near = (range(a, b) for a, b in pairwise(sorted(lines)) if b - a <= LONGEST_GAP + 1)
    return lines.union(*near)


def passages(index: Index, sets: list[set[int]], met: Met) -> Iterator[dict[int, list[int] | None]]:
    """For each set, each member's lines; None for all. Unclaimed lines stay with its longest text."""
    holding: dict[int, list[set[int]]] = defaultdict(list)
    for members in sets:
        for one in members:
            holding[one].append(members)

    def lines_in(members: set[int], tablet: int) -> list[int] | None:
        if len(holding[tablet]) == 1:
            return None
        own = _filled(_copied(met, tablet, members))
        claimed = [_filled(_copied(met, tablet, others)) for others in holding[tablet]]
        if own == max(claimed, key=len):
            own |= set(range(len(index.texts(np.array([tablet], np.int32)).turns))).difference(*claimed)
        return sorted(own) or None

    return ({one: lines_in(members, one) for one in members} for members in sets)


def written_lines(index: Index, fragments: list[int]) -> dict[int, list[int]]:
    """Each fragment's lines that have a legible sign, and are no colophon."""
    texts = index.texts(np.array(fragments, np.int32))
    written = (np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.line_start]) > 0) & ~colophon_lines(texts)
    spans = zip(fragments, pairwise(texts.text_line.tolist()), strict=True)
    return {one: np.flatnonzero(written[start:stop]).tolist() for one, (start, stop) in spans}


def count_lines(lines: set[Line], met: Met) -> tuple[int, int]:
    """How many different lines these are, and how many of those stand on two tablets or more."""
    copies: dict[Line, set[Line]] = {}
    for one in (members := {one for one, _ in lines}):
        for other in met[one].keys() & members:
            for ours, theirs in met[one][other].lines if one < other else ():
                a, b = (one, ours), (other, theirs)
                if a in lines and b in lines and b not in copies.get(a, ()):
                    small, large = sorted((copies.get(a, {a}), copies.get(b, {b})), key=len)
                    large |= small
                    copies |= dict.fromkeys((*small, a, b), large)
    shared = len(set(map(id, copies.values())))
    return len(lines) - len(copies) + shared, shared
