"""From boxed photos and single signs to a detector's folder."""

import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from classifier.boxes import average_precision, matches
from classifier.data.instances import Instance, held_out_tablets, on_tablets, select
from classifier.detector.canvases import TrainingImage, clutter, photo_images, training_images
from classifier.detector.cells import BLOCKS
from classifier.detector.detect import NAME, Detector
from classifier.detector.network import WIDTH, CellLogits, DetectorNetwork, corners
from classifier.detector.windows import UNBOXED, UNNAMED, WindowBatch, Windows
from classifier.signs.networks import choose_device, imagenet_weights
from classifier.storage import ModelFiles, arrays_of
from classifier.training.descent import Checkpoint, Schedule, half_precision, run_epochs
from indexer.arrays.packing import fingerprint_of
from indexer.core.errors import InputError
from indexer.core.progress import Progress, silent

CLUTTER = 0.04


UNBOXED_WEIGHT, LEAST_WEIGHT = 0.3, 0.02


class DetectorRecipe(msgspec.Struct, frozen=True):
    """The defaults made the shipped detector."""

    architecture: str = "resnet34"
    epochs: int = 40
    """An epoch has a window for each box."""
    batch: int = 48
    rate: float = 1.5e-3
    weight_decay: float = 0.05
    sign_height: int = 40
    collages: float = 0.25
    pretrained: bool = True
    seed: int = 0


def train_detector(
    instances: Sequence[Instance],
    output: Path,
    *,
    device: str = "auto",
    where: Sequence[str] = (),
    validation: Sequence[str] = (),
    progress: Progress = silent,
    **changes: Any,
) -> dict[str, Any]:
    """Write a detector into `output`, and return its figures. Called again, it goes on where it stopped.

    `changes` are fields of the recipe; None leaves one as it is.
    """
    recipe = DetectorRecipe(**{name: value for name, value in changes.items() if value is not None})
    if recipe.architecture not in BLOCKS:
        raise InputError(f'no detector is a "{recipe.architecture}"', f"Choose {' or '.join(BLOCKS)}.")
    chosen_device = choose_device(device)
    training, validating = _split(instances, where, validation)
    fingerprint = fingerprint_of(recipe, [one.mark for one in training])
    checkpoint = Checkpoint(output, f"{NAME}-checkpoint", fingerprint)
    finished = (output / f"{NAME}.json").exists()
    checkpoint.claim(Detector.load(output).fingerprint if finished else None)
    if not finished:
        network = _fit(_windows(training, recipe, chosen_device, progress), recipe, checkpoint, progress)
        tablets = sorted({one.tablet for one in training})
        settings = {**msgspec.to_builtins(recipe), "fingerprint": fingerprint, "tablets": tablets}
        ModelFiles(output, NAME).save(arrays_of(network), settings)
        checkpoint.path.unlink(missing_ok=True)

    figures: dict[str, Any] = {"boxes": sum(bool(one.box) for one in training)}
    by_people = [one for one in validating if one.get("labelled_by") != "model"]
    if images := photo_images(by_people, progress):
        figures |= _validate(Detector.load(output, chosen_device.type), images)
    return figures


def _split(
    instances: Sequence[Instance], where: Sequence[str], validation: Sequence[str]
) -> tuple[list[Instance], list[Instance]]:
    """The selected signs to train on and to validate on, without any of a test tablet."""
    tested = held_out_tablets(instances)
    instances = [one for one in select(instances, where) if one.tablet not in tested]
    validating = on_tablets(instances, validation)
    tablets = {one.tablet for one in instances} - {one.tablet for one in validating}
    training = [one for one in instances if one.tablet in tablets]
    if not any(one.box for one in training):
        raise InputError(
            "no boxes are left to train on", "A detector needs photos with boxes, not just crops."
        )
    return training, validating


def _validate(detector: Detector, images: Sequence[TrainingImage]) -> dict[str, float]:
    photos = [(detector.find(image.picture), image.boxes) for image in images]
    drawn = sum(len(image.boxes) for image in images)
    found = sum(int(matches(*photo).sum()) for photo in photos)
    return {
        "validation boxes": drawn,
        "recall": round(found / drawn, 3),
        "AP50": round(average_precision(photos), 3),
    }


