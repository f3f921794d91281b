"""For each line of a tablet, the other lines that have its signs."""

from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN
from indexer.arrays.ragged import Doubles, Ints, members
from indexer.core.parameters import TUNED
from searcher.tablet.comparison import Comparison

LONGEST_LINE = 200
"""Positions of a line that are compared."""
CLOSE = 0.2
"""Of the signs that two lines both preserve, at most this part differs in a close parallel."""


class Match(NamedTuple):
    line: int
    """Among the lines of all the library's texts."""
    text: int
    bits: float
    own_bits: float
    """Those that it has without the lines around it."""
    is_aligned: bool
    is_close: bool


class LineParallels(NamedTuple):
    matches: list[Match]
    """The best first, and one for each tablet."""
    formula: int
    """About how many tablets have the line, if they are too many to list; else 0."""


class _Shared(NamedTuple):
    """The library's lines that have some of a line's pairs, ascending, and the bits of those pairs."""

    line: Ints
    bits: Doubles

    def of(self, lines: Ints) -> Doubles:
        at = np.searchsorted(self.line, lines)
        return np.where(np.append(self.line, -1)[at] == lines, np.append(self.bits, 0)[at], 0)


class LineSearch:
    def __init__(self, comparison: Comparison, aligned: dict[int, Ints]) -> None:
        self._comparison = own = comparison
        self._aligned = aligned
        self._alone = -np.log2(own.frequency)
        start, position = own.own_pairs
        first, second = own.sign[position[start[:-1]]], own.sign[position[start[:-1]] + 1]
        uses = np.pad(own.library.uses, (0, len(own.signs) - len(own.library.uses)))
        # The tablet's own pair, and that of the line which it is compared with, do not make it common.
        following = (np.maximum(np.diff(start) - 2, 0) + 50 * own.frequency[second]) / (uses[first] + 50)
        self._after = np.append(0, np.maximum(0, -np.log2(following)))
        """For each of the tablet's pairs: the bits of its second sign, after its first."""
        self._first = np.append(0, self._alone[first])
        positions = max(own.first, TUNED.background.reliable_corpus)
        self.chance = float(np.log2(positions)) + TUNED.parallels.margin
        """The bits that a line shares with some other by chance."""
        self._shared = [self._sharing(line) for line in range(len(own.own_lines) - 1)]

    def _span(self, line: int) -> slice:
        start, stop = self._comparison.line_ends[line : line + 2].tolist()
        return slice(start + 1, min(stop, start + 1 + LONGEST_LINE))

    def _sharing(self, line: int) -> _Shared:
        own = self._comparison
        pairs = np.unique(own.pair_at[self._span(own.first_line(own.own) + line)])
        pairs = pairs[pairs > 0]
        entries, which = members(own.own_pairs.start, pairs - 1)
        positions = own.own_pairs.position[entries]
        lines, which = own.library.line[positions[positions < own.first]], which[positions < own.first]
        is_new = (np.diff(lines, prepend=-1) != 0) | (np.diff(which, prepend=-1) != 0)
        distinct, place = np.unique(lines[is_new], return_inverse=True)
        bits = self._after[pairs] + self._first[pairs] / 4
        return _Shared(distinct, np.bincount(place, bits[which[is_new]], len(distinct)).astype(np.float64))

    def _context(self, line: int, others: Ints) -> Doubles:
        """What the lines around these share with those around the tablet's."""
        tuned, total = TUNED.parallels, np.zeros(len(others))
        for step in (-2, -1, 1, 2):
            if 0 <= line + step < len(self._shared):
                near = self._shared[line + step]
                shifts = [shift for shift in (step - 1, step, step + 1) if shift]
                best = np.max([near.of(others + shift) for shift in shifts], axis=0)
                total += np.maximum(0, best - tuned.stray)
        return np.minimum(tuned.neighbours * total, tuned.most_context)

    def matches(self, line: int) -> LineParallels:
        """All that share more with the line than differs, however little that is."""
        own, tuned, shared = self._comparison, TUNED.parallels, self._shared[line]
        promise = shared.bits + tuned.resembling * own.resemblance[own.owner[own.line_ends[shared.line]]]
        aligned = self._aligned.get(line, np.zeros(0, np.int32))
        others = np.union1d(shared.line[np.argsort(-promise, kind="stable")[: tuned.compared]], aligned)
        span = self._span(own.first_line(own.own) + line)
        matcher = SequenceMatcher(None, [], _comparable(own.sign[span].tolist(), -1), autojunk=False)
        best: dict[str, Match] = {}
        for other, context in zip(others.tolist(), self._context(line, others).tolist(), strict=True):
            matcher.set_seq1(_comparable(own.sign[self._span(other)].tolist(), -2))
            bits, is_close, covered = self._compared(matcher, span.start)
            text, is_aligned = own.text_of(other), other in aligned
            context += tuned.resembling * min(own.resemblance[text], tuned.most_resembling)
            context += tuned.aligned if is_aligned else 0
            gained = min(context, bits * (tuned.loose_gain + tuned.close_gain * is_close * covered))
            found = Match(other, text, float(bits + gained), bits, is_aligned, is_close)
            tablet = own.name(text).tablet
            if bits > 0 and (tablet not in best or found.bits > best[tablet].bits):
                best[tablet] = found
        matches = sorted(best.values(), key=lambda one: -one.bits)
        return self._without_formula(matches, shared, self._least_for_formula(span))

    def _compared(self, matcher: "SequenceMatcher[int]", first: int) -> tuple[float, bool, float]:
        """The bits of the signs that two lines share, less those that differ.

        Then whether few differ, and the part of the tablet's line that is shared.
        """
        tuned, own = TUNED.parallels, self._comparison
        theirs, ours = matcher.a, matcher.b  # type: ignore[attr-defined]
        steps = matcher.get_opcodes()
        bits, same, differing = tuned.run, 0, 0
        for n, (kind, start, stop, own_start, own_stop) in enumerate(steps):
            if kind == "equal":
                pairs = own.pair_at[first + own_start : first + own_stop - 1]
                bits += self._alone[ours[own_start]] + self._after[pairs].sum() - tuned.run
                same += own_stop - own_start
                continue
            one, other = theirs[start:stop], ours[own_start:own_stop]
            counts = [sum(sign >= 0 for sign in side) for side in (one, other)]
            # At a line's end or a break, the one may simply have lost what the other has.
            is_whole = 0 < n < len(steps) - 1 and min(*one, *other, 0) == 0
            differing += max(counts) if is_whole else min(counts)
        is_close = differing <= CLOSE * (same + differing)
        covered = same / max(1, sum(sign >= 0 for sign in ours))
        return (float(bits - tuned.differing * differing) if same else 0.0), is_close, covered

    def _least_for_formula(self, span: slice) -> float:
        """The bits that its places need. A line of common words has few, and then they need all."""
        own = self._comparison
        signs = own.sign[span].tolist()
        if sum(sign >= FIRST_SIGN for sign in signs) < TUNED.parallels.formula_signs:
            return self.chance
        itself = SequenceMatcher(None, _comparable(signs, -2), _comparable(signs, -1), autojunk=False)
        return min(self.chance, self._compared(itself, span.start)[0])

    def _without_formula(self, matches: list[Match], shared: _Shared, needed: float) -> LineParallels:
        tuned, own = TUNED.parallels, self._comparison
        by_own_bits = sorted(matches, key=lambda one: -one.own_bits)
        if len(matches) < tuned.formula or by_own_bits[tuned.formula - 1].own_bits < needed:
            return LineParallels(matches, 0)
        common = by_own_bits[tuned.formula - 1].own_bits
        least = shared.of(np.array([one.line for one in by_own_bits[: tuned.formula]], np.int32)).min()
        texts = np.unique(own.owner[own.line_ends[shared.line[shared.bits >= least - 1e-6]]])
        listed = [one for one in matches if one.bits >= common + tuned.above_formula]
        return LineParallels(listed, max(len(texts), tuned.formula))


def _comparable(signs: list[int], unreadable: int) -> list[int]:
    return [sign if sign >= FIRST_SIGN else unreadable for sign in signs]
