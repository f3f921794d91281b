"""Writing a file that the user has named, without destroying anything.

A register in the user's state folder has the digest of each file that gabari wrote. Only a file that still
has that digest is replaced. If the register is lost, files are moved aside that could have been replaced.
"""

import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from indexer.core.errors import InputError
from indexer.core.files import PathName, replacing

RECORD = "workspace.sqlite"
WORKSPACE_FOLDERS = ("derived", "cluster", "photos")
BARRED_ON_WINDOWS = '<>:"|?*'
"""In a file's name. A colon would not even fail: it names a hidden stream of another file."""


def check_output(path: Path, inputs: Iterable[PathName] = ()) -> None:
    """Refuse a path that is one of the inputs, lies in a folder of them, or is a workspace's."""
    if sys.platform == "win32":
        _check_for_windows(path)
    real = Path(os.path.realpath(path))
    owners = [folder.parent for folder in real.parents if folder.name in WORKSPACE_FOLDERS]
    owners += [real.parent] if real.name.removesuffix("-wal").removesuffix("-shm") == RECORD else []
    if workspace := next((folder for folder in owners if (folder / RECORD).exists()), None):
        raise InputError(f"{path}: this is part of the workspace in {workspace}", "Choose another path.")
    if not real.is_file():
        return
    for source in filter(os.path.exists, inputs):
        if real.samefile(source) or (Path(source).resolve() in real.parents and not _is_ours(real)):
            raise InputError(
                f"{path}: this file is an input of the same command", "Give the output another name."
            )


def _check_for_windows(path: Path) -> None:
    """Refuse a name that Windows cannot store, and a file that a program such as Excel has locked."""
    if barred := [character for character in path.name if character in BARRED_ON_WINDOWS]:
        raise InputError(f"{path}: Windows allows no {barred[0]} in a file's name", "Choose another name.")
    if path.is_file():
        with _locks_explained(path):
            path.open("r+b").close()


@contextmanager
def _locks_explained(path: Path) -> Iterator[None]:
    """Windows refuses to change or replace a file that is open."""
    try:
        yield
    except PermissionError as error:
        if sys.platform == "win32" and str(path) in (error.filename, error.filename2):
            raise InputError(
                f"{path}: this file is open in another program, or read-only",
                "Close it, in Excel or Word for example, or choose another name. It was not changed.",
            ) from None
        raise


@contextmanager
def output_file(path: Path, *, inputs: Iterable[PathName] = (), keep: bool = False) -> Iterator[Path]:
    """A temporary path that becomes `path` once the block has written it.

    A file that is in the way is moved aside, unless gabari wrote it and nobody has changed it since.
    With `keep`, it is moved aside even then.
    """
    check_output(path, inputs)
    real = Path(os.path.realpath(path))
    with _locks_explained(real), replacing(path) as draft:
        if draft == path:  # a device or a pipe
            yield draft
            return
        if real.exists():
            draft.touch(0o600)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        digest = _digest(draft)
        if real.exists():
            shutil.copymode(real, draft)
            if real.stat().st_size and _digest(real) != digest and (keep or not _is_ours(real)):
                why = "" if keep else ": it had been edited, or gabari had not written it"
                logging.getLogger("gabari").warning("Kept the earlier %s as %s%s.", path, _aside(real), why)
    with suppress(OSError):
        _entry(real).parent.mkdir(0o700, parents=True, exist_ok=True)
        _entry(real).write_bytes(digest)


def _aside(path: Path) -> str:
    """Move the file to the first free name such as `queue.old-1.csv`, and return that."""
    names = (path.with_name(f"{path.stem}.old-{number}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name))).name


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _entry(path: Path) -> Path:
    # Unlike `Path.expanduser`, this does not fail for a user without a home.
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(state, "gabari", "outputs", hashlib.sha256(bytes(path)).hexdigest()[:32])


def _is_ours(path: Path) -> bool:
    try:
        return _entry(path).read_bytes() == _digest(path)
    except OSError:
        return False
