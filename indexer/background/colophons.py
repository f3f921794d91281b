"""Which lines are colophons, by the phrases of `colophons.txt`.

A colophon tells of the scribe, so it is no evidence of a text. Each text is judged alone.
"""

from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, LINE_END, Lattice, flatten
from indexer.arrays.postings import EMPTY_RUN, KeySet, extend, extended, key_set, place, places
from indexer.arrays.ragged import Flags, Floats, Keys
from indexer.text.documents import Text

SCRIBAL = 16.0
"""The points of a phrase that only a colophon has."""
WORDING = {3: 1.5, 4: 1.5}
"""By length: the points of a run of signs from a standard colophon."""
OTHER_WORDS, MOST_AGAINST = 0.6, 4.0
"""What three signs that no colophon has take off, and the most that they take off a line."""
BEGINS, ENDS, ENDS_AT_TURN = 6.0, 5.0, 1.0
"""What it costs for a colophon to begin, and for a text to go on after it: in the same column, or another."""
SIGNATURE = 8
"""After a scribal phrase, the colophon runs to the end of the column if that has at most these lines left."""

PLACEHOLDERS = {"N": ["ABZ480", "ABZ570", "ABZ411", "ABZ471", "ABZ472", *map(str, range(2, 130))]}


class _Phrases(NamedTuple):
    runs: KeySet
    points: Floats


def _keys(runs: list[tuple[str, ...]]) -> Keys:
    """The keys of runs of one length, in which `^` is the start of a line."""
    signs = [sign for run in runs for sign in run]
    codes = flatten([Text(signs=" ".join(signs))]).sign[:-1]
    keys = np.full(len(runs), EMPTY_RUN)
    for column in np.where(np.array(signs) == "^", LINE_END, codes).reshape(len(runs), -1).T:
        keys = extend(keys, column)
    return keys


@cache
def _phrases() -> _Phrases:
    points: dict[tuple[str, ...], float] = {}
    for section in files(__package__).joinpath("colophons.txt").read_text("utf-8").split("\n[")[1:]:
        for line in section.strip().split("\n")[1:]:
            signs = [PLACEHOLDERS.get(sign, sign.split("/")) for sign in line.split("\t")[1].split()]
            if section.startswith("scribal"):
                for run in product(*signs):
                    # A run is looked up only if its beginning is known.
                    points |= {run[:n]: points.get(run[:n], 0) for n in range(3, len(run))} | {run: SCRIBAL}
                continue
            for length, worth in WORDING.items():
                for start in range(len(signs) - length + 1):
                    for run in product(*signs[start : start + length]):
                        if points.get(run) != SCRIBAL:
                            points[run] = worth * section.startswith("wording")
    runs = sorted(points, key=len)
    keys = np.concatenate([_keys([*filter(lambda r: len(r) == n, runs)]) for n in sorted({*map(len, runs)})])
    known = key_set(keys)
    table = np.zeros(len(known.keys), np.float32)
    table[places(known, keys)] = [points[run] for run in runs]
    return _Phrases(known, table)


@inner
def _points(phrases: _Phrases, texts: Lattice, line: int) -> tuple[float, bool]:
    """How much a line sounds like a colophon, and whether it has a scribal phrase."""
    start, stop = texts.line_start[line], texts.line_start[line + 1] - 1
    points, against, scribal = 0.0, 0.0, False
    for first in range(start - 1, stop - 2):
        run = extended(EMPTY_RUN, texts.sign[first] if first >= start else np.uint32(LINE_END))
        if first >= start and texts.sign[first] < FIRST_SIGN:
            continue
        for last in range(first + 1, stop):
            if texts.sign[last] < FIRST_SIGN:
                break
            run = extended(run, texts.sign[last])
            found = place(phrases.runs, run) if last - first >= 2 else -1
            if found >= 0:
                points += phrases.points[found]
                scribal |= phrases.points[found] == SCRIBAL
            elif last - first >= 2:
                against += OTHER_WORDS * (first >= start and last - first == 2)
                break
    # Names and dates stand beside a scribal phrase, but so may a whole text that was typed as one line.
    points = max(points - against / (3 if scribal else 1), -MOST_AGAINST)
    return points, scribal and points > 0


@compiled
def _mark(phrases: _Phrases, texts: Lattice, scribal: Flags, came_from: Flags, colophon: Flags) -> None:
    """Viterbi over each text's lines. `came_from` has, by line and state, the state of the line above."""
    for text in range(len(texts.text_line) - 1):
        top, bottom = texts.text_line[text], texts.text_line[text + 1]
        outside, inside = 0.0, -BEGINS
        for line in range(top, bottom):
            points, scribal[line] = _points(phrases, texts, line)
            ended, begun = inside - (ENDS_AT_TURN if texts.turns[line] else ENDS), outside - BEGINS
            came_from[line, 0], came_from[line, 1] = ended > outside, inside > begun
            outside, inside = max(outside, ended), max(inside, begun) + points
        within = inside > outside
        for line in range(bottom - 1, top - 1, -1):
            colophon[line], within = within, came_from[line, int(within)]
        end = bottom
        for line in range(bottom - 1, top - 1, -1):
            if scribal[line] and end - line <= SIGNATURE + 1:
                for later in range(line, end):
                    colophon[later] = True
            end = line if texts.turns[line] else end


def colophon_lines(texts: Lattice) -> Flags:
    """For each line of the texts, whether it stands in a colophon."""
    count = len(texts.line_start) - 1
    scribal, colophon = np.zeros((2, count), bool)
    _mark(_phrases(), texts, scribal, np.zeros((count, 2), bool), colophon)
    return colophon
