"""From boxed photos and single signs to a detector's folder."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import nn

from classifier.data.instances import Instance, held_out_tablets, on_tablets, select
from classifier.detector.canvases import Sheet, clutter, collages, photo_sheets
from classifier.detector.detect import NAME, Detector
from classifier.detector.loss import loss
from classifier.detector.metrics import average_precision, matches
from classifier.detector.network import BLOCKS, WIDTH, Network
from classifier.detector.windows import Windows
from classifier.images import open_photo
from classifier.signs.networks import choose_device, imagenet_weights
from classifier.storage import save_model
from classifier.training.checkpoints import Checkpoint
from indexer.arrays.packing import fingerprint_of
from indexer.core.errors import GabariError, InputError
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
        save_model(output, NAME, network.state_dict(), settings)
        checkpoint.path.unlink(missing_ok=True)

    figures: dict[str, Any] = {"boxes": sum(bool(one.box) for one in taught)}
    if sheets := photo_sheets([one for one in checked if one.get("labelled_by") != "model"], progress):
        detector = Detector.load(output)
        detector.network.to(chosen_device)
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
    photos = photo_sheets(instances, progress)
    crops = [one for one in instances if not one.box]
    # A collage keeps to one hand as far as it can.
    crops = sorted(rng.sample(crops, len(crops)), key=lambda one: one.tablet)
    made = list(collages([(open_photo(one.image), one.sign) for one in crops], rng))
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
    on_cuda = windows.device.type == "cuda"
    optimiser = torch.optim.AdamW(both.parameters(), weight_decay=recipe.weight_decay, fused=on_cuda)
    side = 16 * round(6.5 * recipe.sign_height / 16)
    steps = math.ceil(windows.drawn / recipe.batch)
    for epoch in range(checkpoint.resume(both, optimiser), recipe.epochs):
        torch.manual_seed(int(np.random.SeedSequence([recipe.seed, epoch]).generate_state(1)[0]))
        for step in range(epoch * steps, (epoch + 1) * steps):
            done = step / (steps * recipe.epochs)
            warmth = min(1, 0.01 + 20 * done)
            optimiser.param_groups[0]["lr"] = recipe.rate * warmth * (1 + math.cos(math.pi * done)) / 2
            batch = windows.batch(recipe.batch, side, recipe.sign_height)
            with torch.autocast(windows.device.type, torch.bfloat16, enabled=on_cuda):
                cells = network(batch.pictures)
                names = namer(cells.features)
            optimiser.zero_grad()
            loss(cells, names, batch).backward()
            nn.utils.clip_grad_norm_(both.parameters(), 5)
            optimiser.step()
            progress("Training the detector", step + 1, steps * recipe.epochs)
        if not network.out.weight.isfinite().all():
            raise GabariError(f"the training diverged in epoch {epoch + 1}", "Try a lower --rate.")
        checkpoint.save(both, optimiser, epoch + 1)
    return network
