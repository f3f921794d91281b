"""A real OpenSearch server for the tests, and a corner of it for each."""

import os
import secrets
import sys
from contextlib import ExitStack

import pytest
from relay import Relay

from deploy import node
from gabari import Workspace
from indexer.backends.opensearch import push, pushing
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client


@pytest.fixture(scope="session")
def opensearch(tmp_path_factory):
    """The URL of the server in GABARI_TEST_OPENSEARCH, else of one that is started for the tests."""
    if url := os.environ.get("GABARI_TEST_OPENSEARCH"):
        yield url
        return
    if sys.platform == "win32":
        pytest.skip("on Windows, the cluster's tests need GABARI_TEST_OPENSEARCH")
    import fcntl

    with ExitStack() as running:
        # Each of pytest's workers starts its own, but only one may be installing it.
        with (tmp_path_factory.getbasetemp().parent / "opensearch.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                url = running.enter_context(node.single(f"{node.HEAP} {node.SHORT_LIVED}"))
            except node.Unavailable as error:
                pytest.skip(
                    f"the cluster's tests were left out: GABARI_TEST_OPENSEARCH is unset, and {error}"
                )
        yield url


@pytest.fixture
def cluster(opensearch, monkeypatch):
    """A URL whose indices are this test's alone. Nothing is pushed to it yet."""
    monkeypatch.setattr(pushing, "QUIET_SECONDS", 0)
    name = f"test-{secrets.token_hex(6)}"
    url = f"{opensearch}{'&' if '?' in opensearch else '?'}index={name}"
    yield url
    client = Client(parse(url))
    for index in client.ask("GET", f"{name}*/_alias"):
        client.ask("DELETE", index)


@pytest.fixture
def relay(cluster):
    """The test's cluster at another URL, where requests are noted and can be meddled with."""
    with Relay(cluster) as relay:
        yield relay


@pytest.fixture
def owner(stocked, cluster):
    """The workspace of `stocked`, pushed to `cluster`."""
    workspace = Workspace(stocked.workspace)
    push(workspace._storage.embedded, cluster)
    return workspace
