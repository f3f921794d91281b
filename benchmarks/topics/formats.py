"""Reading real ATF and Oracc files."""

from functools import partial

from benchmarks.cases import Call, Command, Input, Table, Target
from benchmarks.corpora import WORKSPACE
from benchmarks.harness import Run
from gabari import Workspace

SOURCES = {"Oracc JSON": ["oracc-json"], "Oracc ATF": ["atf/oracc"], "CDLI ATF": ["atf/cdli"]}
SOURCES["All three"] = [path for paths in SOURCES.values() for path in paths]


def files(column: str, run: Run) -> Input:
    folder, paths = run.folder(column), [f"data/{path}" for path in SOURCES[column]]
    with Workspace(folder / WORKSPACE) as workspace:
        workspace.add(signs=run.data / "signs" / "ebl-signs.json")
        fragments, _ = workspace.read([folder / path for path in paths])
    return Input(folder, {"paths": paths, "lines": sum(f.signs.count("\n") + 1 for f in fragments)})


def rate(column: str) -> Target:
    return Target(
        f"lines a second ({column})",
        lambda row: row.input(column).names["lines"] / row.timing(column).median,
        20_000,
        at_least=True,
    )


TABLES = [
    Table(
        "Reading",
        {column: partial(files, column) for column in SOURCES},
        [
            Command("gabari convert --fragments $paths", targets=[rate("All three")]),
            Call("workspace.read(paths)", targets=[rate(column) for column in SOURCES]),
        ],
    )
]
