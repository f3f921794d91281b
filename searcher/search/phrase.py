"""Every place where a pattern's signs stand.

A line is held as bit masks, a bit a position, so each step of a pattern costs one pass whatever the text is.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, compress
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
_ONE_SIGN: frozenset[Run] = frozenset({("?",)})
_SET = re.compile("1")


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


def _masks(
    stored: str, signs: str, states: str, restored: bool, wanted: Callable[[str], Sequence[str]]
) -> Masks:
    """The places of each sign, of any (`?`), of a number's further wedges (`^`), and of anything (`*`).

    `signs` and `states` are those of the `stored` line in wedges. A gap takes up a place. `wanted` gives
    those of a token's signs that need a mask.
    """
    tokens = signs.split()
    places: Sequence[int] = range(len(tokens))
    masks = {"?": (1 << len(tokens)) - 1, "*": (2 << max(len(states), len(tokens))) - 1}
    if GAP in states:
        places = [n for n, state in enumerate(states) if state != GAP]
        masks["?"] = sum(1 << place for place in places)
    if signs != stored:
        goes_on = (n > 0 for token in stored.split() for n in range(len(wedges(token))))
        masks["^"] = sum(1 << place for place in compress(places, goes_on))
    own = list(map(wanted, tokens))
    for place, names in compress(zip(places, own, strict=True), own):
        if restored or states[place : place + 1] != RESTORED:
            for sign in names:
                masks[sign] = masks.get(sign, 0) | 1 << place
    return masks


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


def _in_line(steps: Sequence[Step], length: int | None, masks: Masks) -> list[tuple[int, int]]:
    """Each match's first position and the one after its last, if every step takes as little as it can.

    `length` is the number of places that every match takes, if that is fixed.
    """
    if "?" in steps:
        any_sign = _ANY_SIGN if masks.get("^") else _ONE_SIGN
        steps = [any_sign if step == "?" else step for step in steps]
    # From the last step back: the places from which the rest of the pattern can be matched.
    viable = [masks["*"]]
    for step in reversed(steps):
        viable.append(_before(step, masks, viable[-1]))
        if not viable[-1]:
            return []
    starts = [found.start() for found in _SET.finditer(_digits(viable.pop()))]
    if length is None:
        ends = starts
        for step, after in zip(steps, reversed(viable), strict=True):
            ends = _past(step, ends, masks, after)
    else:
        ends = [start + length for start in starts]
    # If no gap stands before a sign, places are positions.
    if masks["?"].bit_count() == masks["?"].bit_length():
        return list(zip(starts, ends, strict=True))
    signs_before = [0, *accumulate(digit == "1" for digit in _digits(masks["?"]))]
    return [(signs_before[start], signs_before[end]) for start, end in zip(starts, ends, strict=True)]


def _past(step: Step, places: list[int], masks: Masks, after: int) -> list[int]:
    """From each place, the nearest of the places `after` that the step leads to."""
    if not isinstance(step, frozenset):
        viable = _digits(after)
        return [viable.index("1", place + 1) for place in places]
    fits = {}
    for length in sorted(set(map(len, step))):
        runs = frozenset(run for run in step if len(run) == length)
        fits[length] = _digits(_before(runs, masks, after))
    return [
        place + next(n for n, starts in fits.items() if starts[place : place + 1] == "1") for place in places
    ]


def _fixed_length(steps: Sequence[Step]) -> int | None:
    """How many places every match of these steps takes, if all take the same."""
    total = 0
    for step in steps:
        if not isinstance(step, frozenset) or len(set(map(len, step))) > 1:
            return None
        total += len(next(iter(step)))
    return total


def _first_tokens(step: frozenset[Run]) -> set[str]:
    """How a sign string may write the first sign of one of these runs."""
    signs = {run[0] for run in step}
    return signs | {old for old, new in RENAMED.items() if new in signs}


class Matcher:
    """Finds one pattern in any number of texts."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._lengths = [_fixed_length(steps) for steps in pattern]
        self._needed = [
            (offset, _first_tokens(step))
            for offset, steps in enumerate(pattern)
            for step in steps
            if isinstance(step, frozenset)
        ]
        """For each step: its line in the pattern, and the tokens of which that line must have one."""
        signs = {
            sign
            for steps in pattern
            for step in steps
            if isinstance(step, frozenset)
            for run in step
            for sign in run
        }
        self._wanted = cache(lambda token: [sign for sign in signs_of(token) if sign in signs])

    def matches(self, text: Text, *, restored: bool = True) -> Iterator[tuple[Span, ...]]:
        """For each place where the first line's steps start: a span for each line of the pattern.

        Without `restored`, only a wildcard can stand on a restored sign.
        """
        wedged = in_wedges(text)
        signs = wedged.signs.split("\n")
        tops = self._promising(signs)
        if not tops:
            return
        stored = text.signs.split("\n")
        states = wedged.states.split("\n") if wedged.states else [""] * len(signs)
        for top in tops:
            found = []
            for n, (steps, length) in enumerate(zip(self._pattern, self._lengths, strict=True), top):
                masks = _masks(stored[n], signs[n], states[n], restored, self._wanted)
                found.append(_in_line(steps, length, masks))
            if all(found):
                below = [Span(n, *spans[0]) for n, spans in enumerate(found[1:], top + 1)]
                for start, stop in found[0]:
                    yield Span(top, start, stop), *below

    def _promising(self, lines: list[str]) -> Sequence[int]:
        """The lines at which a match may begin, by a quick look at their strings."""
        tops: Sequence[int] = range(len(lines) - len(self._pattern) + 1)
        for offset, tokens in self._needed:
            if len(tokens) == 1:
                (token,) = tokens
                tops = [n for n in tops if token in lines[n + offset]]
            else:
                tops = [n for n in tops if any(map(lines[n + offset].__contains__, tokens))]
        return tops
