"""Photos of fragments, kept in the workspace under their museum numbers."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from indexer.core.errors import UnknownName
from indexer.core.files import replacing
from indexer.ebl import bulk_lists, fetch_one, ids, resume_state
from indexer.ebl.client import Absent, unusable
from indexer.ebl.run import FetchRun
from indexer.text.names import has_prefix, in_order

FOLDER = "photos"
SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tif"}

_UNSAFE = re.compile(r'[/\\:*?"<>|%\x00-\x1f]')


def of(visit: FetchRun, names: Iterable[str]) -> list[Path]:
    """The files of these fragments' photos. One that is there already is not downloaded again."""
    files: list[Path] = []

    def get(typed: str) -> None:
        try:
            files.append(fetch_one.by_number(visit, typed, lambda id: _photo(visit, id))[1])
        except Absent:
            raise UnknownName(
                "eBL has no photo of this fragment", "Add your own with `gabari add --photos`."
            ) from None

    visit.each("Photos", ids.ids_in(names), get)
    return files


def untransliterated(visit: FetchRun, prefix: str, limit: int) -> list[Path]:
    """The photos of the first `limit` fragments that have one and that nobody has transliterated."""
    done = resume_state.load(visit.record)
    known = {*visit.record.ids("fragment", machine_read=False), *done.without_photo}
    if not done.has_lists:
        known |= bulk_lists.fragments(visit.client, visit.batch).documents.keys()
    wanted = in_order(id for id in visit.open_ids - known if not prefix or has_prefix(id, prefix))
    files: list[Path] = []

    def get(id: str) -> None:
        try:
            files.append(_photo(visit, id))
        except Absent:
            with resume_state.changing(visit.record) as done:
                done.without_photo.append(id)

    for id in wanted:
        if len(files) == limit:
            break
        visit.progress("Photos", len(files), min(limit, len(wanted)))
        visit.attempt(id, get)
    visit.progress("Photos", len(files), len(files))
    return files


def _photo(visit: FetchRun, id: str) -> Path:
    folder = visit.record.folder / FOLDER
    stem = re.sub(r"^\.", "%2E", _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe=""), id))
    for suffix in SUFFIXES.values():
        if (file := folder / f"{stem}{suffix}").is_file():
            return file
    url = visit.client.url("fragments", id, "photo")
    body = visit.client.get(url)
    try:
        with Image.open(io.BytesIO(body), formats=("JPEG", "PNG", "TIFF")) as image:
            file = folder / f"{stem}{SUFFIXES[image.format or '']}"
            image.draft("L", (64, 64))
            image.load()  # a file that is cut short would otherwise be kept for ever
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise unusable(url, body, "it is not a whole photo") from None
    visit.acknowledge()
    folder.mkdir(exist_ok=True)
    with replacing(file) as draft:
        draft.write_bytes(body)
    return file
