"""The photos that a workspace keeps in `uploads/`, and how a backup carries them.

Each lies as `uploads/FOLDER/NAME`, in a folder that is named by a digest, and never changes. A backup has
them in a table, which is unpacked when the backup is first opened as a record.
"""

import hashlib
import sqlite3
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from indexer.core.errors import Damaged
from indexer.core.files import replacing
from indexer.core.outputs import UPLOADS
from indexer.store.connection import Connections
from indexer.text.documents import Fragment

TABLE = "packed_uploads"


def stored(workspace: Path, name: str, data: bytes) -> Path:
    """Keep a photo under its own name, and return where it lies."""
    path = (workspace / UPLOADS / hashlib.sha256(data).hexdigest()[:20] / name).absolute()
    _write(path, data)
    return path


def holds(workspace: Path, path: Path) -> bool:
    """Whether the path lies among the workspace's uploads."""
    return (workspace / UPLOADS).resolve() in path.resolve().parents


def copied_in(workspace: Path, photo: Path) -> Path:
    """Where the workspace has this photo, after taking a copy if it lay elsewhere."""
    return photo if holds(workspace, photo) else stored(workspace, photo.name, photo.read_bytes())


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(data)


def files(workspace: Path) -> list[Path]:
    """All uploads, without the previews and unfinished drafts."""
    every = sorted((workspace / UPLOADS).glob("*/*"))
    return [path for path in every if path.is_file() and path.suffix != ".part"]


def located(workspace: Path, fragment: Fragment) -> Fragment:
    """The fragment with its uploaded photos where they lie now: the workspace may have been moved."""
    if not fragment.photos:
        return fragment
    return replace(fragment, photos=tuple(_located(workspace, photo) for photo in fragment.photos))


def _located(workspace: Path, photo: str) -> str:
    parts = PureWindowsPath(photo).parts[-3:]  # which takes either kind of slash
    if parts[:1] == (UPLOADS,) and (here := workspace.joinpath(*parts)).is_file():
        return str(here.absolute())
    return photo


def pack(workspace: Path, backup: sqlite3.Connection) -> None:
    with backup:
        backup.execute(
            f"CREATE TABLE IF NOT EXISTS {TABLE} "
            "(folder TEXT, name TEXT, data BLOB, digest TEXT, PRIMARY KEY (folder, name))"
        )
        for path in files(workspace):
            data = path.read_bytes()
            row = path.parent.name, path.name, data, hashlib.sha256(data).hexdigest()
            backup.execute(f"REPLACE INTO {TABLE} VALUES (?, ?, ?, ?)", row)


def unpack(workspace: Path, record: Connections) -> None:
    """If the record is a backup, move its photos out into the workspace's folder."""
    if TABLE not in record.tables():
        return
    with record.transaction():
        if TABLE not in record.tables():  # another command was quicker
            return
        for folder, name, data, digest in record.rows(f"SELECT * FROM {TABLE}"):
            is_plain = all(part.strip(".") and PureWindowsPath(part).name == part for part in (folder, name))
            if not is_plain or hashlib.sha256(data).hexdigest() != digest:
                raise Damaged(f"the photo {name} in this backup is damaged", "Restore an earlier backup.")
            _write(workspace / UPLOADS / folder / name, data)
        record.run(f"DROP TABLE {TABLE}")
