"""The team's decisions and exports, in an index that no push replaces."""

import sys
from contextlib import closing
from pathlib import Path

from indexer.backends.opensearch import errors, schema
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client
from indexer.backends.opensearch.errors import Gone
from indexer.store.database import Database

DECISIONS = ("decisions", "editing")
"""The logs of what experts have decided: on pairs of texts, and on groups and score editions."""
TOPICS = (*DECISIONS, "exports")
PAGE = {"decisions": 1000, "editing": 1000, "exports": 10}
"""Events in one answer: a decision is a line, an export up to megabytes."""
DEFINITION = {
    "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-2"},
    "mappings": {
        "dynamic": "strict",
        "_meta": {"gabari": "logs"},
        "properties": {"topic": {"type": "keyword"}, "id": {"type": "keyword"}, "body": schema.BODY},
    },
}


class Logs:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.index = f"{client.address.index}.decisions"

    def identity(self) -> str | None:
        found = self.client.ask("GET", self.index, ignore_unavailable="true")
        if not found:
            return None
        about = next(iter(found.values()))
        if about["mappings"].get("_meta") != {"gabari": "logs"}:
            raise errors.not_ours(self.client.address, self.index)
        return str(about["settings"]["index"]["uuid"])

    def version(self, topic: str) -> str:
        """A log only grows, so its length tells its state."""
        identity = self.identity()
        length = identity and self.client.count(self.index, {"term": {"topic": topic}})
        return f"{identity}{length}" if length else "none"

    def read(self, topic: str) -> dict[str, bytes]:
        search = {"query": {"term": {"topic": topic}}, "sort": ["id"], "docvalue_fields": ["body"]}
        try:
            hits = self.client.hits(self.index, search, sys.maxsize, PAGE[topic])
            return {hit["sort"][0]: schema.body(hit) for hit in hits}
        except Gone:
            return {}

    def create(self) -> None:
        if not self.identity():
            self.client.create(self.index, DEFINITION)

    def append(self, topic: str, events: dict[str, bytes]) -> None:
        self.create()
        self.client.add(
            self.index, {id: {"topic": topic, "id": id, "body": body} for id, body in events.items()}
        )


def pull(url: str, folder: Path) -> int:
    """Merge the team's logs into a workspace, as a backup. Returns how many decisions were new to it."""
    logs = Logs(Client(parse(url)))
    if not logs.identity():
        raise errors.nothing_pushed(logs.client.address)
    shared = {topic: logs.read(topic) for topic in TOPICS}
    with closing(Database(folder, create=True)) as record, record.transaction():
        new = sum(len(shared[topic].keys() - record.log(topic).keys()) for topic in DECISIONS)
        for topic, events in shared.items():
            record.append(topic, events)
    return new
