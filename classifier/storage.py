"""A model on disk: NAME.safetensors, and NAME.json with its settings and the weights' checksum."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
from torch import Tensor, nn

from indexer.core.errors import InputError
from indexer.core.files import replacing

SHIPPED = Path(__file__).parent / "weights"

Network = TypeVar("Network", bound=nn.Module)


def save_model(folder: Path, name: str, weights: Mapping[str, Tensor], settings: Mapping[str, Any]) -> None:
    """Weights are stored in half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    halved = {key: value.half() if value.is_floating_point() else value for key, value in weights.items()}
    data = safetensors.torch.save({key: value.cpu().contiguous() for key, value in halved.items()})
    described = {**settings, "sha256": hashlib.sha256(data).hexdigest()}
    with replacing(folder / f"{name}.json") as text, replacing(folder / f"{name}.safetensors") as binary:
        binary.write_bytes(data)
        text.write_text(json.dumps(described, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def load_model(
    folder: Path | None, name: str, build: Callable[[dict[str, Any]], Network]
) -> tuple[Network, dict[str, Any]]:
    """The network that `build` makes from the settings, with its weights, and the settings."""
    described, binary = ((folder or SHIPPED) / f"{name}.{suffix}" for suffix in ("json", "safetensors"))
    hint = (
        "Give a folder that `gabari model train` wrote, or leave out --model for gabari's own."
        if folder
        else "Install gabari again, or train a model with `gabari model train` and give it as --model."
    )
    for path in (described, binary):
        if not path.is_file():
            raise InputError(f"{path.parent}: no {name} here, {path.name} is missing", hint)
    data = binary.read_bytes()
    try:
        settings = json.loads(described.read_bytes())
        if settings["sha256"] != hashlib.sha256(data).hexdigest():
            raise InputError(f"{binary}: the model file is damaged, its checksum is wrong", hint)
        network = build(settings)
        network.load_state_dict(safetensors.torch.load(data))
    except (ValueError, LookupError, TypeError, RuntimeError, safetensors.SafetensorError):
        raise InputError(f"{described}: damaged, or not the settings of this {name}", hint) from None
    return network.eval(), settings
