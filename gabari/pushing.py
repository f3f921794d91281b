"""Sharing a workspace through a team's cluster."""

from collections.abc import Callable

from gabari.storage import Storage
from indexer.backends.opensearch import ClusterError, ForeignPush, Share, pull, push
from indexer.core.errors import InputError
from indexer.core.hints import Hint, joined
from indexer.core.progress import Progress
from searcher.groups.group import bring_up_to_date

Announce = Callable[[Share], None]

_NAME_A_CLUSTER = Hint(
    "Open the workspace with a cluster's address.",
    terminal="Give --opensearch URL, or set GABARI_OPENSEARCH.",
    python="Open it as Workspace(folder, opensearch=URL).",
)
_NOT_YOUR_CLUSTER = Hint(
    "Send your files to whoever pushes.",
    terminal="Send your files to whoever pushes, or search your own workspace without GABARI_OPENSEARCH "
    "and --opensearch.",
    python="Send your files to whoever pushes, or search your own workspace as Workspace(folder).",
)
_PUSH_LATER = Hint(
    "It goes to the cluster with your next change.",
    terminal="`gabari index` pushes it later.",
    python="`index()` pushes it later.",
)


def push_workspace(
    storage: Storage,
    announce: Announce,
    progress: Progress,
    *,
    replace: bool = False,
    dry_run: bool = False,
    shards: int | None = None,
) -> Share:
    """Push the record, with the pairs and groups if they were ever worked out."""
    url = _url(storage)
    if not dry_run:
        with storage.reading_own() as corpus:
            bring_up_to_date(corpus, progress)
        storage.has_unpushed_change = False
    return push(
        storage.embedded,
        url,
        replace=replace,
        dry_run=dry_run,
        shards=shards,
        announce=announce,
        progress=progress,
    )


def push_changes(storage: Storage, announce: Announce, progress: Progress) -> Share:
    """Push after a change, which a failure leaves in the workspace."""
    try:
        return push_workspace(storage, announce, progress)
    except ClusterError as error:
        step = _NOT_YOUR_CLUSTER if isinstance(error, ForeignPush) else _PUSH_LATER
        message = f"only your workspace has the change: {error.message}"
        raise ClusterError(message, joined(step, error.hint)) from None


def pull_decisions(storage: Storage) -> int:
    return pull(_url(storage), storage.folder)


def _url(storage: Storage) -> str:
    if not storage.opensearch:
        raise InputError("no cluster is named", _NAME_A_CLUSTER)
    return storage.opensearch
