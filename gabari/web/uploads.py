"""The files that a scholar has dropped on a page."""

import hashlib
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from flask import request

from gabari.workspace import Workspace
from indexer.core.errors import InputError

FOLDER = "uploads"


class Upload(NamedTuple):
    name: str
    data: bytes

    def saved(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.name).write_bytes(self.data)
        return folder / self.name


def uploads() -> list[Upload]:
    """This request's files, by their bare names."""
    files = [Upload(PureWindowsPath(f.filename or "").name, f.read()) for f in request.files.getlist("files")]
    if not files or not all(file.name.strip(".") and file.name.isprintable() for file in files):
        raise InputError("no file came, or one has no usable name", "Rename it, and drop it again.")
    return files


def digest(files: list[Upload]) -> str:
    """The same whenever the same files are dropped."""
    each = sorted(hashlib.sha256(file.name.encode() + b"\0" + file.data).digest() for file in files)
    return hashlib.sha256(b"".join(each)).hexdigest()[:20]


def folder_for(workspace: Workspace, photos: list[Upload]) -> Path:
    """Where dropped photos are kept. Other photos of the same name get another folder."""
    return (workspace.folder / FOLDER / digest(photos)).absolute()
