"""`gabari classify`, and `gabari model`: training, testing and reporting on sign models."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gabari import terminal
from gabari.options import DEFAULT_WORKSPACE, Format, FormatOption, OutputOption, QuietOption, WorkspaceOption
from indexer.errors import InputError, Problem, WorkspaceError
from indexer.progress import Progress

if TYPE_CHECKING:
    from classifier.answers import Answer
    from classifier.datasets import Instance
    from classifier.evaluation import Evaluation
    from classifier.training import Course, Run
    from indexer.signs import SignTable

app = typer.Typer()
models = typer.Typer(no_args_is_help=True, help="Train, fine-tune, evaluate and plot sign models.")
app.add_typer(models, name="model")


class Preset(StrEnum):
    default = "default"
    paper = "paper"
    quick = "quick"
    teacher = "teacher"


class Split(StrEnum):
    tablet = "tablet"
    by_class = "class"


DATA = "Annotation files, or folders with a folder of crops for each sign."
Data = Annotated[list[Path], Argument(help=DATA)]
TestData = Annotated[list[Path] | None, Argument(help=f"{DATA} Default: what the training held out.")]
Folder = Annotated[Path, Option("--output", "-o", help="The new model's folder. Run again to resume.")]
Model = Annotated[Path | None, Option(help="A model's folder. Default: gabari's own.")]
Models = Annotated[list[Path] | None, Option("--model", help="A model's folder; repeat it to compare.")]
Where = Annotated[
    list[str] | None, Option(metavar="COLUMN=A,B", help="Use only these rows; != for the rest.")
]
Signs = Annotated[Path | None, Option(help="The sign table for the labels. Default: the workspace's.")]
Photos = Annotated[Path | None, Option(help="The images' folder, if not beside the annotations.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
PresetOption = Annotated[
    Preset, Option(case_sensitive=False, help="quick suits a CPU; paper is the study's method.")
]
Epochs = Annotated[int | None, Option(min=1, help="Passes over the data. Default: the preset's.")]
Batch = Annotated[int | None, Option(min=2, help="Signs a step.")]
Rate = Annotated[float | None, Option(min=1e-8, max=1, help="The highest learning rate.")]
Fewest = Annotated[int | None, Option(min=1, help="Leave out signs with fewer instances.")]
Validation = Annotated[
    list[str] | None, Option(metavar="TABLET", help="Calibrate on this tablet; repeatable.")
]
TestShare = Annotated[
    float | None, Option(min=0, max=0.9, help="To hold out, if no row has the split test. Default: 0.2.")
]
SEED = Option(min=0, max=10**9, help="For all that is random.")


@app.command()
def classify(
    images: Annotated[list[Path], Argument(help="A photo, or ready crops and folders of them.")],
    box: Annotated[
        list[str] | None, Option(metavar="X,Y,W,H", help="A sign on the photo; repeatable.")
    ] = None,
    top: Annotated[int, Option(min=1, help="Signs for each box.")] = 5,
    model: Model = None,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    quiet: QuietOption = False,
) -> None:
    """Name the sign in each box of a photo, or in each ready crop."""
    from classifier.images import Box

    boxes = [Box.parse(text) for text in box or ()]
    from classifier import answers
    from classifier.model import Classifier

    with terminal.progress() as progress:
        found = answers.classify(images, boxes, classifier=Classifier.load(model), top=top, progress=progress)
    terminal.emit([_row(answer, format) for answer in found.answers], format, output)
    _finish(found.problems)


def _row(answer: "Answer", format: Format) -> dict[str, Any]:
    signs = [{"sign": sign, "p": round(p, 4), "name": name} for sign, p, name in answer.signs]
    if format is Format.jsonl:
        return {"box": answer.box, "signs": signs, "file": str(answer.file)}
    if format is Format.table:
        lines = {key: "\n".join(str(sign[key]) for sign in signs) + "\n" for key in ("name", "sign")}
        shares = "\n".join(f"{sign.p:6.1%}" for sign in answer.signs)
        return {"file": answer.file.name, "box": str(answer.box), **lines, "p": shares}
    cells = {f"{key}_{rank}": sign[key] for rank, sign in enumerate(signs, 1) for key in sign}
    return {"file": str(answer.file), **answer.box._asdict(), **cells}


@models.command()
def train(
    data: Data,
    output: Folder,
    preset: PresetOption = Preset.default,
    detector: Annotated[bool, Option("--detector", help="Train the detector, not a classifier.")] = False,
    architecture: Annotated[
        str | None, Option(help="efficientnet, convnext, resnet18, resnet50, resnext50 and more.")
    ] = None,
    pretrained: Annotated[bool | None, Option(help="Start from ImageNet weights, as by default.")] = None,
    teacher: Annotated[Path | None, Option(help="A larger model to distil.")] = None,
    size: Annotated[str | None, Option(metavar="HxW", help="The network's input in pixels.")] = None,
    epochs: Epochs = None,
    batch: Batch = None,
    rate: Rate = None,
    min_instances: Fewest = None,
    where: Where = None,
    split: Annotated[Split | None, Option(help="Hold out whole tablets, or a part of each class.")] = None,
    test_share: TestShare = None,
    validation: Validation = None,
    runs: Annotated[int, Option(min=1, max=100, help="Repeat with further seeds.")] = 1,
    seed: Annotated[int, SEED] = 0,
    device: Device = "auto",
    signs: Signs = None,
    photos: Photos = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    format: FormatOption = Format.table,
    quiet: QuietOption = False,
) -> None:
    """Train a model on labelled signs."""
    from classifier.model import Classifier
    from classifier.recipes import PRESETS
    from classifier.training import Course, repeated

    shared: dict[str, Any] = {"architecture": architecture, "pretrained": pretrained, "seed": seed}
    shared |= {"epochs": epochs, "batch": batch, "rate": rate}
    own: dict[str, Any] = {
        "size": size,
        "min_instances": min_instances,
        "split": split and split.value,
        "test_share": test_share,
    }
    course = Course(
        where or (), validation or (), Classifier.load(teacher) if teacher else None, _table(signs, workspace)
    )
    if not detector:
        recipe = PRESETS[preset].changed(**shared | own)
        _train(data, photos, output, repeated(output, recipe, runs), course, device, format)
    elif teacher or runs > 1 or preset != Preset.default or set(own.values()) != {None}:
        raise InputError(
            "--detector cannot be combined with a classifier's settings",
            "Leave out --preset, --teacher, --size, --min-instances, --split, --test-share and --runs.",
        )
    else:
        from classifier.datasets import select
        from classifier.detector.training import train_detector

        with _dataset(data, course.table, photos) as instances:
            chosen = [one for one in select(instances, course.where) if one.split != "test"]
            with _logged() as progress:
                figures = train_detector(
                    chosen, output, device=device, validation=course.validation, progress=progress, **shared
                )
            terminal.emit([figures], format, None)


@models.command()
def finetune(
    data: Data,
    output: Folder,
    model: Model = None,
    preset: PresetOption = Preset.default,
    epochs: Epochs = None,
    batch: Batch = None,
    rate: Rate = None,
    min_instances: Fewest = None,
    where: Where = None,
    test_share: TestShare = None,
    validation: Validation = None,
    seed: Annotated[int | None, SEED] = None,
    device: Device = "auto",
    signs: Signs = None,
    photos: Photos = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    format: FormatOption = Format.table,
    quiet: QuietOption = False,
) -> None:
    """Adapt a trained classifier to other signs, or to a selection."""
    from classifier.training import Course, fine_tunings

    runs = fine_tunings(
        output,
        model,
        preset,
        epochs=epochs,
        batch=batch,
        rate=rate,
        min_instances=min_instances,
        test_share=test_share,
        seed=seed,
    )
    course = Course(where or (), validation or (), table=_table(signs, workspace))
    _train(data, photos, output, runs, course, device, format)


def _train(
    data: list[Path],
    photos: Path | None,
    output: Path,
    runs: "list[Run]",
    course: "Course",
    device: str,
    format: Format,
) -> None:
    from classifier import analyses, training

    with _dataset(data, course.table, photos) as instances:
        with _logged() as progress:
            found = training.train(instances, runs, course, device=device, progress=progress)
        terminal.emit(
            [{"part": row.pop("model"), **row} for row in analyses.table(found.models)], format, None
        )
        terminal.note(f"The model is in {output}. Use it with --model {output}")
        _finish(found.problems)


@models.command()
def evaluate(
    data: TestData = None,
    model: Models = None,
    by: Annotated[str, Option(help="class, frequency, position, confidence, confusion or a column.")] = "",
    where: Where = None,
    device: Device = "auto",
    signs: Signs = None,
    photos: Photos = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    quiet: QuietOption = False,
) -> None:
    """Measure top-1 and top-5 accuracy on signs that a classifier has not seen."""
    from classifier import analyses

    with _evaluated(data, _table(signs, workspace), photos, model, where, device) as found:
        rows = analyses.table(found.models, by)
        terminal.emit(rows, format, output)
        if not rows:
            terminal.note(f"These signs give no rows by {by}.")


@models.command()
def plot(
    data: TestData = None,
    model: Models = None,
    by: Annotated[list[str] | None, Option(metavar="COLUMN", help="A further column to table.")] = None,
    where: Where = None,
    device: Device = "auto",
    signs: Signs = None,
    photos: Photos = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file.")] = Path("report.html"),
    quiet: QuietOption = False,
) -> None:
    """Write all the analyses of one or several classifiers into an HTML report."""
    from classifier.report import write_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page", "Give a name that ends in .html.")
    with _evaluated(data, _table(signs, workspace), photos, model, where, device) as found:
        write_report(output, found.models, by or ())
        terminal.note(f"The report is in {output}.")


@contextmanager
def _logged() -> Iterator[Progress]:
    """Training often runs unattended, so a log gets a line for each tenth in place of the bar."""

    def log(task: str, done: int, total: int | None) -> None:
        if task.startswith("Training") and total and 10 * done // total > 10 * (done - 1) // total:
            terminal.note(f"{time.strftime('%H:%M:%S')} {task}: {done} of {total} steps")

    with terminal.progress() as bars:
        yield bars if sys.stderr.isatty() else log


@contextmanager
def _evaluated(
    data: list[Path] | None,
    table: "SignTable | None",
    photos: Path | None,
    models: list[Path] | None,
    where: list[str] | None,
    device: str,
) -> "Iterator[Evaluation]":
    from classifier.evaluation import evaluate

    with _dataset(data or [], table, photos) as instances:
        with terminal.progress() as progress:
            found = evaluate(
                models or [None], instances or None, where=where or (), device=device, progress=progress
            )
        yield found
        _finish(found.problems)


@contextmanager
def _dataset(data: list[Path], table: "SignTable | None", photos: Path | None) -> "Iterator[list[Instance]]":
    """Faults are told at once, so that nobody learns of them after hours, and fail the command at its end."""
    from classifier.datasets import read_dataset

    instances, problems = read_dataset(data, table, photos)
    terminal.report(problems)
    yield instances
    _finish(problems, told=True)


def _finish(problems: Sequence[Problem], told: bool = False) -> None:
    terminal.report(() if told else problems)
    if any(problem.severity == "error" for problem in problems):
        sys.exit(1)


def _table(signs: Path | None, workspace: Path) -> "SignTable | None":
    from indexer.files import read_text
    from indexer.record import Record
    from indexer.signs import SignTable

    if signs:
        return SignTable.from_json(read_text(signs), str(signs))
    with suppress(WorkspaceError), closing(Record(workspace)) as record:
        return SignTable.stored(record)
    return None
