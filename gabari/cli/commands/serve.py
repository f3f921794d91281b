"""`gabari serve`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gabari.cli import terminal
from gabari.cli.commands.photos import Model
from gabari.cli.options.common import Where, grouped

if TYPE_CHECKING:
    pass

app = typer.Typer()


@app.command()
@grouped
def serve(
    where: Where,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8642,
    model: Model = None,
) -> None:
    """Offer a page on this computer for reading photos."""
    from gabari.web.photo_api import PhotoApi
    from gabari.web.server import Server

    with Server(PhotoApi(where.opened(), model), port) as server:
        print(server.url, flush=True)
        terminal.note("Open this address in a browser. Ctrl-C stops the page.")
        server.serve_forever()
