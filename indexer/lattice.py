"""Many texts as one flat run of positions, each with its weighted candidate signs."""

import zlib
from array import array
from collections.abc import Iterable
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer import documents
from indexer.compiled import Codes, Flags, Floats, Ints, Keys, members, offsets, owners
from indexer.documents import Text
from indexer.keys import EMPTY_RUN, extend
from indexer.signs import RENAMED

# Codes below FIRST_SIGN are no signs. A gap and the end of a line take up a position each.
ILLEGIBLE, GAP, LINE_END, FIRST_SIGN = 0, 1, 2, 3
START, STOP, LINE = 0, 1, 2
"""The columns of a table of spans."""

UNREADABLE = {documents.ILLEGIBLE, documents.UNKNOWN_READING, "x", ""}

LEAST_RUN_WEIGHT = 0.04
"""A run of candidates is indexed if it is at least this likely, which bounds the runs at a position."""
MOST_CANDIDATES = 8

Candidates = tuple[tuple[str, float], ...]


class Lattice(NamedTuple):
    sign: Codes
    """Each position's likeliest candidate."""
    line_start: Ints
    text_line: Ints
    """Each text's first line."""
    turns: Flags
    """Whether a line is on another side, or in another column, than the one before."""
    choice_start: Ints
    choice: Codes
    weight: Floats
    """What a position's weights leave of 1 is the chance of a sign that is not among its candidates."""

    def legible(self) -> Codes:
        """Each position's sign, or 0."""
        return np.where(self.sign >= FIRST_SIGN, self.sign, np.uint32(0))

    def text_start(self) -> Ints:
        return self.line_start[self.text_line]


def code(sign: str) -> int:
    return max(zlib.crc32(RENAMED.get(sign, sign).encode()), FIRST_SIGN)


class _Kinds(dict[str | Candidates, int]):
    """Numbers the distinct positions of a corpus: there are thousands, against millions of positions."""

    # No token holds white space, so these cannot be mistaken for one.
    GAP_TOKEN, LINE_END_TOKEN = " ", "\n"

    def __init__(self) -> None:
        super().__init__({documents.ILLEGIBLE: ILLEGIBLE, self.GAP_TOKEN: GAP, self.LINE_END_TOKEN: LINE_END})
        self.sign = array("I", [ILLEGIBLE, GAP, LINE_END])
        self.sizes, self.choice, self.weight = array("i", [0, 0, 0]), array("I"), array("f")

    def __missing__(self, token: str | Candidates) -> int:
        if isinstance(token, str):
            signs = token.split("/")
            self[token] = self.number([(sign, 1 / len(signs)) for sign in signs])
            return self[token]
        return self.number(token)

    def number(self, candidates: Iterable[tuple[str, float]]) -> int:
        known = [(code(sign), p) for sign, p in candidates if sign not in UNREADABLE and p > 0]
        known = sorted(known, key=lambda candidate: -candidate[1])[:MOST_CANDIDATES]
        total = max(1.0, sum(p for _, p in known))
        self.sign.append(known[0][0] if known else ILLEGIBLE)
        self.sizes.append(len(known))
        self.choice.extend(sign for sign, _ in known)
        self.weight.extend(p / total for _, p in known)
        return len(self.sign) - 1


def _tokens(text: Text, gap_width: int) -> list[str | Candidates]:
    tokens: list[str | Candidates] = []
    guesses = iter(text.lattice)
    states = text.states.split("\n")
    for n, line in enumerate(text.signs.split("\n")):
        signs: list[Any] = line.split()
        if text.lattice:
            signs = [tuple((guess.sign, guess.p) for guess in next(guesses)) for _ in signs]
        if text.states and (documents.GAP in states[n] or documents.RESTORED in states[n]):
            remaining = iter(signs)
            for state in states[n]:
                if state == documents.GAP:
                    tokens += [_Kinds.GAP_TOKEN] * gap_width
                else:
                    sign = next(remaining)
                    tokens.append(documents.ILLEGIBLE if state == documents.RESTORED else sign)
        else:
            tokens += signs
        tokens.append(_Kinds.LINE_END_TOKEN)
    return tokens


def flatten(texts: Iterable[Text], *, gap_width: int = 1) -> Lattice:
    """Restored signs become illegible: they are an editor's guess, often taken from the very chapter."""
    kinds, positions, heights, turns = _Kinds(), array("i"), array("i"), array("b")
    for text in texts:
        positions.extend(map(kinds.__getitem__, _tokens(text, gap_width)))
        heights.append(text.signs.count("\n") + 1)
        turns.extend(
            map(ne, text.places[:1] + text.places, text.places) if text.places else bytes(heights[-1])
        )
    kind = np.asarray(positions, np.int32)
    sign, sizes = np.asarray(kinds.sign, np.uint32)[kind], np.asarray(kinds.sizes, np.int32)
    choices, _ = members(offsets(sizes), kind)
    return Lattice(
        sign,
        np.concatenate([[0], np.flatnonzero(sign == LINE_END) + 1]).astype(np.int32),
        offsets(np.asarray(heights, np.int32)),
        np.asarray(turns, bool),
        offsets(sizes[kind]),
        np.asarray(kinds.choice, np.uint32)[choices],
        np.asarray(kinds.weight, np.float32)[choices],
    )


def parted(start: NDArray[Any], stop: NDArray[Any], line: NDArray[Any], longest: int) -> Ints:
    """Rows of start, stop and line. A long span is cut into equal parts, to bound the work on each."""
    parts = offsets(np.maximum(1, -((start - stop) // longest)))
    whole = owners(parts)
    part, count = np.arange(len(whole)) - parts[whole], np.diff(parts)[whole]
    edges = [start[whole] + (stop - start)[whole] * (part + side) // count for side in (0, 1)]
    return np.stack([*edges, line[whole]], axis=1).astype(np.int32)


class Runs(NamedTuple):
    """Runs of candidates on neighbouring positions."""

    keys: Keys
    end: Ints
    weight: Floats

    def where(self, keep: NDArray[Any]) -> "Runs":
        return Runs(*(column[keep] for column in self))


def runs(lattice: Lattice, longest: int, starting: slice = slice(None)) -> list[Runs]:
    """The likely runs of 1 sign, of 2, and so on. None crosses a line break, a gap or an illegible sign."""
    first, last, _ = starting.indices(len(lattice.sign))
    choices = slice(*lattice.choice_start[[first, last]])
    keys = extend(np.full(len(lattice.choice[choices]), EMPTY_RUN), lattice.choice[choices])
    found = [Runs(keys, owners(lattice.choice_start[first : last + 1]) + first, lattice.weight[choices])]
    while len(found) < longest:
        shorter = found[-1]
        choice, run = members(lattice.choice_start, shorter.end + 1)
        weight = shorter.weight[run] * lattice.weight[choice]
        longer = Runs(extend(shorter.keys[run], lattice.choice[choice]), shorter.end[run] + 1, weight)
        found.append(longer.where(weight >= LEAST_RUN_WEIGHT))
    return found
