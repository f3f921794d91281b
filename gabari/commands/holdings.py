"""`gabari show`, `status` and `remove`."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gabari import terminal
from gabari.commands.cluster import follow
from gabari.options import DEFAULT_WORKSPACE, Format, OpenSearchOption, QuietOption, WorkspaceOption, grouped
from gabari.search_options import Files, Pasted, Printing, Scoring, Where
from gabari.terminal import counted
from indexer.errors import InputError

if TYPE_CHECKING:
    from gabari import Overlap, Workspace
    from indexer.documents import Document
    from indexer.signs import SignTable

app = typer.Typer()


class Kind(StrEnum):
    chapter = "chapter"
    fragment = "fragment"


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
    *,
    scoring: Scoring,
    printing: Printing,
    where: Where,
) -> None:
    """Print a document, or a fragment beside a chapter. With --score overlap: their shingles."""
    from gabari import Overlap, views

    score, workspace = scoring.chosen(), where.opened()
    if file or text is not None:
        fragments, problems = workspace.read(file or [], text=text)
        terminal.report(problems)
        if len(fragments) != 1 or chapter:
            raise InputError(
                "show needs one transliteration and one chapter", "Try: gabari show --file FILE CHAPTER"
            )
        fragment, chapter = fragments[0], name
    elif chapter:
        fragment = workspace.fragment(name)
    else:
        document = workspace.chapter(name, manuscript=manuscript) if manuscript else workspace.document(name)
        if isinstance(score, Overlap):
            terminal.emit([{"shingle": s} for s in score.spelled(document)], printing.format, printing.output)
        else:
            _document(document, _signs(workspace, printing), printing)
        return
    other = (
        workspace.chapter(chapter, manuscript=manuscript)
        if manuscript
        else workspace.document(chapter, first="chapter")
    )
    if isinstance(score, Overlap):
        _shared(workspace, fragment, other, score, printing)
    else:
        found, signs = workspace.align(fragment, other), _signs(workspace, printing)
        rows = views.alignment_rows(found)
        terminal.emit(rows, printing.format, printing.output, tables=lambda: views.alignment(found, signs))


def _signs(workspace: "Workspace", printing: Printing) -> "SignTable | None":
    signs = workspace.signs()
    if signs is None and printing.format is Format.table:
        terminal.note(
            "For sign names instead of numbers, run `gabari fetch --quick` or `gabari add --signs FILE`."
        )
    return signs


def _document(document: "Document", signs: "SignTable | None", printing: Printing) -> None:
    import msgspec

    from gabari import views

    rows = [msgspec.to_builtins(document)]
    terminal.emit(rows, printing.format, printing.output, tables=lambda: views.document(document, signs))


def _shared(
    workspace: "Workspace", fragment: "Document", other: "Document", score: "Overlap", printing: Printing
) -> None:
    value, (shingles,) = workspace.overlap(fragment, other, score), score.shared(other, [fragment])
    row = {"chapter": other.id, "fragment": fragment.id, "score": value, "confidence": None}
    title = f"{fragment.id} against {other.id}: overlap {value:.6f}, {len(shingles)} shared shingles"
    listed = [{"shingle": shingle} for shingle in shingles]
    rows = [row | {"shingles": shingles, "shared": len(shingles)}]
    parts = [terminal.printable(title), *([terminal.table(listed)] if listed else [])]
    terminal.emit(rows, printing.format, printing.output, tables=lambda: parts)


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
        terminal.emit(listed, printing.format, printing.output, fields=["chapter", "name"])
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
    terminal.emit(
        [asdict(held)], printing.format, printing.output, tables=lambda: map(terminal.printable, lines)
    )


@app.command(no_args_is_help=True)
def remove(
    ids: Annotated[list[str], Argument(help="Fragments or chapters.")],
    kind: Annotated[Kind | None, Option(help="For an id that is both.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    opensearch: OpenSearchOption = None,
    quiet: QuietOption = False,
) -> None:
    """Delete documents from the workspace. The decisions on them stay."""
    from gabari import Workspace

    removed = Workspace(workspace).remove(*ids, kind=kind.value if kind else None)
    terminal.note(f"Removed {', '.join(removed)}.")
    follow(workspace, opensearch)
