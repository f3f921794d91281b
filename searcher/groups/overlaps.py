"""What a pair says about its two tablets being one text.

Copies of one text agree wherever both are preserved, so their shared passage ends only where one of them
breaks off. If both go on, each its own way, they share a formula, an entry or an excerpt: to an
assembler, a repeat.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, Lattice
from indexer.arrays.ragged import Doubles, Flags, Ints, offsets, owners, spans
from indexer.background.colophons import colophon_lines
from indexer.core.parameters import TUNED, Grouping
from searcher.evidence.pair_score import ScoredPairs
from searcher.evidence.score import STRONG
from searcher.profile.profiles import covering
from searcher.search.duplicates import CATCHLINE


class LineTable(NamedTuple):
    """The lines of all fragments."""

    text_line: Ints
    signs: Ints
    """The legible ones; none in a colophon."""
    side: Ints
    """The same number for the lines of one side or column."""


def line_table(texts: Lattice) -> LineTable:
    begins = texts.turns.copy()
    begins[texts.text_line[:-1]] = True
    signs = np.diff(offsets(texts.sign >= FIRST_SIGN)[texts.line_start]) * ~colophon_lines(texts)
    return LineTable(texts.text_line, signs, offsets(begins)[1:])


class SharedPassages(NamedTuple):
    """The passages of some pairs. A row of `first` and `last` has the two tablets' lines in a `LineTable`."""

    pair: Ints
    first: Ints
    last: Ints
    bits: Doubles

    def lines(self) -> Ints:
        """How many lines each has, on the tablet on which it has fewer."""
        lines: Ints = (self.last - self.first + 1).min(axis=1)
        return lines


def lines_met(pairs: ScoredPairs, lines: LineTable) -> Ints:
    """A row for each two lines that meet, with their places in the table."""
    pair = owners(pairs.start)
    tops = lines.text_line[pairs.one[pair]], lines.text_line[pairs.other[pair]]
    return np.column_stack([tops[0] + pairs.line, tops[1] + pairs.other_line])


