"""The workspace's record: one SQLite file with all that cannot be derived again."""

import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from indexer.core.errors import NewerFormat, WorkspaceError
from indexer.core.hints import Hint
from indexer.core.outputs import RECORD, output_file
from indexer.store import photographed, uploads
from indexer.store.connection import Connections
from indexer.store.photographed import PhotographedTablet
from indexer.text.documents import Chapter, Document, Fragment, Kind, kind_of

Source = Literal["user", "ebl"]

# Each step leads from one format to the next. A new workspace takes them all.
MIGRATIONS = (
    # An id can be stored once a source and once more as a machine reading. Searches see the best layer:
    # a person's reading before a machine's, the user's before eBL's. So no source overwrites another.
    """
    CREATE TABLE documents (
        kind TEXT, id TEXT, machine_read INTEGER, source TEXT, body BLOB NOT NULL,
        PRIMARY KEY (kind, id, machine_read, source));
    CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE events (id TEXT PRIMARY KEY, topic TEXT NOT NULL, body BLOB NOT NULL);
    INSERT INTO state VALUES ('version of identity', CAST(lower(hex(randomblob(8))) AS BLOB))
    """,
    # `earlier` has what users replaced or removed. `revisions` numbers the versions that the documents
    # have had, and `journal` tells in which of them each document last changed.
    """
    CREATE TABLE earlier (
        kind TEXT, id TEXT, number INTEGER, until TEXT NOT NULL, fate TEXT NOT NULL,
        machine_read INTEGER, source TEXT, body BLOB NOT NULL,
        PRIMARY KEY (kind, id, number, machine_read, source));
    CREATE TABLE revisions (number INTEGER PRIMARY KEY, version TEXT NOT NULL UNIQUE);
    CREATE TABLE journal (kind TEXT, id TEXT, revision INTEGER NOT NULL, PRIMARY KEY (kind, id))
        WITHOUT ROWID;
    CREATE INDEX journal_by_revision ON journal (kind, revision);
    CREATE INDEX events_by_topic ON events (topic, id);
    INSERT INTO revisions (version) SELECT CAST(value AS TEXT) FROM state
        WHERE key IN ('version of fragment', 'version of chapter')
    """,
    # Format 2 kept these in files beside their photos.
    "CREATE TABLE photographed (id TEXT PRIMARY KEY, body BLOB NOT NULL)",
)
FORMAT = len(MIGRATIONS)
WITH_HISTORY, WITH_PHOTOS = 2, 3
"""The first formats that have these. A read-only workspace stays in its old format."""
PHOTOS = "photos"
"""The topic whose version changes with any photographed tablet."""

BEST_LAYER_FIRST = "ORDER BY id, machine_read, source DESC"
IN_LAYER = "kind = ? AND source = coalesce(?, source) AND machine_read = coalesce(?, machine_read)"

_FRAGMENTS, _CHAPTERS = msgspec.json.Decoder(Fragment), msgspec.json.Decoder(Chapter)
_TABLETS = msgspec.json.Decoder(PhotographedTablet)


class _Brief(Fragment, frozen=True, kw_only=True):
    """A fragment whose two largest fields are passed over, not read."""

    lattice: msgspec.Raw = msgspec.Raw()  # type: ignore[assignment]
    boxes: msgspec.Raw = msgspec.Raw()  # type: ignore[assignment]


_BRIEF = msgspec.json.Decoder(_Brief)


class Stored(NamedTuple):
    """What became of the documents that were put, each as its kind and its id."""

    new: list[tuple[Kind, str]]
    changed: list[tuple[Kind, str]]
    unchanged: list[tuple[Kind, str]]


class Earlier(NamedTuple):
    """One layer of a document as it was until a user replaced or removed it."""

    number: int
    until: str
    fate: str
    source: Source
    document: Document


