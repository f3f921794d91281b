"""`gabari groups`."""

import typer

app = typer.Typer()
