"""From a dataset to a model folder: choose the classes, split, fit, calibrate and test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from msgspec.structs import replace

from classifier.data.datasets import write_dataset
from classifier.data.instances import Instance, select
from classifier.data.splits import Split, split
from classifier.report.evaluation import Evaluation, predict, runs_in
from classifier.runtime import torch_inference
from classifier.signs.crops import cut_all
from classifier.signs.model import HELD_OUT, NAME, Classifier, ClassifierSettings, Sign
from classifier.signs.networks import SignInference, SignNetwork, choose_device
from classifier.signs.recipes import Recipe
from classifier.storage import ModelFiles, arrays_of
from classifier.training.calibration import FEWEST, calibrate, sample_images
from classifier.training.descent import Checkpoint
from classifier.training.loop import TrainingSet, fit
from indexer.arrays.packing import fingerprint_of
from indexer.core.errors import InputError, Problem
from indexer.core.hints import Hint
from indexer.core.progress import Progress, silent

if TYPE_CHECKING:
    from indexer.text.sign_table import SignTable


@dataclass(frozen=True, slots=True)
class TrainingInputs:
    """What a model learns from, besides the dataset."""

    where: Sequence[str] = ()
    validation: Sequence[str] = ()
    teacher: Classifier | None = None
    table: "SignTable | None" = None


class TrainingRun(NamedTuple):
    output: Path
    recipe: Recipe
    base: Classifier | None = None
    """A model to fine-tune."""


def repeated(output: Path, recipe: Recipe, count: int = 1) -> list[TrainingRun]:
    """Runs that differ in their seeds, and so in their splits too."""
    seeds = range(recipe.seed, recipe.seed + count)
    recipes = [replace(recipe, seed=seed, split_seed=seed) for seed in seeds]
    return [TrainingRun(*run) for run in zip(_folders(output, count), recipes, strict=True)]


def fine_tunings(output: Path, model: Path | None, preset: str, **changes: Any) -> list[TrainingRun]:
    """A run for each of the model's. It keeps the model's split, so that the test signs stay unseen."""
    bases = [Classifier.load(folder) for folder in runs_in(model)]
    recipe = bases[0].settings.recipe
    if recipe.split == "class" and changes.get("test_share") not in (None, recipe.test_share):
        raise InputError(
            "another share would test on signs that the model has learnt",
            Hint("Keep the model's test share.", terminal="Leave out --test-share."),
        )
    if recipe.split == "tablet" and changes.get("test_share") is None:
        changes["test_share"] = recipe.test_share or Recipe().test_share  # gabari's own model drew none
    return [
        TrainingRun(folder, base.settings.recipe.for_fine_tuning(preset).changed(**changes), base)
        for folder, base in zip(_folders(output, len(bases)), bases, strict=True)
    ]


def _folders(output: Path, count: int) -> list[Path]:
    folders = [output / f"run-{number}" for number in range(1, count + 1)] if count > 1 else [output]
    if any(other not in folders and (other / f"{NAME}.json").exists() for other in runs_in(output) if other):
        raise InputError(
            f"{output} holds another number of runs",
            Hint("Choose another folder.", terminal="Choose another --output."),
        )
    return folders


def train(
    instances: Sequence[Instance],
    runs: Sequence[TrainingRun],
    inputs: TrainingInputs,
    *,
    device: str = "auto",
    progress: Progress = silent,
) -> Evaluation:
    """Write each run's model, and measure it on the validation and the test signs.

    Called again, it goes on where it stopped.
    """
    found = Evaluation({}, [])
    for run in runs:
        parts = _train_one(instances, run, inputs, choose_device(device), progress, found.problems)
        classifier = Classifier.load(run.output, device)
        for name, part in (("validation", parts.validation), ("test", parts.test)):
            predictions = predict(classifier, part, progress)
            found.models.setdefault(name, []).append(predictions)
            found.problems.extend(predictions.problems)
    return found._replace(problems=list(dict.fromkeys(found.problems)))


def _train_one(
    instances: Sequence[Instance],
    run: TrainingRun,
    inputs: TrainingInputs,
    device: torch.device,
    progress: Progress,
    problems: list[Problem],
) -> Split:
    output, recipe, base = run
    teacher = inputs.teacher
    earlier_models = [model for model in (base, teacher) if model]
    learnt = {tablet for model in earlier_models for tablet in model.settings.tablets}
    if teacher:  # another split would test the pupil on what its teacher was taught
        recipe = replace(recipe, split_seed=teacher.settings.recipe.split_seed)
    classes = {token: index for index, token in enumerate(_tokens(instances, run, teacher))}
    if recipe.split == "class":
        instances = [one for one in instances if one.sign in classes or not one.sign]
    # Splitting comes before selecting, so that models trained on different selections share one test set.
    whole = split(instances, recipe, inputs.validation, learnt)
    selected = set(map(id, select(instances, inputs.where)))
    parts = Split(*([one for one in part if id(one) in selected] for part in whole))
    training = [one for one in parts.train if one.sign in classes or (teacher and not one.sign)]
    if len({one.sign for one in training}) < 2:
        raise InputError(
            f"fewer than two signs have {recipe.min_instances} instances and are left to train on",
            Hint(
                "Give more data, select more of it, or ask for fewer instances.",
                terminal="Give more data, select more of it, or lower --min-instances.",
            ),
        )
    marks = [[one.mark for one in part] for part in (training, parts.validation)]
    fingerprint = fingerprint_of(recipe, marks, [model.settings.fingerprint for model in earlier_models])
    checkpoint = Checkpoint(output, "checkpoint", fingerprint)
    finished = (output / f"{NAME}.json").exists()
    checkpoint.claim(ModelFiles(output, NAME).settings(ClassifierSettings).fingerprint if finished else None)
    if finished:
        return parts

    network = _starting_point(recipe, len(classes), base)
    frame = (teacher.settings.recipe if teacher else recipe).frame
    training, crops, faults = cut_all(training, frame, recipe.slack, progress)
    problems += faults
    if len(training) < 2:
        raise InputError("no signs could be cut out to train on", str(faults[0]))
    examples = TrainingSet(
        torch.from_numpy(crops),
        torch.tensor([classes.get(one.sign, -1) for one in training]),
        torch.tensor([float(recipe.box_weight if one.box and one.sign else 1) for one in training]),
    )
    network = fit(
        network, examples, recipe, teacher.network() if teacher else None, device, checkpoint, progress
    )

    seen = training if base else training + parts.validation
    signs = teacher.settings.signs if teacher else _signs(list(classes), seen, base, inputs.table)
    tablets = tuple(sorted(learnt | {one.tablet for one in training}))
    settings = ClassifierSettings(recipe, signs, tablets, tuple(inputs.where), fingerprint=fingerprint)
    classifier = Classifier(settings, torch_inference(SignInference(network), device))
    if len(parts.validation) >= FEWEST:
        settings = calibrate(classifier, sample_images(training), parts.validation, progress)
    elif base:  # a little fine-tuning leaves the features much as they were
        settings = replace(settings, temperature=base.settings.temperature, no_sign=base.settings.no_sign)
    if test := [one for one in whole.test if one.sign]:
        write_dataset(output / HELD_OUT, test)
    ModelFiles(output, NAME).save(arrays_of(network), settings)
    checkpoint.path.unlink(missing_ok=True)
    return parts


def _tokens(instances: Sequence[Instance], run: TrainingRun, teacher: Classifier | None) -> list[str]:
    if teacher:
        theirs, ours = teacher.settings.recipe.frame, run.recipe.frame
        if (theirs.square, theirs.colour) != (ours.square, ours.colour):
            raise InputError(
                "the teacher cuts signs out in another way",
                Hint("Train one with the preset for teachers.", terminal="Train one with --preset teacher."),
            )
        return teacher.signs
    counts = Counter(one.sign for one in instances if one.sign and one.split != "test")
    common = sorted(token for token, count in counts.items() if count >= run.recipe.min_instances)
    return list(dict.fromkeys([*(run.base.signs if run.base else []), *common]))


def _signs(
    tokens: Sequence[str], seen: Sequence[Instance], base: Classifier | None, table: "SignTable | None"
) -> tuple[Sign, ...]:
    known = {sign.token: sign for sign in base.settings.signs} if base else {}
    old = set(base.settings.tablets if base else ())
    counts = Counter(one.sign for one in seen if one.sign not in known or one.tablet not in old)
    signs = [known.get(token) or _new_sign(token, table) for token in tokens]
    return tuple(replace(sign, instances=sign.instances + counts[sign.token]) for sign in signs)


def _new_sign(token: str, table: "SignTable | None") -> Sign:
    return Sign(token, table.name(token), 0, tuple(table.spell(token))) if table else Sign(token, token, 0)


def _starting_point(recipe: Recipe, classes: int, base: Classifier | None) -> SignNetwork:
    torch.manual_seed(recipe.seed)
    network = SignNetwork(recipe, classes)
    if base:
        old = base.network()
        network.body.load_state_dict(old.body.state_dict())
        with torch.no_grad():  # new signs come after the ones that the base knows
            for ours, theirs in zip(network.head.parameters(), old.head.parameters(), strict=True):
                ours[: len(theirs)] = theirs
    elif recipe.pretrained:
        network.start_from_imagenet()
    return network
