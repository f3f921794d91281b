"""A photo with its reading drawn on it."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from statistics import median

from PIL import Image, ImageDraw, ImageFont

from classifier.images import SUFFIXES, open_photo
from indexer.core.errors import InputError
from indexer.core.files import replacing
from indexer.text.documents import Fragment

COLOURS = ("#56e0ff", "#ffe14d", "#ff9de2")
SIGN_HEIGHT = 80
"""The photo is scaled so that its signs are so high, which leaves room for a legible name in each box."""
MAX_SIDE = 7000
DOUBTFUL = 0.5


def overlay_paths(target: Path, photos: Sequence[Path]) -> dict[Path, Path]:
    """Where each photo's overlay goes: into the picture `target`, or into the folder `target`."""
    if target.suffix.lower() not in SUFFIXES or target.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        return {photo: target / f"{photo.stem}.overlay.jpg" for photo in photos}
    if len(photos) > 1:
        raise InputError(f"{target} cannot hold {len(photos)} overlays", "Give --overlay a folder.")
    if target.exists() and any(map(target.samefile, photos)):
        raise InputError(f"{target} is the photo itself", "Give the overlay another name.")
    return dict.fromkeys(photos, target)


def write_overlay(path: Path, photo: Path, reading: Fragment, names: Mapping[str, str]) -> None:
    with replacing(path) as draft:
        picture = overlay(open_photo(photo, "RGB"), reading, names)
        picture.save(draft, Image.registered_extensions()[path.suffix.lower()], compress_level=1)


def overlay(photo: Image.Image, reading: Fragment, names: Mapping[str, str]) -> Image.Image:
    """Each line in a colour, with its number and its signs' names; `?` marks a doubtful one."""
    if not reading.boxes:
        return photo
    height = median(box.box[3] for box in reading.boxes)
    zoom = min(SIGN_HEIGHT / height, MAX_SIDE / max(photo.size))
    picture = photo.resize((round(photo.width * zoom), round(photo.height * zoom)))
    # Pillow's own font lacks Š and the subscripts.
    dejavu = files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"
    font = ImageFont.truetype(str(dejavu), max(10, height * zoom / 5.5))
    draw = ImageDraw.Draw(picture, "RGBA")
    texts = []
    for line, boxes in groupby(reading.boxes, lambda box: box.line):
        colour = COLOURS[line % len(COLOURS)]
        middles: list[tuple[float, float]] = []
        for box in boxes:
            x, y, w, h = (value * zoom for value in box.box)
            draw.rectangle((x, y, x + w, y + h), outline=f"{colour}b0", width=2)
            if not middles:
                texts.append(((max(x - 4, 2 * font.size), y + h / 2), reading.labels[line], colour, "rm"))
            middles.append((x + w / 2, y + h / 2))
            best = box.signs[0]
            texts.append(((x + w / 2, y + 3), names[best.sign] + "?" * (best.p < DOUBTFUL), colour, "ma"))
        draw.line(middles, f"{colour}70", 3)
    for place, text, colour, anchor in texts:
        draw.text(place, text, colour, font, anchor, stroke_width=2, stroke_fill="black")
    return picture
