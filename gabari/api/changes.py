"""Adding, removing and restoring documents."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.store import history
from indexer.store.history import Version
from indexer.text.documents import Document, Kind

if TYPE_CHECKING:
    from gabari.adding import Added

BULK = 1000
"""Documents in one change."""


class Changes(Holdings):
    def add(
        self,
        *,
        chapters: Paths = (),
        fragments: Paths = (),
        signs: PathName | None = None,
        name: str | None = None,
        strict: bool = False,
        progress: Progress = silent,
    ) -> "Added":
        """Add or replace what the files hold. With `strict`, any fault adds nothing.

        `name` makes one chapter of that name from all the witnesses in `chapters`.
        """
        from gabari.adding import Added, doubled
        from indexer import formats
        from searcher.search.placing import place

        new_table = formats.read_signs(Path(signs)) if signs else None
        table = new_table or self._own_signs()
        parts = [
            formats.read(as_paths(chapters), "chapter", signs=table, name=name, placer=place),
            formats.read(as_paths(fragments), "fragment", signs=table),
        ]
        batch = Added(parts[0].documents + parts[1].documents, parts[0].problems + parts[1].problems)
        if (batch.documents or new_table) and not (strict and batch.fails(strict=True)):
            with self.writing(progress, bulk=len(batch.documents) >= BULK) as record:
                if new_table:
                    record.set("signs", new_table.to_json())
                batch.stored = record.put(batch.beside(record.chapters))
                batch.problems += doubled(record, batch.documents.data)
        return batch

    def put(self, documents: Iterable[Document]) -> None:
        """Add or replace documents that are already in memory. They are checked as a file's would be."""
        from gabari.adding import checked_batch

        batch = checked_batch(list(documents))
        with self.writing(bulk=len(batch.documents) >= BULK) as record:
            record.put(batch.beside(record.chapters))

    def remove(self, *ids: str, kind: Kind | None = None) -> list[str]:
        """Delete fragments and chapters, all or none. Decisions on them stay. Returns their ids."""
        record = self.record  # opened first, since `writing` would create a missing one
        with self.writing():
            return history.remove(record, ids, kind)

    def history(self, id: str | None = None, *, kind: Kind | None = None) -> list[Version]:
        """The earlier versions of one document, or of all that were replaced or removed."""
        with self.record.transaction(write=False):
            return history.versions(self.record, id, kind)

    def restore(self, id: str, version: int | None = None, *, kind: Kind | None = None) -> Version:
        """Bring back an earlier version, by default the last, and return it."""
        record = self.record
        with self.writing():
            return history.restore(record, id, version, kind)

    def backup(self, path: PathName) -> Path:
        """Copy the record into one file, safely at any time. In a folder, the file is named by the time."""
        return self.record.backup(Path(path))
