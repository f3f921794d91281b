"""Proposed readings and word division for bare signs."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, LINE_END, UNREADABLE
from indexer.arrays.ragged import Doubles, Ints, offsets
from indexer.backends.derived import Derived
from indexer.core.parameters import TUNED
from indexer.text.documents import CONTINUED
from indexer.text.sign_table import RENAMED, SignTable
from indexer.text.usual_names import usual_name
from searcher.corpus import Corpus
from searcher.tablet.comparison import Comparison
from searcher.tablet.library import QUICKLY_LEARNT, library
from searcher.tablet.reading_model import Asked, Field, field, posterior
from searcher.tablet.reading_network import Network, Predictor, train
from searcher.tablet.spellings import NUMBER, REACH, SYLLABLE, WORD_SIGN, Spellings

POSITIONS_AT_ONCE = 5000
RETRAINED_AFTER = 1.1
"""A large library's network is trained again when its readings have grown or shrunk by about this factor."""

NETWORK = Derived("reading-network", Network, ("chapter",))


class Learnt(NamedTuple):
    """All that a library teaches about readings."""

    spellings: Spellings
    predictor: Predictor


def stored_spellings(corpus: Corpus) -> Spellings:
    cache = corpus.backend.cache
    return cache.remembered("spellings", ["fragment", "chapter"], lambda: Spellings(library(corpus)))


def learnt_readings(corpus: Corpus) -> Learnt:
    backend, texts, spellings = corpus.backend, library(corpus), stored_spellings(corpus)

    def build() -> Network:
        texts.announce("readings")
        return train(texts, spellings)

    def make() -> Learnt:
        inputs: object = backend.cache.version("fragment")
        if len(texts.names) > QUICKLY_LEARNT:
            inputs = backend.index.background_version(), int(math.log(1 + spellings.size, RETRAINED_AFTER))
        network = NETWORK.get(backend, build, inputs)
        return Learnt(spellings, Predictor(network, texts, spellings))

    return backend.cache.remembered("learnt readings", ["fragment", "chapter"], make)


