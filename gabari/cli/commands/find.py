"""`gabari find`."""

from dataclasses import fields
from operator import attrgetter
from typing import Annotated

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, Where, grouped
from gabari.cli.options.search import Narrowing
from gabari.cli.terminal import Format, counted

app = typer.Typer()

ON_A_SCREEN = 50


@app.command(no_args_is_help=True)
@grouped
def find(
    pattern: Annotated[
        list[str],
        Argument(
            help="ATF or ABZ numbers, in quotes. ? is one sign, * one or more, [a|b] either, "
            "and // starts the next line."
        ),
    ],
    variants: Annotated[
        bool, Option("--variants", help="Also spellings that scribes exchange, and one differing sign.")
    ] = False,
    restored: Annotated[bool, Option(help="Matches on signs that an editor has restored.")] = True,
    machine_read: Annotated[bool, Option(help="Matches in machine readings.")] = True,
    top: Annotated[
        int | None, Option(min=1, help=f"How many rows.  [default: all; {ON_A_SCREEN} in a table on screen]")
    ] = None,
    *,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """List every place where these signs stand, in fragments and manuscripts."""
    from gabari import Occurrence
    from searcher.render.terminal import editions

    on_screen = printing.format is Format.table and printing.output is None
    found = where.opened().find(
        " ".join(pattern),
        variants=variants,
        restored=restored,
        machine_read=machine_read,
        only=narrowing.chosen(),
        top=top or (ON_A_SCREEN if on_screen else None),
    )
    names = [field.name for field in fields(Occurrence)]
    values = attrgetter(*names)
    rows = [dict(zip(names, values(row), strict=True)) for row in found]
    printing.emit(rows, fields=names, tables=lambda: editions.concordance(found))
    if len(found) < found.total:
        terminal.note(f"{counted(len(found), 'row')} of {found.total:,}. --top {found.total} lists them all.")
    elif not found and not variants:
        terminal.note("--variants also finds other spellings.")
