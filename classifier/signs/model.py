"""A trained classifier: boxes in, calibrated probabilities out."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from classifier.images import Box
from classifier.signs.crops import standardised
from classifier.signs.efficientnet import Layers
from classifier.signs.networks import Network, choose_device
from classifier.signs.recipes import Recipe
from classifier.storage import load_model, save_model

NAME = "classifier"
HELD_OUT = "held-out.csv"
BATCH = 16
"""Small enough for the activations to stay in a CPU's cache."""


class Sign(msgspec.Struct, frozen=True, array_like=True):
    token: str
    name: str
    instances: int
    """How many the model was trained or calibrated on."""
    spelling: tuple[str, ...] = ()
    """Its tokens in the corpus, which splits compound signs. Empty if no sign table was at hand."""


class Settings(msgspec.Struct, frozen=True):
    recipe: Recipe
    signs: tuple[Sign, ...]
    tablets: tuple[str, ...]
    """Those that the model has learnt from, and so must not be tested on."""
    where: tuple[str, ...] = ()
    """The selection that its last stage was trained on."""
    temperature: Annotated[float, msgspec.Meta(gt=0)] = 1
    fingerprint: str = ""


@dataclass
class Classifier:
    network: Network
    settings: Settings
    device: torch.device = torch.device("cpu")  # noqa: RUF009

    @classmethod
    def load(cls, folder: Path | None = None, device: str = "cpu") -> "Classifier":
        """The model in `folder`, or the one that comes with gabari."""

        def build(described: dict[str, Any]) -> Network:
            settings = msgspec.convert(described, Settings)
            return settings.recipe.network(len(settings.signs))

        network, described = load_model(folder, NAME, build)
        return cls(network, msgspec.convert(described, Settings), choose_device(device))

    def save(self, folder: Path) -> None:
        save_model(folder, NAME, self.network.state_dict(), msgspec.to_builtins(self.settings))

    @cached_property
    def signs(self) -> list[str]:
        """Whole signs' tokens, in the order of the probabilities."""
        return [sign.token for sign in self.settings.signs]

    @cached_property
    def _fast(self) -> Network:
        network = copy.deepcopy(self.network).eval()
        for module in list(network.modules()):
            if isinstance(module, Layers):
                module.fuse()
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def probabilities(self, image: Image.Image, boxes: Sequence[Sequence[float]]) -> NDArray[np.float32]:
        """A row for each box (x, y, w, h), a column for each of `signs`."""
        rows = [np.empty((0, len(self.signs)), np.float32)]
        for box in boxes:
            Box(*box).check(image.size, "the photo")
        for start in range(0, len(boxes), BATCH):
            crops = [self.settings.recipe.frame.cut(image, Box(*box)) for box in boxes[start : start + BATCH]]
            rows += [scores.softmax(1).numpy() for _, scores in self.batches(torch.stack(crops))]
        return np.concatenate(rows)

    def batches(self, crops: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """The features and the calibrated scores of crops, a batch at a time."""
        for batch in crops.split(BATCH if self.device.type == "cpu" else 256) if len(crops) else ():
            with torch.no_grad():
                features = self._fast.body(standardised(batch.to(self.device)))
                scores = self._fast.head(features) / self.settings.temperature
            yield features.cpu(), scores.cpu()
