"""Pushing, and searching a push. The tests that take `searching` run on the cluster as well."""

import json
import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from random import Random

import msgspec
import numpy as np
import pytest
from scribes import chapter, compose, fragment, save

from gabari import Filter, Overlap, Workspace
from indexer.backends.opensearch import ClusterError, bulk_documents, push, pushing
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.client import Client
from indexer.text.documents import Fragment, Guess, SignBox
from searcher.evidence import prefilter

OVERLAPS = [
    Overlap(),
    Overlap(ngrams=[1], weight="none"),
    Overlap(ngrams=[2, 4], weight="length", normalise="query"),
    Overlap(ngrams=range(1, 6), weight="idf"),
    Overlap(normalise="none"),
]


def indices(url):
    address = parse(url)
    return sorted(Client(address).ask("GET", f"{address.index}.corpus*/_alias"))


def assert_same_scores(ours, theirs):
    def scores(queue):
        return {(hit.chapter, hit.fragment): hit.score for hit in queue}

    assert len(ours) > 0
    assert scores(theirs) == pytest.approx(scores(ours), abs=2e-6, rel=2e-7)


def assert_same_candidates(ours, theirs, keys, weights, count):
    among = np.ones(len(ours.ids("fragment")), bool)
    expected, found = (
        w._storage.backend.index.top_candidates(keys, weights, among, count) for w in (ours, theirs)
    )
    assert len(expected.ordinals) == count
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("shards", [1, 3])
def test_a_colleague_gets_the_embedded_results(stocked, cluster, tmp_path, shards, monkeypatch):
    monkeypatch.setattr(bulk_documents, "FRAGMENTS_AT_ONCE", 101)
    ours, theirs = Workspace(stocked.workspace), Workspace(tmp_path / "empty", cluster)
    push(ours._storage.embedded, cluster, shards=shards)
    for score in OVERLAPS:
        assert_same_scores(*(w.sweep("C1", score=score, top=400) for w in (ours, theirs)))
        assert_same_scores(*(w.identify("K.2", score=score) for w in (ours, theirs)))
    for only in (Filter(), Filter(prefixes=["BM"], min_signs=30), Filter(period="none such")):
        assert theirs.sweep("C2", top=100, only=only) == ours.sweep("C2", top=100, only=only)
    assert theirs.similar("K.1") == ours.similar("K.1")
    assert theirs.align("K.3", "C3") == ours.align("K.3", "C3")
    assert theirs.status() == ours.status()


@pytest.mark.parametrize("seed", range(3))
def test_odd_signs_make_the_same_shingles(tmp_path, cluster, seed):
    random = Random(seed)
    signs = [
        "X",
        "X",
        "x",
        "#",
        "A",
        "a",
        "A/B",
        "A_B",
        "|Š×U₂|",
        '"\\',
        "𒀭",
        "L" * 300,
        "L" * 300 + "M",
        "é" * 999,
    ]

    def text(lines):
        return [random.choices(signs, k=random.randint(1, 6)) for _ in range(lines)]

    ours = Workspace(tmp_path / "ours")
    ours.add(
        chapters=save(tmp_path / "c.jsonl", [chapter(f"C{n}", text(4), text(3)) for n in range(4)]),
        fragments=save(tmp_path / "f.jsonl", [fragment(f"K.{n}", text(3)) for n in range(20)]),
    )
    push(ours._storage.embedded, cluster)
    theirs = Workspace(tmp_path / "theirs", cluster)
    for score in OVERLAPS:
        assert_same_scores(*(w.sweep("C0", score=score, top=50) for w in (ours, theirs)))


def test_a_top_beyond_ten_thousand_keeps_its_ties_in_order(tmp_path, cluster):
    ours = Workspace(tmp_path / "ours")
    many = [fragment(f"K.{n}", [["A", "B", f"S{n % 3}"]]) for n in range(10_050)]
    chapters = [chapter("C1", [["A", "B", "S1"]]), chapter("C2", [["D", "E"]])]
    ours.add(chapters=save(tmp_path / "c.jsonl", chapters), fragments=save(tmp_path / "f.jsonl", many))
    push(ours._storage.embedded, cluster, shards=2)
    theirs = Workspace(tmp_path / "theirs", cluster)
    queue = theirs.sweep("C1", score="overlap", top=10_030)
    assert len(queue) == 10_030
    assert queue == ours.sweep("C1", score="overlap", top=10_030)
    keys = ours._storage.embedded.index.main().segment.terms.prefilter.terms.keys
    assert_same_candidates(ours, theirs, keys, np.arange(len(keys)) + 1.0, 10_030)


