"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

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
