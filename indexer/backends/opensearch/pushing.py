"""A push: build a new index, swap the alias over to it, and delete the old ones."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

from indexer.backends.embedded import Embedded
from indexer.backends.opensearch import bulk_documents, errors, schema
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client, Json, operation
from indexer.backends.opensearch.errors import ClusterError, ForeignPush, Gone
from indexer.backends.opensearch.event_log import TOPICS, Logs
from indexer.backends.opensearch.schema import Manifest
from indexer.core.errors import InputError
from indexer.core.progress import Progress, silent
from indexer.store.array_cache import SHARED

SHARD_FRAGMENTS = 250_000
MERGE_SECONDS = 3600
QUIET_SECONDS, PATIENCE_SECONDS = 2, 60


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
        *(len(embedded.log.events(topic)) for topic in TOPICS),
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
    """Share the workspace. Readers have the old corpus until the new one is whole."""
    client = Client(parse(url))
    with embedded.snapshot():
        old = _replaceable(client, embedded.record.identity, replace)
        share = _share(embedded, str(client.address))
        if old and replace and not share.chapters + share.fragments:
            raise InputError(f"the workspace in {embedded.record.folder} is empty", "Name yours with -w.")
        announce(share)
        if dry_run:
            return share
        logs = Logs(client)
        logs.create()
        index = f"{schema.alias(client.address)}.{secrets.token_hex(8)}"
        try:
            _build(client, index, embedded, shards or 1 + share.fragments // SHARD_FRAGMENTS, progress)
            # A push that began before the swap cannot succeed after it, so its draft is rubbish too.
            rubbish = [name for name in _own_indices(client) if name not in (index, old)]
            _swap(client, old, index)
        except Gone:
            raise _overtaken(client) from None
        except BaseException:
            _discard(client, index)
            raise
        for topic in TOPICS:
            logs.append(topic, embedded.record.log(topic))
    if old and _falls_quiet(client, old):
        rubbish.append(old)
    for name in rubbish:
        _delete(client, name)
    return share


def _replaceable(client: Client, workspace: str, replace: bool) -> str | None:
    """The index that is being served, if any."""
    address = client.address
    for index, manifest in schema.manifests(client, schema.alias(address)).items():
        if manifest is None:
            raise errors.not_ours(address, index)
        if manifest.workspace != workspace and not replace:
            counts = "{chapter:,} chapters and {fragment:,} fragments".format_map(manifest.counts)
            raise ForeignPush(
                f"the cluster at {address} holds another workspace's push: {counts}, of {manifest.pushed}",
                "`gabari index --replace` puts yours in its place for everybody; the decisions stay. "
                "To keep both, add ?index=NAME to the URL.",
            )
        return index
    return None


def _build(client: Client, index: str, embedded: Embedded, shards: int, progress: Progress) -> None:
    shared = dict(embedded.cache.arrays.stored(f"{SHARED}*"))
    model = bulk_documents.model(embedded, shared)
    counts = {
        "chapter": len(embedded.documents.chapter_ids()),
        "fragment": len(embedded.index.fragment_ids()),
    }
    counts |= {name: len(parts) for name, parts in model.items()}
    manifest = Manifest(
        schema.FORMAT,
        embedded.record.identity,
        f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        {topic: embedded.cache.version(topic) for topic in ("chapter", "fragment", *schema.STATE)} | shared,
        counts,
    )
    for id, source in schema.SCRIPTS.items():
        client.ask("PUT", f"_scripts/{id}/score", {"script": {"lang": "painless", "source": source}})
    client.create(index, schema.definition(manifest, shards) | {"aliases": {f"{index}.draft": {}}})
    total = sum(counts.values())

    def operations(documents: Iterator[Json]) -> Iterator[bytes]:
        for done, document in enumerate(documents, 1):
            yield operation("index", f"{document['kind']} {document['ordinal']}", document)
            progress("Pushing", done, total)

    documents = chain(*model.values(), bulk_documents.chapters(embedded), bulk_documents.fragments(embedded))
    # Through an alias: if the draft is deleted, writing to it must not bring it back.
    client.load(f"{index}.draft", operations(documents), require_alias="true")
    progress("Merging and replicating", 0, None)
    _seal(client, index, total)


def _seal(client: Client, index: str, total: int) -> None:
    # Each of a sweep's thousands of terms is looked up in every segment.
    client.ask(
        "POST", f"{index}/_forcemerge", max_num_segments=1, flush="true", request_timeout=MERGE_SECONDS
    )
    client.ask("POST", f"{index}/_refresh")
    if client.count(index, {"match_all": {}}) != total:
        raise ClusterError(f"the cluster at {client.address} lost part of the push", "Push again.")
    # The replica is a copy of finished files, which costs far less than indexing twice.
    client.ask("PUT", f"{index}/_settings", {"auto_expand_replicas": "0-1", "blocks.write": True})
    health = f"_cluster/health/{index}?wait_for_status=green&timeout={client.address.timeout * 900}ms"
    if client.ask("GET", health, ignore=408)["timed_out"]:
        raise ClusterError(
            f"the cluster at {client.address} has not placed the push's replica in time",
            "Check its nodes' disks, or allow it longer with ?timeout=SECONDS in the URL.",
        )


def _swap(client: Client, old: str | None, new: str) -> None:
    """It fails if another push came first: the old alias is gone, or there would be two write indices."""
    alias = schema.alias(client.address)
    actions = [
        *([{"remove": {"index": old, "alias": alias, "must_exist": True}}] if old else []),
        {"remove": {"index": new, "alias": f"{new}.draft"}},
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


def _discard(client: Client, index: str) -> None:
    with suppress(ClusterError):  # the next push clears it away
        if index not in schema.manifests(client, schema.alias(client.address)):
            _delete(client, index)


def _delete(client: Client, index: str) -> None:
    client.ask("DELETE", index, ignore_unavailable="true")


def _own_indices(client: Client) -> list[str]:
    alias = schema.alias(client.address)
    named = re.compile(rf"{re.escape(alias)}\.[0-9a-f]{{16}}").fullmatch
    return [name for name, ours in schema.manifests(client, f"{alias}.*").items() if ours and named(name)]


def _searches(client: Client, index: str) -> int:
    with suppress(Gone):
        totals = client.ask("GET", f"{index}/_stats/search")["_all"]["total"]
        return int(totals.get("search", {}).get("query_total", 0))
    return 0


def _falls_quiet(client: Client, index: str) -> bool:
    """Whoever is in the middle of a sweep may finish it. An index still in use is left to the next push."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        before = _searches(client, index)
        time.sleep(QUIET_SECONDS)
        if _searches(client, index) == before:
            return True
    return False
