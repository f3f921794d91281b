"""`gabari index`, and what the commands that change a workspace do about a cluster."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gabari.cli import terminal
from gabari.cli.options.common import Where, grouped
from gabari.cli.terminal import counted

if TYPE_CHECKING:
    from gabari import Workspace
    from indexer.backends.opensearch import Share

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
        _push(where.opened(), replace=replace, dry_run=dry_run, shards=shards)
    elif replace or dry_run or shards:
        raise typer.BadParameter("--pull-decisions pushes nothing, so it takes no options of a push.")
    else:
        pulled = where.opened().pull_decisions()
        terminal.note(f"Copied {counted(pulled, 'new decision')} into {where.workspace}.")


def push_change(where: Where) -> None:
    """After a change to the workspace: bring the cluster up to date, unless it serves somebody else's."""
    if not where.opensearch:
        return
    from indexer.backends.opensearch import ClusterError, ForeignPush

    try:
        _push(where.opened())
    except ClusterError as error:
        step = (
            "Send your files to whoever pushes, or search your own workspace without GABARI_OPENSEARCH "
            "and --opensearch. "
            if isinstance(error, ForeignPush)
            else "`gabari index` pushes it later. "
        )
        raise ClusterError(
            f"only your workspace has the change: {error.message}", step + error.hint
        ) from None


def _push(
    workspace: "Workspace", *, replace: bool = False, dry_run: bool = False, shards: int | None = None
) -> None:
    def announce(share: "Share") -> None:
        if dry_run:
            print(terminal.printable(_described(share, "A push would share")))
        else:
            terminal.note(_described(share, "Sharing"))

    with terminal.progress() as progress:
        share = workspace.index(
            replace=replace, dry_run=dry_run, shards=shards, announce=announce, progress=progress
        )
    if not dry_run:
        terminal.note(f"Pushed. Searches on {share.cluster} now see this workspace.")


def _described(share: "Share", verb: str) -> str:
    def own(count: int) -> str:
        return f", {count:,} of them added by you, not fetched from eBL" if count else ""

    lines = [
        counted(share.chapters, "chapter") + own(share.own_chapters),
        counted(share.fragments, "fragment") + own(share.own_fragments),
        share.machine_read and f"the signs of {share.machine_read:,} machine-read ones, but not their photos",
        share.sign_table and "the sign table",
        share.decisions and f"{counted(share.decisions, 'decision')}, with reviewers' names and notes",
        share.exports and "the list of hits that were exported",
    ]
    return f"{verb} with everybody who can read {share.cluster}:" + "".join(f"\n  {x}" for x in lines if x)
