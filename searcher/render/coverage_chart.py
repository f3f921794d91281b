"""The geometry of a chapter's picture. Across, all is in percent, so that it fits any screen."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from searcher.exchange.contents import Section
from searcher.results import Hit

MOST_LANES, MOST_RUNS, MOST_PIECES = 7, 3, 40
LABEL_WIDTH = 0.85
"""Percent a letter."""
LONGEST_LABEL = 24
MOST_TICKS = 12
JOINED = 4
"""Lines this close are drawn as one bar."""


class Bar(NamedTuple):
    """A run of lines that a candidate, or a piece of a group, lands on."""

    hit: Hit | None = None
    adds: bool = False
    label: str = ""
    left: float = 0
    width: float = 0
    lane: int = 0

    @property
    def room(self) -> float:
        return LABEL_WIDTH * len(self.label) + 1

    @property
    def label_inside(self) -> bool:
        return self.room > max(self.left, 100 - self.left - self.width)

    @property
    def label_on_left(self) -> bool:
        return not self.label_inside and self.left + self.width + self.room > 100

    @property
    def span(self) -> tuple[float, float]:
        """What it takes of its lane, with its label."""
        left, right = self.left, self.left + self.width
        if self.label_on_left:
            return left - self.room, right + 1
        return left - 1, right + (1 if self.label_inside else self.room)


class Picture(NamedTuple):
    lines: int
    deepest: int
    touched: str
    preserved: str
    """SVG paths over `lines` by `deepest` units."""
    ticks: list[tuple[float, str]]
    numbered: bool
    bars: list[Bar]
    pieces: dict[str, list[Bar]]
    """A group's longest pieces, in the order of the text."""


def picture(section: Section) -> Picture | None:
    """The chart above a queue. A fragment's duplicates have none."""
    if section.coverage is None:
        return None
    numbers, depth, preserved, place = section.coverage
    size, deepest = max(1, len(depth)), max([1, *depth])
    round_steps = (base * 10**power for power in range(9) for base in (1, 2, 5))
    step = next(step for step in round_steps if size <= MOST_TICKS * step)
    numbered = any(numbers)
    ticks = [
        (round(100 * (n + 0.5) / size, 2), numbers[n] if numbered else str(n + 1))
        for n in sorted({0, *range(step - 1, len(depth), step)})
        if depth and (numbers[n] or not numbered)
    ]
    bars = _in_lanes(_candidates(section, place, size))
    pieces = _pieces(place, size) if section.is_group else {}
    outlines = _outline(depth, deepest), _outline(preserved, deepest)
    return Picture(len(depth), deepest, *outlines, ticks, numbered, bars, pieces)


def _outline(levels: Sequence[float], deepest: int) -> str:
    steps = "".join(f"V{deepest - level:.1f}h{len(list(run))}" for level, run in groupby(levels))
    return f"M0 {deepest}{steps}V{deepest}z"


def _placed(bar: Bar, lines: Iterable[int], size: int) -> list[Bar]:
    """A bar for each run among these lines, from the longest, which has the label."""
    runs: list[tuple[int, int]] = []
    for at in sorted(set(lines)):
        if runs and at < runs[-1][1] + JOINED:
            runs[-1] = runs[-1][0], at + 1
        else:
            runs.append((at, at + 1))
    return [
        bar._replace(
            left=round(100 * first / size, 2),
            width=round(100 * (end - first) / size, 2),
            label=bar.label[:LONGEST_LABEL] if n == 0 else "",
        )
        for n, (first, end) in enumerate(sorted(runs, key=lambda run: run[0] - run[1]))
    ]


def _candidates(section: Section, place: dict[tuple[str, int], int], size: int) -> Iterator[Bar]:
    for candidate in section.candidates:
        hit, keys = candidate.hit, ((line.siglum, line.manuscript_line) for line in candidate.found.lines)
        bar = Bar(hit, candidate.may_add, "" if hit.confidence == "weak" else hit.fragment)
        yield from _placed(bar, (place[key] for key in keys if key in place), size)[:MOST_RUNS]


def _pieces(place: dict[tuple[str, int], int], size: int) -> dict[str, list[Bar]]:
    lines: dict[str, list[int]] = {}
    for (siglum, _), at in place.items():
        lines.setdefault(siglum, []).append(at)
    longest = sorted(lines, key=lambda siglum: -len(lines[siglum]))[:MOST_PIECES]
    in_order = sorted(longest, key=lambda siglum: min(lines[siglum]))
    return {siglum: _placed(Bar(), lines[siglum], size) for siglum in in_order}


def _in_lanes(bars: Iterable[Bar]) -> list[Bar]:
    """The first bars choose first, and keep their labels while they can. The rest share the last lane."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(MOST_LANES - 1)]
    laid = []
    for bar in bars:
        left, right = bar.span
        free = (k for k, lane in enumerate(taken) if all(b <= left or right <= a for a, b in lane))
        if (lane := next(free, None)) is None:
            laid.append(bar._replace(lane=len(taken), label=""))
        else:
            taken[lane].append(bar.span)
            laid.append(bar._replace(lane=lane))
    return laid
