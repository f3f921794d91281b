"""`gabari export` and `gabari review`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, fields
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari import terminal
from gabari.options import grouped
from gabari.search_options import (
    AllChapters,
    Chapters,
    IncludeHidden,
    Narrowing,
    New,
    Printing,
    Scoring,
    Top,
    Where,
    chosen_chapters,
)

if TYPE_CHECKING:
    from rich.text import Text

    from gabari import Find, Workspace

app = typer.Typer()


@app.command(no_args_is_help=True)
@grouped
def export(
    chapters: Chapters = None,
    all: AllChapters = False,
    output: Annotated[
        Path, Option("--output", "-o", help="A page (.html), a workbook (.xlsx) or a table (.csv).")
    ] = Path("queue.html"),
    top: Top = 20,
    include_hidden: IncludeHidden = False,
    new: New = False,
    *,
    scoring: Scoring,
    narrowing: Narrowing,
    where: Where,
) -> None:
    """Write queues as one file for an expert to decide on."""
    from searcher.review.queues import hidden_in_words

    score, only, workspace = scoring.chosen(), narrowing.chosen(), where.opened()
    named = chosen_chapters(workspace, chapters, all, only)
    with terminal.progress() as progress:
        done = workspace.export(
            named,
            output,
            score=score,
            top=top,
            only=only,
            include_hidden=include_hidden,
            new=new,
            progress=progress,
        )
    hits, queues = terminal.counted(done.hits, "hit"), terminal.counted(done.chapters, "chapter")
    terminal.note(f"Wrote {hits} for {queues} to {output}.")
    if done.hidden:
        terminal.note(f"Hidden: {hidden_in_words(done.hidden)} (--include-hidden shows them).")
    if done.seen:
        terminal.note(f"Left out {done.seen:,} that an earlier export held.")


@app.command(no_args_is_help=True)
@grouped
def review(
    chapter: Annotated[
        str | None, Argument(help="With --list, only this one; with --import, that of rows that name none.")
    ] = None,
    fragment: Annotated[str | None, Argument(help="By museum number or eBL URL.")] = None,
    decision: Annotated[str | None, Argument(help="accept, parallel, reject or unsure; or undo.")] = None,
    note: Annotated[str, Option(show_default=False, help="Kept with the decision.")] = "",
    reviewer: Annotated[
        str | None, Option(envvar="GABARI_REVIEWER", help="Whose decision it is.  [default: the login name]")
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Take back the reviewer's last decision on the pair.")
    ] = False,
    files: Annotated[
        list[Path] | None, Option("--import", help="The page's saved file, or a spreadsheet; repeatable.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the finds: accepted pieces and parallels.")] = False,
    all: Annotated[bool, Option("--all", help="With --list: also what is rejected or unsure.")] = False,
    *,
    printing: Printing,
    where: Where,
) -> None:
    """Record, undo, import or list the experts' decisions.

    accept: a manuscript of this chapter. parallel: a quotation, commentary or shared passage.
    """
    if decision and decision.casefold() == "undo":
        undo, decision = True, None
    if files or listing:
        if fragment or undo or note:
            raise BadParameter("--import and --list take a chapter at most. Repeat --import for each file.")
    elif not (chapter and fragment) or all or undo == bool(decision):
        raise BadParameter(
            "give CHAPTER FRAGMENT DECISION, or CHAPTER FRAGMENT undo, or --import FILE, or --list."
        )
    workspace, sound = where.opened(), True
    if files:
        sound = _import(workspace, files, reviewer, chapter)
    if listing:
        _list(workspace, chapter, all, printing)
    if chapter and fragment:
        if not decision:
            made = workspace.undo(chapter, fragment, reviewer=reviewer)
        else:
            made = workspace.review(chapter, fragment, decision, reviewer=reviewer, note=note)
        terminal.note(f"{made.fragment} and {made.chapter}: {'undid ' * undo}{made}")
        for other in workspace.standing(made.chapter, made.fragment):
            if other != made:
                terminal.note(f"  {'Still' if undo else 'Also'} standing: {other}")
    raise typer.Exit(0 if sound else 1)


def _import(workspace: "Workspace", files: list[Path], reviewer: str | None, chapter: str | None) -> bool:
    done = workspace.import_decisions(files, reviewer=reviewer, chapter=chapter)
    terminal.report(done.problems)
    kinds = ", ".join(f"{n:,} {action}" for action, n in Counter(d.action for d in done.decisions).items())
    terminal.note(
        f"Imported {terminal.counted(len(done.decisions), 'decision')}"
        + f" ({kinds})" * bool(kinds)
        + f"; {done.already_known:,} known already" * bool(done.already_known)
        + "."
    )
    return not done.failed


def _list(workspace: "Workspace", chapter: str | None, everything: bool, printing: Printing) -> None:
    from gabari import Find

    finds = workspace.finds(chapter, everything=everything)
    rows, names = [asdict(find) for find in finds], [field.name for field in fields(Find)]
    terminal.emit(rows, printing.format, printing.output, fields=names, tables=lambda: _listed(finds))
    if not finds:
        terminal.note(
            "There are no decisions." if everything else "There are no finds; --all lists the rest."
        )


def _listed(finds: "list[Find]") -> "Iterator[Text]":
    """A table of so many columns would not fit a terminal."""
    from rich.text import Text

    for (chapter, fragment), group in groupby(finds, attrgetter("chapter", "fragment")):
        first, *others = group
        lines = f"  {first.fragment_lines} ≈ {first.chapter_lines} ({first.siglum})" * bool(first.siglum)
        about = [", ".join(first.flags), first.link]
        for find in (first, *others):
            about += [
                f"{find.decision} ({find.reviewer}, {find.time[:10]})" + f": {find.note}" * bool(find.note)
            ]
            about += [f"  before that: {find.earlier}"] * bool(find.earlier)
        text = lines + "".join(f"\n  {line}" for line in about if line)
        yield Text.assemble(
            (terminal.printable(f"{fragment} and {chapter}"), "bold"), terminal.printable(text)
        )
