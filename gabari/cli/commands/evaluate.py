"""`gabari evaluate`."""

import re
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated, Any

import typer
from typer import Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.options.common import Printing, QuietOption, WorkspaceOption, grouped

app = typer.Typer()


class Test(StrEnum):
    paper = "paper"
    sweep = "sweep"
    joins = "joins"
    groups = "groups"
    collation = "collation"


class Part(StrEnum):
    all = "all"
    tuning = "tuning"
    held_out = "held-out"


QUESTIONS = {
    Test.paper: "Which chapter does a piece come from?",
    Test.sweep: "Where does a plant land in a sweep?",
    Test.joins: "Does a piece find the rest of its tablet?",
    Test.groups: "Do a chapter's manuscripts come together as a group?",
    Test.collation: "Could an edition start from the score?",
}
NEEDS = {
    Test.sweep: "fragments to plant among: add some with `gabari add --fragments`",
    Test.joins: "recorded joins, or fragments that are long enough to break",
    Test.groups: "a chapter with two manuscripts",
    Test.collation: "long fragments, or a chapter or a group with three witnesses",
}
NO_SHARES = ("median_rank",)


def _row(test: Test, result: Any) -> dict[str, object]:
    """`at_10` is a precision in the paper's test, and else a recall."""
    letter = "P" if test is Test.paper else "R"
    return {re.sub("^at_", f"{letter}@", name): value for name, value in asdict(result).items()}


def _rounded(row: terminal.Row) -> terminal.Row:
    shares = [name for name, value in row.items() if isinstance(value, float) and name not in NO_SHARES]
    return {**row, **{name: f"{row[name]:.3f}" for name in shares}}


@app.command(short_help="Measure the searches, joins, groups and editions on what you know.")
@grouped
def evaluate(
    test: Annotated[Test | None, Option(help="Run only this test.")] = None,
    seed: Annotated[int, Option(help="Decides which texts are taken, and how they break.")] = 1,
    part: Annotated[
        Part, Option(help="Keep to the two thirds for tuning, or the third held out.")
    ] = Part.all,
    workspace: WorkspaceOption = defaults.WORKSPACE,
    quiet: QuietOption = False,
    *,
    printing: Printing,
) -> None:
    """Measure how well gabari finds this workspace's manuscripts and joins, once they are hidden."""
    from gabari import Workspace

    asked = [test] if test else list(Test)
    with terminal.progress() as progress:
        chosen: Any = {"tests": [one.value for one in asked], "part": part.value}
        found = Workspace(workspace).evaluate(**chosen, seed=seed, progress=progress)
    rows = {one: [_row(one, result) for result in getattr(found, one)] for one in asked}
    for one, needed in NEEDS.items():
        if one in asked and not rows[one]:
            terminal.note(f"The {one} test needs {needed}.")

    blank = dict.fromkeys(name for own in rows.values() for row in own for name in row)
    every = [{"test": one.value} | blank | row for one, own in rows.items() for row in own]
    tables = [
        terminal.table(list(map(_rounded, own)), title=QUESTIONS[one]) for one, own in rows.items() if own
    ]
    printing.emit(every, tables=lambda: tables)
