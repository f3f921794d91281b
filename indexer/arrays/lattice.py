"""Many texts as one flat run of positions, each with its weighted candidate signs."""

import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise, starmap
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled
from indexer.arrays.postings import EMPTY_RUN, Postings, extend, joined, postings
from indexer.arrays.ragged import Codes, Flags, Floats, Ints, Keys, members, offsets, owners, spans
from indexer.core.parameters import TUNED
from indexer.text import documents
from indexer.text.documents import Guess, Text
from indexer.text.sign_table import RENAMED

# Codes below FIRST_SIGN are no signs. A gap and the end of a line take up a position each.
ILLEGIBLE, GAP, LINE_END, FIRST_SIGN = 0, 1, 2, 3
START, STOP, LINE = 0, 1, 2
"""The columns of a table of spans."""

UNREADABLE = {documents.ILLEGIBLE, documents.UNKNOWN_READING, "x", ""}

LEAST_RUN_WEIGHT = TUNED.indexing.least_run_weight
MOST_CANDIDATES = 8
POSITIONS_AT_ONCE, CHOICES_AT_ONCE = 1 << 17, 3 << 20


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

    def take(self, texts: NDArray[Any]) -> "Lattice":
        """These texts alone, in this order."""
        first, after = self.text_line[texts], self.text_line[texts + 1]
        start, stop = self.line_start[first], self.line_start[after]
        lines, positions = spans(first, after - first), spans(start, stop - start)
        choices = spans(self.choice_start[start], self.choice_start[stop] - self.choice_start[start])
        return Lattice(
            self.sign[positions],
            offsets(self.line_start[lines + 1] - self.line_start[lines]),
            offsets(after - first),
            self.turns[lines],
            offsets(self.choice_start[positions + 1] - self.choice_start[positions]),
            self.choice[choices],
            self.weight[choices],
        )

    def likeliest(self, share: float) -> "Lattice":
        """Only the candidates that have this share of the weight of their position's best."""
        best = self.weight[self.choice_start[owners(self.choice_start)]]
        kept = self.weight >= share * best
        return self._replace(
            choice_start=offsets(kept)[self.choice_start], choice=self.choice[kept], weight=self.weight[kept]
        )

    def parts(self) -> Iterator[tuple[int, "Lattice"]]:
        """The texts in parts of about CHOICES_AT_ONCE, to spare memory, each with its first text's number."""
        choice = self.choice_start[self.text_start()]
        if choice[-1] <= CHOICES_AT_ONCE:
            yield 0, self
            return
        cuts = np.searchsorted(choice, np.arange(0, choice[-1], CHOICES_AT_ONCE)).tolist()
        for first, after in pairwise(sorted({*cuts, len(choice) - 1})):
            yield first, self.take(np.arange(first, after))

    def after(self, head: "Lattice") -> "Lattice":
        """What has to be appended to each of `head`'s arrays for these texts to follow its own."""
        return self._replace(
            line_start=self.line_start[1:] + head.line_start[-1],
            text_line=self.text_line[1:] + head.text_line[-1],
            choice_start=self.choice_start[1:] + head.choice_start[-1],
        )


@lru_cache(maxsize=1 << 16)
def code(sign: str) -> int:
    """A sign's number in every lattice."""
    if sign in UNREADABLE:
        return ILLEGIBLE
    return max(zlib.crc32(RENAMED.get(sign, sign).encode()), FIRST_SIGN)


_NEWLINE = "\0"
"""A token that no text has."""


class _Kinds(dict[str, int]):
    """Numbers the sets of candidates: one for each distinct token, and for each position of a lattice."""

    def __init__(self) -> None:
        super().__init__({_NEWLINE: LINE_END})
        self.sizes, self.choice, self.weight = array("i", [0] * FIRST_SIGN), array("I"), array("f")

    def __missing__(self, token: str) -> int:
        signs = token.split("/")
        (self[token],) = self.add([[Guess(sign, 1 / len(signs)) for sign in signs]])
        return self[token]

    def add(self, positions: Sequence[Sequence[Guess]]) -> range:
        guesses = list(chain.from_iterable(positions))
        self.sizes.extend(map(len, positions))
        self.choice.extend([code(guess.sign) for guess in guesses])
        self.weight.extend([guess.p for guess in guesses])
        return range(len(self.sizes) - len(positions), len(self.sizes))


