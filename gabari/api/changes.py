"""Adding and removing documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from indexer.core.errors import InputError, UnknownName
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.text import names
from indexer.text.documents import Document, Kind

if TYPE_CHECKING:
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
        from searcher.search.placing import place

        new_table = formats.read_signs(Path(signs)) if signs else None
        table = new_table or self._own_signs()
        parts = [
            formats.read(as_paths(chapters), "chapter", signs=table, name=name, placer=place),
            formats.read(as_paths(fragments), "fragment", signs=table),
        ]
        batch = formats.Batch(
            [d for part in parts for d in part.documents], [p for part in parts for p in part.problems]
        )
        if (batch.documents or new_table) and not (strict and batch.fails(strict=True)):
            with self.writing(progress, bulk=len(batch.documents) >= BULK) as record:
                if new_table:
                    record.set("signs", new_table.to_json())
                record.put(batch.beside(record.chapters))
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
            record.put(batch.beside(record.chapters))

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
