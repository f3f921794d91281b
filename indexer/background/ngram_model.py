"""The background: how likely each sign is after the signs before it, in any text at all.

It is an interpolated n-gram model, with a cache of what the text itself has said so far (its echo).
A text's own runs, and those of its copies, are first taken out of the counts, or it would predict itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import FIRST_SIGN, LINE_END, Lattice, flatten
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, extended, place
from indexer.arrays.ragged import Codes, Doubles, Flags, Floats, Ints, Keys
from indexer.background.counts import FOLLOWED, ORDER, REPEATED, USES, Counts, size, uses, without
from indexer.core.parameters import TUNED, Background
from indexer.text.documents import Text

__all__ = ["Counts", "language_odds", "predict", "size", "uses", "without"]

SIGNARY = 600
"""About how many signs there are, for a corpus that is too small to tell."""
LEVELS = 40
"""The half octaves in a histogram of how often runs are used."""

# To the columns of a count, a text's own tally adds what it has said so far, how often it has a
# run in all, and whether its copies have been taken out.
SAID, SAID_FOLLOWED, SAID_WAYS, OWN, UNCOPIED = 3, 4, 5, 6, 7


class Prediction(NamedTuple):
    p: Floats
    alone: Floats
    """Each candidate's probability in its context, and out of any."""
    uses: Floats
    """For each position: how often other texts have the ORDER signs that end there."""
    copies: Floats
    """For each text: how many uses of each of its runs were put down to its copies."""


class _Tally(NamedTuple):
    """One text's runs, in a hash table: the corpus's counts less the text's own, and what it has said."""

    keys: Keys
    table: Doubles
    longest: Ints
    bigram: Ints
    """By position: the slots of the ORDER signs and of the two that end there, or -1."""
    histogram: Doubles
    contexts: Ints
    before: Ints
    """The slots of the runs that end at the last position, and at the one before it, shortest first."""
    tuned: Background


@inner
def _slot(counts: Counts, tally: _Tally, size: int, key: np.uint64) -> int:
    """A run's slot in the tally, by linear probing. A new run gets its counts from the corpus."""
    slot = int(np.int64(key >> np.uint64(33))) & (size - 1)
    while tally.keys[slot] != key:
        if tally.keys[slot] == NO_RUN:
            tally.keys[slot] = key
            row, table = place(counts.changed.runs, key), counts.changed.table
            if row < 0:
                row, table = place(counts.learnt.runs, key), counts.learnt.table
            for column in range(SAID):
                tally.table[slot, column] = table[row, column]
            for column in range(SAID, UNCOPIED + 1):
                tally.table[slot, column] = 0
        else:
            slot = (slot + 1) & (size - 1)
    return slot


@inner
def _advance(counts: Counts, tally: _Tally, size: int, known: int, sign: int) -> int:
    """Move the contexts on past a sign. Returns how many there are now, the longest run among them."""
    if sign == LINE_END:
        # The corpus cannot tell a line's start from a broken edge, but a list repeats how its lines start.
        tally.contexts[1] = _slot(counts, tally, size, extended(EMPTY_RUN, sign))
        return 2
    if sign < FIRST_SIGN:
        return 1
    for length in range(known - 1, -1, -1):
        context = tally.before[length] = tally.contexts[length]
        tally.contexts[length + 1] = _slot(counts, tally, size, extended(tally.keys[context], sign))
    return known + 1


@inner
def _forget(tally: _Tally, length: int, uses: float) -> None:
    """Take uses of the run that has just ended out of the counts."""
    table, context, run = tally.table, tally.before[length], tally.contexts[length + 1]
    table[context, FOLLOWED] = max(0, table[context, FOLLOWED] - uses)
    table[context, REPEATED] -= max(0, min(uses, table[run, USES] - 1))
    table[run, USES] -= uses


