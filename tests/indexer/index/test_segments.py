"""A small change costs little, and no result shows that the index is in two segments."""

import json
from random import Random

import numpy as np
import pytest
from scribes import SIGNS, chapter, compose, copy, patch, save, written

from gabari import Filter, Fragment, Workspace
from indexer.arrays import lattice
from indexer.backends import embedded
from indexer.backends.opensearch import ClusterError, client, push
from indexer.backends.opensearch.address import parse
from indexer.formats import document_list, json_line
from indexer.text.documents import Guess


def reading(random, id, text):
    signs = [sign for line in text for sign in line]
    guesses = tuple((Guess(sign, 0.3), Guess(random.choice(SIGNS), 0.2)) for sign in signs)
    return Fragment(id=id, signs=written(text), lattice=guesses, machine_read=True)


def change(random, workspace, library):
    """Add, replace or remove a few fragments. Many are copies of one passage, which moves the background."""
    ids = workspace.ids("fragment")
    for _ in range(3):
        text = copy(random, patch(library.texts["C1"], 12, random.randint(14, 18)), random.choice([0, 0.2]))
        id = random.choice(["A.1", "Z.1", "K.1", "K.01", f"BM.{random.randint(1, 320)}"])
        more = {"collection": random.choice(["Nineveh", "Sippar"]), "joins": (random.choice(ids),)}
        human = Fragment(id=id, signs=written(text), thickness=random.random(), **more)
        workspace.put([random.choice([human, human, reading(random, id, text)])])
    workspace.remove(random.choice([id, random.choice(ids)]))


def afresh(workspace, folder):
    fresh = Workspace(folder)
    fresh.put([workspace.document(id) for kind in ("chapter", "fragment") for id in workspace.ids(kind)])
    return fresh


def results(workspace):
    with workspace._storage.reading() as corpus:
        index = corpus.backend.index
        catalogue, every = index.catalogue(), np.arange(len(index.fragment_ids()), dtype=np.int32)
        arrays = [array.tobytes() for array in (*index.texts(every[::-1]), catalogue.size)]
        held = [*arrays, catalogue.collection.values(), index.known_joins(), index.fragment_ids()]
    return [
        held,
        workspace.status(),
        workspace.sweep_many(["C1", "C2"], top=400),
        workspace.sweep("C1", top=400, only=Filter(collection="sippar")),
        [(hit.fragment, round(hit.score, 4)) for hit in workspace.sweep("C1", score="overlap", top=12)],
        workspace.similar("K.2", top=10),
        workspace.identify("K.3", top=4),
    ]


def main_files(workspace):
    return {path.name: path.stat().st_mtime_ns for path in (workspace.folder / "derived").glob("fragments.*")}


@pytest.mark.parametrize("seed", range(3))
def test_results_after_small_changes_are_those_of_a_fresh_build(
    stocked, library, tmp_path, seed, monkeypatch
):
    random, workspace = Random(seed), Workspace(stocked.workspace)
    before, version = main_files(workspace), workspace._storage.embedded.index.background_version()
    for step in range(4):
        change(random, workspace, library)
        found = results(workspace)
        with monkeypatch.context() as in_parts:
            in_parts.setattr(lattice, "CHOICES_AT_ONCE", 1000)
            assert found == results(afresh(workspace, tmp_path / f"fresh-{step}"))
    assert (
        main_files(workspace) == before and workspace._storage.embedded.index.background_version() == version
    )
    assert len(list((workspace.folder / "derived").glob("changes.*"))) == 1


def test_machine_readings_leave_the_stored_weights_in_use(stocked, library, tmp_path):
    workspace, random = Workspace(stocked.workspace), Random(1)
    workspace.put([reading(random, "A.1", patch(library.texts["C1"], 3, 9))])
    assert results(workspace) == results(afresh(workspace, tmp_path / "fresh"))
    index = workspace._storage.embedded.index
    weighted, texts = index.weighted(np.array([1, 5], np.int32))
    assert weighted is index.main().segment.weighted and texts.tolist() == [0, 4]


def test_a_batch_packs_its_readings_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(document_list, "PACKED_FROM", 1)
    random, workspace = Random(1), Workspace(tmp_path / "workspace")
    readings = [reading(random, f"A.{n}", compose(random, 2)) for n in range(3)]
    (tmp_path / "readings.jsonl").write_text("".join(map(json_line, readings)))
    batch = workspace.add(fragments=tmp_path / "readings.jsonl")
    assert [isinstance(item, Fragment) for item in batch.documents.data] == [True, False, False]
    assert list(batch.documents) == list(map(workspace.fragment, workspace.ids("fragment"))) == readings


def test_ties_between_the_segments_are_ordered_by_id(stocked):
    workspace = Workspace(stocked.workspace)
    workspace.put([Fragment(id=id, signs=workspace.fragment("K.1").signs) for id in ("K.10", "A.1", "K.01")])
    for score in ("evidence", "overlap"):
        assert [hit.fragment for hit in workspace.sweep("C1", score=score, top=3)] == ["A.1", "K.01", "K.1"]


def test_many_changes_are_merged(stocked, monkeypatch):
    monkeypatch.setattr(embedded, "MOST_CHANGES", 2)
    workspace = Workspace(stocked.workspace)
    index, version = workspace._storage.embedded.index, workspace._storage.embedded.index.background_version()
    workspace.put([Fragment(id="A.1", signs="ABZ1 ABZ2")])
    workspace.remove("K.1")
    assert (index.background_version(), index.changed_ids()) == (version, {"A.1", "K.1"})
    workspace.remove("K.2")
    assert index.background_version() != version and index.changed_ids() == set()
    assert not any(version in path.name for path in (workspace.folder / "derived").iterdir())