def shared_passages(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> SharedPassages:
    """The pairs' passages, less the lines at either end in which so little agrees that it may be chance.

    `pairs` are as they were scored, with each one's lines in the order of its copy.
    """
    pair, own = owners(pairs.start), lines_met(pairs, lines)
    opens = (np.diff(pair, prepend=-1) != 0) | (np.diff(pairs.passage, prepend=-1) != 0)
    passage, first, last = np.cumsum(opens) - 1, own[opens], own[np.roll(opens, -1)]
    firm = np.flatnonzero(pairs.agreeing >= tuned.firm * lines.signs[own].min(axis=1))
    top, bottom = firm[np.diff(passage[firm], prepend=-1) != 0], firm[np.diff(passage[firm], append=-1) != 0]
    first[passage[top]], last[passage[bottom]] = own[top], own[bottom]
    return SharedPassages(pair[opens], first, last, np.bincount(passage, pairs.line_bits).astype(np.float64))


def own_lengths(passages: SharedPassages, lines: LineTable, tuned: Grouping) -> Doubles:
    """Each tablet's part of its text's lines. A line that three tablets have counts a third for each."""
    is_sure = passages.bits >= tuned.shared_entry
    others = covering(passages.first[is_sure].ravel(), passages.last[is_sure].ravel() + 1, len(lines.signs))
    lengths = np.bincount(owners(lines.text_line), (lines.signs > 0) / (1 + others), len(lines.text_line) - 1)
    return lengths.astype(np.float64)


def _keys(pair: Ints, line: Ints) -> np.ndarray:
    return pair.astype(np.int64) << 32 | line


def parting(passages: SharedPassages, lines: LineTable, tuned: Grouping) -> Doubles:
    """For the top and the bottom of each passage, from 0 to 1: how plainly both tablets go on and differ."""
    sizes = passages.last - passages.first + 1
    taken = np.sort(
        _keys(passages.pair.repeat(sizes.sum(axis=1)), spans(passages.first.ravel(), sizes.ravel()))
    )
    ends = []
    for edge, step in ((passages.first, -1), (passages.last, 1)):
        facing, goes_on = np.zeros(len(edge)), np.ones(len(edge))
        for distance in range(1, tuned.looked_at + 1):
            line = np.clip(edge + step * distance, 0, len(lines.signs) - 1)
            is_there = (line == edge + step * distance) & (lines.side[line] == lines.side[edge])
            keys = _keys(passages.pair[:, None], line)
            is_free: Flags = taken.searchsorted(keys) == taken.searchsorted(keys, "right")
            signs = (lines.signs[line] * (is_there & is_free)).min(axis=1)
            facing += goes_on * signs
            # Lines dwindle towards a break, which bare signs do not mark in any other way.
            goes_on *= np.minimum(1, signs / tuned.whole_line)
        ends.append(facing**2 / (facing**2 + tuned.parting**2))
    return np.column_stack(ends)


def catchlines(passages: SharedPassages, lines: LineTable, upper: int) -> Flags:
    """The passages that close the tablet in column `upper` and open the other, while both have much else."""
    tablets, written = owners(lines.text_line)[passages.first], offsets(lines.signs > 0)
    above = written[passages.first] - written[lines.text_line[tablets]]
    below = written[lines.text_line[tablets + 1]] - written[passages.last + 1]
    few = TUNED.grouping.after_catchline
    closes = (below[:, upper] <= few) & (above[:, upper] > 2 * few)
    opens = (above[:, 1 - upper] == 0) & (below[:, 1 - upper] > 2 * few)
    found: Flags = closes & opens & (passages.lines() <= CATCHLINE)
    return found


def _repeated(passages: SharedPassages, telling: Doubles, lines: LineTable, half: float) -> Doubles:
    """For each passage and each of its two tablets, from 0 to 1: how surely those lines are a repeat.

    The other passages in the same lines tell, each as far as its pair is `telling`. So a date or a shared
    omen is known even on a scrap that has nothing else.
    """
    sizes = (passages.last - passages.first + 1).ravel()
    line = spans(passages.first.ravel(), sizes)
    own = telling[passages.pair].repeat(2).repeat(sizes)
    others = np.maximum(0, np.bincount(line, own, len(lines.signs))[line] - own)
    by_tablet: Doubles = np.bincount(owners(offsets(sizes)), others / (others + half)) / sizes
    return by_tablet.reshape(-1, 2)


def _by_chance(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> Doubles:
    """The bits that each pair may owe to chance. A large tablet gives that more tries than a chip does."""
    signs = np.diff(offsets(lines.signs)[lines.text_line])[pairs.one]
    agreeing = np.bincount(owners(pairs.start), pairs.agreeing, len(signs))
    unshared = np.maximum(0, 1 - agreeing / np.maximum(1, signs))
    bits: Doubles = tuned.chance + tuned.unshared * unshared**tuned.unshared_power
    return bits


def supports(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> Doubles:
    """For each pair, a row with the fields of its `Support`."""
    passages, count = shared_passages(pairs, lines, tuned), len(pairs.bits)
    share = passages.bits / np.maximum(np.bincount(passages.pair, passages.bits)[passages.pair], 1e-9)

    def by_pair(values: Doubles | Flags) -> Doubles:
        return np.bincount(passages.pair, share * values, count).astype(np.float64)

    ends, length = parting(passages, lines, tuned), np.bincount(passages.pair, passages.lines(), count)
    # One end may be a side's unmarked end, if the passage is longer than an excerpt. Two seldom both are.
    parts = by_pair(ends.max(axis=1))
    one_end = tuned.one_end * parts / (1 + (length / tuned.side) ** 2)
    both_ends = by_pair(ends.min(axis=1)) / (1 + (length / tuned.section) ** 2)
    is_slight = 1 / (1 + (np.maximum(0, pairs.bits) / tuned.stray) ** 4)
    formula = by_pair(_repeated(passages, is_slight, lines, tuned.repeats).mean(axis=1))
    entry = by_pair(_repeated(passages, both_ends**4, lines, tuned.entries).max(axis=1))
    distinctive = np.maximum(0, 1 - formula) ** tuned.repeat_power
    strength = np.maximum(0, pairs.bits * distinctive - _by_chance(pairs, lines, tuned)) ** tuned.power
    catchline = by_pair(catchlines(passages, lines, 0) | catchlines(passages, lines, 1))
    weight = strength * (1 - one_end) * (1 - both_ends) * (1 - entry) * (1 - catchline)

    sure, is_long = np.maximum(0, pairs.bits - STRONG) ** tuned.power, length**2 / (length**2 + tuned.side**2)
    parting_here = sure * parts * (1 - is_long * pairs.agreement**2)
    return np.column_stack([weight * (weight > tuned.negligible), parting_here, sure * (1 - parts) * is_long])
