"""`gabari find`."""

import typer

app = typer.Typer()
