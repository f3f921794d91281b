"""A model's answers on labelled signs, and how good they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.data.datasets import read_dataset
from classifier.data.instances import Instance, select
from classifier.signs.crops import by_image, open_instances
from classifier.signs.model import HELD_OUT, NAME, Classifier, ClassifierSettings
from indexer.core.errors import InputError, Problem
from indexer.core.progress import Progress, silent
from indexer.text.sign_table import SignTable

REASONS = (
    "outside the selection",
    "not marked as test",
    "on tablets that the model has learnt from",
    "without a label",
    "on an image that could not be read, or outside it",
)
"""Why signs are not tested on, in the order in which they are left out."""


@dataclass(frozen=True)
class Predictions:
    settings: ClassifierSettings
    instances: list[Instance]
    probabilities: NDArray[np.float32]
    features: NDArray[np.float32]
    problems: list[Problem]
    table: SignTable | None = None
    """It names the signs that the model lacks."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many of the dataset's signs, for each reason."""

    @cached_property
    def truth(self) -> NDArray[np.int64]:
        """Each instance's column of the probabilities, or -1 for a sign that the model lacks."""
        columns = {sign.token: index for index, sign in enumerate(self.settings.signs)}
        return np.array([columns.get(one.sign, -1) for one in self.instances], np.int64)

    @cached_property
    def ranks(self) -> NDArray[np.float64]:
        """The right sign's place among the answers, from 1; a tie counts against it."""
        right = np.take_along_axis(self.probabilities, self.truth[:, None], 1)
        return np.where(self.truth >= 0, (self.probabilities >= right).sum(1), np.inf)

    @cached_property
    def frequencies(self) -> NDArray[np.int64]:
        """How many instances of each one's sign the model has met."""
        return np.array([*(sign.instances for sign in self.settings.signs), 0], np.int64)[self.truth]


def predict(
    classifier: Classifier, instances: Sequence[Instance], progress: Progress = silent
) -> Predictions:
    """Classify the labelled instances. Those whose images cannot be read become problems."""
    labelled = by_image([one for one in instances if one.sign])
    settings = classifier.settings
    kept: list[Instance] = []
    problems: list[Problem] = []
    parts = []
    for group in open_instances(labelled, settings.recipe.frame.mode, problems):
        scores = classifier.scores([(image, box) for _, image, box in group])
        parts.append((settings.probabilities(scores), scores.features))
        kept += [shown.instance for shown in group]
        progress("Classifying", len(kept), len(labelled))
    nothing = np.empty((0, len(settings.signs)), np.float32)
    probabilities, features = map(np.concatenate, zip(*parts, strict=True)) if parts else (nothing, nothing)
    return Predictions(settings, kept, probabilities, features, problems)


def runs_in(folder: Path | None) -> Sequence[Path | None]:
    """A model's folder, or the folders of its repeated runs."""
    runs = [file.parent for file in folder.glob(f"run-*/{NAME}.json")] if folder else []
    return sorted(runs, key=lambda run: (len(run.name), run.name)) or [folder]


class Evaluation(NamedTuple):
    models: dict[str, list[Predictions]]
    """Each model's runs, by its folder."""
    problems: list[Problem]


def evaluate(
    models: Sequence[Path | None],
    instances: Sequence[Instance] | None = None,
    *,
    where: Sequence[str] = (),
    table: SignTable | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Evaluation:
    """Test models on `instances`, or on the signs that their training held out."""
    found = Evaluation({}, [])
    for model in dict.fromkeys(models):
        name = str(model or "gabari's model")
        for folder in runs_in(model):
            classifier = Classifier.load(folder, device)
            given = _held_out(folder, found.problems) if instances is None else instances
            selected = select(given, where)
            if instances is None:
                marked = unseen = selected
            else:
                marked = [one for one in selected if one.split == "test"] or selected
                learnt = set(classifier.settings.tablets)
                unseen = [one for one in marked if one.tablet not in learnt]
            if seen := len(marked) - len(unseen):
                message = f"{seen} signs are left out, as it has learnt from their tablets"
                found.problems.append(Problem("note", name, None, message))
            run = predict(classifier, unseen, progress)
            labelled = [one for one in unseen if one.sign]
            stages = given, selected, marked, unseen, labelled, run.instances
            run = replace(run, table=table, left_out=_left_out(stages))
            if not run.instances:
                hint = (
                    "Give labelled signs from other tablets, or no dataset to use the model's held-out ones."
                )
                raise InputError(f"{name}: no signs are left to test on", str(next(iter(run.problems), hint)))
            found.models.setdefault(name, []).append(run)
            found.problems.extend(run.problems)
    return found._replace(problems=list(dict.fromkeys(found.problems)))


def _left_out(stages: Sequence[Sequence[Instance]]) -> dict[str, int]:
    """For each of REASONS that applies, how many signs were lost from one stage to the next."""
    lost = (len(before) - len(after) for before, after in pairwise(stages))
    return {reason: count for reason, count in zip(REASONS, lost, strict=True) if count}


def _held_out(folder: Path | None, problems: list[Problem]) -> list[Instance]:
    if not (folder and (folder / HELD_OUT).is_file()):
        raise InputError("this model comes with no test signs", "Name a dataset to test it on.")
    dataset = read_dataset([folder / HELD_OUT])
    problems += dataset.problems
    return dataset.instances
