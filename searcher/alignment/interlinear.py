"""Signs as a scholar reads them: the editor's readings, else sign names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from indexer.text.documents import CONTINUED, DAMAGED, ILLEGIBLE, RESTORED, Line, Position
from indexer.text.sign_table import SignTable
from searcher.alignment.aligner import AlignedLine
from searcher.alignment.line_ranges import in_place
from searcher.alignment.sign_marks import Mark

GAP = "[...]"
SAME_READING = "·"
"""Stands for a further sign of the reading before it."""
JOINERS = "-.+:;"
ELIDED = "…"
PHRASE = 16
"""Letters. A longer column could not be folded to a narrow screen."""
CONTEXT = 4
"""How many of a manuscript's signs are shown beyond the fragment's."""

_OPENING = {"]": "[", "⸣": "⸢"}
_CLOSED = re.compile(f"([]⸣])([{JOINERS}]*)$")


class Column(NamedTuple):
    """A fragment's word above a manuscript's."""

    ours: str
    theirs: str
    mark: Mark


def label(line: Line) -> str:
    return in_place(line.place, line.label)


@lru_cache(1 << 14)
def shown(position: Position, table: SignTable | None) -> str:
    """One position, in brackets if it is restored and half brackets if it is damaged."""
    word = position.reading.rstrip(JOINERS) or position.reading
    joiner = position.reading[len(word) :]
    if word == CONTINUED:
        word = SAME_READING
    elif not word:
        word = "x" if position.sign == ILLEGIBLE else table.name(position.sign) if table else position.sign
    return {RESTORED: "[{}]{}", DAMAGED: "⸢{}⸣{}"}.get(position.state, "{}{}").format(word, joiner)


def running_text(line: Line, table: SignTable | None) -> str:
    """A whole line, with its words joined as they were typed."""
    text = ""
    for position in line.positions:
        if not position.reading.startswith(CONTINUED):
            word = shown(position, table)
            text += f"{GAP} " * position.after_gap + word + " " * (not _goes_on(word))
    text += GAP * line.ends_in_gap
    return re.sub(r"]([-. ]?)\[|⸣([-. ]?)⸢", r"\1\2", text).strip()


def interlinear(line: AlignedLine, own: Line, table: SignTable | None) -> list[Column]:
    """An aligned line as it is printed: with its gaps, and with no more of the manuscript than is near."""
    filled = [n for n, cell in enumerate(line.cells) if cell.fragment] or [0]
    start, stop = max(0, filled[0] - CONTEXT), filled[-1] + CONTEXT + 1
    # An ellipsis would be no shorter than a single sign.
    start, stop = start * (start > 1), stop + (stop + 1 == len(line.cells))
    cells, whole = line.cells[start:stop], stop >= len(line.cells)
    ends_here = own.positions[-1:] == [line.cells[filled[-1]].fragment]
    ours = _words([cell.fragment for cell in cells], ends_here and own.ends_in_gap, table)
    broken = whole and line.witness is not None and line.witness.ends_in_gap
    theirs = _words([cell.manuscript for cell in cells], broken, table)
    marks: list[Mark] = ["missing"] * len(ours)
    marks[1::2] = [cell.mark for cell in cells]
    more = Column("", ELIDED, "missing")
    return [more] * (start > 0) + _joined(map(Column, ours, theirs, marks)) + [more] * (not whole)


def _words(side: Sequence[Position | None], ends_in_gap: bool, table: SignTable | None) -> list[str]:
    """A word for each position, and a slot before, between and after them. Brackets span their run."""
    words = [""] * (2 * len(side) + 1)
    last = -1
    for n, position in enumerate(side):
        if position:
            # A gap stands over the other line's signs if there are any, else in a slot of its own.
            words[2 * n - (n > 0 and side[n - 1] is None)] = GAP * position.after_gap
            words[2 * n + 1], last = shown(position, table), n
    words[2 * last + 2 + (last + 1 < len(side))] += GAP * ends_in_gap
    for a, b in pairwise([n for n, word in enumerate(words) if word]):
        if (closed := _CLOSED.search(words[a])) and words[b][0] == _OPENING[closed[1]]:
            words[a], words[b] = words[a][: closed.start()] + closed[2], words[b][1:]
    return words


def _joined(columns: Iterable[Column]) -> list[Column]:
    """A reading that is written with several signs is one column, unless they fare differently."""
    joined: list[Column] = []
    for column in columns:
        goes_on = any(word.startswith(SAME_READING) for word in column[:2])
        if goes_on and joined and joined[-1].mark == column.mark:
            before = joined.pop()
            column = Column(_on(before.ours, column.ours), _on(before.theirs, column.theirs), column.mark)
        if column.ours or column.theirs:
            joined.append(column)
    return joined


def in_phrases(columns: Iterable[Column]) -> list[Column]:
    """Neighbours that fare alike as one column: a word's syllables, or a run that needs no lining up."""
    phrases: list[Column] = []
    for column in columns:
        if phrases and _belong_together(phrases[-1], column):
            last = phrases.pop()
            column = Column(_then(last.ours, column.ours), _then(last.theirs, column.theirs), column.mark)
        phrases.append(column)
    return phrases


def _belong_together(a: Column, b: Column) -> bool:
    alike = a.ours == a.theirs and b.ours == b.theirs
    alone = not (a.ours or b.ours) or not (a.theirs or b.theirs)
    room = 2 * PHRASE if _goes_on(a.ours) else PHRASE if alike or alone else 0
    return a.mark == b.mark != "differ" and max(len(a.ours), len(a.theirs)) < room


def _then(words: str, following: str) -> str:
    return words + following if _goes_on(words) else f"{words} {following}".strip()


def _goes_on(word: str) -> bool:
    return len(word) > 1 and word[-1] in "-.}" and not word.endswith("...")


def _on(word: str, following: str) -> str:
    if word and following.startswith(SAME_READING):
        stem = word.rstrip(JOINERS)
        return stem + following[1:].rstrip(JOINERS) + word[len(stem) :]
    return f"{word} {following}".strip()
