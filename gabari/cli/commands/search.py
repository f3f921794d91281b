"""`gabari sweep`, `identify` and `similar`."""

import sys
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, BadParameter, Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.options.common import Printing, Where, files_among, grouped
from gabari.cli.options.search import (
    AllChapters,
    Chapters,
    Files,
    IncludeHidden,
    Narrowing,
    New,
    Pasted,
    Scoring,
    Top,
    chosen_chapters,
)

if TYPE_CHECKING:
    from gabari import Fragment, Queue, Workspace

app = typer.Typer()


@app.command()
@grouped
def sweep(
    chapters: Chapters = None,
    all: AllChapters = False,
    manuscript: Annotated[
        str | None, Option(metavar="SIGLUM", help="Sweep with this manuscript alone.")
    ] = None,
    top: Top = defaults.TOP,
    include_hidden: IncludeHidden = False,
    new: New = False,
    *,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the fragments that may copy a chapter."""
    from gabari import Hit

    score, only, workspace = scoring.chosen(), narrowing.chosen(), where.opened()
    named = chosen_chapters(workspace, chapters, all, only)
    swept = [workspace.chapter(name, manuscript=manuscript) for name in named] if manuscript else named
    with terminal.progress() as progress:
        queues = workspace.sweep_many(
            swept, score=score, top=top, only=only, include_hidden=include_hidden, new=new, progress=progress
        )
    if not queues:
        terminal.note(
            "There is no chapter to sweep: add some with `gabari fetch`, or widen --chapter-prefix."
        )
    _print(workspace, queues, Hit, "chapter", scoring, printing)


@app.command()
@grouped
def identify(
    fragments: Annotated[
        list[str] | None, Argument(help="Each by museum number or eBL URL, or a file.")
    ] = None,
    file: Files = None,
    text: Pasted = None,
    all: Annotated[bool, Option("--all", help="Every fragment.")] = False,
    top: Top = 10,
    *,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the chapters that a fragment may copy. With no fragment, it reads ATF from standard input."""
    from gabari import Hit

    score, only, workspace = scoring.chosen(), narrowing.chosen(), where.opened()
    if not all:
        queries, sound = _queries(workspace, fragments, file, text)
    elif fragments or file or text is not None:
        raise BadParameter("name fragments, or give --all.")
    else:
        queries, sound = workspace.ids("fragment", only=only), True
        if not queries:
            terminal.note("There is no fragment to identify: add some, or widen the filters.")
    queues = []
    with terminal.progress() as progress:
        for query in queries:
            queues.append(workspace.identify(query, score=score, top=top, only=only))
            progress("Identifying", len(queues), len(queries))
    _print(workspace, queues, Hit, "fragment", scoring, printing)
    raise typer.Exit(0 if sound else 1)


@app.command(short_help="Rank the documents that are like a fragment or a chapter.")
@grouped
def similar(
    ids: Annotated[list[str] | None, Argument(help="Fragments or chapters.")] = None,
    file: Files = None,
    text: Pasted = None,
    top: Top = defaults.TOP,
    include_hidden: Annotated[
        bool, Option("--include-hidden", help="Also records that are not tablets, flagged.")
    ] = False,
    *,
    scoring: Scoring,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Rank the fragments that are like a fragment, or the chapters that are like a chapter."""
    from gabari import Match

    score, only, workspace = scoring.chosen(), narrowing.chosen(), where.opened()
    queries, sound = _queries(workspace, ids, file, text)
    queues = [
        workspace.similar(query, score=score, top=top, only=only, include_hidden=include_hidden)
        for query in queries
    ]
    _print(workspace, queues, Match, "query", scoring, printing)
    raise typer.Exit(0 if sound else 1)


def _queries(
    workspace: "Workspace", names: list[str] | None, files: list[Path] | None, text: str | None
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
    fragments, problems = workspace.read(files, text=text)
    return [*names, *fragments], terminal.report(problems) and bool(fragments)


def _print(
    workspace: "Workspace",
    queues: "Sequence[Queue[Any]]",
    row: type,
    query: str,
    scoring: Scoring,
    printing: Printing,
) -> None:
    unprinted = {"passages"} if scoring.shingles else {"passages", "shingles"}
    names = [field.name for field in fields(row) if field.name not in unprinted]
    values = attrgetter(*names)
    rows = [[dict(zip(names, values(hit), strict=True)) for hit in queue] for queue in queues]
    if scoring.shingles:
        rows = [[one | {"shared": len(one["shingles"])} for one in own] for own in rows]

    def tables() -> "list[Any]":
        from gabari.cli.tables import queue_table

        titles = {} if query == "chapter" else workspace.titles()
        drawn = [
            queue_table(queue, own, query, titles) for queue, own in zip(queues, rows, strict=True) if own
        ]
        return [part for table in drawn for part in ("", table)][1:]

    printing.emit([one for own in rows for one in own], fields=names, tables=tables)
    for queue in queues:
        for note in queue.notes:
            terminal.note(f"{queue.query}: {note}")
        if printing.format is terminal.Format.table and {hit.confidence for hit in queue} == {"weak"}:
            terminal.note(f"{queue.query}: nothing matches better than by chance")
    if missing := workspace.missing():
        terminal.note(f"Still to fetch: {'; '.join(missing)}. Run `gabari fetch` to go on.")
