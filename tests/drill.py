"""`make drill`: three native nodes behind deploy/'s proxy, of which one is killed."""

import time
from random import Random

import pytest
from relay import proxy
from scribes import compose, fragment, save

from deploy import node
from gabari import Workspace
from indexer.backends.opensearch import ClusterError
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client
from indexer.backends.opensearch.errors import MAX_CLAUSES


def test_three_nodes(stocked, tmp_path):
    def queues():
        scores = ("evidence", "overlap")
        return [stocked.rows("sweep", "--all", "--score", score, "-w", "colleague") for score in scores]

    with (
        node.native(3, f"-Xms512m -Xmx512m {node.SHORT_LIVED}") as nodes,
        proxy([n.url for n in nodes]) as (server, ca, password),
    ):
        url = stocked.env["GABARI_OPENSEARCH"] = f"{server.replace('//', f'//gabari:{password}@')}?ca={ca}"
        client = Client(parse(url))
        stocked("index", "--shards", 3)
        stocked("review", "C1", "BM.1", "unsure", "-w", "colleague")
        before = queues()
        assert before[0][0]["fragment"] == "K.1"

        # A push is killed once some of its documents, but not all, have arrived.
        random = Random(2)
        more = [fragment(f"Sm.{n}", compose(random, 12)) for n in range(8000)]
        Workspace(stocked.workspace).add(fragments=save(tmp_path / "more.jsonl", more))
        with stocked.start("index", "--quiet") as pusher:
            while not (written := _written_to_draft(client)):
                assert pusher.poll() is None
                time.sleep(0.05)
            pusher.kill()
        assert written < len(more)
        assert queues() == before

        # The worst one to lose is the cluster manager.
        state = client.ask("GET", "_cluster/state/cluster_manager_node,nodes")
        manager = state["nodes"][state["cluster_manager_node"]]["name"]
        (victim,) = (n for n in nodes if n.url.endswith(manager))
        victim.process.kill()
        assert queues() == before
        assert len(Workspace(tmp_path / "colleague", url)._storage.backend.log.events("decisions")) == 1

        stocked("index")
        assert len(Workspace(tmp_path / "colleague", url).ids("fragment")) == 8304
        assert len(client.ask("GET", "gabari.corpus.*/_alias")) == 1

        client.ask("PUT", "_cluster/settings", {"transient": {MAX_CLAUSES: 100}})
        with pytest.raises(ClusterError, match=MAX_CLAUSES):
            Workspace(tmp_path / "colleague", url).sweep("C1", score="overlap")


def _written_to_draft(client):
    totals = client.ask("GET", "gabari.corpus.*.draft/_stats/indexing")["_all"]["primaries"]
    return totals.get("indexing", {}).get("index_total", 0)
