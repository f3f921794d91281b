"""The geometry of a chapter's picture. Across, all is in percent, so that it fits any screen."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from searcher.exchange.contents import Candidate, Section
from searcher.results import Hit

MOST_LANES = 7
LABEL_WIDTH = 0.75
"""Percent a letter."""
JOINED = 4
"""Lines this close are drawn as one bar."""


class Bar(NamedTuple):
    hit: Hit
    left: float
    width: float
    lane: int
    label: str
    adds: bool

    @property
    def label_on_left(self) -> bool:
        return self.left + self.width > 85 and self.left > 15


class Picture(NamedTuple):
    lines: int
    deepest: int
    touched: str
    preserved: str
    """SVG paths over `lines` by `deepest` units."""
    ticks: list[tuple[float, str]]
    numbered: bool
    bars: list[Bar]
    lanes: int


def picture(section: Section) -> Picture:
    numbers, depth, preserved, _ = section.coverage
    size, deepest = max(1, len(depth)), max([1, *depth])
    step = next(base * 10**power for power in range(9) for base in (1, 2, 5) if size <= 12 * base * 10**power)
    numbered = any(numbers)
    ticks = [
        (round(100 * (n + 0.5) / size, 2), numbers[n] if numbered else str(n + 1))
        for n in sorted({0, *range(step - 1, len(depth), step)})
        if depth and (numbers[n] or not numbered)
    ]
    bars = _bars(section, size)
    lanes = max((bar.lane + 1 for bar in bars), default=0)
    outlines = _outline(depth, deepest), _outline(preserved, deepest)
    return Picture(len(depth), deepest, *outlines, ticks, numbered, bars, lanes)


def _outline(levels: Sequence[float], deepest: int) -> str:
    steps = "".join(f"V{deepest - level:.1f}h{len(list(run))}" for level, run in groupby(levels))
    return f"M0 {deepest}{steps}V{deepest}z"


def _runs(section: Section, candidate: Candidate) -> list[tuple[int, int]]:
    """Where it lands, longest run first."""
    place = section.coverage.place
    runs: list[tuple[int, int]] = []
    for at in sorted(
        {
            place[key]
            for line in candidate.found.lines
            if (key := (line.siglum, line.manuscript_line)) in place
        }
    ):
        runs.append((runs.pop()[0] if runs and at < runs[-1][1] + JOINED else at, at + 1))
    return sorted(runs, key=lambda run: run[0] - run[1])[:3]


def _bars(section: Section, size: int) -> list[Bar]:
    """The best hits choose first, and get their names while there is room. The rest share the last lane."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(MOST_LANES - 1)]
    bars = []
    for candidate in section.candidates:
        hit = candidate.hit
        for n, (first, end) in enumerate(_runs(section, candidate)):
            label = hit.fragment[:24] if n == 0 and hit.confidence != "weak" else ""
            bar = Bar(
                hit,
                round(100 * first / size, 2),
                round(100 * (end - first) / size, 2),
                0,
                label,
                candidate.adds > 0,
            )
            room = LABEL_WIDTH * len(label) + 1
            span = (
                (bar.left - room, bar.left + bar.width + 1)
                if bar.label_on_left
                else (bar.left - 1, bar.left + bar.width + room)
            )
            free = (k for k, lane in enumerate(taken) if all(b <= span[0] or span[1] <= a for a, b in lane))
            if (lane := next(free, None)) is None:
                bars.append(bar._replace(lane=len(taken), label=""))
            else:
                taken[lane].append(span)
                bars.append(bar._replace(lane=lane))
    return bars
