"""From boxed photos and single signs to a detector's folder."""

import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import nn

from classifier.data.instances import Instance, held_out_tablets, on_tablets, select
from classifier.detector.canvases import Sheet, clutter, photo_sheets, sheets_of
from classifier.detector.cells import BLOCKS
from classifier.detector.detect import NAME, Detector
from classifier.detector.loss import loss
from classifier.detector.metrics import average_precision, matches
from classifier.detector.network import WIDTH, Network
from classifier.detector.windows import Windows
from classifier.signs.networks import choose_device, imagenet_weights
from classifier.storage import Stored, arrays_of
from classifier.training.checkpoints import Checkpoint
from classifier.training.descent import Schedule, descend, half_precision
from indexer.arrays.packing import fingerprint_of
from indexer.core.errors import InputError
from indexer.core.progress import Progress, silent

CLUTTER = 0.04


class Recipe(msgspec.Struct, frozen=True):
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
    recipe = Recipe(**{name: value for name, value in changes.items() if value is not None})
    if recipe.architecture not in BLOCKS:
        raise InputError(f'no detector is a "{recipe.architecture}"', f"Choose {' or '.join(BLOCKS)}.")
    chosen_device = choose_device(device)
    tested = held_out_tablets(instances)
    instances = [one for one in select(instances, where) if one.tablet not in tested]
    checked = on_tablets(instances, validation)
    tablets = {one.tablet for one in instances} - {one.tablet for one in checked}
    taught = [one for one in instances if one.tablet in tablets]
    if not any(one.box for one in taught):
        raise InputError(
            "no boxes are left to train on", "A detector needs photos with boxes, not just crops."
        )
    fingerprint = fingerprint_of(recipe, [one.mark for one in taught])
    checkpoint = Checkpoint(output, f"{NAME}-checkpoint", fingerprint)
    finished = (output / f"{NAME}.json").exists()
    checkpoint.claim(Detector.load(output).fingerprint if finished else None)
    if not finished:
        network = _fit(_windows(taught, recipe, chosen_device, progress), recipe, checkpoint, progress)
        settings = {**msgspec.to_builtins(recipe), "fingerprint": fingerprint, "tablets": sorted(tablets)}
        Stored(output, NAME).save(arrays_of(network), settings)
        checkpoint.path.unlink(missing_ok=True)

    figures: dict[str, Any] = {"boxes": sum(bool(one.box) for one in taught)}
    if sheets := photo_sheets([one for one in checked if one.get("labelled_by") != "model"], progress):
        detector = Detector.load(output, chosen_device.type)
        photos = [(detector.find(sheet.picture), sheet.boxes) for sheet in sheets]
        drawn = sum(len(sheet.boxes) for sheet in sheets)
        figures["validation boxes"] = drawn
        figures["recall"] = round(sum(int(matches(*photo).sum()) for photo in photos) / drawn, 3)
        figures["AP50"] = round(average_precision(photos), 3)
    return figures


def _windows(
    instances: Sequence[Instance], recipe: Recipe, device: torch.device, progress: Progress
) -> Windows:
    torch.manual_seed(recipe.seed)
    rng = random.Random(recipe.seed)
    sheets = sheets_of(instances, len(instances), progress)
    photos, made = ([sheet for sheet in sheets if sheet.complete == kind] for kind in (False, True))
    junk = [clutter(rng) for _ in photos]

    def shares(sheets: list[Sheet], total: float) -> list[float]:
        # A large tablet has more to teach than a small one, but it shows only one hand.
        weights = [math.sqrt(len(sheet.boxes) + 1) for sheet in sheets]
        return [total * weight / sum(weights) for weight in weights]

    odds = (
        shares(photos, 1 - recipe.collages - CLUTTER) + shares(made, recipe.collages) + shares(junk, CLUTTER)
    )
    return Windows(photos + made + junk, odds, device)


def _fit(windows: Windows, recipe: Recipe, checkpoint: Checkpoint, progress: Progress) -> Network:
    network, namer = Network(recipe.architecture), nn.Linear(WIDTH, len(windows.classes))
    if recipe.pretrained:
        network.start_from(imagenet_weights(f"{recipe.architecture}.a1_in1k"))
    both = nn.ModuleList([network, namer])
    both.to(windows.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(both.parameters(), weight_decay=recipe.weight_decay, fused=True)
    side = 16 * round(6.5 * recipe.sign_height / 16)
    schedule = Schedule(
        recipe.epochs, math.ceil(windows.drawn / recipe.batch), recipe.rate, 0, 0.05, recipe.seed, 5
    )

    def losses() -> Iterator[torch.Tensor]:
        for _ in range(schedule.batches):
            batch = windows.batch(recipe.batch, side, recipe.sign_height)
            with half_precision(windows.device):
                cells = network(batch.pictures)
                names = namer(cells.features)
            yield loss(cells, names, batch)

    descend(both, optimiser, losses, schedule, checkpoint, progress)
    return network
