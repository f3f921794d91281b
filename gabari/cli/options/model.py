"""The options of `gabari model`, in groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gabari import defaults
from gabari.cli import terminal
from gabari.cli.options.common import QuietOption, WorkspaceOption

if TYPE_CHECKING:
    from classifier.data.instances import Instance
    from indexer.text.sign_table import SignTable


class Preset(StrEnum):
    default = "default"
    paper = "paper"
    quick = "quick"
    teacher = "teacher"


class Split(StrEnum):
    tablet = "tablet"
    by_class = "class"


@dataclass(frozen=True)
class Schedule:
    """How long and how fast a classifier or a detector is trained, if not as its preset says."""

    epochs: Annotated[int | None, Option(min=1, help="Passes over the data. Default: the preset's.")] = None
    batch: Annotated[int | None, Option(min=2, help="Signs a step.")] = None
    rate: Annotated[float | None, Option(min=1e-8, max=1, help="The highest learning rate.")] = None
    seed: Annotated[
        int | None, Option(min=0, max=10**9, help="For all that is random. Default: 0, or the base model's.")
    ] = None


@dataclass(frozen=True)
class Sampling:
    """Which signs a classifier is trained and tested on, if not as its preset says."""

    min_instances: Annotated[int | None, Option(min=1, help="Leave out signs with fewer instances.")] = None
    test_share: Annotated[
        float | None, Option(min=0, max=0.9, help="To hold out, if no row has the split test. Default: 0.2.")
    ] = None


@dataclass(frozen=True)
class Source:
    """How a dataset is read, and where the work on it runs."""

    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=A,B", help="Use only these rows; != for the rest.")
    ] = None
    signs: Annotated[Path | None, Option(help="The sign table for the labels. Default: the workspace's.")] = (
        None
    )
    photos: Annotated[Path | None, Option(help="The images' folder, if not beside the annotations.")] = None
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto"
    workspace: WorkspaceOption = defaults.WORKSPACE
    quiet: QuietOption = False

    @cached_property
    def table(self) -> "SignTable | None":
        from gabari import Workspace
        from indexer.formats import read_signs

        return read_signs(self.signs) if self.signs else Workspace(self.workspace).signs()

    @contextmanager
    def instances(self, data: list[Path]) -> "Iterator[list[Instance]]":
        """The datasets' labelled signs.

        Faults are told at once, and not after hours of training; they fail the command at its end.
        """
        from classifier.data.datasets import read_dataset

        instances, problems = read_dataset(data, self.table, self.photos)
        sound = terminal.report(problems)
        yield instances
        if not sound:
            raise Exit(1)


DATA = "Annotation files, or folders with a folder of crops for each sign."
Data = Annotated[list[Path], Argument(help=DATA)]
TestData = Annotated[list[Path] | None, Argument(help=f"{DATA} Default: what the training held out.")]
Folder = Annotated[Path, Option("--output", "-o", help="The new model's folder. Run again to resume.")]
Model = Annotated[Path | None, Option(help="A model's folder. Default: gabari's own.")]
Models = Annotated[list[Path] | None, Option("--model", help="A model's folder; repeat it to compare.")]
PresetOption = Annotated[
    Preset, Option(case_sensitive=False, help="quick suits a CPU; paper is the study's method.")
]
Validation = Annotated[
    list[str] | None, Option(metavar="TABLET", help="Calibrate on this tablet; repeatable.")
]
