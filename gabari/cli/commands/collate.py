"""`gabari collate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.options.common import SignNames, Where, grouped
from gabari.cli.terminal import Format, counted
from indexer.core.hints import worded

app = typer.Typer()


@app.command(no_args_is_help=True)
@grouped
def collate(
    chapter: Annotated[str, Argument(help="A chapter, or a group such as group:K.123.")],
    lines: Annotated[str | None, Option(metavar="20-45", help="Only these lines of the text.")] = None,
    trying: Annotated[
        list[str] | None,
        Option("--with", metavar="FRAGMENT", help="Try a piece that is not accepted yet; repeatable."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to a .html, .docx, .tex, .atf or .txt file.")
    ] = None,
    format: Annotated[
        Format,
        Option(
            "--format", "-f", case_sensitive=False, help="For programs: a row for each witness in each line."
        ),
    ] = Format.table,
    sign_names: SignNames = False,
    *,
    where: Where,
) -> None:
    """Print a chapter's score edition: each line, with every witness below it, sign under sign."""
    from searcher.alignment.added_in_words import how_to_settle
    from searcher.edition.score_edition import FIELDS
    from searcher.render.terminal import editions

    output = None if str(output) == "-" else output
    if format is not Format.table:
        rows = where.opened().collate(chapter, lines=lines, trying=trying or (), sign_names=True).table()
        terminal.emit(rows, format, output, fields=FIELDS)
        return
    edition = where.opened().collate(
        chapter, lines=lines, trying=trying or (), output=output, sign_names=sign_names
    )
    if output is None:
        with terminal.opened(None) as file:
            editions.print_edition(edition, file)
    else:
        text = sum(line.part == "text" for line in edition.lines)
        terminal.note(f"Wrote {counted(text, 'line')} of {edition.title} to {output}.")
    if unsettled := [witness.text.siglum for witness in edition.witnesses if witness.added.unsettled]:
        terminal.note(worded(how_to_settle(*unsettled), "terminal"))
    if edition.signs is None:
        terminal.note(
            "For sign names instead of numbers, run `gabari fetch --quick` or `gabari add --signs FILE`."
        )
