"""`gabari serve`."""

from typing import Annotated

import typer
from typer import Option

from gabari.cli import terminal
from gabari.cli.commands.photos import Model
from gabari.cli.options.common import Where, grouped
from indexer.ebl.site import API, PAUSE_SECONDS, SIGN_DUMP

app = typer.Typer()


@app.command()
@grouped
def serve(
    where: Where,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8642,
    reviewer: Annotated[
        str | None,
        Option(envvar="GABARI_REVIEWER", help="Who signs the decisions.  [default: the login name]"),
    ] = None,
    model: Model = None,
    browser: Annotated[bool, Option("--open", help="Open it in your browser.")] = False,
    api: Annotated[str, Option(metavar="URL", envvar="GABARI_EBL_API", help="eBL's API, for a fetch.")] = API,
    signs_url: Annotated[str, Option(envvar="GABARI_SIGNS_URL", hidden=True)] = SIGN_DUMP,
    pause: Annotated[float, Option(min=0, hidden=True)] = PAUSE_SECONDS,
) -> None:
    """Work in a browser: search, review, collate and read photos."""
    from gabari.web.context import Bench
    from gabari.web.server import Server
    from indexer.ebl import fetch

    server = Server(Bench(where.opened(), model, reviewer, fetch.Server(api, signs_url, pause)), port)
    print(server.url, flush=True)
    terminal.note("Open this address in a browser, and keep it to yourself. Ctrl-C stops the workbench.")
    if browser:
        server.open_in_browser()
    server.run()
