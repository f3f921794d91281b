"""Sharing a workspace through a cluster."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from indexer.core.errors import InputError
from indexer.core.progress import Progress, silent
from searcher.corpus import Corpus
from searcher.groups.group import bring_up_to_date, unedited

if TYPE_CHECKING:
    from indexer.backends.opensearch import Share


class Sharing(Holdings):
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
        from searcher.joins import spots

        if not dry_run:
            with self.embedded.snapshot():
                bring_up_to_date(corpus := Corpus(self.embedded, unedited), progress)
                spots.bring_up_to_date(corpus, progress)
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
