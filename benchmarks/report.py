"""A topic's timings and targets as Markdown, line by line as they are taken."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from benchmarks import baseline
from benchmarks.cases import SHARED, Case, Input, Table, Target
from benchmarks.harness import Failed, Run, Timing

MANY_RUNS = 10
"""From so many on, each run has another input, and the slowest is reported too."""


class NoBaseline(Exception):
    pass


class Row(NamedTuple):
    run: Run
    table: Table
    case: Case

    def input(self, column: str) -> Input:
        return self.run.get(self.table.columns[column])

    def timing(self, column: str, case: Case | None = None) -> Timing:
        return self.run.time(case or self.case, self.input(column))

    def baseline(self) -> float:
        if not (self.run.baseline and self.case.baseline):
            raise NoBaseline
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
    except NoBaseline:
        return ""


def _timing(row: Row, column: str) -> str:
    if column in row.case.skip:
        return ""
    timing = row.timing(column)
    slowest = f" (slowest {_time(max(timing.seconds))})" if row.case.runs >= MANY_RUNS else ""
    return f"{_time(timing.median)}{slowest}, {timing.megabytes:,.0f} MB"


def _baseline(row: Row) -> str:
    return f"{_time(row.baseline())}, {baseline.megabytes(row.run):,.0f} MB"


def _speed_up(row: Row) -> str:
    return _figure(row.speed_up())


def _verdict(row: Row, target: Target) -> str:
    figure = target.figure(row)
    met = figure >= target.bound if target.at_least else figure <= target.bound
    return _figure(figure) if met else f"**{_figure(figure)}, missed**"


def lines(run: Run, tables: Sequence[Table]) -> Iterator[str]:
    targets = []
    for table in tables:
        beside = {"Baseline": _baseline, "Times faster": _speed_up}
        beside = beside if any(case.baseline for case in table.cases) else {}
        yield from _head([table.title], [*table.columns, *beside])
        for row in (Row(run, table, case) for case in table.cases):
            timings = [_cell(_timing, row, column) for column in table.columns]
            yield _line([row.label(), *timings, *(_cell(text, row) for text in beside.values())])
            targets += [(row, target) for target in row.case.targets]
    if targets:
        yield from _head(["Target for", "Measure"], ["Wanted", "Measured"])
    for row, target in targets:
        wanted = f"{'≥' if target.at_least else '≤'} {target.bound:,}"
        yield _line([row.label(), target.what, wanted, _cell(_verdict, row, target)])


def with_tables(page: str, topic: str, tables: Sequence[str]) -> str:
    """The page with these lines between the topic's two comments."""
    start, end = f"<!-- {topic} -->", f"<!-- /{topic} -->"
    before, after = re.split(f"{start}.*{end}", page, flags=re.DOTALL)
    return "\n".join([before + start, *tables, "", end + after])
