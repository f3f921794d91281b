"""Each fault gives a bounded retry or a clear error, and never part of a result."""

import logging
import threading
import time
import traceback

import pytest
from relay import nginx, proxy
from test_cluster import indices

from deploy.node import free_ports
from gabari import Workspace
from indexer.backends.opensearch import ClusterError, client, push, schema
from indexer.backends.opensearch.address import parse
from indexer.core.errors import InputError

REJECTED = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue is full"}}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    monkeypatch.setattr(client, "BULK_PAUSES", (0, 0, 0))


@pytest.fixture
def sweep(tmp_path):
    return lambda url: Workspace(tmp_path / "colleague", url).sweep("C1")


def test_a_cluster_that_is_down(gabari):
    url = f"http://anna:s3cret@127.0.0.1:{free_ports(1)[0]}"
    done = gabari("sweep", "C1", "--opensearch", url, code=1)
    assert "cannot reach the cluster at http://127.0.0.1:" in done.stderr
    assert "s3cret" not in done.stderr and "anna" not in done.stderr and not done.stdout


@pytest.mark.parametrize(
    "url",
    [
        "anna:s3cret@localhost:9200",
        "https://anna:s3cret/x@localhost",
        "https://anna:12#s3cret@localhost",
        "https://anna:12?index=s3cret@localhost",
        "https://anna:[s3cret@localhost",
        "https://anna:s3cret",
        "https://localhost?password=s3cret",
        "https://localhost?index=s3cret*",
        "https://localhost?timeout=s3cret",
        "http://anna:s3cret@search.example.org",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError) as raised:
        parse(url)
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


def test_credentials_come_from_the_url_before_the_environment(monkeypatch):
    monkeypatch.setenv("GABARI_OPENSEARCH_USER", "bel")
    monkeypatch.setenv("GABARI_OPENSEARCH_PASSWORD", "a/b")
    assert parse("https://localhost").login == ("bel", "a/b")
    address = parse(" HTTPS://anna:p%40ss@[::1]:9200/search/?index=Team ")
    assert address.login == ("anna", "p@ss")
    assert str(address) == "https://[::1]:9200/search?index=team" and "p@ss" not in repr(address)


def test_a_missing_index(cluster, sweep):
    with pytest.raises(ClusterError, match=r"nothing has been pushed\n.*index\(\)"):
        sweep(cluster)


def test_an_index_of_another_format_is_refused_and_can_be_replaced(stocked, cluster, sweep, monkeypatch):
    ours = Workspace(stocked.workspace)
    with monkeypatch.context() as older:
        older.setattr(schema, "FORMAT", "0.0")
        push(ours._storage.embedded, cluster)
    with pytest.raises(ClusterError, match=r"has format 0\.0"):
        sweep(cluster)
    push(ours._storage.embedded, cluster)
    assert sweep(cluster) == ours.sweep("C1") and len(indices(cluster)) == 1


def test_rejected_bulk_items_are_sent_again(stocked, relay, sweep):
    sizes = []

    def reject_half(request):
        if "_bulk" not in request.path:
            return None
        lines = request.body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        taken = sizes[-1] // 2 if len(sizes) < 3 else sizes[-1]
        _, answer = relay.forward(request._replace(body=b"".join(lines[: 2 * taken])))
        return 200, {"errors": True, "items": answer["items"] + [{"index": REJECTED}] * (sizes[-1] - taken)}

    relay.meddle, ours = reject_half, Workspace(stocked.workspace)
    push(ours._storage.embedded, relay.url)
    assert sizes[0] > sizes[1] > sizes[2]
    assert sweep(relay.url) == ours.sweep("C1")


def test_a_cluster_that_stays_busy_keeps_its_old_index(owner, relay, sweep):
    before = indices(relay.url), sweep(relay.url)
    owner.remove("K.1")
    relay.meddle = lambda request: (429, REJECTED) if "_bulk" in request.path else None
    with pytest.raises(ClusterError, match="too busy"):
        push(owner._storage.embedded, relay.url)
    assert (indices(relay.url), sweep(relay.url)) == before


def test_a_killed_push_changes_nothing_and_the_next_clears_it_away(owner, stocked, relay, sweep):
    before, written = sweep(relay.url), threading.Event()
    owner.remove("K.1")
    first = indices(relay.url)

    def kill(request):
        if "_bulk" in request.path:
            answer = relay.forward(request)
            pusher.kill()
            written.set()
            return answer

    relay.meddle = kill
    with stocked.start("index", "--opensearch", relay.url, "--quiet") as pusher:
        assert written.wait(60)
    assert sweep(relay.url) == before and len(left := indices(relay.url)) == 2
    relay.meddle = lambda request: None
    push(owner._storage.embedded, relay.url)
    assert sweep(relay.url) == owner.sweep("C1") != before and len(indices(relay.url)) == 2
    assert set(indices(relay.url)) & set(left) == set(first)


@pytest.mark.parametrize("step", ["_scripts", "_bulk", "_aliases"])
@pytest.mark.parametrize("first_push", [True, False])
def test_of_two_pushes_at_once_one_wins(stocked, cluster, relay, sweep, step, first_push):
    slow, quick = Workspace(stocked.workspace), Workspace(stocked.workspace)
    if not first_push:
        push(quick._storage.embedded, cluster)

    def overtake(request):
        if step in request.path:
            relay.meddle = lambda request: None
            push(quick._storage.embedded, cluster)

    quick.remove("K.2")
    relay.meddle = overtake
    with pytest.raises(ClusterError, match=r"another push .* came first"):
        push(slow._storage.embedded, relay.url)
    assert sweep(cluster) == quick.sweep("C1") and len(indices(cluster)) == 2


@pytest.mark.parametrize("step", ["_aliases", "create"])
def test_a_lost_answer_does_not_spoil_a_push(owner, relay, sweep, step):
    def lose(request):
        if step in request.path or (step == "create" and b"analysis" in request.body):
            relay.meddle = lambda request: None
            relay.forward(request)
            return 502, {}

    owner.remove("K.1")
    relay.meddle = lose
    push(owner._storage.embedded, relay.url)
    assert sweep(relay.url) == owner.sweep("C1") and len(indices(relay.url)) == 2


def test_a_time_out(owner, relay, sweep):
    relay.meddle = lambda request: time.sleep(1.2) or (200, {})
    with pytest.raises(ClusterError, match=r"did not answer within 1 s\n.*timeout="):
        sweep(f"{relay.url}&timeout=1")


@pytest.mark.parametrize(
    "flaw", [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1, "failed": 0}}]
)
def test_a_partial_answer_is_asked_for_again_and_never_shown(owner, relay, sweep, flaw):
    def spoil(request):
        if b"script_score" in request.body and next(spoilt, False):
            return 200, relay.forward(request)[1] | {"hits": {}} | flaw

    relay.meddle, spoilt = spoil, iter([True])
    assert sweep(relay.url) == owner.sweep("C1")
    spoilt = iter([True] * 10)
    with pytest.raises(ClusterError, match="not all shards"):
        sweep(relay.url)


