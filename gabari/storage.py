"""What lies behind a `Workspace`: its record, the back end that it searches, and how a change is made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from indexer.backends.base import Backend
from indexer.backends.embedded import Embedded, temporary
from indexer.core.progress import Progress, silent
from indexer.index.shingles import USUAL_SIZES
from indexer.store.database import PHOTOS, Database
from indexer.text.documents import Document
from searcher.corpus import Corpus
from searcher.groups.texts import find_group


class State(NamedTuple):
    """A token for each part of a workspace, which changes when that part does."""

    texts: str = ""
    """The documents, the sign table, and what editors have decided on groups and scores."""
    decisions: str = ""
    photos: str = ""


class Storage:
    """Changes go to the record in `folder`. Searches read that too, or the cluster at `opensearch`.

    Nothing is opened until it is needed.
    """

    def __init__(self, folder: Path, opensearch: str | None) -> None:
        self.folder = folder
        self.opensearch = opensearch
        self.has_unpushed_change = False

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

    def exists(self) -> bool:
        """Whether the folder has a record."""
        return Database.exists(self.folder)

    def state(self) -> State:
        photos = self.record.version(PHOTOS) if self.exists() else ""
        if not (self.opensearch or self.exists()):
            return State()
        with self.backend.snapshot():
            version = self.backend.cache.version
            texts = map(version, ("fragment", "chapter", "signs", "fetch status", "editing"))
            return State(" ".join(texts), version("decisions"), photos)

    def created(self) -> Database:
        """The record, which is made if the folder has none."""
        if "record" not in vars(self):
            self.record = Database(self.folder, create=True)
        return self.record

    def close(self) -> None:
        if "record" in vars(self):
            self.record.close()
        for name in ("record", "embedded", "backend"):
            vars(self).pop(name, None)

    @contextmanager
    def reading(self) -> Iterator[Corpus]:
        """The corpus as it stands now, whatever is written meanwhile."""
        with self.backend.snapshot():
            yield Corpus(self.backend, find_group)

    @contextmanager
    def reading_own(self) -> Iterator[Corpus]:
        """The same for the folder's own documents, even if a cluster is named."""
        with self.embedded.snapshot():
            yield Corpus(self.embedded, find_group)

    @contextmanager
    def writing(self, progress: Progress = silent, *, bulk: bool = False) -> Iterator[Database]:
        """One change to the record, all or nothing. A `bulk` load prepares the overlap score too.

        The arrays are built within the transaction, so that a killed command changes nothing.
        """
        record = self.created()
        cache, index = self.embedded.cache, self.embedded.index
        with record.transaction():
            before = {cache.version("fragment"), cache.version("chapter"), *index.earlier_versions()}
            cache.arrays.keep_only(before)
            yield record
            steps = self._indexing_steps(bulk)
            for done, step in enumerate(steps):
                progress("Indexing", done, len(steps))
                step()
            progress("Indexing", len(steps), len(steps))
            after = {cache.version("fragment"), cache.version("chapter"), index.background_version()}
        self.has_unpushed_change = True
        cache.arrays.drop(before - after)

    def update_arrays(self, progress: Progress, *, bulk: bool = False) -> None:
        """Index a batch whose documents were saved one by one."""
        with self.writing(progress, bulk=bulk):
            pass

    def _indexing_steps(self, bulk: bool) -> list[Callable[[], object]]:
        """Each builds only what is missing. The small segment is quick to build, and waits for a search."""
        index = self.embedded.index
        steps: list[Callable[[], object]] = [Corpus(self.embedded).inputs.collated, index.main]
        steps += [partial(index.chapter_shingles, size) for size in USUAL_SIZES]
        if bulk:
            steps += [partial(index.main_shingles, size) for size in USUAL_SIZES]
        return steps


@contextmanager
def temporary_storage(documents: Sequence[Document]) -> Iterator[Storage]:
    """A storage that holds only these documents, in a folder that is deleted afterwards."""
    with temporary(documents) as backend:
        storage = Storage(backend.record.folder, None)
        storage.record, storage.embedded = backend.record, backend
        yield storage
