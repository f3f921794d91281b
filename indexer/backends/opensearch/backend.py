"""Searching a push. Of the fragments only candidates travel; all else is fetched once a version."""

import hashlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import Lattice, flatten
from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Doubles, Flags, Ints, Keys, offsets
from indexer.backends.base import OVERLAP_DIGITS, Backend, Index, Ranking, Segment
from indexer.backends.opensearch import errors, queries, schema
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client, Json
from indexer.backends.opensearch.errors import ClusterError
from indexer.backends.opensearch.event_log import Logs
from indexer.backends.opensearch.schema import Manifest
from indexer.background.counts import RunCounts
from indexer.index.catalogue import Catalogue
from indexer.index.changes import Changes
from indexer.index.phrases import Clauses
from indexer.index.shingles import OverlapQuery
from indexer.store import array_files
from indexer.store.array_cache import SHARED
from indexer.store.array_files import Bundle
from indexer.store.cache import Cache
from indexer.store.database import Database
from indexer.text.documents import Chapter, Document, Fragment, Kind, Manuscript

AT_ONCE = {"fragment": 2000, "chapter": 100}
PARTS_AT_ONCE = 8
REMEMBERED_FRAGMENTS = 30_000


class Bytes(NamedTuple):
    data: NDArray[np.uint8]


class Chapters(NamedTuple):
    ids: NDArray[np.uint8]
    start: Ints
    bodies: NDArray[np.uint8]


@dataclass
class View:
    """One push, and the state of each log when it was first looked at."""

    index: str
    manifest: Manifest
    logs: dict[str, str] = field(default_factory=dict)

    @property
    def main(self) -> str:
        return schema.main_index(self.index, self.manifest)

    def holder(self, kind: str) -> str:
        """The index that has the chapters, or a file's parts."""
        return self.main if kind in self.manifest.in_main else self.index

    def signed(self, search: Json) -> Json:
        """The search, marked with its push, so that the next push can tell when this one is out of use."""
        return search | {"stats": [self.index]}