def _positions(text: Text, kinds: _Kinds, gap_width: int) -> list[int]:
    if not text.states and not text.lattice:
        return [*map(kinds.__getitem__, text.signs.replace("\n", f" {_NEWLINE} ").split()), LINE_END]
    positions: list[int] = []
    guessed = iter(kinds.add(text.lattice))
    states = text.states.split("\n")
    for n, line in enumerate(text.signs.split("\n")):
        signs = line.split()
        own = islice(guessed, len(signs)) if text.lattice else map(kinds.__getitem__, signs)
        if text.states and (documents.GAP in states[n] or documents.RESTORED in states[n]):
            for state in states[n]:
                if state == documents.GAP:
                    positions += [GAP] * gap_width
                else:
                    kind = next(own)
                    positions.append(ILLEGIBLE if state == documents.RESTORED else kind)
        else:
            positions += own
        positions.append(LINE_END)
    return positions


@compiled
def _rank(start: Ints, sizes: Ints, choice: Codes, weight: Floats, sign: Codes) -> None:
    """Leave each kind its likeliest legible candidates, in order and weighing at most 1 together."""
    for kind in range(FIRST_SIGN, len(sizes)):
        first, size = start[kind], 0
        for c in range(first, start[kind + 1]):
            own, p, at = choice[c], weight[c], first + size
            if own != ILLEGIBLE and p > 0:
                while at > first and weight[at - 1] < p:
                    choice[at], weight[at] = choice[at - 1], weight[at - 1]
                    at -= 1
                choice[at], weight[at], size = own, p, min(size + 1, MOST_CANDIDATES)
        total = 0.0
        for c in range(first, first + size):
            total += weight[c]
        for c in range(first, first + size):
            weight[c] /= max(1.0, total)
        sizes[kind], sign[kind] = size, choice[first] if size else ILLEGIBLE


def flatten(texts: Iterable[Text], *, gap_width: int = 1) -> Lattice:
    """Restored signs become illegible: they are an editor's guess, often taken from the very chapter."""
    kinds, positions, heights, turns = _Kinds(), array("i"), array("i"), array("b")
    for text in map(documents.in_wedges, texts):
        positions.fromlist(_positions(text, kinds, gap_width))
        heights.append(text.signs.count("\n") + 1)
        turns.extend(
            map(ne, text.places[:1] + text.places, text.places) if text.places else bytes(heights[-1])
        )
    kind, sizes, choice, weight = map(np.asarray, (positions, kinds.sizes, kinds.choice, kinds.weight))
    start, likeliest = offsets(sizes), np.arange(len(sizes), dtype=np.uint32)
    _rank(start, sizes, choice, weight, likeliest)
    sign, choices = likeliest[kind], spans(start[kind], sizes[kind])
    return Lattice(
        sign,
        np.concatenate([[0], np.flatnonzero(sign == LINE_END) + 1]).astype(np.int32),
        offsets(np.asarray(heights, np.int32)),
        np.asarray(turns, bool),
        offsets(sizes[kind]),
        choice[choices],
        weight[choices],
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


def held_runs(texts: Lattice, shortest: int, longest: int) -> tuple[Keys, Ints]:
    """The keys of the likely runs, and the text of each. A part at a time, to spare memory."""
    keys, holders, owner = array("Q"), array("i"), owners(texts.text_start())
    for start in range(0, len(owner), POSITIONS_AT_ONCE):
        for found in runs(texts, longest, slice(start, start + POSITIONS_AT_ONCE))[shortest - 1 :]:
            keys.frombytes(found.keys.tobytes())
            holders.frombytes(owner[found.end].tobytes())
    return np.asarray(keys, np.uint64), np.asarray(holders, np.int32)


def indexed(texts: Lattice, held: Callable[[int, Lattice], tuple[Keys, Ints]]) -> Postings:
    """The texts that hold each key. `held` gives the keys in one of `Lattice.parts`, and their texts."""

    def index(first: int, part: Lattice) -> Postings:
        keys, holders = held(first, part)
        return postings(keys, holders + first, reusing=True)

    return joined(starmap(index, texts.parts()))
