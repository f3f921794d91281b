"""`gabari add` and `gabari convert`."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from gabari.cli import terminal
from gabari.cli.commands.photos import Model, add_photos
from gabari.cli.options.common import OutputOption, Where, grouped
from indexer.core.errors import InputError

if TYPE_CHECKING:
    from indexer.formats import Batch, Placer
    from indexer.store.database import Stored
    from indexer.text.documents import Kind
    from indexer.text.sign_table import SignTable

app = typer.Typer()

KIND_FLAGS = ("--chapters", "--fragments", "--photos")
MOST_NAMED = 50

Name = Annotated[
    str | None,
    Option("--as", metavar="NAME", help="Make one chapter of this name, with all as its witnesses."),
]
Strict = Annotated[bool, Option("--strict", help="Take nothing unless all is sound.")]


class FlaggedPaths(TyperCommand):
    """Lets one flag stand for all the paths after it, as a shell pattern gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {name for one in self.params if not getattr(one, "is_flag", False) for name in one.opts}
        spelled = _with_flag_on_each_path(args, takes_value, ctx.fail)
        for flag in KIND_FLAGS:
            has_path = any(word.startswith(f"{flag}=") for word in spelled)
            if flag in args and not has_path and "--help" not in args:
                ctx.fail(f"{flag} needs at least one path.")
        return super().parse_args(ctx, spelled)


def _with_flag_on_each_path(
    args: list[str], takes_value: set[str], fail: Callable[[str], NoReturn]
) -> list[str]:
    """Turns `--chapters a b` into `--chapters=a --chapters=b`. A lone flag also holds for paths before it."""
    given = set(KIND_FLAGS).intersection(args)
    flag = given.pop() if len(given) == 1 else None
    spelled: list[str] = []
    words, only_paths = iter(args), False
    for word in words:
        if only_paths or word == "-" or not word.startswith("-"):
            if flag is None:
                fail(f"Say what {word!r} is: put --chapters, --fragments or --photos before it.")
            spelled.append(f"{flag}={word}")
        elif word.partition("=")[0] in KIND_FLAGS:
            flag = word.partition("=")[0]
            if word != flag:
                spelled.append(word)
        elif word == "--":
            only_paths = True
        elif word in takes_value:
            spelled += [word, *islice(words, 1)]
        else:
            spelled.append(word)
    return spelled


@app.command(
    cls=FlaggedPaths, no_args_is_help=True, short_help="Add or replace chapters, fragments or photos."
)
@grouped
def add(
    chapters: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Files or folders with chapters or their witnesses."),
    ] = None,
    fragments: Annotated[
        list[Path] | None, Option(metavar="PATH...", help="Files or folders with fragments.")
    ] = None,
    photos: Annotated[
        list[Path] | None, Option(metavar="PATH...", help="Photos, or folders of them.")
    ] = None,
    signs: Annotated[Path | None, Option(help="eBL's sign table, as JSON.")] = None,
    name: Name = None,
    strict: Strict = False,
    model: Model = None,
    *,
    where: Where,
) -> None:
    """Add or replace documents: ATF, Oracc zips, JSON Lines, eBL's JSON, or photos. - is standard input."""
    if name is not None and not chapters:
        raise typer.BadParameter("--as names a chapter, so it needs --chapters PATH...")
    if model and not photos:
        raise typer.BadParameter("--model reads photos, so it needs --photos PATH...")
    if not any([chapters, fragments, photos, signs]):
        raise typer.BadParameter(
            "there is nothing to add: give --chapters, --fragments, --photos or --signs."
        )
    succeeded = True
    if chapters or fragments or signs:
        with terminal.progress() as progress:
            batch = where.opened().add(
                chapters=chapters or (),
                fragments=fragments or (),
                signs=signs,
                name=name,
                strict=strict,
                progress=progress,
            )
        _report(batch, strict, "added")
        succeeded = not batch.fails(strict=strict)
        _summarise(batch.stored, also=["the sign table"] if signs else [])
    if photos:
        succeeded &= add_photos(photos, where, model)
    if not succeeded:
        sys.exit(1)


@app.command(no_args_is_help=True, short_help="Print any readable format as JSON Lines.")
@grouped
def convert(
    paths: Annotated[list[Path], Argument(help="Files or folders; - is standard input.")],
    chapters: Annotated[bool, Option("--chapters", help="Gather the tablets into chapters.")] = False,
    fragments: Annotated[
        bool, Option("--fragments", help="Make a fragment even of a score's witness.")
    ] = False,
    name: Name = None,
    signs: Annotated[Path | None, Option(help="Use this sign table instead of the workspace's.")] = None,
    strict: Strict = False,
    output: OutputOption = None,
    *,
    where: Where,
) -> None:
    """Print any readable format as JSON Lines, with the signs as eBL would write them."""
    from indexer import formats

    if fragments and (chapters or name is not None):
        raise typer.BadParameter("--fragments goes with neither --chapters nor --as.")
    if output and output.suffix.lower() == ".atf" and output.is_file():
        raise InputError(f"{output}: convert writes JSON Lines, not ATF", "Name a new file after --output.")
    kind: Kind | None = None
    if fragments:
        kind = "fragment"
    elif chapters or name is not None:
        kind = "chapter"
    table = formats.read_signs(signs) if signs else _workspace_signs(where)
    batch = formats.read(paths, kind, signs=table, name=name, placer=_placer() if chapters else None)
    _report(batch, strict, "converted")
    # A run that lost everything must not empty the file of an earlier one.
    if batch.documents or not batch.fails():
        with terminal.opened(output) as file:
            file.writelines(map(formats.json_line, batch.documents))
    if batch.fails():
        sys.exit(1)


def _placer() -> "Placer":
    from searcher.search.composites import place

    return place


def _workspace_signs(where: Where) -> "SignTable | None":
    if where.opensearch:
        return where.opened().signs()
    # Loading the search engine would take longer than most conversions.
    from indexer.store.database import Database
    from indexer.text.sign_table import SignTable

    return SignTable.stored(Database(where.workspace)) if Database.exists(where.workspace) else None


def _report(batch: "Batch", strict: bool, done: str) -> None:
    if strict and batch.fails(strict=True):
        terminal.report(replace(problem, severity="error") for problem in batch.problems)
        raise InputError(f"nothing was {done}, because of --strict", "Mend the above, or leave out --strict.")
    terminal.report(batch.problems)


def _summarise(stored: "Stored", also: list[str]) -> None:
    summary = f"Added {_counted(stored.new, also)}"
    summary += f"; changed {_counted(stored.changed, [])}" if stored.changed else ""
    summary += f"; {len(stored.unchanged):,} unchanged" if stored.unchanged else ""
    terminal.note(f"{summary}.")
    if ids := [id for _, id in stored.changed]:
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        terminal.note(f"Changed: {', '.join(ids[:MOST_NAMED])}{more}")
        terminal.note(
            "  `gabari history` lists the earlier versions, and `gabari restore ID` brings one back."
        )


def _counted(documents: "list[tuple[Kind, str]]", also: list[str]) -> str:
    counts = Counter(kind for kind, _ in documents)
    parts = [terminal.counted(count, kind) for kind, count in sorted(counts.items())]
    *others, last = parts + also or ["nothing"]
    return f"{', '.join(others)} and {last}" if others else last
