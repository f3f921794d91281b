"""From a dataset to a model folder: choose the classes, split, fit, calibrate and test."""

from collections import Counter
from collections.abc import Collection, Sequence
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
        chosen_device, plan = choose_device(device), _plan(instances, run, inputs)
        _train_one(plan, run, inputs, chosen_device, progress, found.problems)
        classifier = Classifier.load(run.output, device)
        for name, part in (("validation", plan.selected.validation), ("test", plan.selected.test)):
            predictions = predict(classifier, part, progress)
            found.models.setdefault(name, []).append(predictions)
            found.problems.extend(predictions.problems)
    return found._replace(problems=list(dict.fromkeys(found.problems)))


class TrainingPlan(NamedTuple):
    """What one run learns from. It is settled before any image is opened."""

    recipe: Recipe
    classes: dict[str, int]
    """Each token's column in the network's answers."""
    selected: Split
    training: list[Instance]
    """Those of the selected training signs that the network has a use for."""
    held_out: list[Instance]
    """The labelled test signs, whether they are selected or not."""
    learnt: set[str]
    """The tablets that the base and the teacher have learnt from."""
    fingerprint: str


def _plan(instances: Sequence[Instance], run: TrainingRun, inputs: TrainingInputs) -> TrainingPlan:
    recipe, teacher = run.recipe, inputs.teacher
    earlier = [model.settings for model in filter(None, (run.base, teacher))]
    learnt = set().union(*(settings.tablets for settings in earlier))
    if teacher:  # another split would test the pupil on what its teacher was taught
        recipe = replace(recipe, split_seed=teacher.settings.recipe.split_seed)
    classes = {token: index for index, token in enumerate(_tokens(instances, run, teacher))}
    if recipe.split == "class":
        instances = _of_classes(instances, classes, unlabelled=True)
    # Splitting comes before selecting, so that models trained on different selections share one test set.
    whole = split(instances, recipe, inputs.validation, learnt)
    selected = whole.among(select(instances, inputs.where))
    training = _of_classes(selected.train, classes, unlabelled=teacher is not None)
    if len({one.sign for one in training}) < 2:
        raise InputError(
            f"fewer than two signs have {recipe.min_instances} instances and are left to train on",
            Hint(
                "Give more data, select more of it, or ask for fewer instances.",
                terminal="Give more data, select more of it, or lower --min-instances.",
            ),
        )
    marks = [[one.mark for one in part] for part in (training, selected.validation)]
    fingerprint = fingerprint_of(recipe, marks, [settings.fingerprint for settings in earlier])
    held_out = [one for one in whole.test if one.sign]
    return TrainingPlan(recipe, classes, selected, training, held_out, learnt, fingerprint)


def _of_classes(
    instances: Sequence[Instance], classes: Collection[str], *, unlabelled: bool
) -> list[Instance]:
    return [one for one in instances if one.sign in classes or (unlabelled and not one.sign)]


def _train_one(
    plan: TrainingPlan,
    run: TrainingRun,
    inputs: TrainingInputs,
    device: torch.device,
    progress: Progress,
    problems: list[Problem],
) -> None:
    """Train, calibrate and save one model, unless its folder has it already."""
    files, checkpoint = ModelFiles(run.output, NAME), Checkpoint(run.output, "checkpoint", plan.fingerprint)
    if files.path("json").exists():
        checkpoint.claim(files.settings(ClassifierSettings).fingerprint)
        return
    checkpoint.claim(None)

    network = _starting_point(plan.recipe, len(plan.classes), run.base)
    training, examples = _examples(plan, inputs.teacher, progress, problems)
    teacher = inputs.teacher.network() if inputs.teacher else None
    network = fit(network, examples, plan.recipe, teacher, device, checkpoint, progress)

    settings = _settings(plan, training, run.base, inputs)
    validation = plan.selected.validation
    if len(validation) >= FEWEST:
        classifier = Classifier(settings, torch_inference(SignInference(network), device))
        settings = calibrate(classifier, sample_images(training), validation, progress)
    elif run.base:  # a little fine-tuning leaves the features much as they were
        old = run.base.settings
        settings = replace(settings, temperature=old.temperature, no_sign=old.no_sign)
    if plan.held_out:
        write_dataset(run.output / HELD_OUT, plan.held_out)
    files.save(arrays_of(network), settings)
    checkpoint.path.unlink(missing_ok=True)


def _examples(
    plan: TrainingPlan, teacher: Classifier | None, progress: Progress, problems: list[Problem]
) -> tuple[list[Instance], TrainingSet]:
    """Cut the training signs out. Returns those that could be cut, and their crops."""
    recipe = plan.recipe
    frame = teacher.settings.recipe.frame if teacher else recipe.frame
    training, crops, faults = cut_all(plan.training, frame, recipe.slack, progress)
    problems += faults
    if len(training) < 2:
        raise InputError("no signs could be cut out to train on", str(faults[0]))
    return training, TrainingSet(
        torch.from_numpy(crops),
        torch.tensor([plan.classes.get(one.sign, -1) for one in training]),
        torch.tensor([float(recipe.box_weight if one.box and one.sign else 1) for one in training]),
    )


def _settings(
    plan: TrainingPlan, training: list[Instance], base: Classifier | None, inputs: TrainingInputs
) -> ClassifierSettings:
    """The new model's settings, before it is calibrated."""
    if inputs.teacher:
        signs = inputs.teacher.settings.signs
    else:
        seen = training if base else training + plan.selected.validation
        signs = _signs(list(plan.classes), seen, base, inputs.table)
    tablets = tuple(sorted(plan.learnt | {one.tablet for one in training}))
    return ClassifierSettings(plan.recipe, signs, tablets, tuple(inputs.where), fingerprint=plan.fingerprint)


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
