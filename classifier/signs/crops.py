"""From a box on a photo to the pixels that a network sees."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from PIL import Image, ImageStat
from torch import Tensor

from classifier.data.instances import Instance
from classifier.images import Box, as_problem, open_photo
from indexer.core.errors import InputError, Problem
from indexer.core.progress import Progress, silent

MARGIN = 0.06
"""Of a box's height: wedge tails often run over a tight box."""


@dataclass(frozen=True, slots=True)
class Frame:
    """A network's input. A sign is stretched to fill it, or, if `square`, has its shorter side extended."""

    height: int
    width: int
    square: bool = False
    colour: bool = False

    @property
    def mode(self) -> Literal["L", "RGB"]:
        return "RGB" if self.colour else "L"

    def shape(self, slack: float = 1) -> tuple[int, int, int]:
        return len(self.mode), round(self.height * slack), round(self.width * slack)

    def window(self, box: Box, size: tuple[int, int]) -> Box:
        x, y, w, h = box
        if self.square:
            side = max(w, h)
            return Box(x + (w - side) / 2, y + (h - side) / 2, side, side)
        return _clipped(Box(x - MARGIN * h, y - MARGIN * h, w + 2 * MARGIN * h, h + 2 * MARGIN * h), size)

    def cut(self, image: Image.Image, box: Box | None, slack: float = 1) -> Tensor:
        """Channels × height × width bytes. `slack` takes in more of the surroundings, for augmentation."""
        x, y, w, h = self.window(box or Box(0, 0, *image.size), image.size)
        wanted = Box(x - w * (slack - 1) / 2, y - h * (slack - 1) / 2, w * slack, h * slack)
        there = _clipped(wanted, image.size)
        channels, height, width = self.shape(slack)
        across, down = width / wanted.w, height / wanted.h
        size = max(1, round(there.w * across)), max(1, round(there.h * down))
        corners = there.x, there.y, min(there.x + there.w, image.width), min(there.y + there.h, image.height)
        patch = image.resize(size, Image.Resampling.BILINEAR, corners)
        if patch.mode != self.mode:
            patch = patch.convert(self.mode)
        if size != (width, height):
            ground = Image.new(self.mode, (width, height), tuple(map(int, ImageStat.Stat(patch).mean)))
            ground.paste(patch, (round((there.x - wanted.x) * across), round((there.y - wanted.y) * down)))
            patch = ground
        return torch.from_numpy(np.array(patch)).view(height, width, channels).permute(2, 0, 1)


def _clipped(box: Box, size: tuple[int, int]) -> Box:
    x, y = max(box.x, 0), max(box.y, 0)
    return Box(x, y, min(box.x + box.w, size[0]) - x, min(box.y + box.h, size[1]) - y)


def standardised(pixels: Tensor) -> Tensor:
    """Each crop with mean 0 and deviation 1, so that neither exposure nor the clay's colour matters."""
    deviation, mean = torch.std_mean(pixels.float(), dim=(1, 2, 3), keepdim=True)
    return ((pixels - mean) / (deviation + 1e-4)).contiguous(memory_format=torch.channels_last)


def cut_all(
    instances: Sequence[Instance], frame: Frame, slack: float = 1, progress: Progress = silent
) -> tuple[list[Instance], Tensor, list[Problem]]:
    """The instances that can be cut, in their order, their crops, and what is wrong with the others."""
    by_image = defaultdict(list)
    for index, instance in enumerate(instances):
        by_image[instance.image].append(index)
    pixels = torch.empty(len(instances), *frame.shape(slack), dtype=torch.uint8)
    faults: dict[int, InputError] = {}

    def cut_one_image(indices: list[int]) -> None:
        path = instances[indices[0]].image
        try:
            image = open_photo(path, frame.mode)
        except InputError as error:
            faults.update(dict.fromkeys(indices, error))
            return
        for index in indices:
            try:
                if box := instances[index].box:
                    box.check(image.size, str(path))
                pixels[index].numpy()[:] = frame.cut(image, box, slack).numpy()
            except InputError as error:
                faults[index] = error

    with ThreadPoolExecutor(2) as pool:
        for done, _ in enumerate(pool.map(cut_one_image, by_image.values()), 1):
            progress("Cutting signs out", done, len(by_image))
    kept = [index for index in range(len(instances)) if index not in faults]
    problems = dict.fromkeys(as_problem(faults[i], instances[i].image) for i in sorted(faults))
    return [instances[index] for index in kept], pixels[kept] if faults else pixels, list(problems)
