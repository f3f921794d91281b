"""`gabari sweep`, `identify` and `similar`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.commands.photos import Model
from gabari.cli.options.common import Printing, Where, files_among, grouped
from gabari.cli.options.search import (
    AllChapters,
    Chapters,
    Files,
    Listing,
    Narrowing,
    Pasted,
    Scoring,
    chosen_chapters,
)

if TYPE_CHECKING:
    from gabari import Fragment, Queue, Workspace

app = typer.Typer()


@app.command(short_help="Rank the fragments that may copy a chapter.")
@grouped
def sweep(
    chapters: Chapters = None,
    all: AllChapters = False,
    manuscript: Annotated[
        str | None, Option(metavar="SIGLUM", help="Sweep with this manuscript alone.")
    ] = None,
    chains: Annotated[
        bool, Option("--chains", help="The fragments that may continue each chapter, in place of its hits.")
    ] = False,
    *,
    listing: Listing,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the fragments that may copy a chapter: by default, every strong and possible hit."""
    from gabari.cli.queues import FEW, print_chains, print_queues
    from searcher.results import Search

    options, workspace = listing.options(scoring, narrowing), where.opened()
    named = chosen_chapters(chapters, all, narrowing)
    with terminal.progress() as progress:
        queues = workspace.sweep_many(named, manuscript=manuscript, progress=progress, **options)
    if not queues:
        terminal.note(
            "There is no chapter to sweep: add some with `gabari fetch`, or widen --chapter-prefix."
        )
    wanted = chains or (printing.format is terminal.Format.table and len(queues) <= FEW)
    below = {queue.query: workspace.chains(queue, only=options["only"]) for queue in queues if wanted}
    if chains:
        print_chains(below, printing)
    else:
        print_queues(workspace, queues, Search.SWEEP, scoring, printing, chains=below)


@app.command(
    short_help="Rank the chapters that a fragment may copy.",
    epilog=f"By default, it lists {defaults.TOP} rows a fragment.",
)
@grouped
def identify(
    fragments: Annotated[
        list[str] | None, Argument(help="Each by museum number or eBL URL, or a file.")
    ] = None,
    file: Files = None,
    text: Pasted = None,
    all: Annotated[bool, Option("--all", help="Every fragment.")] = False,
    model: Model = None,
    *,
    listing: Listing,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the chapters that a fragment may copy. With no fragment, it reads ATF from standard input."""
    from gabari.cli.queues import FEW, print_queues
    from searcher.results import Search

    if listing.include_hidden:
        raise BadParameter("identify hides nothing, so it needs no --include-hidden.")
    options, workspace = listing.options(scoring, narrowing), where.opened()
    if not all:
        narrowing.refuse("fragment")
        queries, sound = given_queries(workspace, fragments, file, text, model)
    elif fragments or file or text is not None:
        raise BadParameter("name fragments, or give --all.")
    else:
        queries, sound = workspace.ids("fragment", only=options["only"]), True
        if not queries:
            terminal.note("There is no fragment to identify: add some, or widen the filters.")
    queues = []
    with terminal.progress() as progress:
        for query in queries:
            queues.append(workspace.identify(query, **options))
            progress("Identifying", len(queues), len(queries))
    print_queues(workspace, queues, Search.IDENTIFY, scoring, printing, _unstored(queries))
    if printing.format is terminal.Format.table and len(queues) <= FEW:
        _note_genres(workspace, queries, queues)
    raise typer.Exit(0 if sound else 1)


def _note_genres(workspace: "Workspace", queries: "Sequence[str | Fragment]", queues: "list[Queue]") -> None:
    """Say what kind of text a fragment may be, if no chapter fits it."""
    for query, queue in zip(queries, queues, strict=True):
        if all(hit.confidence == "weak" for hit in queue):
            for row in workspace.genre(query)[:1]:
                terminal.note(f"{row.fragment}: its genre may be {row}, like {', '.join(row.resembles)}.")


@app.command(
    short_help="Rank the documents that are like a fragment or a chapter.",
    epilog=f"By default, it lists {defaults.TOP} rows a query; with --all, the strong and possible ones.",
)
@grouped
def similar(
    ids: Annotated[list[str] | None, Argument(help="Fragments or chapters.")] = None,
    file: Files = None,
    text: Pasted = None,
    all: Annotated[
        bool, Option("--all", help="Every fragment's duplicates. It takes a minute, once.")
    ] = False,
    model: Model = None,
    *,
    listing: Listing,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the fragments that are like a fragment, or the chapters that are like a chapter."""
    from gabari.cli.queues import print_queues
    from searcher.results import Search

    options, workspace = listing.options(scoring, narrowing), where.opened()
    if not all:
        queries, sound = given_queries(workspace, ids, file, text, model)
        queues = [workspace.similar(query, **options) for query in queries]
    elif ids or file or text is not None:
        raise BadParameter("name fragments, or give --all.")
    else:
        with terminal.progress() as progress:
            queues, sound = workspace.similar_all(progress=progress, **options), True
        if not queues:
            terminal.note("No fragment has a duplicate to list.")
    print_queues(workspace, queues, Search.SIMILAR, scoring, printing, () if all else _unstored(queries))
    raise typer.Exit(0 if sound else 1)


def _unstored(queries: "Sequence[str | Fragment]") -> "list[Fragment]":
    return [query for query in queries if not isinstance(query, str)]


def given_queries(
    workspace: "Workspace",
    names: list[str] | None,
    files: list[Path] | None,
    text: str | None,
    model: Path | None,
) -> "tuple[Sequence[str | Fragment], bool]":
    """The names and the fragments that were given outright, and whether none of those was lost."""
    if not names and not files and text is None:
        if sys.stdin.isatty():
            raise BadParameter("name a fragment, or give --file or --text.")
        names = ["-"]
    paths, names = files_among(names or [])
    files = [*(files or []), *paths]
    if not files and text is None:
        return names, True
    fragments, problems = workspace.read(files, text=text, model=model)
    return [*names, *fragments], terminal.report(problems) and bool(fragments)