@inner
def _copies(tally: _Tally, longest: Ints) -> tuple[float, float]:
    """How many uses of a text's runs may be its copies', and how sure that is, given its longest runs' slots.

    The corpus has the runs of a copied text all about equally often. Those of stock phrases range from rare
    to very common. So this looks for a peak among their counts, on a scale of half octaves.
    """
    tuned, histogram, runs = tally.tuned, tally.histogram, tally.tuned.copied_runs
    for level in range(LEVELS):
        histogram[level] = 0
    for i in range(len(longest)):
        # Another spelling spoils the runs that touch it, so each stands for the commonest of its neighbours.
        uses = 0.0
        for slot in longest[max(0, i - ORDER + 1) : i + ORDER]:
            uses = max(uses, tally.table[slot, USES]) if slot >= 0 else uses
        runs += longest[i] >= 0
        if longest[i] >= 0 and uses > 1:
            place = min(2 * np.log2(uses + 1), LEVELS - 2.0)
            histogram[int(place)] += int(place) + 1 - place
            histogram[int(place) + 1] += place - int(place)
    peak, weights, weighted_level = 0.0, 1e-9, 0.0
    for level in range(2, LEVELS - 2):
        near = histogram[level - 1] + histogram[level] + histogram[level + 1]
        near += (histogram[level - 2] + histogram[level + 2]) / 2
        peak, weight = max(peak, near), (near / runs) ** 6
        weights, weighted_level = weights + weight, weighted_level + weight * level
    sure = min(1.0, max(0.0, (peak / runs - tuned.even_from) / (tuned.even_at - tuned.even_from)))
    return tuned.copied_spread * (2 ** (weighted_level / weights / 2) - 1), sure


@inner
def _of_copies(uses: float, copies: float, sure: float, few: float) -> float:
    """How many of a run's uses after the first are put down to copies.

    A `few` always are. As `sure` goes from 0 to 1, up to `copies` more are, on a logarithmic scale.
    """
    beyond = min(max(0.0, uses - few), copies)
    return float(min(uses, few) + beyond + 1 - (beyond + 1) ** (1 - sure))


@inner
def _probability(counts: Counts, tally: _Tally, size: int, known: int, sign: int) -> tuple[float, float]:
    """The sign's probability in its context, and out of any context."""
    p = alone = 1 / SIGNARY
    echo, unechoed = 0.0, 1.0
    for length in range(known):
        context = tally.contexts[length]
        run = _slot(counts, tally, size, extended(tally.keys[context], sign))
        followed, said = tally.table[context, FOLLOWED], tally.table[context, SAID_FOLLOWED]
        unseen = followed - tally.table[context, REPEATED] + tally.tuned.pseudocounts[length]
        p = (max(tally.table[run, USES] - 1, 0) + unseen * p) / (followed + tally.tuned.pseudocounts[length])
        alone = p if length == 0 else alone
        share = 1 / (said + tally.tuned.echo_pseudocounts[length] * max(1, tally.table[context, SAID_WAYS]))
        echo = echo * (1 - share * said) + share * tally.table[run, SAID]
        unechoed *= 1 - share * said
    return max(p * unechoed + echo, tally.tuned.rarest), max(alone, tally.tuned.rarest)


@inner
def _forget_own(counts: Counts, tally: _Tally, size: int, signs: Codes, counted: bool) -> None:
    """Look up all of a text's runs, and take its own uses out if they were counted."""
    known = 1
    for i, sign in enumerate(signs):
        reached = _advance(counts, tally, size, known, sign)
        for length in range(known if counted and sign >= FIRST_SIGN else 0):
            _forget(tally, length, 1.0)
        tally.longest[i] = tally.contexts[ORDER] if reached > ORDER else -1
        tally.bigram[i] = tally.contexts[2] if reached > 2 else -1
        if reached > 2:
            tally.table[tally.bigram[i], OWN] += 1
        known = min(reached, ORDER)


@inner
def _leave_out_frames(tally: _Tally, signs: Codes) -> None:
    """Drop the longest runs that open a line as several of the text's do, as in a list of the months."""
    in_line = 0
    for i, sign in enumerate(signs):
        in_line = 0 if sign == LINE_END else in_line + (sign >= FIRST_SIGN)
        opens = tally.longest[i] >= 0 and in_line <= ORDER + 1
        if opens and tally.table[tally.bigram[i - ORDER + 2], OWN] >= tally.tuned.frame_uses:
            tally.longest[i] = -1


