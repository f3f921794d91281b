"""Data goes to stdout; notes, problems and progress go to stderr. Users' text is never markup."""

import csv
import errno
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from indexer.core.errors import Problem
from indexer.core.hints import worded
from indexer.core.outputs import output_file
from indexer.core.progress import Progress, silent
from indexer.core.wording import counted as counted
from indexer.core.wording import printable as printable
from searcher.render import Row as Row

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

Tables = Callable[[], Iterable["RenderableType"]]

quiet = False
"""Set by --quiet: no notes and no progress bars. Results and errors stay."""


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    tsv = "tsv"


def note(message: str) -> None:
    if not quiet:
        print(printable(message), file=sys.stderr)


def warning(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def error(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


def explained(message: str, hint: str) -> str:
    """A message with its next step below it, in the terms of the commands."""
    return f"{message}\n  {worded(hint, 'terminal')}" if hint else message


def report(problems: Iterable[Problem]) -> bool:
    """Print them. Returns whether the batch is sound: none of them is an error."""
    sound = True
    for problem in problems:
        if problem.severity != "note" or not quiet:
            shown = replace(problem, hint=worded(problem.hint, "terminal"))
            print(f"{problem.severity}: {printable(str(shown))}", file=sys.stderr)
        sound &= problem.severity != "error"
    return sound


def _console(file: TextIO) -> "Console":
    from rich.console import Console

    width = None if file.isatty() else 160
    return Console(file=file, width=width, markup=False, highlight=False, emoji=False)


@contextmanager
def progress() -> Iterator[Progress]:
    """A callback that draws one bar a task, if stderr is a terminal."""
    if quiet or not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich

    title = rich.TextColumn("{task.description}", markup=False)
    columns = title, rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn()
    with rich.Progress(*columns, console=_console(sys.stderr), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, rich.TaskID] = {}

        def advance(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(printable(task), total=total)
            bars.update(tasks[task], completed=done, total=total, visible=done != total)

        yield advance


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


@contextmanager
def opened(output: Path | None) -> Iterator[TextIO]:
    if output is None or str(output) in ("-", "/dev/stdout"):
        try:
            yield sys.stdout
            sys.stdout.flush()
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            # The reader has had enough. Python flushes stdout once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
    else:
        with (
            output_file(output, edition_of=_this_command()) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            yield file


def _this_command() -> object:
    """What makes two runs the same; None if it reads standard input, and so cannot be run again."""
    words = [word for word in sys.argv[1:] if word not in ("--quiet", "-q")]
    if "-" in words or "/dev/stdin" in words:
        return None
    return words, Path.cwd(), os.environ.get("GABARI_WORKSPACE"), os.environ.get("GABARI_OPENSEARCH")


def table(rows: Sequence[Row], *, title: str = "") -> "RenderableType":
    """Rows for people. Rich is loaded only here, since it would slow `--help` and the other formats."""
    from searcher.render.terminal import grid

    return grid.table(rows, title=title)


def emit(
    rows: Sequence[Row],
    format: Format,
    output: Path | None,
    *,
    fields: Sequence[str] = (),
    tables: Tables | None = None,
) -> None:
    """Write rows in the chosen format. `fields` heads an empty CSV; `tables` replaces the plain table."""
    with opened(output) as file:
        if format is Format.jsonl:
            encode = json.JSONEncoder(ensure_ascii=False).encode
            file.writelines(f"{encode(row)}\n" for row in rows)
        elif format is Format.table:
            if tables or rows:
                _draw(tables() if tables else [table(rows)], file)
        else:
            from indexer.formats.spreadsheets import inert

            writer = csv.writer(file, delimiter="," if format is Format.csv else "\t", lineterminator="\n")
            writer.writerow(rows[0] if rows else fields)
            writer.writerows([inert(_cell(value)) for value in row.values()] for row in rows)


def _draw(parts: Iterable["RenderableType"], file: TextIO) -> None:
    """Without the spaces that rich pads each line with."""
    screen = _console(file)
    for part in parts:
        with screen.capture() as drawn:
            screen.print(part)
        file.writelines(f"{line.rstrip()}\n" for line in drawn.get().splitlines())


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return printable(value) if isinstance(value, str) else value
