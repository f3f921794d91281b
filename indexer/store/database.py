"""The workspace's record: one SQLite file with all that cannot be derived again."""

import secrets
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from indexer.core.errors import WorkspaceError
from indexer.text.documents import Chapter, Document, Fragment, Kind, kind_of

FORMAT = 1
FILE_NAME = "workspace.sqlite"
WAIT_SECONDS = 600

Source = Literal["user", "ebl"]

# An id can be stored once a source and once more as a machine reading. Searches see the best layer:
# a person's reading before a machine's, the user's before eBL's. So no source overwrites another.
SCHEMA = """
CREATE TABLE documents (
    kind TEXT, id TEXT, machine_read INTEGER, source TEXT, body BLOB NOT NULL,
    PRIMARY KEY (kind, id, machine_read, source));
CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE events (id TEXT PRIMARY KEY, topic TEXT NOT NULL, body BLOB NOT NULL);
"""
BEST_LAYER_FIRST = "ORDER BY id, machine_read, source DESC"


class Database:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        missing = WorkspaceError(
            f"there is no workspace in {folder}",
            "Start one with `gabari fetch` or `gabari add`, or name yours with --workspace.",
        )
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not self.exists(folder):
            raise missing
        with self._explained():
            self._db = sqlite3.connect(
                folder / FILE_NAME, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            # Closing folds the write-ahead log into the file, so that a copy of the file alone is whole.
            weakref.finalize(self, self._db.close)
            if self._format() == 0:
                if not create:
                    raise missing
                self._create()
            if self._format() > FORMAT:
                raise WorkspaceError(
                    f"the workspace in {folder} has format {self._format()}, newer than format {FORMAT}",
                    "Upgrade gabari to open it. Nothing was changed.",
                )
            self.identity = self.version("identity")

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE_NAME).exists()

    def _format(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        with self.transaction():
            if self._format() != 0:
                return  # another command was quicker
            for statement in SCHEMA.split(";"):
                self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {FORMAT}")
            self._touch("identity")
        # WAL lets searches go on during a write. If the file is busy just now, they will wait instead.
        with suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, one writer at a time; a reader sees one state throughout. It can be nested."""
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise WorkspaceError(
                f"cannot use {self.folder / FILE_NAME}: {error}",
                "Nothing was changed. Check that the disk has room and that the folder is writable; "
                "if the file is damaged, restore it from a backup.",
            ) from error

    def version(self, topic: str) -> str:
        """A token that changes whenever `topic` does: a kind of document, a key of the state or of events."""
        return (self.get(f"version of {topic}") or b"none").decode()

    def _touch(self, topic: str) -> None:
        self._set(f"version of {topic}", secrets.token_hex(8).encode())

    def put(self, documents: Iterable[Document], *, source: Source = "user") -> int:
        """Add or replace documents in one source's layer. Returns how many were new or different."""
        changed: list[Kind] = []
        with self.transaction():
            for document in documents:
                kind, machine_read = kind_of(document), getattr(document, "machine_read", False)
                cursor = self._db.execute(
                    "INSERT INTO documents VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body",
                    (kind, document.id, machine_read, source, msgspec.json.encode(document)),
                )
                changed += [kind] * cursor.rowcount
            for kind in set(changed):
                self._touch(kind)
        return len(changed)

    def delete(
        self,
        kind: Kind,
        ids: Iterable[str],
        *,
        source: Source | None = None,
        machine_read: bool | None = None,
    ) -> None:
        """Delete from every layer, or from those named."""
        with self.transaction():
            cursor = self._db.executemany(
                "DELETE FROM documents WHERE kind = ? AND id = ? "
                "AND source = coalesce(?, source) AND machine_read = coalesce(?, machine_read)",
                [(kind, id, source, machine_read) for id in ids],
            )
            if cursor.rowcount > 0:
                self._touch(kind)

    def ids(self, kind: Kind, *, source: Source | None = None, machine_read: bool | None = None) -> list[str]:
        rows = self._db.execute(
            "SELECT DISTINCT id FROM documents WHERE kind = ? "
            "AND source = coalesce(?, source) AND machine_read = coalesce(?, machine_read) ORDER BY id",
            (kind, source, machine_read),
        )
        return [id for (id,) in rows]

    def fragments(
        self,
        ids: Iterable[str] | None = None,
        *,
        source: Source | None = None,
        machine_read: bool | None = None,
    ) -> Iterator[Fragment]:
        """The best layer of each fragment, or of those among `ids` that exist."""
        decode = msgspec.json.Decoder(Fragment).decode
        return map(decode, self._bodies("fragment", ids, source, machine_read))

    def chapters(
        self, ids: Iterable[str] | None = None, *, source: Source | None = None
    ) -> Iterator[Chapter]:
        decode = msgspec.json.Decoder(Chapter).decode
        return map(decode, self._bodies("chapter", ids, source, None))

    def _bodies(
        self, kind: Kind, ids: Iterable[str] | None, source: Source | None, machine_read: bool | None
    ) -> Iterator[bytes]:
        query = (
            "SELECT id, body FROM documents WHERE kind = ? "
            "AND source = coalesce(?, source) AND machine_read = coalesce(?, machine_read)"
        )
        layer = (kind, source, machine_read)
        if ids is None:
            last = None
            for id, body in self._db.execute(f"{query} {BEST_LAYER_FIRST}", layer):
                if id != last:
                    yield body
                last = id
        else:
            for id in ids:
                if row := self._db.execute(f"{query} AND id = ? {BEST_LAYER_FIRST}", (*layer, id)).fetchone():
                    yield row[1]

    def get(self, key: str) -> bytes | None:
        """A piece of state, such as the sign table or how far a fetch has come."""
        row = self._db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set(self, key: str, value: bytes) -> None:
        with self.transaction():
            if self.get(key) != value:
                self._set(key, value)
                self._touch(key)

    def _set(self, key: str, value: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))

    def events(self, topic: str) -> list[bytes]:
        """A log that only grows, such as the experts' decisions, in the order of its ids."""
        return list(self.log(topic).values())

    def log(self, topic: str) -> dict[str, bytes]:
        """The same events by id."""
        return dict(self._db.execute("SELECT id, body FROM events WHERE topic = ? ORDER BY id", (topic,)))

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        """Add events by id. One that is there already stays as it is, so a log can be merged twice."""
        with self.transaction():
            rows = [(id, topic, body) for id, body in events.items()]
            if self._db.executemany("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", rows).rowcount > 0:
                self._touch(topic)
