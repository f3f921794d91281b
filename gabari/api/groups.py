"""Duplicates and groups."""

from typing import Unpack

from gabari.api.arguments import EVERYTHING
from gabari.api.changes import Changes
from gabari.api.searches import Searches
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter
from searcher.groups import group, listing
from searcher.groups.chains import chains
from searcher.groups.group import Group
from searcher.results import Hit, Match, Queue
from searcher.search.settings import Options, Settings


class Groups(Changes, Searches):
    def similar_all(self, *, progress: Progress = silent, **options: Unpack[Options]) -> list[Queue[Match]]:
        """A queue for each fragment that has duplicates: by default, the strong and possible ones."""
        with self.reading() as corpus:
            return list(listing.queues(corpus, Settings.of(**options), progress))

    def groups(
        self, fragment: str | None = None, *, only: Filter = EVERYTHING, progress: Progress = silent
    ) -> list[Group]:
        """The texts that several fragments carry, the most promising first; or those of one fragment."""
        with self.reading() as corpus:
            return group.groups(corpus, fragment, only, progress)

    def links(self, name: str) -> Queue[Match]:
        """The pairs that hold a group together."""
        with self.reading() as corpus:
            return group.holding_together(corpus, name)

    def keep_group(self, name: str, title: str, *, progress: Progress = silent) -> Chapter:
        """Store a group as a chapter, whose id and name are the title."""
        with self.reading() as corpus:
            chapter = group.as_kept(corpus, name, title, progress)
        self.put([chapter])
        return chapter

    def chains(self, chapter: str | Queue[Hit], *, only: Filter = EVERYTHING) -> list[Match]:
        """The fragments that overlap no manuscript but duplicate a strong hit, each row's `query`."""
        queue = self.sweep(chapter) if isinstance(chapter, str) else chapter
        with self.reading() as corpus:
            return chains(corpus, queue, only)
