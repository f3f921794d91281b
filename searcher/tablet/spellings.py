"""What the library's readings teach: each sign's values, where they stand, and which kinds follow which."""

import re
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, LINE_END
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints
from indexer.core.parameters import TUNED
from searcher.tablet.comparison import Occurrences, grouped
from searcher.tablet.library import Library

JOINING = "-.+"
REACH = 3
"""The signs on either side that are compared."""
MOST_VALUES = 32
"""Of one sign."""
KINDS = 7
OTHER, SYLLABLE, WORD_SIGN, DETERMINATIVE, NUMBER, NO_SIGN, NO_LINE = range(KINDS)

_INDEX = re.compile("[₀-₉ₓ]")


class Value(NamedTuple):
    """A reading without its joiner."""

    sign: int
    typed: str
    part: int = 0

    @property
    def kind(self) -> int:
        if self.sign < FIRST_SIGN:
            return NO_LINE if self.sign == LINE_END else NO_SIGN
        if "{" in self.typed or "}" in self.typed:
            return DETERMINATIVE
        if self.typed[0].isdigit():
            return NUMBER
        if self.typed[0].islower():
            return SYLLABLE
        return WORD_SIGN if self.typed[0].isupper() else OTHER

    @property
    def sound(self) -> str:
        return _INDEX.sub("", self.typed) if self.kind == SYLLABLE else ""

    def in_other_case(self) -> "Value":
        """Editors write one value in capitals in Akkadian, and in small letters in Sumerian."""
        if self.kind in (SYLLABLE, WORD_SIGN) and self.typed.isalnum():
            return self._replace(typed=self.typed.swapcase())
        return self


class Examples(NamedTuple):
    """The texts that have readings, without their gaps, and with REACH empty positions at either end."""

    sign: Ints
    slot: Ints
    """The value's place among its sign's; MOST_VALUES for any other."""
    joined: Flags
    """Whether the word goes on."""
    weight: Floats
    """A text that repeats a value says less each time."""
    text: Ints
    line: Ints
    by_sign: Occurrences


class Association(NamedTuple):
    """How much likelier one class of state is after another than by chance, as a logarithm."""

    first: Ints
    second: Ints
    table: Doubles

    def between(self, first: Ints, second: Ints) -> Doubles:
        return self.table[self.first[first], self.second[second]]


def _values(library: Library) -> tuple[dict[Value, int], Ints, Flags]:
    """The values, numbered; and for each of the library's readings its state, and whether a dot joins it."""
    numbers = {Value(sign, ""): sign for sign in (ILLEGIBLE, GAP, LINE_END)}
    states, is_dotted = [0] * FIRST_SIGN, [False] * FIRST_SIGN
    for reading in list(library.readings)[FIRST_SIGN:]:
        sign, typed, part = reading.split(" ")
        value = Value(library.signs[sign], typed.rstrip(JOINING) or typed, int(part))
        states.append(2 * numbers.setdefault(value, len(numbers)) + (value.typed != typed))
        is_dotted.append(typed.endswith("."))
        numbers.setdefault(value.in_other_case(), len(numbers))
    return numbers, np.array(states, np.int32), np.array(is_dotted)


def _read_positions(library: Library) -> Ints:
    """Those of the texts that have readings, but for their gaps."""
    is_read, teaches = library.texts.reading > 0, np.zeros(len(library.names), bool)
    teaches[library.owner[is_read]] = True
    return np.flatnonzero(teaches[library.owner] & (is_read | (library.texts.sign != GAP))).astype(np.int32)


class Spellings:
    """A state is twice a value's number, plus 1 if its word goes on."""

    def __init__(self, library: Library) -> None:
        numbers, states, is_dotted = _values(library)
        self.values = list(numbers)
        self.other_case = np.array([numbers.get(v.in_other_case(), n) for v, n in numbers.items()], np.int32)
        self.kind = np.array([value.kind for value in self.values], np.int32)
        self.part = np.array([value.part for value in self.values], np.int32)
        self.word = self._classes(lambda value: value.typed)
        sign = np.array([value.sign for value in self.values], np.int32)

        texts, at = library.texts, _read_positions(library)
        state = np.where(texts.sign[at] == LINE_END, 2 * LINE_END, states[texts.reading[at]])
        value, joined = state // 2, state % 2 == 1
        self.size = int(np.count_nonzero(value >= FIRST_SIGN))
        self.uses = np.bincount(value, minlength=len(self.values))
        self.goes_on = np.bincount(value[:-1], self.part[value[1:]] > 0, len(self.values)) > self.uses / 2
        """Whether a value takes the next sign too."""
        for_dot = (joined & (self.kind[value] != SYLLABLE)) * (is_dotted[texts.reading[at]] - 0.5)
        self.after_dot = np.bincount(value[1:], for_dot[:-1], len(self.values)) >= 0
        """Whether a word sign before a value is joined to it by a dot."""
        self.of_sign, slot = self._by_sign(sign, len(library.signs))
        self.associations = self._associations(state)

        text = library.owner[at]
        in_text = text.astype(np.int64) * len(self.values) + value
        _, same, repeats = np.unique(in_text, return_inverse=True, return_counts=True)
        weight = repeats[same].astype(np.float32) ** np.float32(-TUNED.reading.repeats)
        columns = sign[value], slot[value], joined, weight, text, library.line[at]
        by_sign = grouped(np.arange(len(at)) + REACH, sign[value], len(library.signs))
        self.examples = Examples._make([*(np.pad(column, REACH) for column in columns), by_sign])

    def _classes(self, key: Callable[[Value], Hashable]) -> Ints:
        numbers: dict[Hashable, int] = {}
        return np.array([numbers.setdefault(key(value), len(numbers)) for value in self.values], np.int32)

    def _by_sign(self, sign: Ints, count: int) -> tuple[Ints, Ints]:
        """Each sign's commonest values, padded with ILLEGIBLE; and each value's place among them."""
        uses = self.uses + self.uses[self.other_case] / 10
        order = np.lexsort((np.array([value.typed for value in self.values]), -uses, sign))
        order = order[uses[order] > 0]
        slot = np.full(len(sign), MOST_VALUES, np.int32)
        slot[order] = np.minimum(
            np.arange(len(order)) - np.searchsorted(sign[order], sign[order]), MOST_VALUES
        )
        table = np.zeros((count, MOST_VALUES + 1), np.int32)
        table[sign, slot] = np.arange(len(sign))
        table[LINE_END, 0] = LINE_END
        return table[:, :MOST_VALUES], slot

    def _associations(self, state: Ints) -> list[Association]:
        """In the order of `NeighbourWeights`, after its first."""
        every = np.arange(2 * len(self.values), dtype=np.int32)
        value, joined = every // 2, every % 2
        kind = 2 * self.kind[value] + joined
        last = 2 * self._classes(lambda v: (v.kind, v.sound[-1:], len(v.sound) > 3))[value] + joined
        first = self._classes(lambda v: (v.kind, v.sound[:1], len(v.sound) > 3))[value]
        counted = np.flatnonzero(self.part[state[1:] // 2] == 0)

        def association(one: Ints, other: Ints) -> Association:
            shape = one.max() + 1, other.max() + 1
            cells = np.ravel_multi_index((one[state[counted]], other[state[counted + 1]]), shape)
            seen = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
            expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(1, len(counted))
            doubt = TUNED.reading.association_doubt
            return Association(one, other, np.log((seen + doubt) / (expected + doubt)))

        return [association(*pair) for pair in ((kind, kind), (every, kind), (kind, every), (last, first))]
