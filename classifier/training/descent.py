"""What the training of a classifier and of a detector share: the schedule, the steps and the checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from classifier.training.checkpoints import Checkpoint
from indexer.core.errors import GabariError
from indexer.core.progress import Progress

CHECKPOINT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Schedule:
    epochs: int
    batches: int
    """In each epoch."""
    rate: float
    final_rate: float
    warm_up: float
    """The share of the steps over which the rate rises."""
    seed: int
    largest_gradient: float | None = None

    @property
    def steps(self) -> int:
        return self.epochs * self.batches

    def rate_at(self, step: int) -> float:
        cosine = (1 + math.cos(math.pi * step / self.steps)) / 2
        warmth = min(1, (step + 1) / max(1, self.warm_up * self.steps))
        return warmth * (self.final_rate + (self.rate - self.final_rate) * cosine)


def descend(
    networks: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Callable[[], Iterator[Tensor]],
    schedule: Schedule,
    checkpoint: Checkpoint,
    progress: Progress,
) -> None:
    """Train from the checkpoint on, if there is one. The result does not depend on interruptions.

    `losses` gives those of one epoch's batches, and goes on after each step.
    """
    saved = -math.inf
    for epoch in range(checkpoint.resume(networks, optimiser), schedule.epochs):
        torch.manual_seed(schedule.seed * 100_000 + epoch)
        for step, loss in enumerate(losses(), epoch * schedule.batches):
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate_at(step)
            optimiser.zero_grad()
            loss.backward()
            if schedule.largest_gradient:
                nn.utils.clip_grad_norm_(networks.parameters(), schedule.largest_gradient)
            optimiser.step()
            progress("Training", step + 1, schedule.steps)
        if not loss.isfinite():
            raise GabariError(f"the training diverged in epoch {epoch + 1}", "Try a lower --rate.")
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            checkpoint.save(networks, optimiser, epoch + 1)
            saved = time.monotonic()


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(
        "cuda", torch.bfloat16, enabled=device.type == "cuda" and torch.cuda.is_bf16_supported()
    )