@inner
def _forget_copies(counts: Counts, tally: _Tally, size: int, signs: Codes) -> float:
    """Take the uses by a text's copies out of the counts. Returns how many that is for a common run."""
    (copies, sure), few, known = _copies(tally, tally.longest[: len(signs)]), tally.tuned.few_copies, 1
    for sign in signs:
        reached = _advance(counts, tally, size, known, sign)
        for length in range(known if sign >= FIRST_SIGN else 0):
            run = tally.contexts[length + 1]
            if not tally.table[run, UNCOPIED]:
                tally.table[run, UNCOPIED] = True
                uses = max(0.0, tally.table[run, USES] - 1) * (1.0 if length else tally.tuned.copied_sign)
                _forget(tally, length, _of_copies(uses, copies, sure, few))
        known = min(reached, ORDER)
    return _of_copies(copies + few, copies, sure, few)


@compiled
def _predict(
    counts: Counts, texts: Lattice, counted: Flags, sizes: Ints, tally: _Tally, found: Prediction
) -> None:
    for text in range(len(counted)):
        start, stop = texts.line_start[texts.text_line[text]], texts.line_start[texts.text_line[text + 1]]
        size, known = sizes[text], 1
        for slot in range(size):
            tally.keys[slot] = NO_RUN
        tally.contexts[0] = _slot(counts, tally, size, EMPTY_RUN)
        _forget_own(counts, tally, size, texts.sign[start:stop], counted[text])
        _leave_out_frames(tally, texts.sign[start:stop])
        found.copies[text] = _forget_copies(counts, tally, size, texts.sign[start:stop])
        for i in range(start, stop):
            for c in range(texts.choice_start[i], texts.choice_start[i + 1]):
                found.p[c], found.alone[c] = _probability(counts, tally, size, known, texts.choice[c])
            reached = _advance(counts, tally, size, known, texts.sign[i])
            for length in range(known if texts.sign[i] >= FIRST_SIGN else 0):
                context, run = tally.before[length], tally.contexts[length + 1]
                tally.table[context, SAID_FOLLOWED] += 1
                tally.table[context, SAID_WAYS] += tally.table[run, SAID] == 0
                tally.table[run, SAID] += 1
            found.uses[i] = tally.table[tally.contexts[ORDER], USES] if reached > ORDER else 0
            known = min(reached, ORDER)


def predict(counts: Counts, texts: Lattice, counted: Flags, tuned: Background) -> Prediction:
    """Each sign's probability. Neither a counted text nor its copies predict it."""
    choices = np.diff(texts.choice_start[texts.text_start()])
    sizes = (2 ** np.ceil(np.log2(1.3 * ORDER * choices + 4))).astype(np.int32)
    found = Prediction(
        np.empty_like(texts.weight),
        np.empty_like(texts.weight),
        np.empty(len(texts.sign), np.float32),
        np.empty(len(counted), np.float32),
    )

    def some(part: slice) -> None:
        most, positions = sizes[part].max(initial=0), np.diff(texts.text_start())[part].max(initial=0)
        tally = _Tally(
            np.empty(most, np.uint64),
            np.empty((most, UNCOPIED + 1)),
            np.empty(positions, np.int32),
            np.empty(positions, np.int32),
            np.empty(LEVELS),
            np.empty(ORDER + 1, np.int32),
            np.empty(ORDER + 1, np.int32),
            tuned,
        )
        own = texts._replace(text_line=texts.text_line[part.start : part.stop + 1])
        _predict(counts, own, counted[part], sizes[part], tally, found._replace(copies=found.copies[part]))

    in_parts(some, texts.text_line[1:])
    return found


def language_odds(counts: Counts, runs: Sequence[Sequence[str]]) -> Doubles:
    """For each run of signs: how much likelier its last sign is after the others than it is anywhere."""
    texts = flatten(Text(signs=" ".join(run[-ORDER:])) for run in runs)
    p, alone, *_ = predict(counts, texts, np.zeros(len(runs), bool), TUNED.background)
    last = texts.text_start()[1:] - 2
    ratios = np.append(p / alone, 1.0)
    return ratios[np.where(texts.sign[last] >= FIRST_SIGN, texts.choice_start[last], -1)]
