"""Opening a photo as a viewer shows it, and boxes on it."""

import hashlib
import math
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import numpy as np
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from indexer.core.errors import InputError, Problem
from indexer.core.extras import how_to_install

MAX_PIXELS = 150_000_000
FORMATS: tuple[str, ...] = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "HEIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".heic", ".heif")

try:
    import pillow_heif
except ModuleNotFoundError:
    FORMATS = tuple(name for name in FORMATS if name != "HEIF")
else:
    pillow_heif.register_heif_opener()


class Box(NamedTuple):
    """Pixels from the top left of the upright photo."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def parse(cls, text: str) -> "Box":
        try:
            x, y, w, h = map(float, text.strip("[]() ").replace(",", " ").split())
        except ValueError:
            raise InputError(
                f'"{text}" is not a box', "Write X,Y,W,H in pixels from the top left, such as 163,110,97,75."
            ) from None
        if not (math.isfinite(x + y + w + h) and w >= 1 and h >= 1):
            raise InputError(f'the box "{text}" is empty', "Its width and height must be 1 pixel or more.")
        return cls(*(int(value) if value.is_integer() else value for value in (x, y, w, h)))

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)

    def check(self, size: tuple[int, int], name: str) -> None:
        """A sign on the edge may overhang the photo, but half of its box must be on it."""
        width, height = size
        across = min(self.x + self.w, width) - max(self.x, 0)
        down = min(self.y + self.h, height) - max(self.y, 0)
        if not (across > 0 and down > 0 and 2 * across * down >= self.w * self.h):
            raise InputError(
                f"{name}: the box {self} lies outside the photo, which is {width} × {height} pixels",
                "Give X,Y,W,H: the top left corner, then the width and the height.",
            )


def visible_files(folder: Path) -> list[Path]:
    """All below the folder, in order, but for the hidden ones, such as a viewer's thumbnails."""
    files = (file for file in folder.rglob("*") if not file.is_dir())
    return sorted(f for f in files if not any(part[0] == "." for part in f.relative_to(folder).parts))


def images_in(paths: Iterable[Path], problems: list[Problem]) -> Iterator[Path]:
    """The files, and the images in the folders."""
    for path in paths:
        files = visible_files(path) if path.is_dir() else [path]
        images = [file for file in files if file.suffix.lower() in SUFFIXES or file == path]
        hint = f"Images end in {', '.join(SUFFIXES)}."
        if not images:
            problems.append(Problem("error", str(path), None, "no images in this folder", hint))
        elif others := [file.name for file in sorted({*files} - {*images})]:
            more = f" and {len(others) - 3:,} more" if others[3:] else ""
            problems.append(
                Problem("note", str(path), None, f"not read: {', '.join(others[:3])}{more}", hint)
            )
        yield from images


def as_problem(error: InputError, image: Path) -> Problem:
    """One image's fault, for a batch that goes on without it."""
    return Problem("error", str(image), None, error.message.removeprefix(f"{image}: "), error.hint)


def digest_of(photo: Path) -> str:
    """The SHA-256 that a reading keeps of its photo, to tell if the file has been replaced."""
    with photo.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_photo(source: Path | BinaryIO, mode: Literal["L", "RGB"] = "L", *, name: str = "") -> Image.Image:
    """The photo upright, opaque and in 8 bits: grey ("L") or colour. `name` stands for a stream in errors."""
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                return open_photo(file, mode, name=str(source))
        except OSError as error:
            raise InputError(f"{source}: {error.strerror}", "Check the path and its permissions.") from None
    too_large = InputError(
        f"{name}: larger than {MAX_PIXELS // 10**6} megapixels", "Scale it down, or save each side by itself."
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's own size limit, and faulty EXIF fields
            image = Image.open(source, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(mode, None)  # a JPEG's grey plane decodes in half the time
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            plain = _opaque(_eight_bit(image))
            return plain if plain.mode == mode else plain.convert(mode)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        if "HEIF" not in FORMATS and name.lower().endswith((".heic", ".heif")):
            raise InputError(f"{name}: HEIC needs the photos extra", how_to_install("photos")) from None
        raise InputError(f"{name}: not a readable image", "Save it as JPEG, PNG or TIFF.") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{name}: the image is truncated or damaged ({error})", "Copy or download it again."
        ) from None


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep greys to white. Scanners also put 12 bits into 16, so go by the brightest."""
    if image.mode == "LAB":  # archives keep such TIFFs, and Pillow cannot turn them grey in one step
        return image.convert("RGB")
    if image.mode[0] not in "IF":
        return image
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0).clip(0)
    brightest = float(values.max()) or 1
    values *= 255 / (brightest if image.mode == "F" else 2 ** int(brightest).bit_length() - 1)
    return Image.fromarray(values.round().astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """A cut-out tablet goes on black, as in museum photos; a drawing in black ink goes on white."""
    if not image.has_transparency_data:
        return image
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    inked = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] < 16
    ground = Image.new("RGB", image.size, "white" if inked else "black")
    ground.paste(image, mask=alpha)
    return ground
