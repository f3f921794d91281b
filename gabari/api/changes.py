"""Adding, fetching, removing and sharing documents."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from indexer.core.errors import InputError, Problem, UnknownName
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.ebl.site import PHOTOS_AT_ONCE
from indexer.text import names
from indexer.text.documents import Document, Kind

if TYPE_CHECKING:
    from classifier.reading.ingest import Added
    from indexer.backends.opensearch import Share
    from indexer.ebl.fetch import Server
    from indexer.formats import Batch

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
    ) -> "Batch":
        """Add or replace what the files hold. With `strict`, any fault adds nothing.

        `name` makes one chapter of that name from all the witnesses in `chapters`.
        """
        from indexer import formats

        new_table = formats.read_signs(Path(signs)) if signs else None
        table = new_table or self._own_signs()
        parts = [
            formats.read(as_paths(chapters), "chapter", signs=table, name=name),
            formats.read(as_paths(fragments), "fragment", signs=table),
        ]
        batch = formats.Batch(
            [d for part in parts for d in part.documents], [p for part in parts for p in part.problems]
        )
        if (batch.documents or new_table) and not (strict and batch.fails(strict=True)):
            with self.writing(progress, bulk=len(batch.documents) >= BULK) as record:
                if new_table:
                    record.set("signs", new_table.to_json())
                record.put(batch.documents)
        return batch

    def put(self, documents: Iterable[Document]) -> None:
        """Add or replace documents that are already in memory. They are checked as a file's would be."""
        from indexer import formats

        lines = "".join(map(formats.json_line, documents))
        batch = formats.parse(lines, "documents", None, signs=None)
        for problem in batch.problems:
            if problem.severity == "error":
                raise InputError(str(problem))
        with self.writing(bulk=len(batch.documents) >= BULK) as record:
            record.put(batch.documents)

    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "Added":
        """Add photos as machine-read fragments, but for those that are here already, unchanged."""
        from classifier.reading.ingest import add
        from classifier.reading.reader import Reader

        # The workspace's own language model: a cluster is filled from here, so it may still be empty.
        reader = Reader(Path(model) if model else None, Holdings(self.folder).language())
        self._create()
        added = add(self.record, reader, as_paths(paths), progress)
        if added.added or added.unchanged:
            self._update_arrays(progress)
        return added

    def _update_arrays(self, progress: Progress, *, bulk: bool = False) -> None:
        """Once for a whole batch whose documents were saved one by one."""
        with self.writing(progress, bulk=bulk):
            pass

    def fetch(
        self,
        ids: Sequence[str] = (),
        *,
        quick: bool = False,
        full: bool = False,
        machine_read: bool = False,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> list[Problem]:
        """Bring these documents, or all of eBL, up to date. Each step is saved as it is done."""
        from indexer.ebl.fetch import EBL, fetch

        self._create()
        problems = fetch(
            self.record,
            ids,
            quick=quick,
            full=full,
            machine_read=machine_read,
            server=server or EBL,
            progress=progress,
            tell=tell,
        )
        self._update_arrays(progress, bulk=not ids)
        return problems

    def fetch_photos(
        self,
        ids: Sequence[str] = (),
        *,
        prefix: str = "",
        limit: int = PHOTOS_AT_ONCE,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> tuple[list[Path], list[Problem]]:
        """Download these fragments' photos or, without ids, untransliterated ones, for `add_photos`."""
        from indexer.ebl.fetch import EBL, fetch_photos

        self._create()
        return fetch_photos(
            self.record, ids, prefix=prefix, limit=limit, server=server or EBL, progress=progress, tell=tell
        )

    def remove(self, *ids: str, kind: Kind | None = None) -> list[str]:
        """Delete fragments and chapters, all or none. Decisions on them stay. Returns their ids."""
        record, removed = self.record, []  # opened first, since `writing` would create a missing one
        with self.writing():
            kinds: Sequence[Kind] = [kind] if kind else ["fragment", "chapter"]
            stored = {kind: names.in_order(record.ids(kind)) for kind in kinds}
            every = names.in_order({id for own in stored.values() for id in own})
            for name in ids:
                # Part of a title is too loose a name for something that cannot be undone.
                id = every[names.resolve(name, every, " or ".join(kinds))]
                having = [kind for kind in kinds if id in stored[kind]]
                if len(having) > 1:
                    raise UnknownName(f'"{id}" is both a fragment and a chapter', "Say which with --kind.")
                record.delete(having[0], [id])
                removed.append(id)
        return removed

    def index(
        self,
        *,
        replace: bool = False,
        dry_run: bool = False,
        shards: int | None = None,
        announce: "Callable[[Share], None]" = lambda share: None,
        progress: Progress = silent,
    ) -> "Share":
        """Push this workspace to the cluster. `replace` is needed if that holds another's.

        `announce` is told what will be shared, before anything is.
        """
        from indexer.backends.opensearch import push

        return push(
            self.embedded,
            self._url(),
            replace=replace,
            dry_run=dry_run,
            shards=shards,
            announce=announce,
            progress=progress,
        )

    def pull_decisions(self) -> int:
        """Copy the team's decisions from the cluster into this workspace. Returns how many were new."""
        from indexer.backends.opensearch import pull

        return pull(self._url(), self.folder)

    def _url(self) -> str:
        if not self.opensearch:
            raise InputError("no cluster is named", "Give --opensearch URL, or set GABARI_OPENSEARCH.")
        return self.opensearch
