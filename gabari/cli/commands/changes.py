"""`gabari remove`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.commands.cluster import push_change
from gabari.cli.options.common import Where, grouped

if TYPE_CHECKING:
    pass

app = typer.Typer()


class KindName(StrEnum):
    chapter = "chapter"
    fragment = "fragment"


@app.command(no_args_is_help=True)
@grouped
def remove(
    ids: Annotated[list[str], Argument(help="Fragments or chapters.")],
    kind: Annotated[KindName | None, Option(help="For an id that is both.")] = None,
    *,
    where: Where,
) -> None:
    """Delete documents from the workspace. The decisions on them stay."""
    removed = where.opened().remove(*ids, kind=kind.value if kind else None)
    terminal.note(f"Removed {', '.join(removed)}.")
    push_change(where)
