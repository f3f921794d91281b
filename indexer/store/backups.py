"""Bringing a backup back into a workspace."""

import logging
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer.core.errors import Damaged, InputError, NewerFormat, WorkspaceError
from indexer.core.outputs import RECORD, is_database, move_aside
from indexer.store import uploads
from indexer.store.database import Database
from indexer.store.photographed import FORMAT_2_FILE


def restore(backup: Path, folder: Path) -> Path | None:
    """Make the workspace in `folder` what the backup holds. Returns the file that keeps what it held."""
    if not is_database(backup):
        problem = "this is not a backup" if backup.exists() else "no such file"
        raise InputError(f"{backup}: {problem}", "Name a file that gabari wrote as a backup.")
    if backup.with_name(f"{backup.name}-wal").exists():
        raise InputError(f"{backup}: this is a workspace in use", "Make a backup of it, and restore that.")
    folder.mkdir(parents=True, exist_ok=True)
    # The backup is unpacked, checked and migrated on the side, so that a bad one changes nothing.
    with TemporaryDirectory(prefix=".restoring-", dir=folder) as name:
        shutil.copyfile(backup, Path(name, RECORD))
        _check(Path(name), backup)
        with closing(Database(Path(name))) as source:
            for file in uploads.files(source.folder):
                if file.name == FORMAT_2_FILE:
                    continue  # it is in the record by now, and the workspace may have one of its own
                target = folder / file.relative_to(source.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
            try:
                return _replace_record(folder, source)
            except Damaged:
                damaged = _move_record_aside(folder)
                _replace_record(folder, source)
                return damaged


def _check(folder: Path, backup: Path) -> None:
    try:
        with closing(Database(folder)) as source:
            source.check()
    except NewerFormat as error:
        raise InputError(f"{backup}: a newer gabari wrote this backup", error.hint) from None
    except WorkspaceError as error:
        cause = error.message.replace(str(folder.absolute() / RECORD), "it").replace(str(folder), "it")
        hint = "If it is damaged, restore an earlier one. Nothing was changed."
        raise InputError(f"{backup} cannot be restored: {cause}", hint) from None


def _replace_record(folder: Path, source: Database) -> Path | None:
    with closing(Database(folder, create=True)) as record, record.transaction():
        earlier = None
        if not record.is_empty():
            # Under the lock, so that no change comes between the two. A writer cannot copy itself.
            with closing(Database(folder)) as reader:
                earlier = reader.backup(folder)
        record.replace_with(source)
    return earlier


def _move_record_aside(folder: Path) -> Path:
    aside = move_aside(folder / RECORD)
    for ending in ("-wal", "-shm"):
        if (beside := folder / f"{RECORD}{ending}").exists():
            beside.replace(f"{aside}{ending}")
    logging.getLogger("gabari").warning("The workspace's own record was damaged.")
    return aside