def _windows(
    instances: Sequence[Instance], recipe: DetectorRecipe, device: torch.device, progress: Progress
) -> Windows:
    torch.manual_seed(recipe.seed)
    rng = random.Random(recipe.seed)
    images = training_images(instances, len(instances), progress)
    photos = [image for image in images if not image.complete]
    collages = [image for image in images if image.complete]
    junk = [clutter(rng) for _ in photos]

    def shares(images: list[TrainingImage], total: float) -> list[float]:
        # A large tablet has more to teach than a small one, but it shows only one hand.
        weights = [math.sqrt(len(image.boxes) + 1) for image in images]
        return [total * weight / sum(weights) for weight in weights]

    odds = (
        shares(photos, 1 - recipe.collages - CLUTTER)
        + shares(collages, recipe.collages)
        + shares(junk, CLUTTER)
    )
    return Windows(photos + collages + junk, odds, device)


def _fit(
    windows: Windows, recipe: DetectorRecipe, checkpoint: Checkpoint, progress: Progress
) -> DetectorNetwork:
    network, sign_head = DetectorNetwork(recipe.architecture), nn.Linear(WIDTH, len(windows.classes))
    if recipe.pretrained:
        network.start_from(imagenet_weights(f"{recipe.architecture}.a1_in1k"))
    both = nn.ModuleList([network, sign_head])
    both.to(windows.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(both.parameters(), weight_decay=recipe.weight_decay, fused=True)
    side = 16 * round(6.5 * recipe.sign_height / 16)
    schedule = Schedule(
        epochs=recipe.epochs,
        batches=math.ceil(windows.drawn / recipe.batch),
        rate=recipe.rate,
        final_rate=0,
        warm_up=0.05,
        seed=recipe.seed,
        largest_gradient=5,
    )

    def losses() -> Iterator[torch.Tensor]:
        for _ in range(schedule.batches):
            batch = windows.batch(recipe.batch, side, recipe.sign_height)
            with half_precision(windows.device):
                cells = network(batch.pictures)
                names = sign_head(cells.features)
            yield loss(cells, names, batch)

    run_epochs(both, optimiser, losses, schedule, checkpoint, progress)
    return network


def _iou(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union, of boxes that are given by their corners."""
    common = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    return common / ((a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - common)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def loss(cells: CellLogits, names: Tensor, batch: WindowBatch) -> Tensor:
    """The detector's loss, on photos whose signs are only partly boxed.

    `names` holds each cell's logits of the classes: knowing a sign helps to tell where it ends.
    """
    boxed = batch.owner >= 0
    sized = (batch.scale.abs() < 0.45)[:, None, None]
    off_centre = batch.box[..., :2] / batch.box[..., 2:].exp().clamp(min=0.6)
    middle = (-off_centre.square().sum(-1) / (2 * 0.2**2)).exp() * boxed * sized
    overlap = _iou(corners(cells.box), corners(batch.box))

    # An unboxed place is mostly bare clay, but it may be a sign that nobody boxed. It counts for little,
    # and for next to nothing once the network takes it for writing.
    belief = cells.writing.detach().sigmoid()
    known = torch.where(batch.owner == UNBOXED, UNBOXED_WEIGHT * (1 - belief) ** 2 + LEAST_WEIGHT, 1)

    entropy = functional.binary_cross_entropy_with_logits
    quality = entropy(cells.quality, overlap.detach() * (middle / 0.7).clamp(max=1), reduction="none")
    writing = entropy(cells.writing, boxed.float(), reduction="none")
    # Every sign counts alike, though a long one has more cells.
    each = middle / batch.box[..., 2].exp().clamp(min=0.6).sqrt()
    name = functional.cross_entropy(
        names.flatten(0, 2).float(), batch.owner.clamp(min=0).flatten(), reduction="none", label_smoothing=0.1
    )
    # By the window, since small writing fills fewer cells.
    scale = ((cells.scale - batch.scale[:, None, None]).abs() * boxed).sum((1, 2)) / (boxed.sum((1, 2)) + 10)
    return (
        6 * _mean(quality, known * sized)
        + _mean(writing, known)
        + _mean(2 * (1 - overlap) + (cells.box - batch.box).abs().mean(-1), each)
        + 0.5 * _mean(name.view_as(each), each * (batch.owner != UNNAMED))
        + scale.mean()
    )
