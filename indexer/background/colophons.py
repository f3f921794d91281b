"""Which lines are colophons, by the phrases of `colophons.txt`.

A colophon tells of the scribe, so it is no evidence of a text. Each text is judged alone.
"""

from functools import cache
from importlib.resources import files
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE_END, Lattice, code
from indexer.arrays.postings import EMPTY_RUN, KeySet, extend, extended, key_set, place, places
from indexer.arrays.ragged import Flags, Floats, Ints, Keys
from indexer.core.parameters import TUNED, Colophons
from indexer.text.numerals import wedges

DIGITS = ("ABZ480", "ABZ570", "ABZ597", "ABZ598a", "ABZ598b", "ABZ411", "ABZ471", "ABZ472")
PLACEHOLDERS = {"N": ["X", *DIGITS, *map(str, range(2, 130))]}


class _Phrases(NamedTuple):
    runs: KeySet
    points: Floats
    tuned: Colophons


def _keys(runs: list[tuple[str, ...]]) -> Keys:
    """The keys of runs of one length, in which `^` is the start of a line, and a break is GAP."""
    keys = np.full(len(runs), EMPTY_RUN)
    for signs in zip(*runs, strict=True):
        codes = {sign: LINE_END if sign == "^" else max(code(sign), GAP) for sign in set(signs)}
        keys = extend(keys, np.array([codes[sign] for sign in signs]))
    return keys


def _runs(alternatives: list[list[str]]) -> set[tuple[str, ...]]:
    """Every way to take one of each, with numbers as their wedges."""
    return {sum(run, ()) for run in product(*(map(wedges, signs) for signs in alternatives))}


@cache
def _phrases() -> _Phrases:
    tuned = TUNED.colophons
    points: dict[tuple[str, ...], float] = {}
    for section in files(__package__).joinpath("colophons.txt").read_text("utf-8").split("\n[")[1:]:
        for line in section.strip().split("\n")[1:]:
            signs = [PLACEHOLDERS.get(sign, sign.split("/")) for sign in line.split("\t")[1].split()]
            if section.startswith("scribal"):
                for run in _runs(signs):
                    # A run is looked up only if its beginning is known.
                    for length in range(3, len(run)):
                        points.setdefault(run[:length], 0)
                    points[run] = tuned.scribal
                continue
            for length in (3, 4):
                for start in range(len(signs) - length + 1):
                    for run in product(*signs[start : start + length]):
                        if points.get(run) != tuned.scribal:
                            points[run] = tuned.wording * section.startswith("wording")
    runs = sorted(points, key=len)
    keys = np.concatenate([_keys(list(same)) for _, same in groupby(runs, len)])
    known = key_set(keys)
    table = np.zeros(len(known.keys), np.float32)
    table[places(known, keys)] = [points[run] for run in runs]
    return _Phrases(known, table, tuned)


@inner
def _points(phrases: _Phrases, texts: Lattice, line: int) -> tuple[float, bool]:
    """How much a line sounds like a colophon, and whether it has a scribal phrase."""
    start, stop = texts.line_start[line], texts.line_start[line + 1] - 1
    tuned, points, against, scribal = phrases.tuned, 0.0, 0.0, False
    for first in range(start - 1, stop - 2):
        run = extended(EMPTY_RUN, texts.sign[first] if first >= start else np.uint32(LINE_END))
        if first >= start and texts.sign[first] < FIRST_SIGN:
            continue
        legible = first >= start
        for last in range(first + 1, stop):
            run = extended(run, max(texts.sign[last], np.uint32(GAP)))
            legible &= texts.sign[last] >= FIRST_SIGN
            if last - first >= 2:
                found = place(phrases.runs, run)
                if found < 0:
                    against += tuned.other_words * (legible and last - first == 2)
                    break
                points += phrases.points[found]
                scribal |= phrases.points[found] == tuned.scribal
    # Names and dates stand beside a scribal phrase, but so may a whole text that was typed as one line.
    points = max(points - against / (3 if scribal else 1), -tuned.most_against)
    return points, scribal and points > 0


@compiled
def _mark(phrases: _Phrases, texts: Lattice, reach: Ints, came_from: Flags, colophon: Flags) -> None:
    """Viterbi over each text's lines; then a colophon is carried on to the end of its column, if in `reach`.

    `came_from` has, by line and state, whether the line above is in a colophon.
    """
    tuned = phrases.tuned
    for text in range(len(texts.text_line) - 1):
        top, bottom = texts.text_line[text], texts.text_line[text + 1]
        outside, inside = 0.0, -tuned.begins
        for line in range(top, bottom):
            points, scribal = _points(phrases, texts, line)
            ended, begun = (
                inside - (tuned.ends_at_turn if texts.turns[line] else tuned.ends),
                outside - tuned.begins,
            )
            came_from[line, 0], came_from[line, 1] = ended > outside, inside > begun
            outside, inside = max(outside, ended), max(inside, begun) + points
            certain = points > 0 and inside - outside > tuned.certain
            reach[line] = tuned.prayer if certain else tuned.signature if scribal else -1
        within = inside > outside
        for line in range(bottom - 1, top - 1, -1):
            colophon[line], within = within, came_from[line, int(within)]
        end = bottom
        for line in range(bottom - 1, top - 1, -1):
            if end - line - 1 <= reach[line]:
                for later in range(line, end):
                    colophon[later] = True
            end = line if texts.turns[line] else end


def colophon_lines(texts: Lattice) -> Flags:
    """For each line of the texts, whether it stands in a colophon."""
    count = len(texts.line_start) - 1
    colophon = np.zeros(count, bool)
    _mark(_phrases(), texts, np.zeros(count, np.int32), np.zeros((count, 2), bool), colophon)
    return colophon
