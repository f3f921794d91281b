"""From a box on a photo to the pixels that a network sees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageStat

from classifier.data.instances import Instance
from classifier.images import Box, as_problem, open_photo
from classifier.runtime import Bytes
from classifier.upright import Upright
from indexer.core.errors import InputError, Problem
from indexer.core.progress import Progress, silent

MARGIN = 0.06
"""Of a box's height: wedge tails often run over a tight box."""
CROPS_AT_ONCE = 128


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

    def cut(self, image: Image.Image, box: Box, slack: float = 1) -> Bytes:
        """Channels × height × width bytes. `slack` takes in more of the surroundings, for augmentation."""
        x, y, w, h = self.window(box, image.size)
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
        return np.asarray(patch).reshape(height, width, channels).transpose(2, 0, 1)


class OpenedInstance(NamedTuple):
    """An instance with its image opened and set upright, and its box on that."""

    instance: Instance
    image: Image.Image
    box: Box


def _clipped(box: Box, size: tuple[int, int]) -> Box:
    x, y = max(box.x, 0), max(box.y, 0)
    return Box(x, y, min(box.x + box.w, size[0]) - x, min(box.y + box.h, size[1]) - y)


def open_instances(
    instances: Sequence[Instance], mode: Literal["L", "RGB"], problems: list[Problem]
) -> Iterator[list[OpenedInstance]]:
    """The instances in order, a photo or some crops at a time. Faults join `problems`."""

    def attempt(path: Path) -> Image.Image | InputError:
        try:
            return open_photo(path, mode)
        except InputError as error:
            return error

    def batch_of(numbered: tuple[int, Instance]) -> Path | int:
        number, instance = numbered
        return instance.image if instance.box else number // CROPS_AT_ONCE

    for _, numbered in groupby(enumerate(instances), batch_of):
        group = [one for _, one in numbered]
        images = {path: attempt(path) for path in {one.image for one in group}}
        views: dict[tuple[Path, int], Upright] = {}
        sound = []
        for one in group:
            try:
                if isinstance(image := images[one.image], InputError):
                    raise image
                box = one.box or Box(0, 0, *image.size)
                box.check(image.size, str(one.image))
            except InputError as error:
                if (problem := as_problem(error, one.image)) not in problems[-1:]:
                    problems.append(problem)
                continue
            view = views.setdefault((one.image, one.turn), Upright(image, one.turn))
            upright = Box(*view.boxes(np.array([box], np.float32))[0].tolist()) if one.turn else box
            sound.append(OpenedInstance(one, view.picture, upright))
        if sound:
            yield sound


def by_image(instances: Sequence[Instance]) -> list[Instance]:
    """Sort each image's instances together, so that it is opened once."""
    firsts: dict[Path, int] = {}
    return sorted(instances, key=lambda one: firsts.setdefault(one.image, len(firsts)))


def cut_all(
    instances: Sequence[Instance], frame: Frame, slack: float = 1, progress: Progress = silent
) -> tuple[list[Instance], Bytes, list[Problem]]:
    """The instances that can be cut, image by image, their crops, and what is wrong with the others."""
    pixels = np.empty((len(instances), *frame.shape(slack)), np.uint8)
    kept: list[Instance] = []
    problems: list[Problem] = []
    for group in open_instances(by_image(instances), frame.mode, problems):
        pixels[len(kept) : len(kept) + len(group)] = [frame.cut(image, box, slack) for _, image, box in group]
        kept += [shown.instance for shown in group]
        progress("Cutting signs out", len(kept), len(instances))
    return kept, pixels[: len(kept)], problems
