"""`gabari export` and `gabari review`."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, Where, files_among, grouped
from gabari.cli.options.search import (
    AllChapters,
    Chapters,
    Listing,
    Narrowing,
    Scoring,
    chosen_chapters,
)
from indexer.core.wording import some_of

if TYPE_CHECKING:
    from gabari import Workspace

app = typer.Typer()


class FindsPrinting(Printing):
    """The finds can also go into a Word table or a workbook."""

    def __post_init__(self) -> None:
        if not self.for_a_paper:
            super().__post_init__()

    @property
    def for_a_paper(self) -> bool:
        return self.named_format is None and self._ending in ("docx", "xlsx")


@app.command(no_args_is_help=True)
@grouped
def export(
    chapters: Chapters = None,
    all: AllChapters = False,
    output: Annotated[
        Path, Option("--output", "-o", help="A page (.html), a workbook (.xlsx) or a table (.csv).")
    ] = Path("queue.html"),
    joins: Annotated[
        bool, Option("--joins", help="Write the join suggestions instead; with --all, the corpus's best.")
    ] = False,
    *,
    listing: Listing,
    scoring: Scoring,
    narrowing: Narrowing,
    where: Where,
) -> None:
    """Write queues as one file for an expert to decide on."""
    from gabari.cli.queues import sentence
    from searcher.results import LeftOut

    options, workspace = listing.options(scoring, narrowing), where.opened()
    named = chosen_chapters(chapters, all, narrowing)
    was_there = output.is_file()
    with terminal.progress() as progress:
        done = workspace.export(named, output, joins=joins, progress=progress, **options)
    hits, queues = (
        terminal.counted(done.hits, "join suggestion" if joins else "hit"),
        terminal.counted(done.chapters, "chapter" if all and not joins else "text"),
    )
    if listing.new and was_there and not done.hits:
        terminal.note(f"Nothing is new, so {output} stays as it was.")
    else:
        is_one = named is not None and len(named) == 1 and (joins or done.chapters == 1)
        terminal.note(f"Wrote {hits} for {named[0] if named and is_one else queues} to {output}.")
    for note in LeftOut(done.hidden, done.seen, done.best_unlisted).notes() + done.caveats:
        terminal.note(sentence(note))


@app.command(no_args_is_help=True)
@grouped
def review(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="CHAPTER FRAGMENT DECISION",
            help="The decision is accept, parallel, reject or unsure; or undo. CHAPTER can be a group, or a "
            "second fragment, which can also join. Alone, it narrows --list, and stands in where a row of "
            "--import names none.",
        ),
    ] = None,
    note: Annotated[str, Option(show_default=False, help="Kept with the decision.")] = "",
    reviewer: Annotated[
        str | None, Option(envvar="GABARI_REVIEWER", help="Whose decision it is.  [default: the login name]")
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Take back the reviewer's last decision on the pair.")
    ] = False,
    files: Annotated[
        list[Path] | None,
        Option("--import", metavar="FILE...", help="Files that the page saved, spreadsheets, or edits."),
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the finds: pieces, parallels and joins.")] = False,
    all: Annotated[bool, Option("--all", help="With --list: also what is rejected or unsure.")] = False,
    *,
    printing: FindsPrinting,
    where: Where,
) -> None:
    """Record, undo, import or list the experts' decisions.

    accept: a manuscript of this chapter, or a duplicate of this fragment. parallel: a quotation,
    commentary or shared passage. join: two pieces of one tablet.
    """
    words = words or []
    if not files and not listing:
        words += ["undo"] if undo else []
        if len(words) != 3 or all:
            raise BadParameter(
                "give CHAPTER FRAGMENT DECISION, or CHAPTER FRAGMENT undo, or --import FILE, or --list. "
                'A name with a space needs quotes: "BM 123".'
            )
        chapter, fragment, decision = words
        _decide(where.opened(), chapter, fragment, decision, reviewer, note)
        return
    if files:
        more, words = files_among(words)
        files += more
    if len(words) > 1 or undo or note:
        raise BadParameter("--import and --list take a chapter at most.")
    workspace, only = where.opened(), words[0] if words else None
    sound = not files or _import(workspace, files, reviewer, only)
    if listing:
        _list(workspace, only, all, printing)
    raise typer.Exit(0 if sound else 1)


def _decide(
    workspace: "Workspace", chapter: str, fragment: str, decision: str, reviewer: str | None, note: str
) -> None:
    with terminal.progress() as progress:
        moved_before = workspace.moved_by(chapter, fragment, progress=progress)
    if decision.casefold() == "undo":
        made = workspace.undo(chapter, fragment, reviewer=reviewer)
        done, others = f"undid {made}", "Still standing"
    else:
        made = workspace.review(chapter, fragment, decision, reviewer=reviewer, note=note)
        done, others = str(made), "Also standing"
    terminal.note(f"{made.fragment} and {made.chapter}: {done}")
    for other in workspace.standing(made.chapter, made.fragment):
        if other != made:
            terminal.note(f"  {others}: {other}")
    if moved := set(moved_before).symmetric_difference(workspace.moved_by(made.chapter, made.fragment)):
        terminal.note(f"  In the groups, this also moves {some_of(sorted(moved))}.")


def _import(workspace: "Workspace", files: list[Path], reviewer: str | None, chapter: str | None) -> bool:
    done = workspace.import_decisions(files, reviewer=reviewer, chapter=chapter)
    terminal.report(done.problems)
    terminal.note(str(done))
    if done.unread_columns:
        headings = ", ".join(f'"{heading}"' for heading in done.unread_columns)
        terminal.warning(f'not imported: {headings}. To keep such a column, put "note" in its heading.')
    return not done.failed


def _list(workspace: "Workspace", chapter: str | None, everything: bool, printing: FindsPrinting) -> None:
    from gabari import Find
    from searcher.render.terminal import queues

    finds = workspace.finds(
        chapter, everything=everything, output=printing.output if printing.for_a_paper else None
    )
    if printing.for_a_paper:
        terminal.note(f"Wrote {terminal.counted(len(finds), 'decision')} to {printing.output}.")
    else:
        rows, names = [asdict(find) for find in finds], [field.name for field in fields(Find)]
        printing.emit(rows, fields=names, tables=lambda: queues.finds(finds))
    if not finds:
        terminal.note(
            "There are no decisions." if everything else "There are no finds; --all lists the rest."
        )
