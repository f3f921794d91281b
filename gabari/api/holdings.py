"""Opening a workspace, and what it holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from gabari.api.arguments import EVERYTHING
from gabari.defaults import WORKSPACE
from gabari.indexing import indexed_change
from indexer.arrays.ragged import Doubles
from indexer.backends.base import Backend
from indexer.backends.embedded import Embedded
from indexer.background import ngram_model
from indexer.core.files import PathName
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.store.database import Database
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.corpus import Corpus, with_only
from searcher.groups.group import unedited
from searcher.status import Status, status


class Holdings:
    def __init__(self, folder: PathName = WORKSPACE, opensearch: str | None = None) -> None:
        self.folder = Path(folder)
        self.opensearch = opensearch

    @cached_property
    def record(self) -> Database:
        return Database(self.folder)

    @cached_property
    def embedded(self) -> Embedded:
        return Embedded(self.record)

    @cached_property
    def backend(self) -> Backend:
        if not self.opensearch:
            return self.embedded
        from indexer.backends.opensearch import Cluster

        return Cluster(self.opensearch, self.folder)

    def close(self) -> None:
        """Let go of the workspace's files. They are opened again if it is used further."""
        if "record" in vars(self):
            self.record.close()
        for name in ("record", "embedded", "backend"):
            vars(self).pop(name, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _create(self) -> None:
        if "record" not in vars(self):
            self.record = Database(self.folder, create=True)

    @contextmanager
    def reading(self) -> Iterator[Corpus]:
        """The corpus as it stands now, whatever is written meanwhile."""
        with self.backend.snapshot():
            yield Corpus(self.backend, unedited)

    @contextmanager
    def writing(self, progress: Progress = silent, *, bulk: bool = False) -> Iterator[Database]:
        """One change to the record, all or nothing, with its indexing. A `bulk` load prepares overlap too."""
        self._create()
        with indexed_change(self.embedded, progress, bulk=bulk):
            yield self.record

    def _update_arrays(self, progress: Progress, *, bulk: bool = False) -> None:
        """Once for a whole batch whose documents were saved one by one."""
        with self.writing(progress, bulk=bulk):
            pass

    def status(self) -> Status:
        with self.reading() as corpus:
            return status(corpus)

    def signs(self) -> SignTable | None:
        """The sign table, once it has been fetched or added."""
        if not self.opensearch:
            return self._own_signs()
        with self.reading() as corpus:
            return corpus.signs()

    def _own_signs(self) -> SignTable | None:
        return Corpus(self.embedded).signs() if Database.exists(self.folder) else None

    def language(self) -> Callable[[Sequence[Sequence[str]]], Doubles] | None:
        """The corpus's sign language model, if there are transliterations to learn it from."""
        if not self.opensearch and not Database.exists(self.folder):
            return None
        with self.reading() as corpus:
            counts = corpus.backend.index.background()
        return partial(ngram_model.language_odds, counts) if ngram_model.size(counts) else None

    def document(self, name: str, *, first: Kind = "fragment") -> Document:
        with self.reading() as corpus:
            return corpus.document(name, first)

    def chapter(self, name: str, *, manuscript: str | None = None) -> Chapter:
        """With `manuscript`, the chapter as if it had only the one of that siglum."""
        with self.reading() as corpus:
            return with_only(corpus.chapter(name), manuscript) if manuscript else corpus.chapter(name)

    def fragment(self, name: str) -> Fragment:
        with self.reading() as corpus:
            return corpus.fragment(name)

    def ids(self, kind: Kind, *, only: Filter = EVERYTHING) -> list[str]:
        with self.reading() as corpus:
            return corpus.ids(kind, only)

    def titles(self) -> dict[str, str]:
        """Each chapter's name by its id."""
        with self.reading() as corpus:
            return dict(corpus.titles())

    def missing(self) -> list[str]:
        """What an unfinished fetch has still to get."""
        with self.reading() as corpus:
            return corpus.fetch_status()[1]
