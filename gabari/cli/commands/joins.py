"""`gabari joins`."""

import typer

app = typer.Typer()