class Cluster(Backend):
    def __init__(self, url: str, workspace: Path) -> None:
        """The workspace need not exist. Its folder takes the cache."""
        self.address = parse(url)
        name = hashlib.sha256(str(self.address).encode()).hexdigest()[:16]
        self.cache = Cache(workspace / "cluster" / name, self._version)
        self.client = Client(self.address)
        self.logs = Logs(self.client)
        self.documents = documents = PushedDocuments(self, workspace)
        self.index, self.log = PushedIndex(self, documents), TeamLog(self)
        self._thread = threading.local()
        self._last_index = ""

    def _held(self) -> View | None:
        return getattr(self._thread, "view", None)

    def view(self) -> View:
        if held := self._held():
            return held
        found = schema.manifests(self.client, schema.alias(self.address))
        if not found:
            raise errors.nothing_pushed(self.address)
        index, manifest = found.popitem()
        if manifest is None:
            raise errors.not_ours(self.address, index)
        if manifest.format != schema.FORMAT:
            raise ClusterError(
                f"the push at {self.address} has format {manifest.format}; this gabari reads {schema.FORMAT}",
                f"If yours is the older, upgrade gabari. Else: {errors.PUSH_AGAIN}",
            )
        if index != self._last_index:
            self.cache.arrays.keep_only(set(manifest.versions.values()))
            self._last_index = index
        return View(index, manifest)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Hold this thread to one push: its requests name the indices behind the alias."""
        outer, self._thread.view = self._held(), self.view()
        try:
            yield
        finally:
            self._thread.view = outer

    def check_private(self, query: Document) -> None:
        texts = query.manuscripts if isinstance(query, Chapter) else [query]
        ids = [query.id, *(text.siglum for text in texts if isinstance(text, Manuscript))]
        shared = {fragment.signs for fragment in self.documents.fragments(ids)}
        shared |= {one.signs for chapter in self.documents.chapters(ids[:1]) for one in chapter.manuscripts}
        if any(text.signs not in shared for text in texts):
            self.client.check_private(query.id)

    def _version(self, topic: str) -> str:
        view = self.view()
        if topic in view.manifest.versions:
            return view.manifest.versions[topic]
        if topic not in view.logs:
            view.logs[topic] = self.logs.version(topic)
        return view.logs[topic]

    def bodies(self, index: str, kind: str, ordinals: Sequence[int]) -> Iterator[bytes]:
        view, at_once = self.view(), AT_ONCE.get(kind, PARTS_AT_ONCE)
        for start in range(0, len(ordinals), at_once):
            wanted = ordinals[start : start + at_once]
            hits = self.client.search(index, view.signed(queries.bodies(kind, wanted)))["hits"]
            if len(hits) != len(wanted):
                raise ClusterError(f"the push at {self.address} has lost documents", errors.PUSH_AGAIN)
            yield from map(schema.body, hits)

    def parts(self, kind: str) -> Iterator[bytes]:
        view = self.view()
        return self.bodies(view.holder(kind), kind, range(view.manifest.counts[kind]))

    def cached(self, name: str, topic: str, shape: type[Bundle], fetch: Callable[[], Bundle]) -> Bundle:
        with self.snapshot():
            return self.cache.arrays.get(name, self._version(topic), shape, fetch)

    def bundle(self, name: str, shape: type[Bundle]) -> Bundle:
        def fetch() -> Bundle:
            if bundle := array_files.decoded(bytearray().join(self.parts(name)), shape):
                return bundle
            raise ClusterError(f"the push at {self.address} is damaged", errors.PUSH_AGAIN)

        return self.cached(f"pushed-{name}", name, shape, fetch)


class TeamLog:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def events(self, topic: str) -> list[bytes]:
        return list(
            self._cluster.cache.remembered(
                f"{topic} log", [topic], lambda: self._cluster.logs.read(topic)
            ).values()
        )

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        self._cluster.view().logs.pop(topic, None)
        self._cluster.logs.append(topic, events)


class PushedDocuments:
    def __init__(self, cluster: Cluster, workspace: Path) -> None:
        self._cluster, self._workspace = cluster, workspace

    def get(self, key: str) -> bytes | None:
        def fetch() -> Bytes:
            return Bytes(np.frombuffer(b"".join(self._cluster.parts(key)), np.uint8))

        return self._cluster.cached(key, key, Bytes, fetch).data.tobytes() or None

    def _chapters(self) -> Chapters:
        def fetch() -> Chapters:
            bodies = list(self._cluster.parts("chapter"))
            ids = [msgspec.json.decode(body, type=Chapter).id for body in bodies]
            start = offsets(np.array([len(body) for body in bodies], np.int32))
            return Chapters(packed(ids), start, np.frombuffer(b"".join(bodies), np.uint8))

        return self._cluster.cached("chapter-documents", "chapter", Chapters, fetch)

    def chapter_ids(self) -> list[str]:
        return self._cluster.cache.remembered(
            "chapter ids", ["chapter"], lambda: unpacked(self._chapters().ids, list[str])
        )

    def chapters(self, ids: Iterable[str]) -> Iterator[Chapter]:
        with self._cluster.snapshot():
            _, start, bodies = self._chapters()
            ordinals = {id: n for n, id in enumerate(self.chapter_ids())}
        wanted = (ordinals[id] for id in ids if id in ordinals)
        return (msgspec.json.decode(bodies[start[n] : start[n + 1]].data, type=Chapter) for n in wanted)

    def by_ordinal(self, ordinals: list[int]) -> list[Fragment]:
        """A sweep asks for its candidates, and then again for the best of them."""
        known: dict[int, Fragment] = self._cluster.cache.remembered("fetched fragments", ["fragment"], dict)
        if len(known) > REMEMBERED_FRAGMENTS:
            known.clear()
        slot, _, in_main = self._cluster.index.numbering()
        view, missing = self._cluster.view(), np.array(sorted(set(ordinals) - known.keys()), np.int32)
        new = slot[missing] >= in_main
        for index, own, first in ((view.main, missing[~new], 0), (view.index, missing[new], in_main)):
            bodies = self._cluster.bodies(index, "fragment", (slot[own] - first).tolist())
            known.update(zip(own.tolist(), map(msgspec.json.Decoder(Fragment).decode, bodies), strict=True))
        return [known[ordinal] for ordinal in ordinals]

    def fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        with self._cluster.snapshot():
            ordinals = self._cluster.index.fragment_ordinals()
            fetched = self.by_ordinal([ordinals[id] for id in ids if id in ordinals])
        own = self._own_readings([fragment.id for fragment in fetched if fragment.machine_read])
        return (own.get(f, f) if f.machine_read else f for f in fetched)

    def brief_fragments(self, ids: Iterable[str]) -> Iterator[Fragment]:
        return self.fragments(ids)

    def _own_readings(self, ids: list[str]) -> dict[Fragment, Fragment]:
        """No photo travels, but whoever added one has it still."""
        if not ids or not Database.exists(self._workspace):
            return {}
        with closing(Database(self._workspace)) as record:
            return {schema.without_photos(f): f for f in record.fragments(ids, machine_read=True)}


class PushedSegment(Segment):
    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._index = cluster, index

    def _hits(self, search: Json, count: int) -> Iterator[Json]:
        return self._cluster.client.hits(self._index, self._cluster.view().signed(search), count)

    def _ranking(self, search: Json | None, count: int) -> Ranking:
        hits = self._hits(search, count) if search else ()
        scores, slots = np.array([hit["sort"] for hit in hits]).reshape(-1, 2).T
        return Ranking(slots[scores > 0].astype(np.int32), scores[scores > 0])

    def top_overlap(self, query: OverlapQuery, among: Flags, count: int, kind: Kind = "fragment") -> Ranking:
        slots, scores = self._ranking(queries.overlap(kind, query, among), count)
        return Ranking(slots, np.round(scores, OVERLAP_DIGITS))

    def top_candidates(self, keys: Keys, weights: Doubles, among: Flags, count: int) -> Ranking:
        slots, scores = self._ranking(queries.candidates(keys, weights, among), count)
        return Ranking(slots, scores.astype(np.float32).astype(np.float64))

    def holding(self, clauses: Clauses) -> Ints:
        hits = self._hits(queries.holding(clauses), sys.maxsize)
        return np.array([hit["sort"][0] for hit in hits], np.int32)


class PushedIndex(Index):
    def __init__(self, cluster: Cluster, documents: PushedDocuments) -> None:
        super().__init__(documents, cluster.cache)
        self._cluster, self._pushed = cluster, documents

    def background_version(self) -> str:
        return self._cache.version("background")

    def _main_catalogue(self) -> Catalogue:
        return self._cluster.bundle("catalogue", Catalogue)

    def _learnt(self) -> RunCounts:
        return self._cluster.bundle("background", RunCounts)

    def _changes(self) -> Changes | None:
        return self._cluster.bundle("changes", Changes) if self._has_changes() else None

    def _has_changes(self) -> bool:
        return "changes" in self._cluster.view().manifest.versions

    def _segments(self) -> Sequence[Segment]:
        view = self._cluster.view()
        indices = [view.main, view.index] if self._has_changes() else [view.main]
        return [PushedSegment(self._cluster, index) for index in indices]

    def shared(self, name: str, version: str, shape: type[Bundle], build: Callable[[], Bundle]) -> Bundle:
        with self._cluster.snapshot():
            if self._cluster.view().manifest.versions.get(SHARED + name) == version:
                return self._cluster.bundle(SHARED + name, shape)
            return super().shared(name, version, shape, build)

    def last_shared(self, name: str, shape: type[Bundle]) -> Bundle | None:
        with self._cluster.snapshot():
            if SHARED + name in self._cluster.view().manifest.versions:
                return self._cluster.bundle(SHARED + name, shape)
        return super().last_shared(name, shape)

    def texts(self, ordinals: Ints) -> Lattice:
        return flatten(self._pushed.by_ordinal(ordinals.tolist()))

    def chapter_overlaps(self, query: OverlapQuery) -> Doubles:
        """The chapters are shingle documents too, and the same script scores them."""
        scores = np.zeros(len(self._pushed.chapter_ids()))
        chapters = PushedSegment(self._cluster, self._cluster.view().holder("chapter"))
        found = chapters.top_overlap(query, np.ones(len(scores), bool), len(scores), "chapter")
        scores[found.ordinals] = found.scores
        return scores
