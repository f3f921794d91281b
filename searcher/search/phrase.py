"""Every place where a pattern's signs stand.

A line is held as bit masks, a bit a position, so each step of a pattern costs one pass whatever the text is.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from indexer.text.documents import GAP, ILLEGIBLE, RESTORED, Text, in_wedges
from indexer.text.numerals import MOST_WEDGES, wedges
from indexer.text.sign_table import RENAMED
from searcher.search.phrase_pattern import Pattern, Run, Step

MOST_RUNS = 200
"""In one clause for the index."""
LEAST_FOR_A_DIFFERENCE = 3
"""Signs. In a shorter pattern, one that differs would leave nothing to go by."""

Clause = frozenset[Run]
Masks = dict[str, int]

_ANY_SIGN = frozenset(("?", *"^" * more) for more in range(MOST_WEDGES))
"""What `?` asks for: any position, with the further wedges of a number that begins there."""


class Span(NamedTuple):
    """Positions of a line, counted from 0 and without its gaps. The stop is excluded."""

    line: int
    start: int
    stop: int


def clauses(pattern: Pattern) -> list[Clause]:
    """Runs of up to three signs. A text that matches has one of each clause."""
    found = []
    for steps in pattern:
        for first in range(len(steps)):
            runs: set[Run] = {()}
            for step in steps[first : first + 3]:
                if not isinstance(step, frozenset) or any(ILLEGIBLE in run for run in step):
                    break
                if len(runs) * len(step) > MOST_RUNS and () not in runs:
                    break
                runs = {(run + more)[:3] for run in runs for more in step}
            if () not in runs:
                found.append(frozenset(runs))
    return found


def respelled(pattern: Pattern, exchanged: Mapping[str, Iterable[str]]) -> Pattern:
    """The pattern with each sign's habitual variants beside it."""

    def widened(step: frozenset[Run]) -> frozenset[Run]:
        return step | {(other,) for run in step if len(run) == 1 for other in exchanged.get(run[0], ())}

    return tuple(tuple(widened(s) if isinstance(s, frozenset) else s for s in steps) for steps in pattern)


def with_one_difference(pattern: Pattern) -> list[Pattern]:
    """The pattern once for each of its signs, with any sign in that one's place."""
    signs = [
        (n, k) for n, steps in enumerate(pattern) for k, s in enumerate(steps) if isinstance(s, frozenset)
    ]
    if len(signs) < LEAST_FOR_A_DIFFERENCE:
        return []
    return [(*pattern[:n], (*pattern[n][:k], "?", *pattern[n][k + 1 :]), *pattern[n + 1 :]) for n, k in signs]


@lru_cache(1 << 14)
def signs_of(token: str) -> tuple[str, ...]:
    return tuple(RENAMED.get(sign, sign) for sign in token.split("/"))


def _masks(signs: str, states: str, restored: bool) -> Masks:
    """The places of each sign, of any (`?`), of a number's further wedges (`^`), and of anything (`*`).

    `signs` and `states` are those of a stored line. A gap takes up a place.
    """
    goes_on = [n > 0 for token in signs.split() for n in range(len(wedges(token)))]
    line = in_wedges(Text(signs=signs, states=states))
    tokens, states = line.signs.split(), line.states
    places = [n for n, state in enumerate(states) if state != GAP] if GAP in states else range(len(tokens))
    masks: Masks = {}
    every = 0
    for place, token, is_further in zip(places, tokens, goes_on, strict=True):
        bit = 1 << place
        every |= bit
        if is_further:
            masks["^"] = masks.get("^", 0) | bit
        for sign in signs_of(token) if restored or states[place : place + 1] != RESTORED else ():
            masks[sign] = masks.get(sign, 0) | bit
    return masks | {"?": every, "*": (2 << max(len(states), len(tokens))) - 1}


def _before(step: Step, masks: Masks, after: int) -> int:
    """The places from which the step leads to one of the places `after`."""
    if not isinstance(step, frozenset):
        return (1 << after.bit_length() - 1) - 1 if after else 0
    starts = 0
    for run in step:
        fits = after >> len(run)
        for offset, sign in enumerate(run):
            fits &= masks.get(sign, 0) >> offset
        starts |= fits
    return starts


def _digits(places: int) -> str:
    """The mask with place 0 first. Unlike a long number, a string is read at any place in one step."""
    return f"{places:b}"[::-1]


def _in_line(steps: Sequence[Step], masks: Masks) -> Iterator[tuple[int, int]]:
    """Each place where a match starts, and where it ends if every step takes as little as it can."""
    any_sign = _ANY_SIGN if "^" in masks else frozenset({("?",)})
    steps = [any_sign if step == "?" else step for step in steps]
    viable = [masks["*"]]
    for step in reversed(steps):
        viable.append(_before(step, masks, viable[-1]))
        if not viable[-1]:
            return
    starts, *onward = reversed(viable)
    moves: list[int | str | list[tuple[int, str]]] = []
    for step, after in zip(steps, onward, strict=True):
        if not isinstance(step, frozenset):
            moves.append(_digits(after))
        elif len(lengths := sorted(set(map(len, step)))) == 1:
            moves.append(lengths[0])
        else:
            alike = (frozenset(run for run in step if len(run) == length) for length in lengths)
            moves.append(
                [(n, _digits(_before(runs, masks, after))) for n, runs in zip(lengths, alike, strict=True)]
            )
    signs_before = [0, *accumulate(map("1".__eq__, _digits(masks["?"])))]
    for found in re.finditer("1", _digits(starts)):
        start = at = found.start()
        for move in moves:
            if isinstance(move, int):
                at += move
            elif isinstance(move, str):
                at = move.index("1", at + 1)
            else:
                at += next(length for length, fits in move if fits[at : at + 1] == "1")
        yield signs_before[start], signs_before[at]


class Matcher:
    """Finds one pattern in any number of texts."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._written = [
            [
                {name for run in step for name in (run[0], *(k for k, v in RENAMED.items() if v == run[0]))}
                for step in steps
                if isinstance(step, frozenset)
            ]
            for steps in pattern
        ]
        """For each line, sets of tokens. A line that has none of one set is not worth taking apart."""

    def matches(self, text: Text, *, restored: bool = True) -> Iterator[tuple[Span, ...]]:
        """For each place where the first line's steps start: a span for each line of the pattern.

        Without `restored`, only a wildcard can stand on a restored sign.
        """
        lines, stored = in_wedges(text).signs.split("\n"), text.signs.split("\n")
        tops: Sequence[int] = range(len(lines) - len(self._pattern) + 1)
        for k, sets in enumerate(self._written):
            for tokens in sets:
                if len(tokens) == 1:
                    (token,) = tokens
                    tops = [n for n in tops if token in lines[n + k]]
                else:
                    tops = [n for n in tops if any(map(lines[n + k].__contains__, tokens))]
        states = text.states.split("\n") if tops and text.states else None
        for top in tops:
            found = [
                _in_line(steps, _masks(stored[n], states[n] if states else "", restored))
                for n, steps in enumerate(self._pattern, top)
            ]
            below = [
                Span(n, *span) for n, more in enumerate(found[1:], top + 1) if (span := next(more, None))
            ]
            if len(below) == len(found) - 1:
                yield from ((Span(top, *span), *below) for span in found[0])
