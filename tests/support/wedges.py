"""Made-up photos: wedges pressed into a height map and lit from the upper left."""

import random

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

HEIGHT = 60
# A sign's width, then each wedge's head and tip, all in sign heights.
SHAPES = [
    (0.9, [(0.15, 0.15, 0.15, 0.9), (0.6, 0.15, 0.6, 0.55), (0.6, 0.5, 0.6, 0.9)]),
    (1.2, [(0.2, 0.15, 0.2, 0.9), (0.45, 0.45, 1.1, 0.45)]),
    (1.4, [(0.1, 0.45, 0.5, 0.45), (0.45, 0.45, 1.3, 0.45), (0.95, 0.15, 0.95, 0.9)]),
    (1.3, [(0.1, 0.25, 1, 0.25), (0.2, 0.47, 1, 0.47), (0.1, 0.7, 1, 0.7), (1.05, 0.15, 1.05, 0.9)]),
    (1.2, [(0.1, 0.3, 1.1, 0.3), (0.1, 0.62, 1.1, 0.62), (0.75, 0.12, 0.75, 0.9)]),
    (1.6, [(0.1, 0.3, 0.8, 0.3), (0.1, 0.62, 0.8, 0.62), *[(x, 0.15, x, 0.9) for x in (0.85, 1.1, 1.35)]]),
]


def side(seed, lines=5, width=9):
    """A piece of clay, and the boxes of its signs line by line."""
    rng = random.Random(seed)
    depth = np.zeros(((lines + 1) * HEIGHT, (width + 1) * HEIGHT))
    rows, columns = np.mgrid[:HEIGHT, : 2 * HEIGHT] / HEIGHT
    text = []
    for line in range(lines):
        x, y, boxes = HEIGHT // 3, HEIGHT // 2 + line * HEIGHT, []
        while x + 2 * HEIGHT < depth.shape[1]:
            breadth, wedges = rng.choice(SHAPES)
            for wedge in wedges:
                x0, y0, x1, y1 = (value + rng.uniform(-0.02, 0.02) for value in wedge)
                length = np.hypot(x1 - x0, y1 - y0)
                along = ((columns - x0) * (x1 - x0) + (rows - y0) * (y1 - y0)) / length
                across = abs((columns - x0) * (y1 - y0) - (rows - y0) * (x1 - x0)) / length
                groove = np.minimum(
                    0.16 * (1 - along / length).clip(0) ** 1.5 - across, along + 0.07 - across / 3
                )
                patch = depth[y : y + HEIGHT, x : x + 2 * HEIGHT]
                np.maximum(patch, groove * HEIGHT, out=patch)
            boxes.append((x, y, round(breadth * HEIGHT), HEIGHT))
            x += round(breadth * HEIGHT)
        text.append(boxes)
    grain = np.random.default_rng(seed).normal(size=depth.shape)
    down, right = np.gradient(ndimage.gaussian_filter(depth + grain / 2, 1))
    light = (150 - 60 * down - 45 * right - 3 * depth + 3 * grain).clip(20, 255)
    return Image.fromarray((light[..., None] * (1, 0.8, 0.6)).astype(np.uint8)), text


def photo(seed, *heights):
    """Sides with so many lines each, one below the other on black, and the boxes of every line."""
    picture, text, top = (
        Image.new("RGB", (12 * HEIGHT, (sum(heights) + 2 * len(heights) + 1) * HEIGHT)),
        [],
        HEIGHT,
    )
    for n, lines in enumerate(heights):
        clay, boxes = side(10 * seed + n, lines)
        picture.paste(clay, (HEIGHT, top))
        text += [[(x + HEIGHT, y + top, w, h) for x, y, w, h in line] for line in boxes]
        top += clay.height + HEIGHT
    return picture, text


def hand_copy(seed, lines, outlined):
    """The same signs in ink on white, each wedge a hollow head and a stroke."""
    rng, picture = random.Random(seed), Image.new("L", (12 * HEIGHT, round((1.25 * lines + 2) * HEIGHT)), 255)
    pen = ImageDraw.Draw(picture)
    if outlined:
        pen.rounded_rectangle((20, 20, picture.width - 20, picture.height - 20), 40, outline=0, width=2)
    for line in range(lines):
        corner = complex(1, 1 + 1.25 * line)
        while corner.real < 9.5:
            breadth, wedges = rng.choice(SHAPES)
            for x0, y0, x1, y1 in wedges:
                head, tip = corner + complex(x0, y0), corner + complex(x1, y1)
                step = 0.11 * (tip - head) / abs(tip - head)
                neck = head + 1.6 * step
                points = [tip, neck, head + (1j - 0.4) * step, head, head - (1j + 0.4) * step, neck]
                pen.line([(point.real * HEIGHT, point.imag * HEIGHT) for point in points], 0, 2)
            corner += breadth + 0.15
    return picture
