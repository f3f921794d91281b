"""`gabari index`."""

from typing import Annotated

import typer
from typer import Option

from gabari.cli import sharing, terminal
from gabari.cli.options.common import Where, grouped
from gabari.cli.terminal import counted

app = typer.Typer()


@app.command(short_help="Push the workspace to a team's OpenSearch cluster.")
@grouped
def index(
    replace: Annotated[
        bool, Option("--replace", help="Send all, even over another workspace's push.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be shared.")] = False,
    shards: Annotated[int | None, Option(min=1, help="[default: one for every 250,000 fragments]")] = None,
    pull_decisions: Annotated[
        bool, Option("--pull-decisions", help="Push nothing: copy the team's decisions into the workspace.")
    ] = False,
    *,
    where: Where,
) -> None:
    """Push the workspace to an OpenSearch cluster, for a team to search."""
    if not where.opensearch:
        raise typer.BadParameter("name the cluster with --opensearch URL or GABARI_OPENSEARCH.")
    if not pull_decisions:
        announce = sharing.announce_dry_run if dry_run else sharing.announce
        with terminal.progress() as progress:
            share = where.opened().index(
                replace=replace, dry_run=dry_run, shards=shards, announce=announce, progress=progress
            )
        sharing.note_pushed(None if dry_run else share)
    elif replace or dry_run or shards:
        raise typer.BadParameter("--pull-decisions pushes nothing, so it takes no options of a push.")
    else:
        pulled = where.opened().pull_decisions()
        terminal.note(f"Copied {counted(pulled, 'new decision')} into {where.workspace}.")
