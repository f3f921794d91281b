"""A training run's state in its folder, from which the same command goes on."""

from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from indexer.core.errors import InputError
from indexer.core.files import replacing


@dataclass(frozen=True, slots=True)
class Checkpoint:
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
                "Choose another --output, or delete that folder.",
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
