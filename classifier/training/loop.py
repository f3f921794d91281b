"""The loop that fits a network to crops."""

import copy
import math
import time
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim.swa_utils import get_ema_multi_avg_fn

from classifier.signs.crops import standardised
from classifier.signs.networks import Network
from classifier.signs.recipes import Recipe
from classifier.training import augmentation
from classifier.training.checkpoints import Checkpoint
from indexer.core.errors import GabariError
from indexer.core.progress import Progress

CHECKPOINT_SECONDS = 60
TEACHERS_SAY = 0.75


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Crops, their classes (-1 where only a teacher can tell), and how often each is drawn."""

    crops: Tensor
    classes: Tensor
    weights: Tensor


def fit(
    network: Network,
    lessons: TrainingSet,
    recipe: Recipe,
    teacher: Network | None,
    device: torch.device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Network:
    """Train from the checkpoint on, if there is one. The result does not depend on interruptions."""
    crops, classes = lessons.crops.to(device), lessons.classes.to(device)
    for one in filter(None, (network, teacher)):
        one.to(device, memory_format=torch.channels_last).train(one is network)  # type: ignore[call-overload]
    average = copy.deepcopy(network)
    parameters = [p for p in network.parameters() if p.requires_grad]
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    size = min(recipe.batch, len(crops))
    batches = len(crops) // size
    steps = recipe.epochs * batches
    follow = get_ema_multi_avg_fn(max(0, 1 - 20 / steps) if recipe.averaged else 0)
    pair = [[t for t in one.state_dict().values() if t.is_floating_point()] for one in (average, network)]
    both = torch.nn.ModuleDict({"network": network, "average": average})
    saved = -math.inf
    for epoch in range(checkpoint.resume(both, optimiser), recipe.epochs):
        torch.manual_seed(recipe.seed * 100_000 + epoch)
        uneven = bool(lessons.weights.min() < lessons.weights.max())
        order = torch.multinomial(lessons.weights, batches * size, replacement=uneven).to(device)
        for step, batch in enumerate(order.split(size), epoch * batches):
            for group in optimiser.param_groups:
                group["lr"] = _rate(recipe, step, steps)
            loss = _loss(network, teacher, crops[batch], classes[batch], recipe)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            follow(*pair, step)
            progress("Training", step + 1, steps)
        if not loss.isfinite():
            raise GabariError(f"the training diverged in epoch {epoch + 1}", "Try a lower --rate.")
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            checkpoint.save(both, optimiser, epoch + 1)
            saved = time.monotonic()
    return average.eval()


def _rate(recipe: Recipe, step: int, steps: int) -> float:
    cosine = (1 + math.cos(math.pi * step / steps)) / 2
    warmth = min(1, (step + 1) / max(1, recipe.warm_up * steps))
    return warmth * (recipe.final_rate + (recipe.rate - recipe.final_rate) * cosine)


def _loss(
    network: Network, teacher: Network | None, crops: Tensor, classes: Tensor, recipe: Recipe
) -> Tensor:
    if recipe.slack > 1:
        height, width = (round(side / recipe.slack) for side in crops.shape[2:])
        crops = augmentation.clay(crops, (height, width), worn=recipe.augmentation == "clay")
    elif recipe.augmentation == "paper":
        crops = augmentation.paper(crops)
    x = standardised(crops)
    count = network.head.out_features
    target = (classes[:, None] == torch.arange(count, device=x.device)).float()
    target = target.lerp(target.mean(1, keepdim=True), recipe.smoothing)
    if recipe.mixup:
        # Mostly a faint second sign, now and then an equal one.
        share = torch.rand(len(x), 1, device=x.device) ** 4 / 2
        x, target = x.lerp(x.roll(1, 0), share[..., None, None]), target.lerp(target.roll(1, 0), share)
    with torch.autocast("cuda", torch.bfloat16, enabled=x.is_cuda and torch.cuda.is_bf16_supported()):
        if teacher:
            with torch.no_grad():
                opinion = teacher(standardised(x)).float().softmax(1)
            target *= 1 - TEACHERS_SAY
            target += opinion * (1 - target.sum(1, keepdim=True))
            x = F.interpolate(x, recipe.frame.shape()[1:], mode="bilinear", antialias=True)
        scores = network(standardised(x))
    return F.cross_entropy(scores.float(), target)