def test_the_real_corpus_scores_as_embedded(data, tmp_path, cluster):
    ours, theirs = Workspace(tmp_path / "ours"), Workspace(tmp_path / "theirs", cluster)
    lines = (data / "ebl/fragments.jsonl").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "f.jsonl").write_text("".join(lines[::6]), "utf-8")
    ours.add(chapters=data / "ebl/chapters.jsonl", fragments=tmp_path / "f.jsonl")
    push(ours._storage.embedded, cluster, shards=2)
    by_size = sorted(ours.ids("chapter"), key=lambda id: len(Overlap().spelled(ours.chapter(id))))
    for id in by_size[::-30]:
        assert theirs.sweep(id, top=100) == ours.sweep(id, top=100)
        assert_same_scores(*(w.sweep(id, score="overlap", top=5000) for w in (ours, theirs)))
    with ours._storage.reading() as corpus:
        target = corpus.inputs.target(corpus.chapter(by_size[-1]))
        terms = prefilter.terms(target.collated, target.place, corpus.backend.index.background())
    assert_same_candidates(ours, theirs, *terms, 1500)


def test_only_candidates_travel_and_the_rest_is_cached(owner, relay, tmp_path):
    def kinds_fetched():
        relay.requests.clear()
        Workspace(tmp_path / "empty", relay.url).sweep("C1", only=Filter(prefixes=["K"]))
        searches = [json.loads(r.body) for r in relay.requests if b"docvalue_fields" in r.body]
        filters = [search["query"]["bool"]["filter"] for search in searches if "bool" in search["query"]]
        assert sum(len(f[1]["terms"]["ordinal"]) for f in filters if f[0]["term"]["kind"] == "fragment") <= 4
        return {f[0]["term"]["kind"] for f in filters}

    assert kinds_fetched() >= {"chapter", "catalogue", "background", "fragment"}
    assert kinds_fetched() == {"fragment"}
    owner.add(chapters=save(tmp_path / "c.jsonl", [chapter("C5", compose(Random(5), 9))]))
    push(owner._storage.embedded, relay.url)
    assert kinds_fetched() == {"chapter", "fragment"}


def test_a_new_push_has_new_idf_and_leaves_one_index(owner, cluster, library, tmp_path):
    theirs = Workspace(tmp_path / "empty", cluster)
    before, (old,) = theirs.sweep("C1", score="overlap"), indices(cluster)
    owner.add(chapters=save(tmp_path / "c.jsonl", [chapter("C5", library.texts["C1"][10:15])]))
    push(owner._storage.embedded, cluster)
    assert theirs.sweep("C1", score="overlap") != before
    assert_same_scores(*(w.sweep("C1", score="overlap", top=400) for w in (owner, theirs)))
    (new,) = indices(cluster)
    assert new != old


@pytest.mark.parametrize("whole", [False, True])
def test_a_sweep_in_progress_keeps_its_index(owner, cluster, tmp_path, monkeypatch, whole):
    monkeypatch.setattr(pushing, "QUIET_SECONDS", 1)
    theirs, expected = Workspace(tmp_path / "empty", cluster), owner.sweep("C1", score="overlap")
    owner.remove("K.1")
    pusher = threading.Thread(target=push, args=(owner._storage.embedded, cluster), kwargs={"replace": whole})
    with theirs._storage.reading():
        pusher.start()
        while "K.1" in Workspace(tmp_path / "other", cluster).ids("fragment"):
            theirs.sweep("C1", score="overlap")
        for _ in range(5):
            assert [h.fragment for h in theirs.sweep("C1", score="overlap")] == [h.fragment for h in expected]
    pusher.join()
    assert len(indices(cluster)) == 2


