"""Fitting a network to crops."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim.swa_utils import get_ema_multi_avg_fn

from classifier.signs.networks import SignNetwork, standardised
from classifier.signs.recipes import Recipe
from classifier.training import augmentation
from classifier.training.descent import Checkpoint, Schedule, half_precision, run_epochs
from indexer.core.progress import Progress

TEACHER_WEIGHT = 0.75


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Crops, their classes (-1 where only a teacher can tell), and how often each is drawn."""

    crops: Tensor
    classes: Tensor
    weights: Tensor


def fit(
    network: SignNetwork,
    examples: TrainingSet,
    recipe: Recipe,
    teacher: SignNetwork | None,
    device: torch.device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> SignNetwork:
    """The network's averaged weights, once it has been trained from the checkpoint on."""
    crops, classes = examples.crops.to(device), examples.classes.to(device)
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
    schedule = Schedule(
        recipe.epochs, len(crops) // size, recipe.rate, recipe.final_rate, recipe.warm_up, recipe.seed
    )
    update_average = get_ema_multi_avg_fn(max(0, 1 - 20 / schedule.steps) if recipe.averaged else 0)
    weights = [[t for t in one.state_dict().values() if t.is_floating_point()] for one in (average, network)]

    def losses() -> Iterator[Tensor]:
        uneven = bool(examples.weights.min() < examples.weights.max())
        order = torch.multinomial(examples.weights, schedule.batches * size, replacement=uneven).to(device)
        for batch in order.split(size):
            yield _loss(network, teacher, crops[batch], classes[batch], recipe)
            update_average(*weights, 0)

    both = torch.nn.ModuleDict({"network": network, "average": average})
    run_epochs(both, optimiser, losses, schedule, checkpoint, progress)
    return average.eval()


def _loss(
    network: SignNetwork, teacher: SignNetwork | None, crops: Tensor, classes: Tensor, recipe: Recipe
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
    with half_precision(x.device):
        if teacher:
            with torch.no_grad():
                opinion = teacher(standardised(x)).float().softmax(1)
            target *= 1 - TEACHER_WEIGHT
            target += opinion * (1 - target.sum(1, keepdim=True))
            x = F.interpolate(x, recipe.frame.shape()[1:], mode="bilinear", antialias=True)
        scores = network(standardised(x))
    return F.cross_entropy(scores.float(), target)
