"""What a push has to send, as one index or two that nobody reads yet."""

import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from indexer.backends.embedded import Embedded
from indexer.backends.opensearch import bulk_documents, queries, schema
from indexer.backends.opensearch.bulk_documents import File
from indexer.backends.opensearch.client import Client, Json, operation
from indexer.backends.opensearch.errors import ClusterError
from indexer.backends.opensearch.schema import Manifest
from indexer.core.progress import Progress

SHARD_FRAGMENTS = 250_000
MERGE_SECONDS = 3600


class Pushed(NamedTuple):
    """An index on the cluster."""

    name: str
    manifest: Manifest


def gone(embedded: Embedded) -> Json:
    """The query for the main segment's fragments that were removed or replaced."""
    small = embedded.index.small()
    return queries.numbered("fragment", small.changes.gone.tolist() if small else [])


def reusable(client: Client, embedded: Embedded, served: Pushed) -> Pushed | None:
    """The served push's main index, if it is whole and the workspace differs from it by a small change."""
    index, versions = schema.main_index(*served), served.manifest.versions
    if (
        served.manifest.format != schema.FORMAT
        or versions["background"] != embedded.index.background_version()
        # Every fragment's total of IDF depends on the chapters.
        or versions["chapter"] != embedded.cache.version("chapter")
        or embedded.record.changed_since("fragment", versions["fragment"]) is None
        or not (main := schema.manifests(client, index).get(index))
    ):
        return None
    _, ordinal, in_main = embedded.index.numbering()
    expected = sum(main.counts.values()) - main.counts["fragment"] + int((ordinal[:in_main] >= 0).sum())
    whole = client.count(index, {"bool": {"must_not": gone(embedded)}}) == expected
    return Pushed(index, main) if whole else None


class Drafts:
    """Builds indices. `made` has their names, even of one that was left unfinished."""

    def __init__(self, client: Client, embedded: Embedded, progress: Progress) -> None:
        self._client, self._embedded, self._progress = client, embedded, progress
        self._files = bulk_documents.files(embedded)
        self._versions = {name: file.version for name, file in self._files.items()}
        self._versions |= {kind: embedded.cache.version(kind) for kind in ("chapter", "fragment")}
        self.made: list[str] = []

    def is_in(self, pushed: Pushed) -> bool:
        """Whether a push has all that the workspace has now."""
        return pushed.manifest.versions == self._versions

    def main(self, shards: int | None) -> Pushed:
        """A new index with the chapters and the main segment."""
        embedded, segment = self._embedded, self._embedded.index.main().segment
        _, ordinal, in_main = embedded.index.numbering()
        slots = np.flatnonzero(ordinal[:in_main] >= 0).astype(np.int32)
        files = {name: file for name, file in self._files.items() if name != "changes"}
        counts = {"chapter": len(embedded.documents.chapter_ids()), "fragment": len(slots)}
        fragments = bulk_documents.fragments(embedded, segment.catalogue, segment.terms, slots)
        versions = {name: version for name, version in self._versions.items() if name != "changes"}
        documents = chain(bulk_documents.chapters(embedded), fragments)
        shards = shards or 1 + len(slots) // SHARD_FRAGMENTS
        return self._build(self._manifest(versions, counts), files, documents, sum(counts.values()), shards)

    def changes(self, main: Pushed) -> Pushed:
        """A new index with all that differs from the main one."""
        embedded, theirs = self._embedded, main.manifest
        files = {name: f for name, f in self._files.items() if f.version != theirs.versions.get(name)}
        kept = tuple(sorted(self._versions.keys() - files.keys() - {"fragment"}))
        counts = {name: theirs.counts[name] for name in kept} | {
            "fragment": len(embedded.index.fragment_ids())
        }
        manifest = replace(self._manifest(self._versions, counts), main=main.name[-16:], in_main=kept)
        if (small := embedded.index.small()) is None:
            return self._build(manifest, files, (), 0, 1)
        slots = np.arange(len(small.changes.place), dtype=np.int32)
        fragments = bulk_documents.fragments(embedded, small.changes.added, small.terms, slots)
        return self._build(manifest, files, fragments, len(slots), 1)

    def _manifest(self, versions: dict[str, str], counts: dict[str, int]) -> Manifest:
        now = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        return Manifest(schema.FORMAT, self._embedded.record.identity, now, versions, counts)

    def _build(
        self, manifest: Manifest, files: dict[str, File], documents: Iterable[Json], count: int, shards: int
    ) -> Pushed:
        client, parts = self._client, {name: bulk_documents.parts(name, file) for name, file in files.items()}
        manifest = replace(manifest, counts=manifest.counts | {name: len(own) for name, own in parts.items()})
        index, total = (
            f"{schema.alias(client.address)}.{secrets.token_hex(8)}",
            count + sum(map(len, parts.values())),
        )
        self.made.append(index)
        for id, source in schema.SCRIPTS.items():
            client.ask("PUT", f"_scripts/{id}/score", {"script": {"lang": "painless", "source": source}})
        client.create(index, schema.definition(manifest, shards) | {"aliases": {f"{index}.draft": {}}})

        def operations() -> Iterator[bytes]:
            for done, document in enumerate(chain(*parts.values(), documents), 1):
                yield operation("index", f"{document['kind']} {document['ordinal']}", document)
                self._progress("Pushing", done, total)

        # Through an alias: if the draft is deleted, writing to it must not bring it back.
        client.load(f"{index}.draft", operations(), require_alias="true")
        self._progress("Merging and replicating", 0, None)
        _seal(client, index, total)
        return Pushed(index, manifest)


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