def test_an_earlier_record_does_not_use_a_later_main_segment(stocked, library):
    record = stocked.workspace / "workspace.sqlite"
    earlier = record.read_bytes()
    with Workspace(stocked.workspace) as workspace:
        before = results(workspace)
        workspace.remove(*(f"BM.{n}" for n in range(1, 100)))
    record.write_bytes(earlier)
    assert results(Workspace(stocked.workspace)) == before


@pytest.mark.parametrize("seed", range(2))
def test_holding_misses_no_written_run(searching, seed, monkeypatch):
    monkeypatch.setattr(lattice, "CHOICES_AT_ONCE", [100, 10_000][seed])
    random, signs = Random(seed), ["A", "B", "C", "D", "X", "A/B", "B/C/D", "IDIM", "ABZ69"]

    def made(id):
        text = [random.choices(signs, k=random.randint(1, 5)) for _ in range(2)]
        states = "\n".join("".join(random.choice(["p", "r", ".p"]) for _ in line) for line in text)
        guesses = [[{"sign": "E", "p": 0.9}] for line in text for _ in line]
        more = random.choice([{}, {"states": states}, {"lattice": guesses, "machine_read": True}])
        return {"id": id, "signs": written(text)} | more

    def has(signs, run):
        lines = [
            [token.split("/") for token in line.split()]
            for line in signs.replace("IDIM", "ABZ69").split("\n")
        ]
        windows = (line[n : n + len(run)] for line in lines for n in range(len(line) - len(run) + 1))
        return any(all(sign in token for sign, token in zip(run, window, strict=True)) for window in windows)

    workspace = searching([], [made(f"K.{n}") for n in range(80)])
    owner = Workspace(workspace.folder.parent / "workspace", workspace.opensearch)
    owner.add(fragments=save(owner.folder / "more.jsonl", [made(id) for id in ("K.7", "A.1", "Z.1")]))
    owner.remove("K.9")
    if owner.opensearch:
        owner.index()
    with workspace._storage.reading() as corpus:
        index = corpus.backend.index
        texts = [fragment.signs for fragment in corpus.backend.documents.fragments(index.fragment_ids())]
        among = np.arange(len(texts)) != 3
        for _ in range(30):
            runs = [tuple(random.choices([*"ABCD", "ABZ69"], k=random.randint(1, 3))) for _ in range(3)]
            clauses = random.choice([[runs[:1]], [runs], [runs[:1], runs[1:]]])
            met = [all(any(has(text, run) for run in clause) for clause in clauses) for text in texts]
            assert index.holding(clauses, among).tolist() == np.flatnonzero(met & among).tolist()


def sent(relay):
    """The ids or kinds of the documents that were pushed since the last look."""
    lines = [line for r in relay.requests if "_bulk" in r.path for line in r.body.splitlines()[1::2]]
    relay.requests.clear()
    return {document.get("id", document["kind"]) for document in map(json.loads, lines)}


def stored(url, id):
    address = parse(url)
    return client.Client(address).count(f"{address.index}.corpus.*", {"term": {"id": id}})


def test_a_small_change_sends_only_itself(owner, relay, library, tmp_path):
    theirs = Workspace(tmp_path / "colleague", relay.url)
    results(theirs)
    owner.put([Fragment(id="A.1", signs=owner.fragment("K.1").signs)])
    owner.remove("K.4")
    push(owner._storage.embedded, relay.url)
    assert sent(relay) == {"A.1", "changes"} and stored(relay.url, "K.4") == 0
    assert results(theirs) == results(owner)
    assert not any(b'"background"' in request.body for request in relay.requests)
    push(owner._storage.embedded, relay.url)
    assert sent(relay) == set()
    for seed in range(2):
        change(Random(seed), owner, library)
        push(owner._storage.embedded, relay.url)
        assert len(sent(relay)) < 10 and results(theirs) == results(owner)
    owner.add(chapters=save(tmp_path / "c.jsonl", [chapter("C5", compose(Random(5), 9))]))
    push(owner._storage.embedded, relay.url)
    assert len(sent(relay)) > 300 and results(theirs) == results(owner)
    assert stored(relay.url, "K.2") == 1


def test_readers_never_see_half_of_a_small_change(owner, relay, cluster, tmp_path):
    def top(workspace):
        return [hit.fragment for hit in workspace.sweep("C1", top=2)]

    theirs, before, seen = Workspace(tmp_path / "colleague", cluster), top(owner), []
    with owner._storage.writing() as record:
        record.put([Fragment(id="A.1", signs=owner.fragment("K.1").signs)])
        record.delete("fragment", ["K.1"])
    relay.meddle = lambda request: seen.append(top(theirs))
    push(owner._storage.embedded, relay.url)
    assert seen == sorted(seen, reverse=True) and {*map(tuple, seen)} == {(*before,), (*top(owner),)}


def test_a_push_mends_an_index_that_has_lost_documents(owner, cluster, tmp_path):
    server, theirs = client.Client(parse(cluster)), Workspace(tmp_path / "colleague", cluster)
    alias = f"{server.address.index}.corpus"
    server.ask("PUT", f"{alias}/_settings", {"blocks.write": False})
    server.ask("POST", f"{alias}/_delete_by_query", {"query": {"term": {"id": "K.1"}}}, refresh="true")
    with pytest.raises(ClusterError, match="lost documents"):
        theirs.fragment("K.1")
    push(owner._storage.embedded, cluster)
    assert theirs.fragment("K.1") == owner.fragment("K.1")
