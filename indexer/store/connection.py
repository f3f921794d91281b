"""One SQLite file, used by many threads and processes at once, or only read."""

import logging
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from indexer.core.errors import Damaged, ReadOnly, WorkspaceError

WAIT_SECONDS = 600
"""For another writer."""
BUSY_MILLISECONDS = 10_000
"""For the brief locks that SQLite takes to open or close a file."""


class _ThreadConnection:
    """Closes a connection as soon as its thread ends.

    A connection refers to itself through its cache of statements, so by itself it would keep its files open
    until the next garbage collection.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def __del__(self) -> None:
        self.db.close()


class Connections:
    """Gives each thread a connection of its own, so that none joins another's transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.read_only = path.exists() and not all(os.access(p, os.W_OK) for p in (path, path.parent))
        self._local = threading.local()
        self._all: weakref.WeakSet[_ThreadConnection] = weakref.WeakSet()

    @property
    def _db(self) -> sqlite3.Connection:
        own: _ThreadConnection | None = getattr(self._local, "own", None)
        # A read-only connection takes no locks, so only a new one sees what the owner has written since.
        if own is None or (self.read_only and not own.db.in_transaction):
            mode = "mode=rwc"
            if self.read_only:
                mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
            db = sqlite3.connect(
                f"{_uri(self.path)}?{mode}",
                timeout=BUSY_MILLISECONDS / 1000,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            own = self._local.own = _ThreadConnection(db)
            self._all.add(own)
        return own.db

    def close(self) -> None:
        for own in list(self._all):
            own.db.close()
        self._local = threading.local()

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._explained():
            cursor = self._db.execute(query, values)
            _held_open = self._local.own  # on a read-only file, the next query opens another connection
            yield from map(_intact, cursor)

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        try:  # `_explained` would cost as much as the query
            return _intact(self._db.execute(query, values).fetchone() or [None])[0]
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    def run(self, statement: str, *values: object) -> int:
        """Returns how many rows it changed."""
        with self._explained():
            return self._db.execute(statement, values).rowcount

    def run_each(self, statement: str, rows: Iterable[Sequence[object]]) -> int:
        with self._explained():
            return self._db.executemany(statement, rows).rowcount

    def use_write_ahead_log(self) -> None:
        """Lets searches go on during a write. If the file is busy just now, a later command will do it."""
        # The log needs shared memory, so two computers that used it on a network share would damage the file.
        # A share can be named as it is, or by a drive letter that resolves to it.
        mode = "DELETE" if _on_share(self.path) or _on_share(self.path.resolve()) else "WAL"
        with suppress(sqlite3.OperationalError):
            self._db.execute(f"PRAGMA journal_mode = {mode}")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, one writer at a time; a reader sees one state throughout. It can be nested."""
        if write and self.read_only:
            raise ReadOnly(
                f"the workspace in {self.path.parent} is read-only",
                "Nothing was changed. A backup of it is a copy that you can work on.",
            )
        with self._explained():
            db = self._db
            if db.in_transaction:
                yield
                return
            with db:
                if write:
                    self._begin_writing(db)
                else:
                    db.execute("BEGIN")
                yield
        if write:
            # Unless a search is reading the log, it is folded into the file and gives its room back.
            with suppress(sqlite3.OperationalError), _waiting(db, 0):
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _begin_writing(self, db: sqlite3.Connection) -> None:
        """Waits in short steps, since SQLite's own waiting is silent and deaf to Ctrl-C."""
        start, told = time.monotonic(), False
        with _waiting(db, 100):
            while True:
                try:
                    db.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    waited = time.monotonic() - start
                    if not _is_busy(error) or waited > WAIT_SECONDS:
                        raise
                if waited > 1 and not told:
                    told = True
                    logging.getLogger("gabari").info(
                        "Waiting for another command that is changing %s. Ctrl-C stops.", self.path.parent
                    )

    @contextmanager
    def copied_to(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Write one state of the database as a single file, check it, and give it to the block to add to."""
        with self._explained(), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            _check(copy)
            yield copy

    def check(self) -> None:
        """Read all of the database, and raise if it is damaged."""
        with self._explained():
            _check(self._db)

    def tables(self) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> WorkspaceError:
        hint = (
            "Another command is still changing it. Try again when that has ended."
            if _is_busy(error)
            else "Check that the disk has room and that the folder is writable; "
            "if the file is damaged, restore it from a backup."
        )
        # SQLite's other failures, such as a full disk, have subclasses.
        failure = Damaged if type(error) is sqlite3.DatabaseError else WorkspaceError
        return failure(f"cannot use {self.path}: {error}", f"Nothing was changed. {hint}")


def _on_share(path: Path) -> bool:
    """Whether it is a Windows path that starts with a server's name."""
    return path.drive.startswith("\\\\") and not path.drive.endswith(":")


def _uri(path: Path) -> str:
    """SQLite takes no host in a URI, so a server's name has to be part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


@contextmanager
def _waiting(db: sqlite3.Connection, milliseconds: int) -> Iterator[None]:
    """Within the block, SQLite waits only so long for a lock."""
    db.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")


def _check(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("it is damaged")
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for row in db.execute(f'SELECT * FROM "{table}"'):
            _intact(row)


def _intact(row: Sequence[Any]) -> Sequence[Any]:
    """SQLite notices any zeroed page but the last one of a long value. No text ends in a zero."""
    if isinstance(row[-1], bytes) and row[-1].endswith(b"\0"):
        raise sqlite3.DatabaseError("part of it has been overwritten")
    return row


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
