"""`gabari model`: training, testing and reporting on sign models."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from gabari.cli import terminal
from gabari.cli.options.common import FormatOption, Printing, grouped
from gabari.cli.options.model import (
    Data,
    Folder,
    Model,
    Models,
    Preset,
    PresetOption,
    Sampling,
    Schedule,
    Source,
    Split,
    TestData,
    Validation,
)
from gabari.cli.terminal import Format
from indexer.core.errors import InputError
from indexer.core.progress import Progress

if TYPE_CHECKING:
    from classifier.report.analyses import Models as Tested
    from classifier.training.train import TrainingRun

app = typer.Typer()
models = typer.Typer(no_args_is_help=True, help="Train, fine-tune, evaluate and plot sign models.")
app.add_typer(models, name="model")


class Figures(Printing):
    PAGES = "The report comes from `gabari model plot`."


@models.command()
@grouped
def train(
    data: Data,
    output: Folder,
    schedule: Schedule,
    sampling: Sampling,
    source: Source,
    preset: PresetOption = Preset.default,
    detector: Annotated[bool, Option("--detector", help="Train the detector, not a classifier.")] = False,
    architecture: Annotated[
        str | None, Option(help="efficientnet, convnext, resnet18, resnet50, resnext50 and more.")
    ] = None,
    pretrained: Annotated[bool | None, Option(help="Start from ImageNet weights, as by default.")] = None,
    teacher: Annotated[Path | None, Option(help="A larger model to distil.")] = None,
    size: Annotated[str | None, Option(metavar="HxW", help="The network's input in pixels.")] = None,
    split: Annotated[Split | None, Option(help="Hold out whole tablets, or a part of each class.")] = None,
    validation: Validation = None,
    runs: Annotated[int, Option(min=1, max=100, help="Repeat with further seeds.")] = 1,
    format: FormatOption = Format.table,
) -> None:
    """Train a model on labelled signs."""
    from classifier.signs.recipes import PRESETS
    from classifier.training.train import repeated

    changes: dict[str, Any] = asdict(schedule) | {"architecture": architecture, "pretrained": pretrained}
    classifiers_own = asdict(sampling) | {"size": size, "split": split and split.value}
    if not detector:
        recipe = PRESETS[preset].changed(**changes, **classifiers_own)
        _train_classifier(data, source, output, repeated(output, recipe, runs), validation, format, teacher)
    elif teacher or runs > 1 or preset != Preset.default or set(classifiers_own.values()) != {None}:
        raise InputError(
            "--detector cannot be combined with a classifier's settings",
            "Leave out --preset, --teacher, --size, --min-instances, --split, --test-share and --runs.",
        )
    else:
        _train_detector(data, source, output, changes, validation, format)


@models.command()
@grouped
def finetune(
    data: Data,
    output: Folder,
    schedule: Schedule,
    sampling: Sampling,
    source: Source,
    model: Model = None,
    preset: PresetOption = Preset.default,
    validation: Validation = None,
    format: FormatOption = Format.table,
) -> None:
    """Adapt a trained classifier to other signs, or to a selection."""
    from classifier.training.train import fine_tunings

    runs = fine_tunings(output, model, preset, **asdict(schedule), **asdict(sampling))
    _train_classifier(data, source, output, runs, validation, format)


@models.command()
@grouped
def evaluate(
    source: Source,
    printing: Figures,
    data: TestData = None,
    model: Models = None,
    by: Annotated[str, Option(help="class, frequency, position, confidence, confusion or a column.")] = "",
) -> None:
    """Measure top-1 and top-5 accuracy on signs that a classifier has not seen."""
    from classifier.report import analyses

    with _tested(data, source, model) as tested:
        rows = analyses.table(tested, by)
        printing.emit(rows)
        if not rows:
            terminal.note(f"These signs give no rows by {by}.")


@models.command()
@grouped
def plot(
    source: Source,
    data: TestData = None,
    model: Models = None,
    by: Annotated[list[str] | None, Option(metavar="COLUMN", help="A further column to table.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file.")] = Path("report.html"),
) -> None:
    """Write all the analyses of one or several classifiers into an HTML report."""
    from classifier.report.page import write_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page", "Give a name that ends in .html.")
    with _tested(data, source, model) as tested:
        write_report(output, tested, data or (), source.where or (), by or ())
        terminal.note(f"The report is in {output}.")


def _train_classifier(
    data: list[Path],
    source: Source,
    output: Path,
    runs: "list[TrainingRun]",
    validation: list[str] | None,
    format: Format,
    teacher: Path | None = None,
) -> None:
    from classifier.report import analyses
    from classifier.signs.model import Classifier
    from classifier.training import train

    course = train.TrainingInputs(
        source.where or (), validation or (), Classifier.load(teacher) if teacher else None, source.table
    )
    with source.instances(data) as instances:
        with _logged() as progress:
            found = train.train(instances, runs, course, device=source.device, progress=progress)
        rows = [{"part": row.pop("model"), **row} for row in analyses.table(found.models)]
        terminal.emit(rows, format, None)
        terminal.note(f"The model is in {output}. Use it with --model {output}")
        if not terminal.report(found.problems):
            raise typer.Exit(1)


def _train_detector(
    data: list[Path],
    source: Source,
    output: Path,
    changes: dict[str, Any],
    validation: list[str] | None,
    format: Format,
) -> None:
    from classifier.detector.training import train_detector

    with source.instances(data) as instances:
        with _logged() as progress:
            figures = train_detector(
                instances,
                output,
                where=source.where or (),
                validation=validation or (),
                device=source.device,
                progress=progress,
                **changes,
            )
        terminal.emit([figures], format, None)


@contextmanager
def _logged() -> Iterator[Progress]:
    """Training often runs unattended, so a log gets a line for each tenth in place of the bar."""

    def log(task: str, done: int, total: int | None) -> None:
        if task.startswith("Training") and total and 10 * done // total > 10 * (done - 1) // total:
            terminal.note(f"{time.strftime('%H:%M:%S')} {task}: {done} of {total} steps")

    with terminal.progress() as bars:
        yield bars if sys.stderr.isatty() else log


@contextmanager
def _tested(data: list[Path] | None, source: Source, models: list[Path] | None) -> "Iterator[Tested]":
    from classifier.report.evaluation import evaluate

    with source.instances(data or []) as instances:
        with terminal.progress() as progress:
            found = evaluate(
                models or [None],
                instances or None,
                where=source.where or (),
                table=source.table,
                device=source.device,
                progress=progress,
            )
        yield found.models
        if not terminal.report(found.problems):
            raise typer.Exit(1)