class Reader:
    """Reads lines of signs as the texts that resemble one tablet would."""

    def __init__(self, learnt: Learnt, comparison: Comparison, table: SignTable | None) -> None:
        spellings, self._predictor = learnt
        self._spellings, self._comparison, self._table = spellings, comparison, table
        tuned, teachers = TUNED.reading, np.unique(spellings.examples.text[REACH:-REACH])
        resemblance = comparison.resemblance[:-1]
        closest = np.sort(resemblance[teachers])[-tuned.closest :].sum() / tuned.closest
        self.weight: Doubles = np.zeros(len(resemblance))
        """What each of the library's texts counts."""
        self.weight[teachers] = (resemblance[teachers] / (closest + 1e-9) + tuned.unlike) ** tuned.likeness
        self.weight[np.intersect1d(comparison.own_records, teachers).astype(int)] = self.weight.max(initial=0)

    def read(self, lines: Sequence[Sequence[str]], aligned: dict[int, Ints]) -> list[list[str]]:
        """A reading for each sign. `aligned` has, for some of the lines, the library's that lend theirs."""
        read: list[list[str]] = []
        for part in _parts(lines):
            lenders = [aligned.get(n, np.zeros(0, np.int32)) for n in part]
            found = self.field([lines[n] for n in part], lenders)
            chances = posterior(*found.odds(TUNED.readings, TUNED.neighbours)).single
            # The likeliest value first, and then whether its word ends.
            of_value = chances.reshape(len(chances), -1, 2).sum(axis=2).repeat(2, axis=1)
            best = np.take_along_axis(found.state, (of_value + chances).argmax(axis=1)[:, None], axis=1)
            states, at = best.ravel().tolist(), REACH + 1
            for n in part:
                read.append(list(self._written(lines[n], states[at : at + len(lines[n])])))
                at += len(lines[n]) + 1
        return read

    def field(self, lines: Sequence[Sequence[str]], lenders: Sequence[Ints]) -> Field:
        known = self._comparison.library.signs
        signs = [LINE_END]
        for line in lines:
            signs += [*(known.get(RENAMED.get(sign, sign), ILLEGIBLE) for sign in line), LINE_END]
        sign = np.pad(np.array(signs, np.int32), REACH)
        lender = np.full((len(lines) + 2, max(map(len, lenders), default=0)), -1, np.int32)
        for n, own in enumerate(lenders, 1):
            lender[n, : len(own)] = own
        lender = lender[np.cumsum(sign == LINE_END)]
        asked = Asked(sign, lender, self._word_ends(sign), self._predictor.chances(sign))
        return field(self._spellings, asked, self.weight)

    def _word_ends(self, sign: Ints) -> Doubles:
        """A line ends with a word, so bare signs too tell where words end."""
        own, count = self._comparison, len(self._comparison.signs)
        at = np.flatnonzero((sign[:-1] >= FIRST_SIGN) & (sign[1:] >= FIRST_SIGN))
        pairs, pair = np.unique(np.stack([sign[at], sign[at + 1]], axis=1), axis=0, return_inverse=True)
        start, position = own.occurrences(pairs)
        uses, pair = np.pad(own.library.uses, (0, count - len(own.library.uses))), pair.ravel()

        def share(step: int, edge: Ints, beyond: Ints) -> tuple[Doubles, Doubles]:
            """How often each sign is at that edge of a line, and how much more often as part of each pair."""
            of_sign = (own.library.neighbour_counts(LINE_END, step, count) + 1) / (uses + 10)
            at_edge = np.diff(offsets(np.isin(own.sign[beyond], (LINE_END, GAP)))[start])
            return of_sign, (at_edge + 5 * of_sign[edge]) / (np.diff(start) + 5) / of_sign[edge]

        _, pair_ends = share(-1, pairs[:, 1], position + 2)
        starts, pair_starts = share(1, pairs[:, 0], position - 1)
        found = np.ones((len(sign), 3))
        found[at + 1, 0], found[at, 1] = pair_ends[pair], 10 * starts[sign[at + 1]]
        found[at - 1, 2] = pair_starts[pair]
        inside = np.zeros(len(sign), bool)
        inside[at] = True
        return np.log(found) * inside[:, None]

    def _written(self, signs: Sequence[str], states: list[int]) -> Iterator[str]:
        spellings, at = self._spellings, 0
        values = [state // 2 for state in states]
        while at < len(signs):
            size = self._size(values, at)
            if not size:
                yield self._alone(signs[at])
                at += 1
                continue
            joiner = ""
            if states[at] % 2:
                joiner = self._joiner(values[at], values[at + size] if at + size < len(signs) else ILLEGIBLE)
            yield spellings.values[values[at]].typed + joiner
            yield from [CONTINUED] * (size - 1)
            at += size

    def _size(self, values: list[int], at: int) -> int:
        """How many signs the reading takes that starts here; 0 if no whole one does."""
        spellings, stop = self._spellings, at + 1
        if values[at] < FIRST_SIGN or spellings.part[values[at]]:
            return 0
        while stop < len(values) and spellings.part[values[stop]] == stop - at:
            if spellings.word[values[stop]] != spellings.word[values[at]]:
                break
            stop += 1
        return 0 if spellings.goes_on[values[stop - 1]] else stop - at

    def _joiner(self, value: int, following: int) -> str:
        kinds = self._spellings.kind[[value, following]]
        is_compound = kinds[0] in (WORD_SIGN, NUMBER) and kinds[1] != SYLLABLE and following >= FIRST_SIGN
        return "." if is_compound and self._spellings.after_dot[following] else "-"

    def _alone(self, token: str) -> str:
        """A sign's commonest reading by itself, or else its name."""
        if "/" in token:
            return "/".join(map(self._alone, token.split("/")))
        sign = self._comparison.library.signs.get(RENAMED.get(token, token), ILLEGIBLE)
        spellings = self._spellings
        for value in spellings.of_sign[sign].tolist():
            if value >= FIRST_SIGN and not spellings.part[value] and not spellings.goes_on[value]:
                return str(spellings.values[value].typed)
        return sign_name(token, self._table)


def sign_name(token: str, table: SignTable | None) -> str:
    """A sign's name, as one word that can stand among readings."""
    return "x" if token in UNREADABLE else usual_name(token, table).replace(" ", "_")


def _parts(lines: Sequence[Sequence[str]]) -> Iterator[range]:
    """Runs of lines with about POSITIONS_AT_ONCE signs, to spare memory."""
    first = size = 0
    for n, line in enumerate(lines, 1):
        size += len(line) + 1
        if size >= POSITIONS_AT_ONCE or n == len(lines):
            yield range(first, n)
            first, size = n, 0
