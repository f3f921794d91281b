"""Duplicates and groups."""

from typing import Unpack

from gabari.api.holdings import Holdings
from indexer.core.progress import Progress, silent
from searcher.groups import listing
from searcher.results import Match, Queue
from searcher.search.settings import Options, Settings


class Groups(Holdings):
    def similar_all(self, *, progress: Progress = silent, **options: Unpack[Options]) -> list[Queue[Match]]:
        """A queue for each fragment that has duplicates: by default, the strong and possible ones."""
        with self.reading() as corpus:
            return list(listing.queues(corpus, Settings.of(**options), progress))
