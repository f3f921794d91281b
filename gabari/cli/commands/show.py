"""`gabari show` and `status`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, SignNames, Where, grouped
from gabari.cli.options.search import Files, Pasted, Scoring
from gabari.cli.terminal import Format, counted
from indexer.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from rich.console import RenderableType

    from gabari import Fragment, Overlap, Workspace
    from indexer.text.documents import Document, Kind
    from indexer.text.sign_table import SignTable

app = typer.Typer()


@app.command(no_args_is_help=True)
@grouped
def show(
    name: Annotated[str, Argument(help="A fragment or a chapter. With --file or --text: the chapter.")],
    chapter: Annotated[
        str | None, Argument(help="The chapter, or a second fragment, to align it with.")
    ] = None,
    file: Files = None,
    text: Pasted = None,
    manuscript: Annotated[
        str | None, Option(metavar="SIGLUM", help="Of the chapter, this manuscript alone.")
    ] = None,
    sign_names: SignNames = False,
    *,
    scoring: Scoring,
    printing: Printing,
    where: Where,
) -> None:
    """Print a document, or a fragment beside a chapter. With --score overlap: their shingles."""
    from gabari import Overlap

    score, workspace = scoring.chosen(), where.opened()
    overlap = score if isinstance(score, Overlap) else None

    def named(name: str, first: "Kind") -> "Document":
        if manuscript:
            return workspace.chapter(name, manuscript=manuscript)
        return workspace.document(name, first=first)

    if file or text is not None:
        fragments, problems = workspace.read(file or [], text=text)
        terminal.report(problems)
        if len(fragments) != 1 or chapter:
            raise InputError(
                "show needs one transliteration and one chapter", "Try: gabari show --file FILE CHAPTER"
            )
        # The file stands in the first argument's place, so the one name that was typed is the chapter's.
        _print_pair(workspace, fragments[0], named(name, "chapter"), overlap, printing, sign_names)
    elif chapter:
        fragment = workspace.fragment(name)
        _print_pair(workspace, fragment, named(chapter, "chapter"), overlap, printing, sign_names)
    else:
        _print_document(workspace, named(name, "fragment"), overlap, printing, sign_names)


def _print_document(
    workspace: "Workspace",
    document: "Document",
    overlap: "Overlap | None",
    printing: Printing,
    sign_names: bool,
) -> None:
    import msgspec

    from gabari import Fragment
    from searcher.render.terminal import texts

    if overlap:
        listed = overlap.spelled(document)
        rows = [{"shingle": shingle} for shingle in listed]
        printing.emit(rows, tables=lambda: [texts.shingles(listed, workspace.signs())] if listed else [])
    else:
        signs = _signs(workspace, printing)

        def drawn() -> "Iterator[RenderableType]":
            if isinstance(document, Fragment) and not sign_names:
                return texts.document(workspace.with_readings(document), signs)
            return texts.document(document, signs)

        printing.emit([msgspec.to_builtins(document)], tables=drawn)


def _print_pair(
    workspace: "Workspace",
    fragment: "Fragment",
    other: "Document",
    overlap: "Overlap | None",
    printing: Printing,
    sign_names: bool,
) -> None:
    from gabari import Fragment
    from searcher.render.terminal import joins, texts

    if overlap:
        score = workspace.overlap(fragment, other, overlap)
        shingles = workspace.shared_shingles(fragment, other, overlap)
        row = {"chapter": other.id, "fragment": fragment.id, "score": score, "confidence": None}
        row |= {"shingles": shingles, "shared": len(shingles)}
        printing.emit([row], tables=lambda: texts.shared_shingles(row, workspace.signs()))
    else:
        found, signs = workspace.align(fragment, other), _signs(workspace, printing)

        def drawn() -> "Iterator[RenderableType]":
            yield from texts.alignment(found if sign_names else workspace.with_readings(found), other, signs)
            if isinstance(other, Fragment):
                yield from joins.at_the_break(workspace.side_by_side(fragment, other), signs)

        printing.emit(texts.alignment_rows(found), tables=drawn)


def _signs(workspace: "Workspace", printing: Printing) -> "SignTable | None":
    signs = workspace.signs()
    if signs is None and printing.format is Format.table:
        terminal.note(
            "For sign names instead of numbers, run `gabari fetch --quick` or `gabari add --signs FILE`."
        )
    return signs


@app.command()
@grouped
def status(
    chapters: Annotated[bool, Option("--chapters", help="List the chapters instead.")] = False,
    *,
    printing: Printing,
    where: Where,
) -> None:
    """Tell what the workspace holds."""
    workspace = where.opened()
    if chapters:
        listed = [{"chapter": id, "name": name} for id, name in workspace.titles().items()]
        printing.emit(listed, fields=["chapter", "name"])
        return
    held = workspace.status()
    lines = [
        f"{counted(held.chapters, 'chapter')} with {counted(held.manuscripts, 'manuscript')}",
        f"{counted(held.fragments, 'fragment')} ({held.machine_read:,} machine-read)",
        f"{counted(held.legible_signs, 'legible sign')} on them",
        "the sign table" if held.sign_table else "no sign table: get it with `gabari fetch --quick`",
        *([f"eBL's data of {held.fetched}"] if held.fetched else []),
        *(f"still to fetch: {part}" for part in held.missing),
    ]
    printing.emit([asdict(held)], tables=lambda: map(terminal.printable, lines))