class Database:
    """Any number of threads can share one. A transaction belongs to the thread that began it."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        missing = WorkspaceError(
            f"there is no workspace in {folder}",
            Hint(
                "Start one on the first page, with the demo, eBL's texts or your files.",
                terminal="Start one with `gabari fetch` or `gabari add`, or name yours with --workspace.",
                python="Start one with `fetch()` or `add()`, or name your own folder.",
            ),
        )
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not self.exists(folder):
            raise missing
        self._db = db = Connections(folder / RECORD)
        self.read_only, self.transaction = db.read_only, db.transaction
        self.close, self.check = db.close, db.check
        try:
            if self._format() == 0 and not create:
                raise missing
            self._bring_up_to_date()
            self.version("identity")  # a damaged record is named at once
        except BaseException:
            db.close()  # or Windows could not move or delete the file
            raise

    def _bring_up_to_date(self) -> None:
        if (found := self._format()) > FORMAT:
            raise NewerFormat(
                f"the workspace in {self.folder} has format {found}, newer than format {FORMAT}",
                "Upgrade gabari to open it. Nothing was changed.",
            )
        if not self.read_only:
            uploads.unpack(self.folder, self._db)
            if found < FORMAT:
                self._migrate()
            self._db.use_write_ahead_log()

    @property
    def identity(self) -> str:
        """A token that this record shares only with its backups."""
        return self.version("identity")

    @staticmethod
    def exists(folder: Path) -> bool:
        """Whether there is a record. An empty file is one that another command is just creating."""
        return (folder / RECORD).is_file() and (folder / RECORD).stat().st_size > 0

    def _format(self) -> int:
        return int(self._db.value("PRAGMA user_version"))

    def _migrate(self) -> None:
        with self.transaction():
            # Asked again, since another command may have been quicker.
            found = self._format()
            for step in MIGRATIONS[found:]:
                for statement in step.split(";"):
                    self._db.run(statement)
            if found < WITH_PHOTOS:
                for tablet in self._tablets_of_format_2():
                    self.put_tablet(tablet)
            self._db.run(f"PRAGMA user_version = {FORMAT}")

    def backup(self, path: Path) -> Path:
        """Write the record and the uploaded photos into one file. In a folder, it is named by the time."""
        if path.is_dir():
            path /= f"gabari-{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}.sqlite"
        with output_file(path, backup=True) as draft, self._db.copied_to(draft) as copy:
            uploads.pack(self.folder, copy)
        return path

    def is_empty(self) -> bool:
        """Whether it has nothing but its identity. Any change adds a version to the state."""
        return bool(self._db.value("SELECT count(*) FROM state") == 1)

    def replace_with(self, other: "Database") -> None:
        """Make this record a copy of another of the same format."""
        with self.transaction():
            for table in self._db.tables():
                marks = ", ".join("?" for _ in self._db.rows(f"PRAGMA table_info({table})"))
                self._db.run(f"DELETE FROM {table}")
                rows = other._db.rows(f"SELECT * FROM {table}")
                self._db.run_each(f"INSERT INTO {table} VALUES ({marks})", rows)

    def version(self, topic: str) -> str:
        """A token that changes whenever `topic` does: a kind of document, a key of the state or of events."""
        return (self.get(f"version of {topic}") or b"none").decode()

    def _touch(self, topic: str) -> str:
        version = secrets.token_hex(8)
        self._set(f"version of {topic}", version.encode())
        return version

    def changed_since(self, kind: Kind, version: str) -> set[str] | None:
        """The ids that were added, changed or removed since `version(kind)` gave this token.

        None if this record never had that version, as after a rollback or when a backup was restored.
        """
        if version == self.version(kind):
            return set()
        if self._format() < WITH_HISTORY:
            return None
        if (number := self._db.value("SELECT number FROM revisions WHERE version = ?", version)) is None:
            return None
        rows = self._db.rows("SELECT id FROM journal WHERE kind = ? AND revision > ?", kind, number)
        return {id for (id,) in rows}

    def _note_changes(self, kind: Kind, ids: list[str]) -> None:
        if ids:
            self._db.run("INSERT INTO revisions (version) VALUES (?)", self._touch(kind))
            number = self._db.value("SELECT max(number) FROM revisions")
            self._db.run_each("REPLACE INTO journal VALUES (?, ?, ?)", ((kind, id, number) for id in ids))

    def put(
        self, documents: Iterable[Document], *, source: Source = "user", versioned: bool = True
    ) -> Stored:
        """Add or replace documents in one source's layer.

        What a user's document displaces is kept as an earlier version, if the change is `versioned`.
        """
        stored = Stored([], [], [])
        written: dict[Kind, list[str]] = {"chapter": [], "fragment": []}
        with self.transaction():
            for document in documents:
                kind, id, body = kind_of(document), document.id, msgspec.json.encode(document)
                machine_read = getattr(document, "machine_read", False)
                layers = dict(
                    self._db.rows(
                        "SELECT source, body FROM documents WHERE kind = ? AND id = ? AND machine_read = ?",
                        *(kind, id, machine_read),
                    )
                )
                displaced: Source = source if source in layers else "ebl"
                if displaced not in layers:
                    stored.new.append((kind, id))
                elif layers[displaced] == body:
                    stored.unchanged.append((kind, id))
                else:
                    stored.changed.append((kind, id))
                    if source == "user" and versioned:
                        self._keep("replaced", kind, id, displaced, machine_read)
                if layers.get(source) != body:
                    row = kind, id, machine_read, source, body
                    self._db.run("REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", *row)
                    written[kind].append(id)
            for kind, ids in written.items():
                self._note_changes(kind, ids)
        return stored

    def delete(
        self,
        kind: Kind,
        ids: Iterable[str],
        *,
        source: Source | None = None,
        machine_read: bool | None = None,
        fate: str = "removed",
    ) -> None:
        """Delete from every layer, or from those named. All is kept but what eBL itself withdraws."""
        with self.transaction():
            gone = []
            for id in ids:
                if source != "ebl":
                    self._keep(fate, kind, id, source, machine_read)
                layer = kind, source, machine_read
                if self._db.run(f"DELETE FROM documents WHERE {IN_LAYER} AND id = ?", *layer, id):
                    gone.append(id)
            self._note_changes(kind, gone)

    def _keep(self, fate: str, kind: Kind, id: str, source: Source | None, machine_read: bool | None) -> None:
        last = self._db.value("SELECT max(number) FROM earlier WHERE kind = ? AND id = ?", kind, id) or 0
        self._db.run(
            "INSERT INTO earlier SELECT kind, id, ?, ?, ?, machine_read, source, body "
            f"FROM documents WHERE {IN_LAYER} AND id = ?",
            *(last + 1, datetime.now(UTC).isoformat(timespec="seconds"), fate),
            *(kind, source, machine_read, id),
        )

    def earlier_ids(self, kind: Kind) -> list[str]:
        """The documents that have earlier versions."""
        if self._format() < WITH_HISTORY:
            return []
        return [id for (id,) in self._db.rows("SELECT DISTINCT id FROM earlier WHERE kind = ?", kind)]

    def earlier(self, kind: Kind, id: str) -> list[Earlier]:
        """The oldest first. Layers that went together have one number, with the best of them first."""
        rows = self._db.rows(
            "SELECT number, until, fate, source, body FROM earlier WHERE kind = ? AND id = ? "
            "ORDER BY number, machine_read, source DESC",
            *(kind, id),
        )
        decode = _CHAPTERS.decode if kind == "chapter" else self._fragment
        return [Earlier._make([*about, decode(body)]) for *about, body in rows]

    def _fragment(self, body: bytes) -> Fragment:
        return uploads.located(self.folder, _FRAGMENTS.decode(body))

    def ids(self, kind: Kind, *, source: Source | None = None, machine_read: bool | None = None) -> list[str]:
        query = f"SELECT DISTINCT id FROM documents WHERE {IN_LAYER} ORDER BY id"
        return [id for (id,) in self._db.rows(query, kind, source, machine_read)]

    def fragments(
        self,
        ids: Iterable[str] | None = None,
        *,
        source: Source | None = None,
        machine_read: bool | None = None,
    ) -> Iterator[Fragment]:
        """The best layer of each fragment, or of those among `ids` that exist."""
        return map(self._fragment, self._bodies("fragment", ids, source, machine_read))

    def brief_fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        """The same, without what only the work on a photo needs."""
        for body in self._bodies("fragment", ids, None, None):
            fields = msgspec.structs.asdict(_BRIEF.decode(body))
            fields.update(lattice=(), boxes=(), photos=(), photo_digests=())
            yield Fragment(**fields)

    def chapters(
        self, ids: Iterable[str] | None = None, *, source: Source | None = None
    ) -> Iterator[Chapter]:
        return map(_CHAPTERS.decode, self._bodies("chapter", ids, source, None))

    def _bodies(
        self, kind: Kind, ids: Iterable[str] | None, source: Source | None, machine_read: bool | None
    ) -> Iterator[bytes]:
        layer = (kind, source, machine_read)
        if ids is None:
            last = None
            query = f"SELECT id, body FROM documents WHERE {IN_LAYER} {BEST_LAYER_FIRST}"
            for id, body in self._db.rows(query, *layer):
                if id != last:
                    yield body
                last = id
        else:
            query = f"SELECT body FROM documents WHERE {IN_LAYER} AND id = ? {BEST_LAYER_FIRST} LIMIT 1"
            for id in ids:
                if body := self._db.value(query, *layer, id):
                    yield body

    def tablets(self, id: str | None = None) -> list[PhotographedTablet]:
        """The photographed tablets, or the one of this id."""
        if self._format() < WITH_PHOTOS:
            return [tablet for tablet in self._tablets_of_format_2() if id in (None, tablet.id)]
        rows = self._db.rows("SELECT body FROM photographed WHERE id = coalesce(?, id)", id)
        tablets = [_TABLETS.decode(body) for (body,) in rows]
        return [replace(one, reading=uploads.located(self.folder, one.reading)) for one in tablets]

    def is_corrected(self, id: str) -> bool:
        """Whether a person has corrected the user's machine reading of this fragment."""
        stored = next(self.fragments([id], source="user", machine_read=True), None)
        if stored is None or not stored.boxes:
            return False
        if any(map(photographed.is_by_hand, stored.boxes)):
            return True
        return any(tablet.corrected and tablet.reading == stored for tablet in self.tablets())

    def _tablets_of_format_2(self) -> list[PhotographedTablet]:
        return list(photographed.of_format_2(self.folder, self.fragments(source="user", machine_read=True)))

    def put_tablet(self, tablet: PhotographedTablet) -> None:
        with self.transaction():
            self._db.run("REPLACE INTO photographed VALUES (?, ?)", tablet.id, msgspec.json.encode(tablet))
            self._touch(PHOTOS)

    def delete_tablet(self, id: str) -> None:
        with self.transaction():
            self._db.run("DELETE FROM photographed WHERE id = ?", id)
            self._touch(PHOTOS)

    def get(self, key: str) -> bytes | None:
        """A piece of state, as text: the sign table, say, or how far a fetch has come."""
        value: bytes | None = self._db.value("SELECT value FROM state WHERE key = ?", key)
        return value

    def set(self, key: str, value: bytes) -> None:
        with self.transaction():
            if self.get(key) != value:
                self._set(key, value)
                self._touch(key)

    def _set(self, key: str, value: bytes) -> None:
        self._db.run("REPLACE INTO state VALUES (?, ?)", key, value)

    def events(self, topic: str) -> list[bytes]:
        """A log that only grows, such as the experts' decisions, in the order of its ids."""
        return list(self.log(topic).values())

    def log(self, topic: str) -> dict[str, bytes]:
        """The same events by id."""
        return dict(self._db.rows("SELECT id, body FROM events WHERE topic = ? ORDER BY id", topic))

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        """Add events by id. One that is there already stays as it is, so a log can be merged twice."""
        with self.transaction():
            rows = [(id, topic, body) for id, body in events.items()]
            if self._db.run_each("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", rows) > 0:
                self._touch(topic)
