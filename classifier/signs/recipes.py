"""Everything that decides what a training run gives, and the presets."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from classifier.signs.crops import Frame
from indexer.core.errors import InputError

ARCHITECTURES = {
    "efficientnet": "tf_efficientnetv2_b0.in1k",
    "efficientnet-short": "tf_efficientnetv2_b0.in1k",
    "convnext": "convnext_tiny.fb_in22k",
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "resnext50": "resnext50_32x4d.a1h_in1k",
}
SLACK = 1.4
"""How much more than its window a crop must hold for the augmentation to move about in."""


class Recipe(Struct, frozen=True):
    architecture: str = "efficientnet"
    pretrained: bool = True
    frame: Frame = Frame(96, 128)
    min_instances: int = 5
    split: Literal["tablet", "class"] = "tablet"
    test_share: float = 0.2
    validation_share: float = 0.08
    split_seed: int = 0
    augmentation: Literal["clay", "light", "paper", "none"] = "clay"
    box_weight: float = 2.5
    """How much more often a box is drawn than a ready crop: only boxes show signs at their true odds."""
    epochs: int = 60
    batch: int = 256
    rate: float = 2e-3
    final_rate: float = 1e-5
    warm_up: float = 0.05
    weight_decay: float = 0.05
    drop_path: float = 0.15
    smoothing: float = 0.05
    mixup: bool = True
    averaged: bool = True
    seed: int = 0

    @property
    def slack(self) -> float:
        return SLACK if self.augmentation in ("clay", "light") else 1

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise ValueError(f"no network {self.architecture}")

    def changed(self, size: str | None = None, **changes: Any) -> "Recipe":
        """With the changes that are not None. `size` is the frame's, as HEIGHTxWIDTH or one number."""
        if changes.get("architecture") not in (None, *ARCHITECTURES):
            raise InputError(
                f'no network "{changes["architecture"]}"', f"Choose one of: {', '.join(ARCHITECTURES)}."
            )
        recipe = replace(self, **{name: value for name, value in changes.items() if value is not None})
        if size is None:
            return recipe
        sides = [int(side) for side in re.findall(r"\d+", size)]
        if len(sides) not in (1, 2) or not all(32 <= side <= 512 and side % 8 == 0 for side in sides):
            raise InputError(f'"{size}" is no size', "Write HEIGHTxWIDTH in multiples of 8, from 32 to 512.")
        return replace(recipe, frame=Frame(sides[0], sides[-1], self.frame.square, self.frame.colour))

    def for_fine_tuning(self, preset: str) -> "Recipe":
        """The study drops augmentation; a lab's few hundred signs would be learnt by heart without it."""
        if preset == "paper":
            return replace(
                self, **PLAIN, augmentation="none", epochs=10, batch=64, rate=5e-4, final_rate=1e-7
            )
        return replace(self, augmentation="clay", epochs=10, batch=64, rate=2e-4, final_rate=1e-7)


PLAIN = {
    "box_weight": 1,
    "warm_up": 0,
    "weight_decay": 1e-5,
    "drop_path": 0,
    "smoothing": 0,
    "mixup": False,
    "averaged": False,
}
PRESETS = {
    "default": Recipe(),
    "quick": Recipe(
        "efficientnet-short",
        frame=Frame(64, 96),
        augmentation="light",
        box_weight=3.5,
        epochs=10,
        batch=64,
        rate=2.5e-3,
        drop_path=0.05,
        mixup=False,
    ),
    "teacher": Recipe("convnext", frame=Frame(128, 192), rate=5e-4, final_rate=1e-6, drop_path=0.3),
    "paper": replace(
        Recipe("resnet50", frame=Frame(224, 224, square=True, colour=True), epochs=30, batch=64, rate=1e-3),
        **PLAIN,
        min_instances=20,
        split="class",
        validation_share=0,
        augmentation="paper",
    ),
}
