"""A topic's timings and targets as Markdown, line by line as they are taken."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from benchmarks import baseline
from benchmarks.cases import SHARED, Case, Input, Table, Target
from benchmarks.harness import Failed, Run, Timing

MANY_RUNS = 10
"""From so many on, each run has another input, and the slowest is reported too."""


class NotTimed(Exception):
    """The column is left out, or the case has no baseline, or its script is not at hand."""


class CaseRow(NamedTuple):
    """One case of a table, which is timed when its figures are first asked for."""

    run: Run
    table: Table
    case: Case

    def input(self, column: str) -> Input:
        if column in self.run.skipped:
            raise NotTimed
        return self.run.get(self.table.columns[column])

    def timing(self, column: str, case: Case | None = None) -> Timing:
        return self.run.time(case or self.case, self.input(column))

    def baseline(self) -> float:
        if not (self.run.baseline and self.case.baseline) or SHARED in self.run.skipped:
            raise NotTimed
        return sum(baseline.seconds(self.run, step) for step in self.case.baseline)

    def speed_up(self) -> float:
        return self.baseline() / self.timing(SHARED).median

    def label(self) -> str:
        code = f"`{self.case.code}`"
        return f"{code}, {self.case.note}" if self.case.note else code


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _time(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(1000 * seconds)} ms"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _head(words: Sequence[str], figures: Sequence[str]) -> Iterator[str]:
    yield ""
    yield _line([*words, *figures])
    yield "|" + "---|" * len(words) + "--:|" * len(figures)


def _cell(text: Callable[..., str], *arguments: object) -> str:
    try:
        return text(*arguments)
    except Failed:
        return "**failed**"
    except NotTimed:
        return ""


def _timing(row: CaseRow, column: str) -> str:
    if column in row.case.skip:
        return ""
    timing = row.timing(column)
    slowest = f" (slowest {_time(max(timing.seconds))})" if row.case.runs >= MANY_RUNS else ""
    return f"{_time(timing.median)}{slowest}, {timing.megabytes:,.0f} MB"


def _baseline(row: CaseRow) -> str:
    return f"{_time(row.baseline())}, {baseline.megabytes(row.run):,.0f} MB"


def _speed_up(row: CaseRow) -> str:
    return _figure(row.speed_up())


def _verdict(row: CaseRow, target: Target) -> str:
    figure = target.figure(row)
    met = figure >= target.bound if target.at_least else figure <= target.bound
    return _figure(figure) if met else f"**{_figure(figure)}, missed**"


def lines(run: Run, tables: Sequence[Table]) -> Iterator[str]:
    """Time the tables' cases, and yield each table and then the targets."""
    targets = []
    for table in tables:
        columns, comparisons = [column for column in table.columns if column not in run.skipped], {}
        if not columns:
            continue
        if any(case.baseline for case in table.cases):
            comparisons = {"Baseline": _baseline, "Times faster": _speed_up}
        yield from _head([table.title], [*columns, *comparisons])
        for row in (CaseRow(run, table, case) for case in table.cases):
            timings = [_cell(_timing, row, column) for column in columns]
            yield _line([row.label(), *timings, *(_cell(text, row) for text in comparisons.values())])
            targets += [(row, target) for target in row.case.targets]
    if targets:
        yield from _head(["Target for", "Measure"], ["Wanted", "Measured"])
    for row, target in targets:
        wanted = f"{'≥' if target.at_least else '≤'} {target.bound:,}"
        if verdict := _cell(_verdict, row, target):
            yield _line([row.label(), target.what, wanted, verdict])


def page(run: Run, topic: str, tables: Sequence[str]) -> str:
    """The topic's file in benchmarks/results: its tables, below what they were measured with."""
    python = ".".join(platform.python_version_tuple()[:2])
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}"
    skip = f' SKIP="{" ".join(run.skipped)}"' if run.skipped else ""
    origin = (
        f"Gabari {version('gabari')}, Python {python}, {machine}. "
        f"By `make bench ONLY={topic}{skip} UPDATE=1`; see [the method](../../docs/benchmarks.md)."
    )
    return "\n".join([f"# {topic}", "", origin, *tables, ""])
