"""`gabari collate`."""

import typer

app = typer.Typer()
