"""Signs as a scholar reads them: the editor's readings, else sign names."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from indexer.documents import CONTINUED, DAMAGED, ILLEGIBLE, RESTORED, Line, Position
from indexer.signs import SignTable
from searcher.alignment import AlignedLine
from searcher.cells import Mark

GAP = "[...]"
SAME_READING = "·"
"""Stands for a further sign of the reading before it."""
ELIDED = "…"
CONTEXT = 4
"""How many of a manuscript's signs are shown beyond the fragment's."""

_OPENING = {"]": "[", "⸣": "⸢"}
_CLOSED = re.compile(r"([]⸣])([-.+:;]*)$")


class Column(NamedTuple):
    """A fragment's word above a manuscript's."""

    ours: str
    theirs: str
    mark: Mark


def label(line: Line) -> str:
    return f"{line.place} {line.label}".strip()


def shown(position: Position, table: SignTable | None) -> str:
    """One position, in brackets if it is restored and half brackets if it is damaged."""
    word = position.reading.rstrip("-.+:;") or position.reading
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
        text += f"{GAP} " * position.after_gap
        word = shown(position, table)
        if position.reading.startswith(CONTINUED):
            text = text.rstrip(" ") + position.reading[1:] + " " * (position.reading == CONTINUED)
        else:
            text += word + " " * (word[-1] not in "-." or len(word) == 1)
    text = text + GAP * line.ends_in_gap
    return re.sub(r"]([-. ]?)\[|⸣([-. ]?)⸢", r"\1\2", text).strip()


def interlinear(line: AlignedLine, own: Line, table: SignTable | None) -> list[Column]:
    """An aligned line as it is printed: with its gaps, and with no more of the manuscript than is near."""
    filled = [n for n, cell in enumerate(line.cells) if cell.fragment]
    start, stop = (max(0, filled[0] - CONTEXT), filled[-1] + CONTEXT + 1) if filled else (0, 2 * CONTEXT)
    # An ellipsis would be no shorter than a single sign.
    start, stop = start * (start > 1), stop + (stop + 1 == len(line.cells))
    cells, whole = line.cells[start:stop], stop >= len(line.cells)
    last = line.cells[filled[-1]].fragment if filled else None
    ours = _words([cell.fragment for cell in cells], own.ends_in_gap and own.positions[-1:] == [last], table)
    theirs = _words(
        [cell.manuscript for cell in cells], whole and bool(line.witness and line.witness.ends_in_gap), table
    )
    marks: list[Mark] = ["missing"] * len(ours)
    marks[1::2] = [cell.mark for cell in cells]
    columns = [column for column in map(Column, ours, theirs, marks) if column.ours or column.theirs]
    more = Column("", ELIDED, "missing")
    return [more] * (start > 0) + columns + [more] * (not whole)


def _words(side: Sequence[Position | None], ends_in_gap: bool, table: SignTable | None) -> list[str]:
    """A word for each position, and a slot for a gap before, between and after. Brackets span their run."""
    words = [""] * (2 * len(side) + 1)
    before = -1
    for n, position in enumerate(side):
        if position:
            words[2 * n], words[2 * n + 1] = GAP * position.after_gap, shown(position, table)
            before = 2 * n + 1
    words[before + 1] += GAP * ends_in_gap
    for a, b in pairwise([n for n, word in enumerate(words) if word]):
        if (closed := _CLOSED.search(words[a])) and words[b][0] == _OPENING[closed[1]]:
            words[a], words[b] = words[a][: closed.start()] + closed[2], words[b][1:]
    return words
