"""The tablets whose photos were dropped on the workbench, each with its reading as corrected so far."""

import io
import re
from pathlib import Path
from threading import Lock

import msgspec
from PIL import Image

from classifier.images import open_photo
from classifier.reading.tablet_sides import tablet_of, view_of
from gabari.web.uploads import FOLDER, Upload, folder_for
from gabari.workspace import Workspace
from indexer.core.errors import InputError, Problem, UnknownName
from indexer.core.files import replacing
from indexer.text.documents import Fragment

STATE, PREVIEWS = "reading.json", ".previews"
PREVIEW_SIDE = 6000
VIEWS = ("obv", "rev", "bottom", "top", "left", "right")

changing = Lock()
"""Held from loading a tablet to saving it, so that two tabs lose none of each other's corrections."""


class Tablet(msgspec.Struct):
    id: str
    reading: Fragment
    sizes: dict[str, tuple[int, int]]
    """By the file's name."""
    problems: list[Problem] = []

    @property
    def photos(self) -> list[str]:
        return [Path(photo).name for photo in self.reading.photos]


def folder(workspace: Workspace, id: str) -> Path:
    found = (workspace.folder / FOLDER / id).absolute()
    if not re.fullmatch("[0-9a-f]+", id) or not (found / STATE).is_file():
        raise UnknownName("there is no such photo in this workspace", "Drop it on this page again.")
    return found


def load(workspace: Workspace, id: str) -> Tablet:
    home = folder(workspace, id)
    tablet = msgspec.json.decode((home / STATE).read_bytes(), type=Tablet)
    # The workspace may have been moved.
    tablet.reading = msgspec.structs.replace(
        tablet.reading, photos=tuple(str(home / n) for n in tablet.photos)
    )
    return tablet


def save(workspace: Workspace, tablet: Tablet) -> None:
    with replacing(workspace.folder / FOLDER / tablet.id / STATE) as draft:
        draft.write_bytes(msgspec.json.encode(tablet))


def every(workspace: Workspace) -> list[Tablet]:
    """The last that was worked on comes first."""
    states = sorted((workspace.folder / FOLDER).glob(f"*/{STATE}"), key=lambda state: -state.stat().st_mtime)
    return [load(workspace, state.parent.name) for state in states]


def opened(workspace: Workspace, photos: list[Upload]) -> Tablet:
    """A tablet of these photos. If they have been dropped before, it is that one, with its corrections."""
    home = folder_for(workspace, photos)
    if (home / STATE).is_file():
        return load(workspace, home.name)
    photos = _as_sides(photos)
    pictures = {photo.name: _preview(photo) for photo in photos}
    paths = tuple(str(photo.saved(home)) for photo in photos)
    for name, (_, jpeg) in pictures.items():
        Upload(name, jpeg).saved(home / PREVIEWS)
    sizes = {name: size for name, (size, _) in pictures.items()}
    tablet = Tablet(home.name, Fragment(id=tablet_of(Path(paths[0])), signs="", photos=paths), sizes)
    save(workspace, tablet)
    return tablet


def _as_sides(photos: list[Upload]) -> list[Upload]:
    """Named as the sides of one tablet, in the order of their names unless these say otherwise."""
    paths = [Path(photo.name) for photo in photos]
    if len(set(map(tablet_of, paths))) == 1 and len(set(map(view_of, paths))) == len(paths):
        return photos
    if len(photos) > len(VIEWS):
        raise InputError(f"a tablet has at most {len(VIEWS)} sides", "Add these as several tablets.")
    photos = sorted(photos, key=lambda photo: photo.name)
    name = tablet_of(Path(photos[0].name))
    return [
        Upload(f"{name}_{view}{Path(p.name).suffix}", p.data) for p, view in zip(photos, VIEWS, strict=False)
    ]


def _preview(photo: Upload) -> tuple[tuple[int, int], bytes]:
    """A photo's size, and the photo as a JPEG, since browsers show no TIFF."""
    picture, jpeg = open_photo(io.BytesIO(photo.data), "RGB", name=photo.name), io.BytesIO()
    size = picture.size
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE), Image.Resampling.BILINEAR)
    picture.save(jpeg, "JPEG", quality=90)
    return size, jpeg.getvalue()
