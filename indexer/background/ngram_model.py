"""The background: how likely each sign is after the signs before it, in any text at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import FIRST_SIGN, LINE_END, Lattice, flatten
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, extended, place
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, Keys
from indexer.background.counts import FOLLOWED, ORDER, REPEATED, USES, Counts, size, uses, without
from indexer.text.documents import Text

__all__ = ["Counts", "language_odds", "predict", "size", "uses", "without"]

SIGNARY = 600
"""About how many signs there are, for a corpus that is too small to tell."""
RAREST = 2.0**-16
PSEUDOCOUNTS = (200.0, 6.0, 6.0, 6.0)
"""For each length of run: how many observations the estimate from shorter runs is worth."""
ECHO_PSEUDOCOUNTS = (30.0, 12.0, 8.0, 2.0)
"""The same against the text's own earlier words, for each different way that it has gone on. So a text that
keeps repeating itself ends up saying nothing new."""

# To the columns of a count, a text's own tally adds what it has said so far.
SAID, SAID_FOLLOWED, SAID_WAYS = 3, 4, 5


class Prediction(NamedTuple):
    p: Floats
    alone: Floats
    """Each candidate's probability in its context, and out of any."""
    uses: Ints
    """For each position: how often other texts have the ORDER signs that end there."""


class _Tally(NamedTuple):
    """One text's runs, in a hash table: the corpus's counts less the text's own, and what it has said."""

    keys: Keys
    table: Ints
    contexts: Ints
    """The slots of the runs that end at the position before, shortest first."""


@inner
def _slot(counts: Counts, tally: _Tally, size: int, key: np.uint64) -> int:
    slot = int(np.int64(key >> np.uint64(33))) & size - 1
    while tally.keys[slot] != key:
        if tally.keys[slot] == NO_RUN:
            tally.keys[slot] = key
            row, table = place(counts.changed.runs, key), counts.changed.table
            if row < 0:
                row, table = place(counts.learnt.runs, key), counts.learnt.table
            for column in range(SAID):
                tally.table[slot, column] = table[row, column]
            tally.table[slot, SAID] = tally.table[slot, SAID_FOLLOWED] = tally.table[slot, SAID_WAYS] = 0
        else:
            slot = slot + 1 & size - 1
    return slot


@inner
def _advance(counts: Counts, tally: _Tally, size: int, known: int, sign: int, forget: bool) -> int:
    """Pass over a sign, either taking it out of the counts or noting it as said. Returns the contexts."""
    if sign == LINE_END:
        # The corpus cannot tell a line's start from a broken edge, but a list repeats how its lines start.
        tally.contexts[1] = _slot(counts, tally, size, extended(EMPTY_RUN, sign))
        return 2
    if sign < FIRST_SIGN:
        return 1
    for length in range(known - 1, -1, -1):
        context = tally.contexts[length]
        run = tally.contexts[length + 1] = _slot(counts, tally, size, extended(tally.keys[context], sign))
        if forget:
            tally.table[context, FOLLOWED] -= tally.table[context, FOLLOWED] > 0
            tally.table[context, REPEATED] -= tally.table[run, USES] > 1
            tally.table[run, USES] -= 1
        else:
            tally.table[context, SAID_FOLLOWED] += 1
            tally.table[context, SAID_WAYS] += tally.table[run, SAID] == 0
            tally.table[run, SAID] += 1
    return min(known + 1, ORDER)


@inner
def _probability(counts: Counts, tally: _Tally, size: int, known: int, sign: int) -> tuple[float, float]:
    """The sign's probability in its context, and out of any context."""
    p = alone = 1 / SIGNARY
    echo, unechoed = 0.0, 1.0
    for length in range(known):
        context = tally.contexts[length]
        run = _slot(counts, tally, size, extended(tally.keys[context], sign))
        followed, said = tally.table[context, FOLLOWED], tally.table[context, SAID_FOLLOWED]
        unseen = followed - tally.table[context, REPEATED] + PSEUDOCOUNTS[length]
        p = (max(tally.table[run, USES] - 1, 0) + unseen * p) / (followed + PSEUDOCOUNTS[length])
        alone = p if length == 0 else alone
        share = 1 / (said + ECHO_PSEUDOCOUNTS[length] * max(1, tally.table[context, SAID_WAYS]))
        echo = echo * (1 - share * said) + share * tally.table[run, SAID]
        unechoed *= 1 - share * said
    return max(p * unechoed + echo, RAREST), max(alone, RAREST)


@compiled
def _predict(
    counts: Counts, texts: Lattice, counted: Flags, sizes: Ints, tally: _Tally, found: Prediction
) -> None:
    for text in range(len(counted)):
        start, stop = texts.line_start[texts.text_line[text]], texts.line_start[texts.text_line[text + 1]]
        size = sizes[text]
        for slot in range(size):
            tally.keys[slot] = NO_RUN
        tally.contexts[0] = _slot(counts, tally, size, EMPTY_RUN)
        for forget in (True, False):
            known = 1
            for i in range(start, stop if counted[text] or not forget else start):
                for c in range(texts.choice_start[i], texts.choice_start[i + (not forget)]):
                    found.p[c], found.alone[c] = _probability(counts, tally, size, known, texts.choice[c])
                ends_longest = known == ORDER and texts.sign[i] >= FIRST_SIGN
                known = _advance(counts, tally, size, known, texts.sign[i], forget)
                found.uses[i] = tally.table[tally.contexts[ORDER], USES] if ends_longest else 0


def predict(counts: Counts, texts: Lattice, counted: Flags) -> Prediction:
    """A counted text does not predict itself."""
    choices = np.diff(texts.choice_start[texts.text_start()])
    sizes = (2 ** np.ceil(np.log2(1.3 * ORDER * choices + 4))).astype(np.int32)
    found = Prediction(
        np.empty_like(texts.weight), np.empty_like(texts.weight), np.empty(len(texts.sign), np.int32)
    )

    def some(part: slice) -> None:
        most = sizes[part].max(initial=0)
        tally = _Tally(
            np.empty(most, np.uint64), np.empty((most, 6), np.int32), np.empty(ORDER + 1, np.int32)
        )
        own = texts._replace(text_line=texts.text_line[part.start : part.stop + 1])
        _predict(counts, own, counted[part], sizes[part], tally, found)

    in_parts(some, texts.text_line[1:])
    return found


def language_odds(counts: Counts, runs: Sequence[Sequence[str]]) -> Doubles:
    """For each run of signs: how much likelier its last sign is after the others than it is anywhere."""
    texts = flatten(Text(signs=" ".join(run[-ORDER:])) for run in runs)
    p, alone, _ = predict(counts, texts, np.zeros(len(runs), bool))
    last = texts.text_start()[1:] - 2
    ratios = np.append(p / alone, 1.0)
    return ratios[np.where(texts.sign[last] >= FIRST_SIGN, texts.choice_start[last], -1)]
