"""The part of a photo that a hit was read from."""

import base64
import hashlib
import io
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.core.errors import GabariError
from indexer.store.database import Database
from indexer.text.documents import Fragment

if TYPE_CHECKING:
    from PIL.Image import Image

OpenPhoto = Callable[[Path], "Image"]

LARGEST = (1100, 900)
MOST_PARTS = 2


class Clipping(NamedTuple):
    caption: str
    jpeg: str = ""
    """In base64. Without it, the caption says why."""
    size: tuple[int, int] = (0, 0)
    labels: tuple[tuple[str, float], ...] = ()
    """Each matching line's label, and how far down it begins, in percent."""


def _fetched(photo: Path) -> bool:
    """eBL's photos may be linked to, but not passed on."""
    from indexer.ebl.photos import FOLDER

    return photo.parent.name == FOLDER and Database.exists(photo.parent.parent)


def clippings(fragment: Fragment, lines: Collection[int], open_photo: OpenPhoto) -> list[Clipping]:
    """One for each side or column that has some of these lines."""
    parts: dict[tuple[int, str], dict[int, list[tuple[int, int, int, int]]]] = {}
    for box in fragment.boxes:
        if box.line in lines and box.photo < len(fragment.photos):
            place = fragment.places[box.line] if fragment.places else ""
            parts.setdefault((box.photo, place), {}).setdefault(box.line, []).append(box.box)
    clipped = []
    for (number, place), boxes in sorted(parts.items(), key=lambda part: -len(part[1]))[:MOST_PARTS]:
        path = Path(fragment.photos[number])
        if _fetched(path):
            return [Clipping("The photo is eBL's, and may not be passed on: see the fragment's page there.")]
        labelled = {fragment.labels[n] if fragment.labels else str(n + 1): own for n, own in boxes.items()}
        caption = f"{path.name}, {place}".removesuffix(", ")
        try:
            if not any(digests := fragment.photo_digests[number : number + 1]):
                caption += " (read without a checksum, so it may have been replaced since)"
            elif hashlib.sha256(path.read_bytes()).hexdigest() not in digests:
                return [Clipping(f"The photo {path.name} has changed since it was read.")]
            clipped.append(_clip(open_photo(path), labelled, caption))
        except (OSError, GabariError):
            clipped.append(Clipping(f"The photo {path.name} is no longer where it was added from."))
    return clipped


def _clip(photo: "Image", lines: dict[str, list[tuple[int, int, int, int]]], caption: str) -> Clipping:
    boxes = [box for line in lines.values() for box in line]
    margin = sum(h for *_, h in boxes) // len(boxes)
    left, top = (max(0, min(box[k] for box in boxes) - margin) for k in (0, 1))
    right, bottom = (min(photo.size[k], max(box[k] + box[k + 2] for box in boxes) + margin) for k in (0, 1))
    if left >= right or top >= bottom:
        return Clipping(f"The photo has changed since it was read ({caption}).")
    part, jpeg = photo.crop((left, top, right, bottom)), io.BytesIO()
    part.thumbnail(LARGEST)
    part.info.clear()  # a JPEG's comment would be saved with it
    part.save(jpeg, "JPEG", quality=80)
    starts = {label: min(line) for label, line in lines.items()}
    labels = (
        (label, round(100 * (y + h / 2 - top) / (bottom - top), 1)) for label, (_, y, _, h) in starts.items()
    )
    return Clipping(caption, base64.b64encode(jpeg.getvalue()).decode(), part.size, tuple(labels))
