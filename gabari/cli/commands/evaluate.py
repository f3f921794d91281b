"""`gabari evaluate`."""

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


def _rounded(row: terminal.Row) -> terminal.Row:
    shares = (name for name, value in row.items() if ("@" in name or name == "strong") and value is not None)
    return {**row, **{name: f"{row[name]:.3f}" for name in shares}}


@app.command(short_help="Measure how well each score finds broken manuscripts.")
@grouped
def evaluate(
    test: Annotated[Test | None, Option(help="Run only this one of the two tests.")] = None,
    seed: Annotated[int, Option(help="Decides which manuscripts are taken, and how they break.")] = 1,
    workspace: WorkspaceOption = defaults.WORKSPACE,
    quiet: QuietOption = False,
    *,
    printing: Printing,
) -> None:
    """Measure how well each score finds this workspace's own manuscripts, once they are broken."""
    from gabari import Workspace

    with terminal.progress() as progress:
        tests: list[Any] = [one.value for one in Test if test in (None, one)]
        found = Workspace(workspace).evaluate(tests=tests, seed=seed, progress=progress)
    if test is not Test.paper and not found.sweep:
        terminal.note(
            "The sweep test needs fragments to plant among: add some with `gabari add --fragments`."
        )

    def named(result: Any, letter: str) -> dict[str, object]:
        return {name.replace("at_", f"{letter}@"): value for name, value in asdict(result).items()}

    parts = {
        "paper": ("Which chapter does a piece come from?", [named(result, "P") for result in found.paper]),
        "sweep": ("Where does a plant land in a sweep?", [named(result, "R") for result in found.sweep]),
    }
    blank = dict.fromkeys(name for _, rows in parts.values() for row in rows for name in row)
    every = [{"test": name} | blank | row for name, (_, rows) in parts.items() for row in rows]
    tables = [
        terminal.table([_rounded(row) for row in rows], title=title) for title, rows in parts.values() if rows
    ]
    printing.emit(every, tables=lambda: tables)