def test_a_shard_that_really_fails(stocked, cluster, sweep):
    push(Workspace(stocked.workspace)._storage.embedded, cluster, shards=3)
    server, (index,) = client.Client(parse(cluster)), indices(cluster)
    server.ask("PUT", f"{index}/_settings", {"blocks.write": False})
    undamped = {"query": {"term": {"id": "K.1"}}, "script": "ctx._source.remove('damping')"}
    server.ask("POST", f"{index}/_update_by_query", undamped, refresh="true")
    with pytest.raises(ClusterError, match="refused a request"):
        sweep(cluster)


def test_something_else_at_the_url(relay, sweep):
    for answer in ([], {"hello": "world"}):
        relay.meddle = lambda request, answer=answer: (200, answer)
        with pytest.raises(ClusterError, match="is not OpenSearch"):
            sweep(relay.url)


@pytest.mark.skipif(not nginx(), reason="the proxy's test was left out: nginx is not installed")
def test_the_proxy_wants_a_password_and_the_client_a_trusted_certificate(stocked, relay, sweep, caplog):
    caplog.set_level(logging.DEBUG, "opensearch")
    caplog.set_level(logging.DEBUG, "urllib3")
    with proxy([relay.url]) as (server, ca, password), proxy([relay.url]) as stranger:
        bare = f"{server}?index={parse(relay.url).index}"

        def url(password, ca):
            return bare.replace("//", f"//gabari:{password}@") + f"&ca={ca}"

        for wrong, message in [
            (f"{bare}&ca={ca}", "asks for a password"),
            (url("s3cret", ca), "refused the user name or password"),
            (url(password, ""), "not trusted"),
            (url(password, stranger.ca), "not trusted"),
            (bare.replace("https", "http"), "http or https"),
        ]:
            with pytest.raises(ClusterError, match=message) as raised:
                sweep(wrong)
            said = "".join(traceback.format_exception(raised.value)) + caplog.text
            assert password not in said and "s3cret" not in said
        assert relay.requests == []
        with pytest.raises(InputError, match="no certificate"):
            sweep(url(password, __file__))

        assert password not in stocked("index", "--opensearch", url(password, ca)).stderr
        stocked.env |= {"GABARI_OPENSEARCH_CA": ca, "GABARI_OPENSEARCH_PASSWORD": password}
        assert stocked.rows("sweep", "C1", "--opensearch", bare, "-w", "empty") == stocked.rows("sweep", "C1")
        stocked("export", "C1", "--opensearch", url(password, ca), "-w", "empty", "--output", "queue.html")
        kept = [file.read_bytes() for file in stocked.folder.rglob("*") if file.is_file()]
        assert b"K.1" in (stocked.folder / "queue.html").read_bytes()
        assert not any(password.encode() in content for content in kept)
        assert not any("Authorization" in request.headers for request in relay.requests)
