"""Writing a file that the user has named, without destroying anything.

A register in the user's state folder notes, for each file that gabari wrote, its digest and which output it
is. Only a new edition of that output replaces the file, and only while it has that digest. Any other file is
moved aside. If the register is lost, files are moved aside that could have been replaced.
"""

import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from indexer.core.errors import InputError
from indexer.core.files import PathName, drafting

RECORD = "workspace.sqlite"
UPLOADS = "uploads"
WORKSPACE_FOLDERS = ("derived", "cluster", "photos", UPLOADS)
BARRED_ON_WINDOWS = '<>:"|?*'
"""In a file's name. A colon would not even fail: it names a hidden stream of another file."""
SQLITE_HEADER = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    """Whether the file is an SQLite database, as a backup is."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    except OSError:
        return False


def check_output(path: Path, inputs: Iterable[PathName] = (), *, backup: bool = False) -> None:
    """Refuse a path that is a workspace's, an input or among the inputs. Only a `backup` goes onto one."""
    if sys.platform == "win32":
        _check_for_windows(path)
    real = Path(os.path.realpath(path))
    owners = [folder.parent for folder in real.parents if folder.name in WORKSPACE_FOLDERS]
    if real.name.removesuffix("-wal").removesuffix("-shm") == RECORD:
        owners.append(real.parent)
    for folder in owners:
        if (folder / RECORD).exists():
            raise InputError(f"{path}: this is part of the workspace in {folder}", "Choose another path.")
    if not real.is_file():
        return
    if not backup and is_database(real):
        raise InputError(f"{path}: this is a backup, or another database", "Give the output another name.")
    for source in filter(os.path.exists, inputs):
        among_inputs = Path(source).resolve() in real.parents and _registered_output(real) is None
        if real.samefile(source) or among_inputs:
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
def output_file(
    path: Path, *, edition_of: object = None, inputs: Iterable[PathName] = (), backup: bool = False
) -> Iterator[Path]:
    """A temporary path that becomes `path` once the block has written it.

    `edition_of` is any value whose `repr` says which output this is, such as a chapter and the options of its
    sweep. Leave it out for what cannot be made again: such a file replaces none, and none replaces it.
    """
    check_output(path, inputs, backup=backup)
    real = Path(os.path.realpath(path))
    output = "" if edition_of is None else hashlib.sha256(ascii(edition_of).encode()).hexdigest()
    with _locks_explained(real), drafting(path) as draft:
        if draft == path:  # a device or a pipe
            yield draft
            return
        if real.exists():
            draft.touch(0o600)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        digest = _digest(draft)
        while not _linked(draft, real):
            with suppress(FileNotFoundError):  # another command has just moved it aside
                shutil.copymode(real, draft)
                reason = _reason_to_keep(real, digest, output)
                if not reason:
                    draft.replace(real)
                    break
                aside = move_aside(real).name
                logging.getLogger("gabari").warning("Kept the earlier %s as %s: %s.", path, aside, reason)
    with suppress(OSError):
        _entry(real).parent.mkdir(0o700, parents=True, exist_ok=True)
        _entry(real).write_text(f"{digest} {output}", "ascii")


def _linked(draft: Path, path: Path) -> bool:
    """Put the draft at a path that is free. Of two commands that try at once, one finds it taken."""
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        return False
    except OSError:  # this disk has no hard links
        if path.exists():
            return False
        draft.rename(path)
    return True


def _reason_to_keep(path: Path, new_digest: str, new_output: str) -> str:
    """Why the file must not be replaced; empty if it may be."""
    if path.stat().st_size == 0 or _digest(path) == new_digest:
        return ""
    output = _registered_output(path)
    if output is None:
        return "it had been edited, or gabari had not written it"
    if not output:
        return "it cannot be made again"
    return "" if output == new_output else "it is another output"


def move_aside(path: Path) -> Path:
    """Move the file to the first free name such as `queue.old-1.csv`, and return that."""
    number = 1
    while True:
        aside = path.with_name(f"{path.stem}.old-{number}{path.suffix}")
        try:
            aside.touch(exist_ok=False)
        except FileExistsError:
            number += 1
            continue
        try:
            return path.replace(aside)
        except OSError:
            aside.unlink()
            raise


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _entry(path: Path) -> Path:
    # Unlike `Path.expanduser`, this does not fail for a user without a home.
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(state, "gabari", "outputs", hashlib.sha256(bytes(path)).hexdigest()[:32])


def _registered_output(path: Path) -> str | None:
    """Which output the file is; empty if it cannot be made again; None if it is not as gabari wrote it."""
    try:
        digest, _, output = _entry(path).read_text("ascii", errors="replace").partition(" ")
        return output if digest == _digest(path) else None
    except OSError:
        return None
