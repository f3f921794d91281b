"""What users replace or remove is named, kept, and can be brought back."""

from pathlib import Path
from random import Random

import pytest
from scribes import save

from gabari import Fragment, InputError, UnknownName, Workspace
from indexer.core.hints import worded
from indexer.core.shell import quoted

DEMO = Path(__file__).parents[3] / "demo"


def text(id, n, **more):
    return Fragment(id=id, signs=f"ABZ{n} ABZ1", **more)


@pytest.fixture
def ws(gabari):
    return Workspace(gabari.workspace)


def test_a_file_of_the_same_name_changes_a_tablet_and_says_so(ws, gabari):
    ws.add(signs=DEMO / "signs.json")
    for folder, line in (("a", "1. a-na"), ("b", "1. i-na")):
        (gabari.folder / folder).mkdir()
        (gabari.folder / folder / "tablet1.atf").write_text(line)
    ws.add(
        fragments=[
            gabari.folder / "a",
            same := save(gabari.folder / "s.jsonl", [{"id": "S", "signs": "ABZ1"}]),
        ]
    )
    first = ws.fragment("tablet1")
    said = gabari("add", "--fragments", "b", same, DEMO / "fragments").stderr
    assert "Added 12 fragments; changed 1 fragment; 1 unchanged." in said and "Changed: tablet1\n" in said
    (row,) = gabari.rows("history")
    assert (row["id"], row["version"], row["fate"], row["begins"]) == ("tablet1", 1, "replaced", "a-na")
    gabari("restore", "tablet1")
    assert ws.fragment("tablet1") == first
    assert [old.document.readings for old in ws.history("tablet1")] == ["a- na", "i- na"]


def test_any_run_of_changes_keeps_every_text_and_the_journal_names_them(ws):
    random, now, had, touched = Random(3), {}, {}, []
    ws.put([text("Z.1", 1)])
    for step in range(2, 30):
        id, before = random.choice(["K.1", "K.2", "K.3"]), ws._storage.record.version("fragment")
        old, choice = now.get(id), random.random()
        if old and choice < 0.3:
            ws.remove(now.pop(id).id)
        elif had.get(id) and choice < 0.6:
            number = random.randrange(len(had[id]))
            now[id] = had[id][number]
            assert ws.restore(id, number + 1).document == now[id]
        else:
            now[id] = text(id, step)
            ws.put([now[id]])
        if old != now.get(id):
            touched.append((before, id))
            had.setdefault(id, []).extend([old] if old else [])
        assert {id: ws.fragment(id) for id in ws.ids("fragment")[:-1]} == now
    assert {id: [old.document for old in ws.history(id)] for id in had} == had
    for n, (version, _) in enumerate(touched):
        assert ws._storage.record.changed_since("fragment", version) == {id for _, id in touched[n:]}
    assert ws._storage.record.changed_since("fragment", "another workspace's") is None


def test_going_back_to_ebls_text_lets_it_be_updated_again(ws):
    with ws._storage.writing() as record:
        record.put([text("K.1", 1)], source="ebl")
    assert ws.add(fragments=save(ws.folder / "f.jsonl", [{"id": "K.1", "signs": "ABZ2"}])).stored.changed
    assert ws.restore("K.1").source == "ebl" and ws.fragment("K.1") == text("K.1", 1)
    with ws._storage.writing() as record:
        record.put([text("K.1", 3)], source="ebl")
    assert ws.fragment("K.1") == text("K.1", 3)
    assert [old.document.signs for old in ws.history()] == ["ABZ1 ABZ1", "ABZ2"]


def test_a_removed_tablet_comes_back_with_its_photos_reading(ws):
    layers = [text("K.1", 1), text("K.1", 2, machine_read=True)]
    ws.put(layers)
    ws.remove("K.1")
    assert [old.document for old in ws.history()] == layers[:1]
    ws.restore("k 1")
    assert [ws.fragment("K.1"), *ws._storage.record.fragments(machine_read=True)] == layers
    with pytest.raises(InputError, match="no version 2"):
        ws.restore("K.1", 2)


def test_a_second_remove_takes_no_other_spelling(ws, gabari):
    ws.put([text("K.12", 1), text("K.012", 2), text("BM.7", 3)])
    ws.remove("K.12")
    for name in ("K.12", "k 12"):
        with pytest.raises(UnknownName, match=r"removed already|could be 2"):
            ws.remove(name)
    assert '"bm 7" is taken for BM.7' in gabari("remove", "bm 7", "--quiet").stderr
    assert ws.ids("fragment") == ["K.012"]


def test_put_refuses_a_fragment_without_text(ws):
    ws.put([text("K.1", 1)])
    with pytest.raises(InputError, match=r"K\.2 has no text"):
        ws.put([text("K.3", 1), Fragment(id="K.2", signs=" \n")])
    assert ws.ids("fragment") == ["K.1"]


def test_a_linked_tablet_is_one_more_witness(ws, tmp_path):
    ws.add(signs=DEMO / "signs.json", chapters=DEMO / "chapters")
    before = ws.chapter("river")
    for line in ("a-na", "i-na"):
        atf = f"&X1 = New\n#link: def A = {before.id} = River\n1. {line}\n>> A 3\n"
        (tmp_path / "new.atf").write_text(atf)
        ws.add(chapters=tmp_path / "new.atf")
        *others, new = ws.chapter("river").manuscripts
        assert (tuple(others), new.readings) == (before.manuscripts, line.replace("-", "- "))
    assert ws.restore(before.id, 1).document == before == ws.chapter("river")


@pytest.mark.parametrize("order", [("chapters", "fragments"), ("fragments", "chapters")])
def test_a_score_that_is_stored_both_ways_gets_a_warning(ws, order):
    first, second = (
        ws.add(signs=DEMO / "signs.json", **{kind: DEMO / "chapters/river.atf"}) for kind in order
    )
    assert first.problems == []
    assert f"gabari remove {quoted('Demo/1/River A')} " in worded(second.problems[0].hint, "terminal")
