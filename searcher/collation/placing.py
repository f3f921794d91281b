"""From a witness's aligned signs to a place for all of it: the signs between them, and the other lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE, LINE_END, START, STOP, Lattice, parted
from indexer.arrays.ragged import Flags
from indexer.core.parameters import TUNED
from searcher.collation.collation import NOWHERE, Placement, Slot
from searcher.collation.passages import AlignedPassage
from searcher.profile.layout import LOSS, SEEN, SIZE
from searcher.profile.profiles import Profiles


class WitnessLine(NamedTuple):
    """A line of a witness or, of a very long one, a part."""

    number: int
    """Among the lines of its lattice."""
    signs: list[int]
    """The positions of its signs, legible or not."""
    breaks: list[int]
    """Those of its gaps and its end."""
    legible: int
    turns: bool
    is_broken: bool
    """Whether it marks a gap."""


def lines_of(texts: Lattice, text: int, body: Flags) -> list[WitnessLine]:
    """One text's lines that are flagged in `body`."""
    top, bottom = texts.text_line[text : text + 2]
    own = np.flatnonzero(body[top:bottom]) + top
    first = int(texts.line_start[top])
    signs, lines = texts.sign[first : texts.line_start[bottom]].tolist(), []
    spans = parted(texts.line_start[own], texts.line_start[own + 1], own, TUNED.profile.longest_verse)
    for span in spans.tolist():
        codes = list(enumerate(signs[span[START] - first : span[STOP] - first], span[START]))
        written = [position for position, sign in codes if sign not in (GAP, LINE_END)]
        breaks = [position for position, sign in codes if sign in (GAP, LINE_END)]
        legible = sum(sign >= FIRST_SIGN for _, sign in codes)
        lines.append(
            WitnessLine(
                span[LINE],
                written,
                breaks,
                legible,
                bool(texts.turns[span[LINE]]),
                any(sign == GAP for _, sign in codes),
            )
        )
    return lines


