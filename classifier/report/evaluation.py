"""A model's answers on labelled signs, and how good they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.data.datasets import read_dataset
from classifier.data.instances import Instance, select
from classifier.signs.crops import cut_all
from classifier.signs.model import HELD_OUT, NAME, Classifier, Settings
from indexer.core.errors import InputError, Problem
from indexer.core.progress import Progress, silent


@dataclass(frozen=True)
class Predictions:
    settings: Settings
    instances: list[Instance]
    probabilities: NDArray[np.float32]
    features: NDArray[np.float32]
    problems: list[Problem]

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
    labelled = [one for one in instances if one.sign]
    kept, crops, problems = cut_all(labelled, classifier.settings.recipe.frame, progress=progress)
    features = torch.empty(len(kept), classifier.network.head.in_features)
    scores = torch.empty(len(kept), len(classifier.signs))
    done = 0
    for some_features, some_scores in classifier.batches(crops):
        place = slice(done, done := done + len(some_scores))
        features[place], scores[place] = some_features, some_scores
        progress("Classifying", done, len(kept))
    return Predictions(classifier.settings, kept, scores.softmax(1).numpy(), features.numpy(), problems)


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
    device: str = "auto",
    progress: Progress = silent,
) -> Evaluation:
    """Test models on `instances`, or on the signs that their training held out."""
    found = Evaluation({}, [])
    for model in dict.fromkeys(models):
        name = str(model or "gabari's model")
        for folder in runs_in(model):
            classifier = Classifier.load(folder, device)
            if instances is None:
                chosen = select(_held_out(folder, found.problems), where)
            else:
                chosen = _unseen(select(instances, where), classifier.settings, name, found.problems)
            run = predict(classifier, chosen, progress)
            if not run.instances:
                hint = (
                    "Give labelled signs from other tablets, or no dataset to use the model's held-out ones."
                )
                raise InputError(f"{name}: no signs are left to test on", str(next(iter(run.problems), hint)))
            found.models.setdefault(name, []).append(run)
            found.problems.extend(run.problems)
    return found._replace(problems=list(dict.fromkeys(found.problems)))


def _held_out(folder: Path | None, problems: list[Problem]) -> list[Instance]:
    if not (folder and (folder / HELD_OUT).is_file()):
        raise InputError("this model comes with no test signs", "Name a dataset to test it on.")
    dataset = read_dataset([folder / HELD_OUT])
    problems += dataset.problems
    return dataset.instances


def _unseen(
    instances: list[Instance], settings: Settings, name: str, problems: list[Problem]
) -> list[Instance]:
    """The rows marked as test, or else all, without the tablets that the model has learnt from."""
    learnt = set(settings.tablets)
    marked = [one for one in instances if one.split == "test"] or instances
    fresh = [one for one in marked if one.tablet not in learnt]
    if len(fresh) < len(marked):
        message = f"{len(marked) - len(fresh)} signs are left out, as it has learnt from their tablets"
        problems.append(Problem("note", name, None, message))
    return fresh
