"""Photos of fragments, kept in the workspace under their museum numbers."""

import io
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from indexer.core.errors import UnknownName
from indexer.core.files import replacing
from indexer.core.hints import Hint
from indexer.ebl import bulk_lists, fetch_one, file_names, ids, resume_state
from indexer.ebl.client import Absent, unusable
from indexer.ebl.run import FetchRun
from indexer.text.names import has_prefix, in_order

FOLDER = "photos"
SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tif"}


class _Folder:
    """The workspace's photos by their exact ids, even on a disk that ignores letter case."""

    def __init__(self, run: FetchRun) -> None:
        self.run, self.path = run, run.record.folder / FOLDER
        files = [file for file in sorted(self.path.glob("*")) if file.suffix in SUFFIXES.values()]
        self.files = {unicodedata.normalize("NFC", unquote(file.stem)): file for file in files}
        self.taken = {file_names.folded(file.stem) for file in files}

    def get(self, id: str) -> Path:
        """The photo's file, downloaded unless it is there."""
        if id not in self.files:
            url = self.run.client.url("fragments", id, "photo")
            body = self.run.client.get(url)
            if not (ending := suffix(body)):
                raise unusable(url, body, "it is not a whole photo")
            self.run.acknowledge()
            self.path.mkdir(exist_ok=True)
            file = self.path / f"{file_names.stem(id, self.taken)}{ending}"
            with replacing(file) as draft:
                draft.write_bytes(body)
            self.files[id] = file
            self.taken.add(file_names.folded(file.stem))
        return self.files[id]


def of(run: FetchRun, names: Iterable[str]) -> list[Path]:
    """The files of these fragments' photos. One that is there already is not downloaded again."""
    folder = _Folder(run)
    files: list[Path] = []

    def get(typed: str) -> None:
        try:
            files.append(fetch_one.by_number(run, typed, folder.get)[1])
        except Absent:
            hint = Hint(
                "Add your own.",
                terminal="Add your own with `gabari add --photos`.",
                python="Add your own with add_photos().",
            )
            raise UnknownName("eBL has no photo of this fragment", hint) from None

    run.each("Photos", ids.ids_in(names), get)
    return files


def untransliterated(run: FetchRun, prefix: str, limit: int) -> list[Path]:
    """The photos of the first `limit` fragments that have one and that nobody has transliterated.

    If the others do not fill the limit, it asks again for those that failed, then for those that had none.
    """
    done, folder = resume_state.load(run.record), _Folder(run)
    known = set(run.record.ids("fragment", machine_read=False))
    if not done.has_lists:
        known |= bulk_lists.fragments(run.client, run.batch).documents.keys()
    unread = {
        id for id in run.open_ids - known if ids.has_route(id) and (not prefix or has_prefix(id, prefix))
    }
    fresh, failed = done.by_failure(in_order(unread - set(done.without_photo)))
    wanted = fresh + failed + [id for id in done.without_photo if id in unread][:limit]
    files: list[Path] = []

    def until_enough() -> Iterator[str]:
        for id in wanted:
            if len(files) == limit:
                return
            run.progress("Photos", len(files), min(limit, len(wanted)))
            yield id

    def get(id: str) -> None:
        with suppress(Absent):
            files.append(folder.get(id))
        if id not in folder.files or id in done.without_photo:
            with resume_state.changing(run.record) as now:
                now.without_photo = [other for other in now.without_photo if other != id]
                if id not in folder.files:
                    now.without_photo.append(id)

    run.attempt(until_enough(), get, remember=True)
    run.progress("Photos", len(files), len(files))
    return files


def suffix(body: bytes) -> str:
    """The ending for an image's file, or nothing if it is not a whole image."""
    try:
        with Image.open(io.BytesIO(body), formats=("JPEG", "PNG", "TIFF")) as image:
            ending = SUFFIXES[image.format or ""]
            image.draft("L", (64, 64))
            image.load()  # a file that is cut short would otherwise be kept for ever
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    return ending
