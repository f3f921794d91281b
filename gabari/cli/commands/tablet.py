"""`gabari parallels`, `gaps`, `transliterate` and `genre`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.commands.photos import Model
from gabari.cli.commands.search import given_queries
from gabari.cli.options.common import Printing, SignNames, Where, grouped
from gabari.cli.options.search import Files, Narrowing, Pasted
from indexer.core.hints import worded

if TYPE_CHECKING:
    from gabari import Fragment, Workspace

app = typer.Typer()


@dataclass(frozen=True)
class Tablets:
    fragments: Annotated[
        list[str] | None, Argument(help="Each by museum number or eBL URL, or a file or photo.")
    ] = None
    file: Files = None
    text: Pasted = None
    model: Model = None

    def given(self, workspace: "Workspace") -> "tuple[Sequence[str | Fragment], bool]":
        return given_queries(workspace, self.fragments, self.file, self.text, self.model)


def _write_atf(printing: Printing, texts: dict[str, str]) -> None:
    """eBL's editor takes one tablet without a header, and `add` needs headers to tell several apart."""
    with terminal.opened(printing.output) as file:
        file.writelines(f"&{id}\n{text}\n" if len(texts) > 1 else text for id, text in texts.items())


def _note(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(worded(note, "terminal") for note in notes):
        terminal.note(note)


def _emit(printing: Printing, rows: Iterable[Any], kind: type, tables: terminal.Tables) -> None:
    from searcher.tablet.proposals import row_of

    printing.emit(list(map(row_of, rows)), fields=[field.name for field in fields(kind)], tables=tables)


@app.command(short_help="List where else each line of a tablet stands.")
@grouped
def parallels(
    top: Annotated[
        int | None, Option(min=1, help="So many places a line, weak ones too.  [default: up to 5 clear ones]")
    ] = None,
    sign_names: SignNames = False,
    *,
    tablets: Tablets,
    printing: Printing,
    where: Where,
) -> None:
    """List where else each line of a tablet stands. An --output that ends in .atf gets eBL's // lines."""
    from gabari import ParallelLine, proposed_atf
    from searcher.render.terminal import tablets as draw

    workspace = where.opened()
    queries, sound = tablets.given(workspace)
    found = [workspace.parallels(query, top=top, sign_names=sign_names) for query in queries]
    if printing.wants_atf:
        _write_atf(printing, {one.text.fragment.id: proposed_atf(one.text, one) for one in found})
    else:
        rows = (row for one in found for row in one)
        _emit(printing, rows, ParallelLine, lambda: [part for one in found for part in draw.parallels(one)])
    _note(note for one in found for note in (*one.text.notes, *one.notes))
    raise typer.Exit(0 if sound else 1)


@app.command(short_help="Propose restorations for a tablet's breaks.")
@grouped
def gaps(
    top: Annotated[
        int | None, Option(min=1, help="So many a gap, unlikely ones too.  [default: up to 3 likely ones]")
    ] = None,
    sign_names: SignNames = False,
    *,
    tablets: Tablets,
    printing: Printing,
    where: Where,
) -> None:
    """Propose restorations for a tablet's breaks, each with its probability and its sources."""
    from gabari import Restoration
    from searcher.render.terminal import tablets as draw

    if printing.wants_atf:
        raise BadParameter(
            "restorations are not written as ATF: end it in .csv, .jsonl or .txt.", param_hint="--output"
        )
    workspace = where.opened()
    queries, sound = tablets.given(workspace)
    found = [workspace.gaps(query, top=top, sign_names=sign_names) for query in queries]
    rows = (row for one in found for row in one)
    _emit(printing, rows, Restoration, lambda: [part for one in found for part in draw.restorations(one)])
    _note(note for one in found for note in (*one.text.notes, *one.notes))
    raise typer.Exit(0 if sound else 1)


@app.command(short_help="Propose readings and word division for bare signs.")
@grouped
def transliterate(
    sign_names: SignNames = False, *, tablets: Tablets, printing: Printing, where: Where
) -> None:
    """Propose readings and word division for bare signs. An --output can end in .atf."""
    from gabari import proposed_atf
    from searcher.render.terminal import tablets as draw

    workspace = where.opened()
    queries, sound = tablets.given(workspace)
    found = [workspace.transliterate(query, sign_names=sign_names) for query in queries]
    if printing.wants_atf:
        _write_atf(printing, {one.fragment.id: proposed_atf(one) for one in found})
    else:
        printing.emit([one.row() for one in found], tables=lambda: draw.transliterations(found))
    _note(note for one in found for note in one.notes)
    raise typer.Exit(0 if sound else 1)


@app.command(short_help="Propose a tablet's genre and series.")
@grouped
def genre(
    top: Annotated[
        int | None, Option(min=1, help="So many genres a fragment.  [default: up to 3 likely ones]")
    ] = None,
    all: Annotated[bool, Option("--all", help="Every fragment, the surest first.")] = False,
    proposed: Annotated[
        str, Option(metavar="TEXT", help="Only proposals whose path has this text, such as Extispicy.")
    ] = "",
    *,
    tablets: Tablets,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Propose a tablet's genre and series, as deep as is safe, with the tablets that it most resembles."""
    from gabari import ProposedGenre
    from searcher.render.terminal import tablets as draw

    workspace, queries, sound = where.opened(), None, True
    if not all:
        narrowing.refuse("fragment")
        queries, sound = tablets.given(workspace)
    elif tablets.fragments or tablets.file or tablets.text is not None:
        raise BadParameter("name fragments, or give --all.")
    with terminal.progress() as progress:
        found = workspace.genre(
            queries, top=top, proposed=proposed, only=narrowing.chosen(), progress=progress
        )
    _emit(printing, found, ProposedGenre, lambda: draw.genres(found))
    _note(found.notes)
    raise typer.Exit(0 if sound else 1)
