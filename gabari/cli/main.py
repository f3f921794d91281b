"""The `gabari` command: its subcommands, and the one place where failures become messages."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from gabari.cli import terminal
from indexer.core.errors import GabariError
from indexer.core.extras import missing_extra

MODULES = (
    *("demo", "fetch", "add", "search", "tablet", "groups", "joins", "find", "show", "collate", "edit"),
    *("review", "serve", "changes", "photos", "classify", "model", "evaluate", "cluster"),
)
"""Those of `gabari.cli.commands`, in the order of the help."""
SHORTCUTS = {"sweep": "search", "identify": "search", "similar": "search", "find": "find", "show": "show"}
"""The quickest commands load only their own module, since all of them would take a tenth of their time."""


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gabari {version('gabari')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the cuneiform fragments that copy a known chapter."""


def application(command: str = "") -> typer.Typer:
    """The subcommands: all of them, or at least the one named."""
    # Plain help: rich's would double the time that it takes to appear.
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    for module in [SHORTCUTS[command]] if command in SHORTCUTS else MODULES:
        app.add_typer(import_module(f"gabari.cli.commands.{module}").app)
    return app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        (terminal.warning if record.levelno >= logging.WARNING else terminal.note)(record.getMessage())


def main() -> None:
    # Numba makes a great many objects that live to the end; looking them over would slow every run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Torch's threads spin while they wait for each other: ten times slower if another program takes a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("gabari")
    logger.addHandler(_Notes())
    logger.setLevel(logging.INFO)
    try:
        application(*sys.argv[1:2])(prog_name="gabari")
    except GabariError as error:
        terminal.error(terminal.explained(error.message, error.hint))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        terminal.error(
            f"{place}{error.strerror or error}\n  Check the path, its permissions and the disk's room."
        )
    except UnicodeEncodeError as error:
        terminal.error(
            f"{error.object[:80]!a} is not UTF-8 text\n  Set the terminal to UTF-8, and type it again."
        )
    except ModuleNotFoundError as error:
        if (explained := missing_extra(error.name)) is None:
            raise
        terminal.error(str(explained))
    sys.exit(1)
