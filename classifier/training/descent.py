"""What the training of a classifier and of a detector share: the schedule, the steps and the checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from indexer.core.errors import GabariError, InputError
from indexer.core.files import replacing
from indexer.core.hints import Hint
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


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A training run's state in its folder, from which the same command goes on."""

    folder: Path
    prefix: str
    """Of the file's name. A classifier and a detector can share a folder."""
    fingerprint: str

    @property
    def path(self) -> Path:
        return self.folder / f"{self.prefix}-{self.fingerprint}.safetensors"

    def claim(self, finished: str | None) -> None:
        """Make the folder, or refuse one of another run. `finished` is the fingerprint of a model in it."""
        others = set(self.folder.glob(f"{self.prefix}-*.safetensors")) - {self.path}
        if finished != self.fingerprint and (finished is not None or others):
            raise InputError(
                f"{self.folder} holds a model or a training run with other data or settings",
                Hint(
                    "Choose another folder, or delete that one.",
                    terminal="Choose another --output, or delete that folder.",
                ),
            )
        self.folder.mkdir(parents=True, exist_ok=True)

    def save(self, networks: torch.nn.Module, optimiser: torch.optim.Optimizer, epoch: int) -> None:
        tensors = {**networks.state_dict(), "epoch": torch.tensor(epoch)}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
        with replacing(self.path) as draft:
            safetensors.torch.save_file(
                {name: value.cpu().contiguous() for name, value in tensors.items()}, draft
            )

    def resume(self, networks: torch.nn.Module, optimiser: torch.optim.Optimizer) -> int:
        """The epochs already done."""
        if not self.path.exists():
            return 0
        try:
            tensors = safetensors.torch.load(self.path.read_bytes())
        except safetensors.SafetensorError:
            raise InputError(f"{self.path}: the checkpoint is damaged", "Delete it to start again.") from None
        networks.load_state_dict({name: tensors[name] for name in networks.state_dict()})
        for index, parameter in enumerate(p for group in optimiser.param_groups for p in group["params"]):
            state = optimiser.state[parameter]
            state["step"] = tensors[f"optimiser.{index}.step"].to(parameter.device, copy=True)
            for name in ("exp_avg", "exp_avg_sq"):  # the fused optimiser needs the parameter's own layout
                state[name] = torch.empty_like(parameter).copy_(tensors[f"optimiser.{index}.{name}"])
        return int(tensors["epoch"])


def run_epochs(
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
            raise GabariError(
                f"the training diverged in epoch {epoch + 1}",
                Hint("Try a lower rate.", terminal="Try a lower --rate."),
            )
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            checkpoint.save(networks, optimiser, epoch + 1)
            saved = time.monotonic()


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(
        "cuda", torch.bfloat16, enabled=device.type == "cuda" and torch.cuda.is_bf16_supported()
    )
