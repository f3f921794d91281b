"""Which lines of a tablet belong to which text. A school tablet belongs to each that it quotes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.core.parameters import Grouping
from searcher.evidence.pair_score import ScoredPairs
from searcher.groups.overlaps import LineTable, SharedPassages

Members = dict[int, list[int] | None]
"""A text's tablets, each with its lines in it, counted from 0; None for all."""


class _Claim(NamedTuple):
    """The lines of a tablet that the tablets of one set have as well."""

    lines: set[int]
    passages: list[tuple[float, range]]


def _claims(
    sets: Sequence[set[int]], pairs: ScoredPairs, passages: SharedPassages, lines: LineTable, tuned: Grouping
) -> dict[int, dict[int, _Claim]]:
    """By tablet and set."""
    home = np.full(len(lines.text_line), -1)
    for n, members in enumerate(sets):
        home[list(members)] = n
    tablets = np.column_stack([pairs.one, pairs.other])[passages.pair]
    found: dict[int, dict[int, _Claim]] = defaultdict(dict)
    for side in (0, 1):
        own, theirs = tablets[:, side], home[tablets[:, 1 - side]]
        counts = (theirs == home[own]) | (
            (passages.bits >= tuned.further_text) & (passages.lines() >= tuned.fewest_lines)
        )
        rows = np.column_stack([own, theirs, passages.first[:, side], passages.last[:, side] + 1])
        rows[:, 2:] -= lines.text_line[own, None]
        kept = counts & (theirs >= 0)
        for (tablet, text, first, stop), bits in zip(
            rows[kept].tolist(), passages.bits[kept].tolist(), strict=True
        ):
            claim = found[tablet].setdefault(text, _Claim(set(), []))
            claim.lines.update(range(first, stop))
            claim.passages.append((bits, range(first, stop)))
    return found


def _filled(lines: set[int], tuned: Grouping) -> set[int]:
    near = (range(a, b) for a, b in pairwise(sorted(lines)) if b - a <= tuned.longest_gap + 1)
    return lines.union(*near)


def _further_texts(
    claims: dict[int, _Claim], taken: set[int], tuned: Grouping
) -> Iterator[tuple[int, set[int]]]:
    """The texts of a tablet's passages that are not `taken`, the best first, each with its lines."""
    for text in sorted(claims, key=lambda text: (-max(bits for bits, _ in claims[text].passages), text)):
        free = [
            span
            for _, span in claims[text].passages
            if len(taken.intersection(span)) <= tuned.taken * len(span)
        ]
        if free:
            lines = _filled(set().union(*free), tuned) - taken
            taken = taken | lines
            yield text, lines


def with_passages(
    sets: Sequence[set[int]],
    pairs: ScoredPairs,
    passages: SharedPassages,
    lines: LineTable,
    apart: Sequence[tuple[int, int]],
    tuned: Grouping,
) -> list[Members]:
    """The sets' tablets, and the tablets that have a passage of a set's text which their own set lacks.

    A tablet does not come to the set of one from which it is `apart`.
    """
    texts: list[Members] = [dict.fromkeys(sorted(members)) for members in sets]
    home = {tablet: n for n, members in enumerate(sets) for tablet in members}
    barred: dict[int, list[int]] = defaultdict(list)
    for one, other in apart:
        barred[one].append(other)
        barred[other].append(one)
    for tablet, claims in sorted(_claims(sets, pairs, passages, lines, tuned).items()):
        own = claims.pop(home[tablet], None) if tablet in home else None
        for other in barred.get(tablet, ()):
            claims.pop(home.get(other, -1), None)
        further = dict(_further_texts(claims, _filled(own.lines, tuned) if own else set(), tuned))
        for text, some in further.items():
            texts[text][tablet] = sorted(some)
        if further and tablet in home:
            every = set(range(lines.text_line[tablet + 1] - lines.text_line[tablet]))
            texts[home[tablet]][tablet] = sorted(every.difference(*further.values())) or None
    return texts
