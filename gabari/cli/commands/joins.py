"""`gabari joins`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.commands.search import given_queries
from gabari.cli.options.common import Printing, Where, grouped
from gabari.cli.options.search import Files, Listing, Narrowing, Pasted, Scoring

if TYPE_CHECKING:
    from gabari import Fragment

app = typer.Typer()


@app.command(
    short_help="Suggest other pieces of a fragment's tablet.",
    epilog=f"By default, it lists {defaults.JOINS} rows a query; with --all, {defaults.JOINS_OF_ALL}.",
)
@grouped
def joins(
    ids: Annotated[
        list[str] | None,
        Argument(help="Fragments; or chapters and groups, for the pairs among their pieces."),
    ] = None,
    file: Files = None,
    text: Pasted = None,
    all: Annotated[bool, Option("--all", help="The best pairs of the whole corpus.")] = False,
    *,
    listing: Listing,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Suggest other pieces of a fragment's tablet, with the reasons. The first time takes half a minute."""
    from gabari.cli.queues import print_queues
    from searcher.render.terminal.joins import suggestions
    from searcher.results import Search

    if all and (ids or file or text is not None):
        raise BadParameter("name fragments, or give --all.")
    if narrowing.chapter_prefix:
        raise BadParameter("--chapter-prefix does nothing to joins: name the chapters.")
    options, workspace = listing.options(Scoring(), narrowing), where.opened()
    queries: Sequence[str | Fragment | None]
    queries, sound = ([None], True) if all else given_queries(workspace, ids, file, text, None)
    with terminal.progress() as progress:
        queues = [workspace.joins(query, progress=progress, **options) for query in queries]
    print_queues(
        workspace,
        queues,
        Search.JOINS,
        Scoring(),
        printing,
        layout=lambda: suggestions(queues),
    )
    raise typer.Exit(0 if sound else 1)
