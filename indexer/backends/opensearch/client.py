"""Requests that give a whole answer or a clear error, after a bounded number of tries."""

import ssl
import time
from collections import ChainMap, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
import opensearchpy

from indexer.backends.opensearch import errors
from indexer.backends.opensearch.address import CA, Address
from indexer.backends.opensearch.errors import TransientError
from indexer.core.errors import InputError

Json = dict[str, Any]
Value = TypeVar("Value")

PAUSES = (0.2, 0.5, 1.0, 2.0)
"""Seconds between tries."""
BULK_PAUSES = (*PAUSES, 4.0, 8.0, 16.0)
BULK_BYTES = 4 << 20
SENDERS = 2
PAGE = 10_000
"""The most hits that an index gives at once."""


class _QuickJson(opensearchpy.JSONSerializer):
    def dumps(self, data: Any) -> Any:
        return data if isinstance(data, bytes) else msgspec.json.encode(data)

    def loads(self, s: str) -> Any:
        try:
            return msgspec.json.decode(s)
        except msgspec.DecodeError as error:
            raise opensearchpy.SerializationError from error


def _tls(address: Address) -> Json:
    if not address.server.startswith("https:"):
        return {}
    try:
        return {"ssl_context": ssl.create_default_context(cafile=address.ca)}
    except OSError:
        raise InputError(
            f"{address.ca}: there is no certificate in PEM format here", f"Check {CA}, or ca= in the URL."
        ) from None


def _patiently(attempt: Callable[[], Value], pauses: Sequence[float]) -> Value:
    for pause in pauses:
        try:
            return attempt()
        except TransientError:
            time.sleep(pause)
    return attempt()


def operation(verb: str, id: str, document: Json) -> bytes:
    """One item of a bulk request."""
    return b"%s\n%s\n" % (msgspec.json.encode({verb: {"_id": id}}), msgspec.json.encode(document))


def _batches(operations: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for item in operations:
        batch.append(item)
        size += len(item)
        if size >= BULK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Client:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._transport = opensearchpy.OpenSearch(
            address.server,
            http_auth=address.login,
            timeout=address.timeout,
            max_retries=0,
            pool_maxsize=SENDERS,
            headers={} if address.on_this_machine else {"accept-encoding": "gzip"},
            serializer=_QuickJson(),
            **_tls(address),
        ).transport

    def _once(self, method: str, path: str, body: Json | bytes | None, params: Json) -> Json:
        try:
            answer = self._transport.perform_request(method, f"/{path}", dict(params), body)
        except opensearchpy.OpenSearchException as error:
            raise errors.explained(self.address, error) from None
        if not isinstance(answer, dict):
            raise errors.not_opensearch(self.address)
        return answer

    def ask(self, method: str, path: str, body: Json | None = None, **params: Any) -> Json:
        return _patiently(lambda: self._once(method, path, body, params), PAUSES)

    def create(self, index: str, definition: Json) -> None:
        """One that is there already is no fault: a colleague was quicker, or an answer was lost."""
        with suppress(errors.Exists):
            self.ask("PUT", index, definition)

    def search(self, index: str, body: Json) -> Json:
        """An answer from every shard. Of the hits, only their doc values and sort values travel."""
        body = {"stored_fields": "_none_", "track_total_hits": False} | body
        params = {
            "allow_partial_search_results": "false",
            "filter_path": "timed_out,_shards,hits.total,hits.hits.sort,hits.hits.fields,error",
        }

        def attempt() -> Json:
            answer = self._once("POST", f"{index}/_search", body, params)
            if answer["timed_out"] or answer["_shards"]["successful"] < answer["_shards"]["total"]:
                raise TransientError(f"not all shards at {self.address} answered", errors.ASK_OPERATOR)
            return {"hits": []} | dict(answer.get("hits", {}))

        return _patiently(attempt, PAUSES)

    def count(self, index: str, query: Json) -> int:
        return int(
            self.search(index, {"query": query, "size": 0, "track_total_hits": True})["total"]["value"]
        )

    def hits(self, index: str, body: Json, most: int, page: int = PAGE) -> Iterator[Json]:
        """Page after page. The body's sort order must leave no ties."""
        while most > 0:
            hits = self.search(index, body | {"size": min(most, page)})["hits"]
            yield from hits
            if len(hits) < page:
                return
            body, most = body | {"search_after": hits[-1]["sort"]}, most - page

    def load(self, index: str, operations: Iterable[bytes], **params: Any) -> None:
        """Send bulk requests, a few at a time, while the next is being made."""
        with ThreadPoolExecutor(SENDERS) as pool:
            sent: deque[Future[None]] = deque()
            for batch in _batches(operations):
                if len(sent) == SENDERS:
                    sent.popleft().result()
                sent.append(pool.submit(self._bulk, index, batch, params))
            for request in sent:
                request.result()

    def add(self, index: str, documents: Mapping[str, Json]) -> None:
        """Add documents by id, for searches to see at once. One that is there already stays as it is."""
        try:
            self.load(index, (operation("create", *item) for item in documents.items()), refresh="true")
        except errors.Forbidden:  # a bulk request can delete, so a colleague's account may not make one
            for id, document in documents.items():
                self.ask("PUT", f"{index}/_create/{quote(id, safe='')}", document, ignore=409)
            self.ask("POST", f"{index}/_refresh")

    def check_private(self, name: str) -> None:
        """Refuse to search for this text if the cluster may keep the query, unless the user allows it."""
        if self.address.send_private:
            return
        try:
            found = self.ask("GET", "_cluster/settings", include_defaults="true", flat_settings="true")
        except errors.Forbidden:
            raise errors.keeps_queries(self.address, name, for_sure=False) from None
        settings = ChainMap(*(found.get(layer, {}) for layer in ("transient", "persistent", "defaults")))
        if any(str(settings.get(key)).lower() == "true" for key in errors.INSIGHTS):
            raise errors.keeps_queries(self.address, name, for_sure=True)

    def _bulk(self, index: str, waiting: list[bytes], params: Json) -> None:
        """Only the items that were turned away are sent again. One that is there already is no fault."""

        def attempt() -> None:
            answer = self._once("POST", f"{index}/_bulk", b"".join(waiting), params)
            results = [result for item in answer["items"] for result in item.values()]
            failed = {
                n: errors.refusal(self.address, result["status"], result)
                for n, result in enumerate(results)
                if result["status"] not in (200, 201, 409)
            }
            waiting[:] = [waiting[n] for n in failed]
            if failed:
                raise min(failed.values(), key=lambda fault: isinstance(fault, TransientError))

        _patiently(attempt, BULK_PAUSES)