class Placer:
    """Places one witness in a collation, given its profile.

    With `counting`, a line that shares no passage may be placed by its distance from one that does.
    """

    def __init__(
        self, profiles: Profiles, texts: Lattice, lines: Sequence[WitnessLine], *, counting: bool = True
    ) -> None:
        self._counting = counting
        self._profiles, self._texts, self._lines = profiles, texts, lines
        self._verses = range(len(profiles.verse_prior))
        self._slots: dict[int, Slot] = {}
        self._new_verses = 0
        widths = np.sort(np.diff(profiles.verse_column))
        self._usual_length = int(widths[int(TUNED.collating.whole_lines * len(widths))]) if len(widths) else 0
        self._marks_breaks = any(line.turns or line.is_broken for line in lines)
        self._reach = len(lines) if self._marks_breaks else TUNED.collating.counted_lines

    def placement(self, passages: Sequence[AlignedPassage], pins: Mapping[int, int]) -> Placement:
        """`pins` has the verses of the lines whose place is known, by their numbers in the lattice."""
        anchors = {position: column for one in passages for position, column in zip(*one[:2], strict=True)}
        self._place_anchored(anchors)
        for line in self._lines:
            if line.number in pins and not self._is_placed(line):
                self._place_in(line, pins[line.number])
        runs = [list(run) for placed, run in groupby(range(len(self._lines)), self._has_place) if not placed]
        for run in runs:
            self._place_run(run[0], run[-1] + 1)
        for line in self._lines:
            for position in line.breaks if line.signs else ():
                self._slots[position] = self._slots[
                    max((n for n in line.signs if n < position), default=line.signs[0])
                ]
        return Placement(self._slots, any(a.columns[-1] >= b.columns[0] for a, b in pairwise(passages)))

    def _is_placed(self, line: WitnessLine) -> bool:
        return (line.signs or line.breaks)[0] in self._slots

    def _has_place(self, n: int) -> bool:
        return self._is_placed(self._lines[n])

    def _verse_of(self, column: int) -> int:
        return int(self._profiles.column_verse[column])

    def _columns_of(self, verse: int) -> range:
        return range(*self._profiles.verse_column[verse : verse + 2].tolist())

    def _place_anchored(self, anchors: dict[int, int]) -> None:
        """Place all signs of the lines that have an anchor, and of those that lie in one verse
        between two."""
        signs = [(n, position) for n, line in enumerate(self._lines) for position in line.signs]
        places = [k for k, (_, position) in enumerate(signs) if position in anchors]
        columns = [anchors[signs[k][1]] for k in places]
        verses = self._profiles.column_verse[columns].tolist()
        for k, column, verse in zip(places, columns, verses, strict=True):
            self._slots[signs[k][1]] = Slot(verse, 0, column, 0)
        ends = [
            (-1, NOWHERE, NOWHERE),
            *zip(places, columns, verses, strict=True),
            (len(signs), NOWHERE, NOWHERE),
        ]
        for (a, left, verse), (b, right, next_verse) in pairwise(ends) if places else ():
            between = signs[a + 1 : b]
            if not between:
                continue
            is_inner = NOWHERE < left < right
            if is_inner and (signs[a][0] == signs[b][0] or verse == next_verse):
                self._place_between([position for _, position in between], left, right)
                continue
            tail = [position for n, position in between if a >= 0 and n == signs[a][0]]
            head = [position for n, position in between[len(tail) :] if b < len(signs) and n == signs[b][0]]
            if tail:
                self._lean_left(tail, left, self._usual(left + 1, self._columns_of(verse).stop, len(tail)))
            if head:
                self._lean_right(
                    head, right, self._usual(self._columns_of(next_verse).start, right, len(head))
                )

    def _usual(self, start: int, stop: int, wanted: int) -> list[int]:
        """The columns in a range, less those that most witnesses leave out if enough remain without them."""
        sizes = self._profiles.layout[start:stop, SIZE].tolist()
        usual = [column for column, size in enumerate(sizes, start) if 2 * size >= max(sizes)]
        return usual if len(usual) >= wanted else list(range(start, stop))

    def _lean_left(self, signs: list[int], left: int, columns: list[int]) -> None:
        """Set signs in the first of the columns, which follow `left`. What is left over gets new ones."""
        for position, column in zip(signs, columns, strict=False):
            self._slots[position] = Slot(self._verse_of(column), 0, column, 0)
        last = columns[-1] if columns else left
        for step, position in enumerate(signs[len(columns) :], 1):
            self._slots[position] = Slot(self._verse_of(last), 0, last, step)

    def _lean_right(self, signs: list[int], right: int, columns: list[int]) -> None:
        for position, column in zip(reversed(signs), reversed(columns), strict=False):
            self._slots[position] = Slot(self._verse_of(column), 0, column, 0)
        first = columns[0] if columns else right
        for step, position in enumerate(signs[::-1][len(columns) :], 1):
            self._slots[position] = Slot(self._verse_of(first), 0, first, -step)

    def _place_between(self, signs: list[int], left: int, right: int) -> None:
        """Set signs between two columns. Where either has a break, what follows it leans on the right one."""
        columns = self._usual(left + 1, right, len(signs))
        if len(signs) <= len(columns):
            broken = (
                k for k, position in enumerate(signs) if self._texts.sign[position - 1] in (GAP, LINE_END)
            )
            leaning_right = len(signs) - next(broken, len(signs))
        else:
            losses = (k for k, column in enumerate(columns) if self._profiles.layout[column, LOSS])
            leaning_right = len(columns) - next(losses, len(columns))
        sign, column = len(signs) - leaning_right, len(columns) - leaning_right
        self._lean_left(signs[:sign], left, columns[:column])
        self._lean_right(signs[sign:], right, columns[column:])

    def _place_in(self, line: WitnessLine, verse: int) -> None:
        """Set a line in a verse where most of its signs agree, or else at the end at which it is
        not broken."""
        columns, expected = self._columns_of(verse), self._profiles.emissions
        shifts = Counter(
            column - k
            for column in columns
            for sign in expected.sign[expected.start[column] : expected.start[column + 1]].tolist()
            for k, own in enumerate(self._texts.sign[line.signs].tolist())
            if own == sign
        )
        opens_broken = bool(line.signs and line.breaks) and line.breaks[0] < line.signs[0]
        first = columns.stop - len(line.signs) if opens_broken else columns.start
        first = max(shifts, key=lambda shift: (shifts[shift], -abs(shift - first)), default=first)
        for column, position in enumerate(line.signs or line.breaks, first):
            nearest = max(columns.start, min(column, columns.stop - 1))
            step = column - nearest if columns else column - first + 1
            self._slots[position] = Slot(verse, 0, nearest, step)

    def _fits(self, line: WitnessLine, verse: int, *, from_both_sides: bool = False) -> bool:
        """Whether too little is preserved of a line, or of the verse that its count gives, to differ."""
        if not self._counting:
            return False
        columns, expected = self._columns_of(verse), self._profiles.emissions
        seen = float(self._profiles.layout[columns.start : columns.stop, SEEN].sum())
        theirs = expected.sign[expected.start[columns.start] : expected.start[columns.stop]].tolist()
        facing = min(line.legible, seen)
        if line.is_broken:
            # The two may be the two halves of a line.
            facing = min(facing, line.legible + seen - self._usual_length)
        shared = len(set(theirs).intersection(self._texts.sign[line.signs].tolist()))
        tuned = TUNED.collating
        allowed = tuned.short_line + tuned.sure_count * sum((from_both_sides, self._marks_breaks))
        return facing - tuned.shared_sign * shared <= allowed

    def _verse_at(self, n: int, end: int) -> int:
        """The verse of a placed line's first sign (`end` 0) or last (-1)."""
        line = self._lines[n]
        return self._slots[(line.signs or line.breaks)[end]].verse

    def _place_run(self, start: int, stop: int) -> None:
        """Place lines that have no anchor: by counting from the lines around them, or else as new verses."""
        above = self._verse_at(start - 1, -1) if start else None
        below = self._verse_at(stop, 0) if stop < len(self._lines) else None
        if above is not None and above == below:
            for line in self._lines[start:stop]:
                self._place_in(line, above)
            return
        if above is not None and below is not None and below - above - 1 == stop - start:
            for verse, line in enumerate(self._lines[start:stop], above + 1):
                if self._fits(line, verse, from_both_sides=True):
                    self._place_in(line, verse)
                else:
                    self._place_anew([line], verse)
            return
        in_order = above is None or below is None or above < below
        lowest = above if above is not None else self._verses.start - 1
        highest = below if below is not None and in_order else self._verses.stop
        for _ in range(self._reach if above is not None else 0):
            if (
                start == stop
                or lowest + 1 == highest
                or self._lines[start].turns
                or not self._fits(self._lines[start], lowest + 1)
            ):
                break
            self._place_in(self._lines[start], lowest + 1)
            start, lowest = start + 1, lowest + 1
        for _ in range(self._reach if below is not None and in_order else 0):
            if (
                start == stop
                or lowest + 1 == highest
                or self._lines[stop].turns
                or not self._fits(self._lines[stop - 1], highest - 1)
            ):
                break
            self._place_in(self._lines[stop - 1], highest - 1)
            stop, highest = stop - 1, highest - 1
        if start < stop:
            self._place_anew(self._lines[start:stop], self._weakest_joint(start, stop, lowest, highest))

    def _joint(self, n: int) -> float:
        """How firmly the witness's line n follows the line above it: by the signs on both sides."""
        if not 0 < n < len(self._lines) or self._lines[n].turns:
            return 0.0
        return min(self._lines[n - 1].legible, self._lines[n].legible)

    def _weakest_joint(self, start: int, stop: int, lowest: int, highest: int) -> int:
        """The verse after which new lines break the text least. They prefer to stay with their neighbours."""
        last = self._verses.stop - 1
        joints = np.array(self._profiles.joint[lowest + 1 : min(highest, last) + 1], np.float64)
        if highest > last:
            joints = np.append(joints, 0.0)
        joints[0] -= self._joint(start)
        joints[-1] -= self._joint(stop)
        if start == 0:
            return highest - 1 - int(np.argmin(joints[::-1]))
        return lowest + int(np.argmin(joints))

    def _place_anew(self, lines: Sequence[WitnessLine], after: int) -> None:
        for line in lines:
            self._new_verses += 1
            for step, position in enumerate(line.signs or line.breaks):
                self._slots[position] = Slot(after, self._new_verses, 0, step)
