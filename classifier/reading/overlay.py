"""A photo with its reading drawn on it."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mode

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont

from classifier.images import SUFFIXES, open_photo
from classifier.upright import Upright
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.outputs import check_output, output_file
from indexer.text.documents import Fragment

COLOURS = ("#56e0ff", "#ffe14d", "#ff9de2")
SIGN_HEIGHT = 80
"""The photo is scaled so that its signs are so high, which leaves room for a legible name in each box."""
MAX_SIDE = 7000
DOUBTFUL = 0.5
MAKER = "gabari read --overlay"
FONT = Path(__file__).parents[1] / "fonts" / "DejaVuSans-Bold.ttf"
"""Pillow's own font lacks Š and the subscripts."""


def with_doubt(name: str, p: float) -> str:
    """A sign's name, with `?` if it is more likely wrong than right."""
    return f"{name}?" if p < DOUBTFUL else name


def overlay_paths(target: Path, photos: Sequence[Path]) -> dict[Path, Path]:
    """Where each photo's overlay goes: into the picture `target`, or into the folder `target`."""
    if target.suffix.lower() not in SUFFIXES or target.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        return {photo: target / f"{photo.stem}.overlay.jpg" for photo in photos}
    if len(photos) > 1:
        raise InputError(
            f"{target} cannot hold {len(photos)} overlays",
            Hint("Name a folder.", terminal="Give --overlay a folder."),
        )
    # `--overlay *.jpg` hands the option a photo.
    if target.is_file() and not _is_overlay(target):
        hint = Hint(
            "Give the overlay a new name or a folder.",
            terminal="Give --overlay a new name or a folder, as in `gabari read *.jpg --overlay drawn`.",
        )
        raise InputError(f"{target} is a photo, which the overlay would replace", hint)
    check_output(target, photos)
    return dict.fromkeys(photos, target)


def _is_overlay(path: Path) -> bool:
    try:
        with Image.open(path) as picture:
            return picture.getexif().get(ExifTags.Base.Software) == MAKER
    except OSError:
        return False


def write_overlay(path: Path, photo: Path, reading: Fragment, names: Mapping[str, str]) -> None:
    picture, exif = overlay(open_photo(photo, "RGB"), reading, names), Image.Exif()
    exif[ExifTags.Base.Software] = MAKER
    with output_file(path, edition_of=("overlay", photo.resolve()), inputs=[photo]) as draft:
        picture.save(
            draft, Image.registered_extensions()[path.suffix.lower()], compress_level=1, exif=exif.tobytes()
        )


def overlay(photo: Image.Image, reading: Fragment, names: Mapping[str, str]) -> Image.Image:
    """The photo upright, each line in a colour with its number and its signs' names; `?` marks a doubt."""
    if not reading.boxes:
        return photo
    view = Upright(photo, mode(box.turn for box in reading.boxes))
    upright = view.boxes(np.array([box.box for box in reading.boxes], np.float32))
    height = float(np.median(upright[:, 3]))
    zoom = min(SIGN_HEIGHT / height, MAX_SIDE / max(view.picture.size))
    picture = view.picture.resize((round(view.picture.width * zoom), round(view.picture.height * zoom)))
    font = ImageFont.truetype(FONT, max(10, height * zoom / 5.5))
    draw = ImageDraw.Draw(picture, "RGBA")
    texts = []
    for line, boxes in groupby(
        zip(reading.boxes, (upright * zoom).tolist(), strict=True), lambda pair: pair[0].line
    ):
        colour = COLOURS[line % len(COLOURS)]
        middles: list[tuple[float, float]] = []
        for box, (x, y, w, h) in boxes:
            draw.rectangle((x, y, x + w, y + h), outline=f"{colour}b0", width=2)
            if not middles:
                texts.append(((max(x - 4, 2 * font.size), y + h / 2), reading.labels[line], colour, "rm"))
            middles.append((x + w / 2, y + h / 2))
            best = box.signs[0]
            texts.append(((x + w / 2, y + 3), with_doubt(names[best.sign], best.p), colour, "ma"))
        draw.line(middles, f"{colour}70", 3)
    for place, text, colour, anchor in texts:
        draw.text(place, text, colour, font, anchor, stroke_width=2, stroke_fill="black")
    return picture