def test_index_says_what_it_shares_and_spares_another_workspace(stocked, cluster, tmp_path):
    said = stocked("index", "--opensearch", cluster, "--dry-run").stdout
    assert "4 chapters" in said and "304 fragments, 304 of them added by you" in said
    assert indices(cluster) == []
    assert "304 fragments" in stocked("index", "--opensearch", cluster).stderr
    stocked.env |= {"GABARI_OPENSEARCH": cluster, "GABARI_WORKSPACE": str(tmp_path / "other")}
    mine = save(tmp_path / "f.jsonl", [fragment("Mine.1", [["ABZ1", "ABZ2"]])])
    assert "only your workspace has the change" in stocked("add", "--fragments", mine, code=1).stderr
    assert "--replace" in stocked("index", code=1).stderr
    assert stocked.rows("sweep", "C1")[0]["fragment"] == "K.1"
    stocked("index", "--replace")
    assert Workspace(tmp_path / "empty", cluster).ids("fragment") == ["Mine.1"]


def test_add_and_remove_keep_the_own_push_up_to_date(stocked, cluster, tmp_path):
    new = save(tmp_path / "f.jsonl", [fragment("New.1", [["ABZ1", "ABZ2"]])])
    stocked("add", "--fragments", new, "--opensearch", cluster)
    assert "New.1" in Workspace(tmp_path / "empty", cluster).ids("fragment")
    stocked("remove", "New.1", "--opensearch", cluster)
    assert "New.1" not in Workspace(tmp_path / "empty", cluster).ids("fragment")


def test_a_photos_path_does_not_travel(stocked, relay, tmp_path):
    guesses = (Guess("ABZ1", 0.7), Guess("ABZ2", 0.2))
    read = Fragment(id="Sm.1", signs="ABZ1 ABZ1", lattice=(guesses, guesses), machine_read=True)
    ours = Workspace(stocked.workspace)
    with ours._storage.writing() as record:
        where = {"photos": ("/home/me/secret.jpg",), "boxes": (SignBox((1, 2, 3, 4), 0, guesses),)}
        record.put([msgspec.structs.replace(read, **where)])
    push(ours._storage.embedded, relay.url)
    assert Workspace(tmp_path / "empty", relay.url).fragment("Sm.1") == read
    assert Workspace(ours.folder, relay.url).fragment("Sm.1").photos == where["photos"]
    sent = [line for r in relay.requests if "_bulk" in r.path for line in r.body.splitlines()]
    assert not any(b"secret" in line + b64decode(json.loads(line).get("body", "")) for line in sent)


def test_decisions_are_shared_outlive_pushes_and_can_be_backed_up(owner, cluster, stocked, tmp_path):
    one, other = (Workspace(tmp_path / name, cluster)._storage.backend.log for name in ("one", "other"))
    assert other.events("decisions") == []
    many = {f"{n:05}": b'{"n": %d}' % n for n in range(1, 1200)}
    one.append("decisions", many)
    one.append("decisions", {"00001": b"too late"})
    one.append("exports", {"x": b"{}"})
    assert other.events("decisions") == list(many.values())
    owner._storage.embedded.log.append("decisions", {"00000": b"{}"})
    owner._storage.embedded.log.append("editing", {"e": b"{}"})
    push(owner._storage.embedded, cluster)
    assert other.events("decisions") == [b"{}", *many.values()] and other.events("editing") == [b"{}"]
    said = stocked("index", "--opensearch", cluster, "--pull-decisions", "-w", tmp_path / "backup").stderr
    assert "1,201 new decisions" in said
    assert Workspace(tmp_path / "backup")._storage.embedded.log.events("decisions") == other.events(
        "decisions"
    )


def test_others_indices_are_never_touched(stocked, cluster):
    client, embedded = Client(parse(cluster)), Workspace(stocked.workspace)._storage.embedded
    alias = f"{client.address.index}.corpus"
    theirs = [f"{alias}.0123456789abcdef", f"{alias}.backup"]
    for name in [*theirs, alias]:
        client.ask("PUT", name)
    with pytest.raises(ClusterError, match="gabari did not make"):
        push(embedded, cluster, replace=True)
    client.ask("DELETE", alias)
    push(embedded, cluster)
    push(embedded, cluster)
    assert len(set(indices(cluster)) - set(theirs)) == 1 and set(theirs) < set(indices(cluster))


def test_each_thread_holds_its_own_push(owner, cluster, tmp_path):
    theirs = Workspace(tmp_path / "empty", cluster)
    with theirs._storage.reading(), ThreadPoolExecutor(1) as other:
        owner.put([Fragment(id="A.1", signs="ABZ1 ABZ2")])
        push(owner._storage.embedded, cluster)
        assert (other.submit(theirs.status).result().fragments, theirs.status().fragments) == (305, 304)
