"""Keeping a workspace's arrays in step with a change to its record."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from indexer.backends.embedded import Embedded
from indexer.core.progress import Progress
from indexer.index.shingles import USUAL_SIZES
from searcher.corpus import Corpus


@contextmanager
def indexed_change(embedded: Embedded, progress: Progress, *, bulk: bool) -> Iterator[None]:
    """One transaction, within which the arrays are built, so that a killed command changes nothing."""
    cache = embedded.cache
    with embedded.record.transaction():
        before = {cache.version("fragment"), cache.version("chapter"), *embedded.index.earlier_versions()}
        cache.arrays.keep_only(before)
        yield
        steps = _steps(embedded, bulk)
        for done, step in enumerate(steps):
            progress("Indexing", done, len(steps))
            step()
        progress("Indexing", len(steps), len(steps))
        after = {cache.version("fragment"), cache.version("chapter"), embedded.index.background_version()}
    cache.arrays.drop(before - after)


def _steps(embedded: Embedded, bulk: bool) -> list[Callable[[], object]]:
    """Each builds only what is missing. The small segment is quick to build, and waits for a search."""
    index = embedded.index
    return [
        Corpus(embedded).inputs.collated,
        index.main,
        *(partial(index.chapter_shingles, size) for size in USUAL_SIZES),
        *(partial(index.main_shingles, size) for size in USUAL_SIZES if bulk),
    ]
