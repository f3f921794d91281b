"""`gabari remove`, `history`, `restore` and `backup`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, Where, grouped
from indexer.core.outputs import is_database

if TYPE_CHECKING:
    from indexer.store.history import Version
    from indexer.text.sign_table import SignTable

app = typer.Typer()

HISTORY_FIELDS = ("id", "kind", "version", "fate", "time", "source", "size", "begins")


class KindName(StrEnum):
    chapter = "chapter"
    fragment = "fragment"


KindOption = Annotated[KindName | None, Option(help="For an id that is both.")]


@app.command(no_args_is_help=True, short_help="Delete documents from the workspace.")
@grouped
def remove(
    ids: Annotated[list[str], Argument(help="Fragments or chapters.")],
    kind: KindOption = None,
    *,
    where: Where,
) -> None:
    """Delete documents from the workspace. The decisions on them stay, and `restore` brings them back."""
    removed = where.opened().remove(*ids, kind=kind.value if kind else None)
    terminal.note(f"Removed {', '.join(removed)}.")


@app.command()
@grouped
def history(
    id: Annotated[str | None, Argument(help="A fragment or a chapter.  [default: all]")] = None,
    kind: KindOption = None,
    *,
    printing: Printing,
    where: Where,
) -> None:
    """List the earlier versions of what you replaced or removed."""
    from gabari import Workspace

    own = Workspace(where.workspace)  # a cluster has no earlier versions
    versions, signs = own.history(id, kind=kind.value if kind else None), own.signs()
    printing.emit([_row(version, signs) for version in versions], fields=HISTORY_FIELDS)
    if not versions:
        terminal.note(f"{id} has no earlier version." if id else "Nothing has been replaced or removed.")


def _row(old: "Version", signs: "SignTable | None") -> terminal.Row:
    from indexer.text.documents import Chapter
    from searcher.alignment.notation import running_text

    if isinstance(document := old.document, Chapter):
        size = terminal.counted(len(document.manuscripts), "manuscript")
        begins = ", ".join(manuscript.siglum for manuscript in document.manuscripts)
    else:
        size = terminal.counted(document.signs.count("\n") + 1, "line")
        begins = running_text(next(document.lines()), signs)
    values = old.id, old.kind, old.version, old.fate, old.time, old.source, size, begins[:60]
    return dict(zip(HISTORY_FIELDS, values, strict=True))


@app.command(
    no_args_is_help=True, short_help="Bring back an earlier version of a document, or a whole backup."
)
@grouped
def restore(
    id: Annotated[str, Argument(help="A fragment, a chapter, or a backup's file.")],
    version: Annotated[int | None, Argument(help="As `history` numbers it.  [default: the last]")] = None,
    kind: KindOption = None,
    *,
    where: Where,
) -> None:
    """Bring back an earlier version of a document, or all that a backup holds.

    What it displaces is kept in turn.
    """
    if is_database(Path(id)) or id.lower().endswith(".sqlite"):
        _restore_backup(Path(id), where)
        return
    old = where.opened().restore(id, version, kind=kind.value if kind else None)
    terminal.note(f"Restored version {old.version} of {old.id}, which was {old.fate} on {old.time[:10]}.")


def _restore_backup(path: Path, where: Where) -> None:
    earlier = where.opened().restore_backup(path)
    terminal.note(f"Restored {path} into {where.workspace}.")
    if earlier:
        terminal.note(f"What the workspace held until now is kept as {earlier}.")


@app.command(no_args_is_help=True, short_help="Copy all your work into one file, safely at any time.")
@grouped
def backup(
    path: Annotated[Path, Argument(help="The file to write, or a folder for a dated one.")], *, where: Where
) -> None:
    """Copy all documents, versions, decisions and dropped photos into one file, even while others work.

    `gabari restore FILE` brings it back.
    """
    terminal.note(f"Wrote {where.opened().backup(path)}.")
    if where.opensearch:
        terminal.note(
            "The team's decisions are in it only as far as `gabari index --pull-decisions` got them."
        )
