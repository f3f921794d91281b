"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

DEFAULT_WORKSPACE = Path("gabari-workspace")


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    tsv = "tsv"


def _be_quiet(value: bool) -> bool:
    from gabari import terminal

    terminal.quiet = value
    return value


WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="GABARI_WORKSPACE", help="The workspace's folder.")
]
OpenSearchOption = Annotated[
    str | None,
    typer.Option("--opensearch", envvar="GABARI_OPENSEARCH", metavar="URL", help="Use this cluster."),
]
FormatOption = Annotated[Format, typer.Option("--format", "-f", case_sensitive=False, help="How to print.")]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]
QuietOption = Annotated[
    bool, typer.Option("--quiet", "-q", callback=_be_quiet, help="No notes and no progress bars.")
]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter; Typer sees the dataclass's fields."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    @wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    flat = [p for p in own if p.name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    vars(regrouped)["__signature__"] = signature
    regrouped.__annotations__ = {p.name: p.annotation for p in flat}
    return regrouped
