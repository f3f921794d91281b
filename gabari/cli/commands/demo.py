"""`gabari demo`: a first result on the sample that comes with gabari."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gabari.cli import terminal
from gabari.demo import sample
from indexer.core.errors import InputError
from indexer.core.shell import quoted

app = typer.Typer()


@app.command(short_help="Try gabari on a small invented sample.")
def demo(
    context: typer.Context,
    folder: Annotated[
        Path, Option("--workspace", "-w", help="The folder for the sample and its workspace.")
    ] = Path("gabari-demo"),
    serve: Annotated[bool, Option("--serve", help="Then open the workbench in a browser.")] = False,
) -> None:
    """Load a small invented sample into a workspace of its own, and find the copies of a hymn in it."""
    files = _copy_sample(folder)
    # The sample must not reach a team's cluster.
    os.environ.pop("GABARI_OPENSEARCH", None)

    def run(*words: object) -> None:
        arguments = [str(word) for word in (*words, "-w", folder)]
        terminal.note(f"\n> gabari {quoted(*arguments)}")
        if status := context.find_root().command.main(arguments, "gabari", standalone_mode=False):
            raise typer.Exit(status)

    texts = ("--chapters", files / "chapters", "--fragments", files / "fragments")
    run("add", "--signs", files / "signs.json", *texts)
    run("sweep", "river", "--top", 5)
    run("show", "Demo.1", "river")
    run("export", "--all", "--output", folder / "queue.html")
    if serve:
        run("serve", "--port", 0, "--open")
    else:
        terminal.note(f"\nTo go on in a browser: gabari serve --open -w {quoted(folder)}")


def _copy_sample(folder: Path) -> Path:
    """Put the sample's files into the folder, unless an earlier demo has. Returns where they are."""
    copy = folder / "sample"
    if (copy / "chapters" / "river.atf").is_file():
        return copy
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is in use, and the demo keeps its invented texts apart from yours",
            "Name a new folder after --workspace.",
        )
    source = sample()
    for file in filter(Path.is_file, source.rglob("*")):
        target = copy / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)  # without its permissions, which may be read-only
    return copy
