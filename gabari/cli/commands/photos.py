"""`gabari read` and `label`, and what `add --photos` and `fetch --photos` do with their photos."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.options.common import Printing, QuietOption, Where, WorkspaceOption, grouped
from gabari.cli.terminal import Format
from indexer.core.errors import Problem

if TYPE_CHECKING:
    from rich.console import RenderableType

    from indexer.text.documents import Fragment

app = typer.Typer()

Model = Annotated[
    Path | None,
    Option(help="For photos: a folder with a classifier, a detector or both. Default: gabari's own."),
]
LINE_FIELDS = ("id", "place", "line", "names", "signs")


@app.command(short_help="Find and read the signs on photos.")
@grouped
def read(
    photos: Annotated[list[Path], Argument(help="Photos, or folders of them.")],
    where: Where,
    printing: Printing,
    boxes: Annotated[
        Path | None, Option(help="Read the boxes in this file: CSV, eBL's gt or JSON, COCO or W3C.")
    ] = None,
    overlay: Annotated[
        Path | None, Option(help="Draw the reading into this picture, or, for several, into this folder.")
    ] = None,
    language: Annotated[
        bool, Option(help="Let the workspace's transliterations choose among likely signs.")
    ] = True,
    turn: Annotated[
        int | None,
        Option(metavar="DEGREES", help="How the writing lies turned, clockwise. Default: it is found out."),
    ] = None,
    model: Model = None,
) -> None:
    """Find the signs on photos and read them, side by side and line by line."""
    from classifier.reading.batch import photos_in, read_each
    from classifier.reading.overlay import overlay_paths, write_overlay
    from classifier.reading.reader import Reader

    if printing.wants_atf:
        raise typer.BadParameter("for ATF, use `gabari transliterate` on the photo.", param_hint="--output")
    problems: list[Problem] = []
    files = photos_in(photos, problems)
    pictures = overlay_paths(overlay, files) if overlay else {}
    reader = Reader(model, where.opened().language() if language else None)
    readings = []
    with terminal.progress() as progress:
        for photo, reading in read_each(reader, files, problems, boxes, progress, turn):
            readings.append(reading)
            if overlay:
                write_overlay(pictures[photo], photo, reading, reader.names)
    if printing.format is Format.jsonl:
        printing.emit([_record(reading) for reading in readings])
    else:
        rows = [row for reading in readings for row in _lines(reading, reader.names)]
        printing.emit(rows, fields=LINE_FIELDS, tables=lambda: _tables(readings, reader.names))
    if not terminal.report(problems):
        raise typer.Exit(1)


def _record(reading: "Fragment") -> dict[str, Any]:
    from msgspec import to_builtins

    fields = ("id", "signs", "boxes", "places", "labels", "lattice", "machine_read")
    return {name: to_builtins(getattr(reading, name)) for name in fields}


def _lines(reading: "Fragment", names: Mapping[str, str]) -> Iterator[dict[str, str]]:
    for place, label, line in zip(reading.places, reading.labels, reading.signs.split("\n"), strict=False):
        named = " ".join(names.get(sign, sign) for sign in line.split())
        yield dict(zip(LINE_FIELDS, (reading.id, place, label, named, line), strict=True))


def _tables(readings: Iterable["Fragment"], names: Mapping[str, str]) -> Iterator["RenderableType"]:
    for reading in readings:
        rows = [{key: row[key] for key in ("place", "line", "names")} for row in _lines(reading, names)]
        if rows:
            yield terminal.table(rows, title=f"{reading.id}: machine reading of {len(reading.boxes)} signs")


def add_photos(paths: Iterable[Path], where: Where, model: Path | None = None) -> bool:
    """Read photos into the workspace and tell of it. Returns whether nothing failed."""
    with terminal.progress() as progress:
        added, unchanged, problems = where.opened().add_photos(paths, model=model, progress=progress)
    sound = terminal.report(problems)
    count = terminal.counted(len(added), "machine-read fragment")
    terminal.note(f"Added {count}" + (f"; {len(unchanged):,} had been read already." if unchanged else "."))
    return sound


@app.command(short_help="Box and label more signs for training.")
def label(
    data: Annotated[list[Path], Argument(help="Annotation files of photos that are partly boxed.")],
    output: Annotated[Path, Option("--output", "-o", help="The CSV file for the new boxes.")],
    transliterations: Annotated[
        Path | None, Option(help="A table with photo, line and abz, besides the workspace's texts.")
    ] = None,
    model: Model = None,
    workspace: WorkspaceOption = defaults.WORKSPACE,
    quiet: QuietOption = False,
) -> None:
    """Box more signs for training, and label those that a transliteration confirms."""
    from classifier.data.datasets import write_dataset
    from classifier.reading.reader import Reader
    from classifier.training.weak_labels import label_dataset

    with terminal.progress() as progress:
        boxes, problems = label_dataset(Reader(model), data, transliterations, workspace, progress)
    write_dataset(output, boxes)
    confirmed = sum(bool(box.sign) for box in boxes)
    terminal.note(f"{output} has {len(boxes):,} model-labelled boxes; a text confirms {confirmed:,} of them.")
    if not terminal.report(problems):
        raise typer.Exit(1)
