"""`gabari joins`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.commands.search import given_queries
from gabari.cli.options.common import Printing, Where, grouped
from gabari.cli.options.search import Files, MinBits, Narrowing, Pasted, Scoring

if TYPE_CHECKING:
    from gabari import Fragment

app = typer.Typer()

ROWS, ROWS_OF_ALL = 15, 100


@app.command(short_help="Suggest other pieces of a fragment's tablet.")
@grouped
def joins(
    ids: Annotated[
        list[str] | None,
        Argument(help="Fragments; or chapters and groups, for the pairs among their pieces."),
    ] = None,
    file: Files = None,
    text: Pasted = None,
    all: Annotated[bool, Option("--all", help="The best pairs of the whole corpus.")] = False,
    top: Annotated[
        int | None,
        Option(min=1, help=f"This many rows a query.  [default: {ROWS}; with --all, {ROWS_OF_ALL}]"),
    ] = None,
    min_bits: MinBits = None,
    include_hidden: Annotated[
        bool, Option("--include-hidden", help="Also known joins, decided pairs and non-tablets, flagged.")
    ] = False,
    *,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Suggest other pieces of a fragment's tablet, with the reasons. The first time takes half a minute."""
    from gabari.cli import join_tables
    from gabari.cli.queues import print_queues
    from searcher.results import Search

    if all and (ids or file or text is not None):
        raise BadParameter("name fragments, or give --all.")
    if narrowing.chapter_prefix:
        raise BadParameter("--chapter-prefix does nothing to joins: name the chapters.")
    workspace, only = where.opened(), narrowing.chosen()
    queries: Sequence[str | Fragment | None]
    queries, sound = ([None], True) if all else given_queries(workspace, ids, file, text, None)
    top = top or (None if min_bits is not None else ROWS_OF_ALL if all else ROWS)
    with terminal.progress() as progress:
        queues = [
            workspace.joins(
                query, top=top, min_bits=min_bits, only=only, include_hidden=include_hidden, progress=progress
            )
            for query in queries
        ]
    print_queues(
        workspace,
        queues,
        Search.JOINS,
        Scoring(),
        printing,
        layout=lambda: join_tables.suggestions(queues),
    )
    raise typer.Exit(0 if sound else 1)
