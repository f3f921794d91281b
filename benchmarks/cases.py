"""What a topic declares: tables of cases, the inputs that they run on, and their targets."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

DEMO, SHARED, TENFOLD = "Demo", "Real", "10×"


@dataclass(frozen=True, eq=False)
class Input:
    """A folder to work in, with the workspace at its default place, and the names that cases can use."""

    folder: Path
    names: dict[str, Any] = field(default_factory=dict)
    turns: dict[str, list[Any]] = field(default_factory=dict)
    """Names that take another value in each run."""


class Target(NamedTuple):
    what: str
    figure: Callable[[Any], float]
    """Of a row of the report."""
    bound: float
    at_least: bool = False


@dataclass(frozen=True, eq=False)
class Case:
    """Only `code` is timed. `setup` runs once; `before` and `after` run around each run of it."""

    code: str
    note: str = ""
    _: KW_ONLY
    setup: str = ""
    before: str = ""
    after: str = ""
    runs: int = 1
    """At least so many. Quick cases get more."""
    once: bool = False
    """A single run, with no warm-up: for what is slow, cold, or cannot be done twice."""
    skip: Sequence[str] = ()
    """Columns that are left empty."""
    baseline: Sequence[str] = ()
    """The baseline's steps that do the same work."""
    targets: Sequence[Target] = ()


class Command(Case):
    """Shell lines, timed as a whole process. The input's names are variables."""


class Call(Case):
    """Python statements, with the input's names and its `workspace`.

    `enter` holds a context open to the end. Code that has a better clock sets `seconds`.
    """


class Table(NamedTuple):
    """A row for each case and a column for each input. The rows run from the top down."""

    title: str
    columns: dict[str, Callable[[Any], Input]]
    """Each makes its input, given the run."""
    cases: Sequence[Case]


def seconds(bound: float, column: str = SHARED) -> Target:
    return Target(f"seconds ({column})", lambda row: row.timing(column).median, bound)


def megabytes(bound: float, column: str = SHARED) -> Target:
    return Target(f"MB ({column})", lambda row: row.timing(column).megabytes, bound)


def faster(bound: float) -> Target:
    return Target("times faster than the baseline", lambda row: row.speed_up(), bound, at_least=True)


def slower(bound: float) -> Target:
    return Target("times the baseline's time", lambda row: 1 / row.speed_up(), bound)


GROWTH = Target(
    f"times as long at {TENFOLD}", lambda row: row.timing(TENFOLD).median / row.timing(SHARED).median, 13
)
