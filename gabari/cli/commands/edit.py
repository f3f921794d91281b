"""`gabari edit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.options.common import Where, grouped

app = typer.Typer()

NEEDED = {
    "title": ["TITLE"],
    "merge": ["GROUP"],
    "split": ["LINE"],
    "leave-out": ["WITNESS"],
    "base": ["WITNESS"],
    "pin": ["WITNESS", "ITS-LINE", "LINE"],
    "undo": [],
}


@app.command(no_args_is_help=True, short_help="Title, merge or split a group, or arrange a score edition.")
@grouped
def edit(
    text: Annotated[str | None, Argument(help="A chapter, or a group such as group:K.123.")] = None,
    words: Annotated[
        list[str] | None, Argument(metavar="[CHANGE]", help="Without one, it lists the edits that stand.")
    ] = None,
    reviewer: Annotated[
        str | None, Option(envvar="GABARI_REVIEWER", help="Whose decision it is.  [default: the login name]")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="Write its edits, or all, to a .csv for a colleague's `review --import`."
        ),
    ] = None,
    *,
    where: Where,
) -> None:
    """Record an editor's decision on a text. It lasts when pieces are added.

    \b
    title TITLE                 give a group a title, by which it can then be named
    merge GROUP                 make one group of it and another
    split LINE                  cut a group in two, before this line of its score
    leave-out WITNESS           leave a witness out
    base WITNESS                follow this witness's lines and spellings
    pin WITNESS ITS-LINE LINE   set a witness's line under a line of the score
    undo                        take back the last edit
    """
    if output and not words:
        written = where.opened().edits(text, output=output)
        terminal.note(f"Wrote {terminal.counted(len(written), 'edit')} to {output}.")
        return
    if output or not text:
        raise BadParameter("give a text and a change, or --output without a change.")
    editor = where.opened().edit(text, reviewer=reviewer)
    if not words:
        edits = editor.edits()
        with terminal.opened(None) as file:
            file.writelines(f"{terminal.printable(str(one))}\n" for one in edits)
        if not edits:
            terminal.note(f"{text} has no edits.")
        return
    change, *given = words
    change = change.casefold()
    if change not in NEEDED or len(given) != len(NEEDED[change]):
        forms = [change] if change in NEEDED else NEEDED
        usage = ", or ".join(" ".join([form, *NEEDED[form]]) for form in forms)
        raise BadParameter(f'give {usage}. Words with a space between them need quotes: "o 3".')
    terminal.note(str(getattr(editor, change.replace("-", "_"))(*given)))
