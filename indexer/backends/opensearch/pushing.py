"""A push: build what is new, swap the alias over to it, and delete what is no longer needed."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from indexer.backends.embedded import Embedded
from indexer.backends.opensearch import drafts, errors, schema
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client, Json
from indexer.backends.opensearch.drafts import Drafts, Pushed
from indexer.backends.opensearch.errors import ClusterError, ForeignPush, Gone
from indexer.backends.opensearch.event_log import DECISIONS, TOPICS, Logs
from indexer.core.errors import InputError
from indexer.core.hints import Hint, joined
from indexer.core.progress import Progress, silent

QUIET_SECONDS, PATIENCE_SECONDS = 2, 60

_HOW_TO_REPLACE = Hint(
    "",
    terminal="`gabari index --replace` puts yours in its place for everybody; the decisions stay.",
    python="`index(replace=True)` puts yours in its place for everybody; the decisions stay.",
)


class Share(NamedTuple):
    """What a push shows to everybody who can read the cluster."""

    cluster: str
    chapters: int
    fragments: int
    own_chapters: int
    own_fragments: int
    """Those that did not come from eBL, and so may be unpublished."""
    machine_read: int
    sign_table: bool
    decisions: int
    exports: int


def _share(embedded: Embedded, cluster: str) -> Share:
    record = embedded.record
    return Share(
        cluster,
        len(embedded.documents.chapter_ids()),
        len(embedded.index.fragment_ids()),
        len(record.ids("chapter", source="user")),
        len(record.ids("fragment", source="user")),
        int(embedded.index.catalogue().machine_read.sum()),
        embedded.documents.get("signs") is not None,
        sum(len(embedded.log.events(topic)) for topic in DECISIONS),
        len(embedded.log.events("exports")),
    )


def push(
    embedded: Embedded,
    url: str,
    *,
    replace: bool = False,
    dry_run: bool = False,
    shards: int | None = None,
    announce: Callable[[Share], None] = lambda share: None,
    progress: Progress = silent,
) -> Share:
    """Share the workspace. Readers have the old corpus until the new one is whole.

    After a small change only that is sent, unless `replace` or `shards` asks for a new index.
    """
    client = Client(parse(url))
    with embedded.snapshot():
        old = _replaceable(client, embedded.record.identity, replace)
        share = _share(embedded, str(client.address))
        if old and replace and not share.chapters + share.fragments:
            raise InputError(f"the workspace in {embedded.record.folder} is empty", "Name yours with -w.")
        announce(share)
        if dry_run:
            return share
        logs, made = Logs(client), Drafts(client, embedded, progress)
        logs.create()
        try:
            new = _drafted(client, embedded, made, None if replace or shards else old, shards)
            rubbish: set[str] = set()
            if new != old:
                # A push that began before the swap cannot succeed after it, so its draft is rubbish too.
                rubbish = set(_own_indices(client)) - _indices(new) - _indices(old)
                _swap(client, old and old.name, new.name, made.made)
        except Gone:
            raise _overtaken(client) from None
        except BaseException:
            _discard(client, made.made)
            raise
        for topic in TOPICS:
            logs.append(topic, embedded.record.log(topic))
        gone = drafts.gone(embedded)
    _clear_away(client, old, new, gone)
    for name in rubbish:
        _delete(client, name)
    return share


def _drafted(
    client: Client, embedded: Embedded, made: Drafts, old: Pushed | None, shards: int | None
) -> Pushed:
    """The workspace as it stands: the `old` one itself, its main index with changes, or a new one."""
    main = drafts.reusable(client, embedded, old) if old else None
    if old and main and made.is_in(old):
        return old
    main = main or made.main(shards)
    return main if made.is_in(main) else made.changes(main)


def _indices(pushed: Pushed | None) -> set[str]:
    return {pushed.name, schema.main_index(*pushed)} if pushed else set()


def _clear_away(client: Client, old: Pushed | None, new: Pushed, gone: Json) -> None:
    """Delete what only the old push needed. A removed text must not stay for others to read."""
    main, unused = schema.main_index(*new), _indices(old) - _indices(new)
    any_gone = client.count(main, gone) > 0
    if old and (unused or any_gone) and (old == new or _falls_quiet(client, old)):
        for name in unused:
            _delete(client, name)
        if any_gone:
            client.ask("PUT", f"{main}/_settings", {"blocks.write": False})
            client.ask(
                "POST", f"{main}/_delete_by_query", {"query": gone}, refresh="true", conflicts="proceed"
            )
            client.ask("POST", f"{main}/_flush")
            client.ask("PUT", f"{main}/_settings", {"blocks.write": True})


def _replaceable(client: Client, workspace: str, replace: bool) -> Pushed | None:
    """The index that is being served, if any."""
    address = client.address
    for index, manifest in schema.manifests(client, schema.alias(address)).items():
        if manifest is None:
            raise errors.not_ours(address, index)
        if manifest.workspace != workspace and not replace:
            counts = "{chapter:,} chapters and {fragment:,} fragments".format_map(manifest.counts)
            raise ForeignPush(
                f"the cluster at {address} holds another workspace's push: {counts}, of {manifest.pushed}",
                joined(_HOW_TO_REPLACE, "To keep both, add ?index=NAME to the URL."),
            )
        return Pushed(index, manifest)
    return None


def _swap(client: Client, old: str | None, new: str, made: list[str]) -> None:
    """It fails if another push came first: the old alias is gone, or there would be two write indices."""
    alias = schema.alias(client.address)
    actions = [
        *([{"remove": {"index": old, "alias": alias, "must_exist": True}}] if old else []),
        *({"remove": {"index": draft, "alias": f"{draft}.draft"}} for draft in made),
        {"add": {"index": new, "alias": alias, "is_write_index": True}},
    ]
    try:
        client.ask("POST", "_aliases", {"actions": actions})
    except ClusterError:
        serving = schema.manifests(client, alias)
        if new not in serving:  # else only the answer was lost
            if serving.keys() - {old}:
                raise _overtaken(client) from None
            raise


def _overtaken(client: Client) -> ClusterError:
    return ClusterError(f"another push to {client.address} came first", "Run the command again.")


def _discard(client: Client, made: list[str]) -> None:
    with suppress(ClusterError):  # the next push clears them away
        if schema.manifests(client, schema.alias(client.address)).keys().isdisjoint(made):
            for index in made:
                _delete(client, index)


def _delete(client: Client, index: str) -> None:
    client.ask("DELETE", index, ignore_unavailable="true")


def _own_indices(client: Client) -> list[str]:
    alias = schema.alias(client.address)
    named = re.compile(rf"{re.escape(alias)}\.[0-9a-f]{{16}}").fullmatch
    return [name for name, ours in schema.manifests(client, f"{alias}.*").items() if ours and named(name)]


def _searches(client: Client, pushed: Pushed) -> int:
    with suppress(Gone):
        stats = client.ask("GET", f"{','.join(_indices(pushed))}/_stats/search", groups=pushed.name)
        groups = stats["_all"]["total"].get("search", {}).get("groups", {})
        return sum(group["query_total"] for group in groups.values())
    return 0


def _falls_quiet(client: Client, pushed: Pushed) -> bool:
    """Whoever is in the middle of a sweep may finish it. An index still in use is left to the next push."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        before = _searches(client, pushed)
        time.sleep(QUIET_SECONDS)
        if _searches(client, pushed) == before:
            return True
    return False
