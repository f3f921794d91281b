"""All pairs, groups and chains, on texts that several scribes have copied."""

from random import Random

import pytest
from scribes import chapter, compose, copy, fragment, patch, save, written

from gabari import Evidence, Filter, Fragment, InputError, UnknownName, Workspace
from indexer.core.parameters import TUNED
from indexer.text.documents import Guess
from searcher.groups import all_pairs

random = Random(7)
OMENS, RITUAL, EPIC, HYMN = (compose(random, 40) for _ in range(4))
COPIES = {
    "K.1": OMENS[:30],
    "K.2": copy(random, OMENS[20:]),
    "K.3": copy(random, patch(OMENS, 2, 10, 2, 9)),
    "BM.4": copy(random, OMENS[32:]),
    "Sm.1": RITUAL[:12],
    "Sm.2": copy(random, RITUAL[2:10]),
    "Rm.1": copy(random, EPIC[12:30]),
    "Rm.2": copy(random, EPIC[23:]),
}
FILLING = [fragment(f"X.{n}", compose(random, random.randint(3, 14))) for n in range(400)]
FRAGMENTS = [*(fragment(id, text) for id, text in COPIES.items()), *FILLING]
CHAPTERS = [chapter("Epic", EPIC[:20])]
GROUPS = {
    "group:K.1": {"K.1", "K.2", "K.3", "BM.4"},
    "group:Sm.1": {"Sm.1", "Sm.2"},
    "group:Rm.1": {"Rm.1", "Rm.2"},
}


def sorted_into(workspace, **options):
    return {group.id: {member.fragment for member in group.members} for group in workspace.groups(**options)}


def scores(workspace, **options):
    return {(row.query, row.match): row.score for queue in workspace.similar_all(**options) for row in queue}


def put(workspace, texts, **more):
    workspace.put(Fragment(id=id, signs=written(text), **more) for id, text in texts.items())


@pytest.fixture
def workspace(gabari):
    with Workspace(gabari.workspace) as workspace:
        files = save(gabari.folder / "c.jsonl", CHAPTERS), save(gabari.folder / "f.jsonl", FRAGMENTS)
        workspace.add(chapters=files[0], fragments=files[1])
        yield workspace


def test_a_pair_has_one_score_everywhere(searching):
    workspace = searching(CHAPTERS, FRAGMENTS)
    every = scores(workspace, min_bits=20)
    assert {tuple(sorted(pair)) for pair in every} == {
        *(("K.1", "K.2"), ("K.1", "K.3"), ("BM.4", "K.2")),
        *(("Sm.1", "Sm.2"), ("Rm.1", "Rm.2")),
    }
    for (query, match), bits in every.items():
        assert every[match, query] == bits
        for score in (Evidence(), Evidence(exhaustive=True)):
            assert {row.match: row.score for row in workspace.similar(query, score=score)}[match] == bits
        shown = workspace.align(query, match)
        assert (shown.fragment.id, shown.hit.score) == (query, bits)
        assert sum(line.bits for line in shown.lines) == pytest.approx(bits, abs=0.01)
    assert {(row.match, row.query): row.score for row in workspace.links("K.3")}.items() < every.items()
    (row,) = (row for row in workspace.similar("K.2") if row.match == "K.1")
    assert (row.query_lines, row.match_lines) == ("1–10", "21–30")


def test_groups_are_the_texts_with_their_lines_counted(workspace):
    assert sorted_into(workspace) == GROUPS
    omens, *_ = groups = workspace.groups()
    assert (omens.id, omens.size, omens.lines, omens.shared_lines) == ("group:K.1", 4, 40, 26)
    assert omens.collections == ("K", "BM") and omens.opening.startswith(OMENS[0][0])
    assert {group.id: group.chapter for group in groups if group.chapter} == {"group:Rm.1": "Epic"}
    assert list(sorted_into(workspace, only=Filter(prefixes=["BM"]))) == ["group:K.1"]
    assert list(sorted_into(workspace, only=Filter(chapter_prefixes=["Epic"]))) == ["group:Rm.1"]
    assert workspace.groups("k 3") == workspace.groups("group:BM.4") == [omens]
    assert workspace.groups("X.1") == []
    with pytest.raises(UnknownName, match=r"X\.1 is in no group"):
        workspace.sweep("group:X.1")


def test_a_tablet_with_two_texts_is_in_both_groups_and_does_not_chain_them(workspace):
    scribe = Random(1)
    put(workspace, {f"VAT.{n}": copy(scribe, HYMN[n : 12 + n]) for n in range(3)})
    put(workspace, {"Sm.3": copy(scribe, RITUAL[:11]), "W.1": copy(scribe, RITUAL[:12] + HYMN[:14])})
    groups = workspace.groups("W.1")
    assert sorted(sorted(member.fragment[:2] for member in group.members) for group in groups) == [
        ["Sm", "Sm", "Sm", "W."],
        ["VA", "VA", "VA", "W."],
    ]
    assert {m.lines for group in groups for m in group.members if m.fragment == "W.1"} == {"1–12", "13–26"}
    witnesses = {m.siglum: m for m in workspace.chapter("group:VAT.0").manuscripts}
    assert witnesses["W.1"].labels == tuple(map(str, range(13, 27)))


def test_a_formula_that_many_texts_share_makes_no_group(workspace):
    scribe = Random(2)
    formula = compose(scribe, 2)
    put(workspace, {f"U.{n}": compose(scribe, 5) + formula + compose(scribe, 5) for n in range(25)})
    assert sorted_into(workspace) == GROUPS


def test_receipts_of_one_archive_are_no_group(workspace):
    scribe = Random(8)
    wording, date = compose(scribe, 5), [["ABZ52", "ABZ7", "ABZ9"], ["ABZ61", "ABZ11", "ABZ12"]]
    put(workspace, {f"U.{n}": compose(scribe, 1) + wording + date for n in range(3)})
    assert workspace.similar("U.0")[0].confidence == "strong"
    assert sorted_into(workspace) == GROUPS


def test_a_shared_catchline_is_no_duplicate(workspace):
    line = compose(Random(3), 1, 12)
    put(workspace, {"T.1": HYMN[:15] + line, "T.2": line + HYMN[20:], "T.3": [*line, HYMN[20]]})
    assert {row.match: row.flags for row in workspace.similar("T.2") if row.confidence == "strong"} == {
        "T.1": ("shared entry",),
        "T.3": (),
    }


def test_groups_respect_decisions(workspace):
    workspace.review("Sm.1", "Sm.2", "reject", reviewer="a")
    workspace.review("Rm.1", "Rm.2", "join", reviewer="a")
    workspace.review("X.7", "K.3", "accept", reviewer="a")
    assert sorted_into(workspace) == {"group:K.1": GROUPS["group:K.1"] | {"X.7"}}
    assert ("Sm.1", "Sm.2") not in scores(workspace)
    assert ("Sm.1", "Sm.2") in scores(workspace, include_hidden=True)
    workspace.undo("Sm.1", "Sm.2", reviewer="a")
    workspace.review("group:K.1", "BM.4", "reject", reviewer="a")
    workspace.review("group:Sm.1", "X.8", "accept", reviewer="a")
    assert sorted_into(workspace) == {
        "group:K.1": {"K.1", "K.2", "K.3", "X.7"},
        "group:Sm.1": {"Sm.1", "Sm.2", "X.8"},
    }


def test_two_records_of_one_tablet_and_known_joins_are_no_group(workspace):
    broken = [["X", *line[n % 3 :], "X"] for n, line in enumerate(HYMN[:12])]
    put(workspace, {"T.1": broken, "T.2": broken, "T.3": HYMN[20:]})
    put(workspace, {"T.4": copy(Random(5), HYMN[25:])}, joins=("T.3",))
    assert sorted_into(workspace) == GROUPS
    assert workspace.similar("T.1")[0].flags == ("same tablet?",)
    assert {queue.query: queue[0].flags for queue in workspace.similar_all() if queue}["T.2"] == (
        "same tablet?",
    )
    assert workspace.similar("T.3").hidden == {"joined": 1}


def test_machine_readings_take_part_and_are_marked(workspace):
    put(workspace, {"Photo.1": copy(Random(6), RITUAL[:16], 0.2)}, machine_read=True)
    (group,) = workspace.groups("Photo.1")
    assert {m.fragment: m.flags for m in group.members} == {
        "Sm.1": (),
        "Sm.2": (),
        "Photo.1": ("machine-read",),
    }
    assert group.id == "group:Sm.1"
    assert (group.lines, group.shared_lines) == (12, 8)
    put(workspace, {"chip": patch(RITUAL, 0, 1)})
    workspace.review(group.id, "chip", "accept")
    assert [(one.size, one.shared_lines) for one in workspace.groups("Photo.1")] == [(4, 9)]


def photo(id, text, random):
    """A reading with two guesses for each sign, both of which may be wrong."""
    first, second = written(copy(random, text, 0.2)), written(copy(random, text, 0.9))
    signs = zip(first.split(), second.split(), strict=True)
    lattice = tuple((Guess(one, 0.6), Guess(other, 0.2)) for one, other in signs)
    return Fragment(id=id, signs=first, lattice=lattice, machine_read=True)


def test_two_readings_make_a_pair_with_one_score_and_a_group(workspace):
    random = Random(8)
    workspace.put([photo("Photo.1", HYMN[:14], random), photo("Photo.2", HYMN[4:12], random)])
    (row,) = [hit for hit in workspace.similar("Photo.2") if hit.confidence == "strong"]
    assert row.match == "Photo.1" and scores(workspace)["Photo.1", "Photo.2"] == row.score
    (group,) = workspace.groups("Photo.2")
    assert (group.id, group.size, group.lines, group.shared_lines) == ("group:Photo.1", 2, 14, 0)


def test_no_number_of_readings_crowds_out_a_transliterations_duplicate(workspace):
    random, before = Random(9), scores(workspace)
    put(workspace, {"T.1": HYMN[:8], "T.2": HYMN[7:15]})
    parts = {"A": HYMN[:7], "B": HYMN[8:15]}
    count = TUNED.partners.each + 10
    readings = {f"{name}.{n}": copy(random, text, 0.03) for name, text in parts.items() for n in range(count)}
    put(workspace, readings, machine_read=True)
    after = scores(workspace)
    assert before.keys() | {("T.1", "T.2")} <= after.keys()
    assert all((f"A.{n}", "T.1") in after for n in range(count))


def test_a_group_is_a_chapter_and_can_be_kept(workspace, gabari):
    chip = Fragment(id="chip", signs=written(patch(OMENS, 28, 34, 3, 7)))
    assert workspace.align(chip, "group:K.1").hit.confidence == "strong"
    assert workspace.sweep("group:K.2").hidden == {"known": 4}
    assert {line.siglum for line in workspace.align("K.3", "group:K.1").lines} == {"K.1"}
    for _ in range(2):
        assert "4 manuscripts" in gabari("groups", "K.3", "--keep", "Sheep omens").stderr
    assert workspace.identify(chip)[0].chapter == "Sheep omens"
    assert workspace.groups("K.1")[0].chapter == "Sheep omens"
    assert "group:K.1" not in sorted_into(workspace)
    with pytest.raises(InputError, match="another chapter"):
        workspace.keep_group("Sm.1", "Epic")


def test_a_chain_is_listed_below_the_queue(workspace, gabari):
    assert [hit.fragment for hit in workspace.sweep("Epic")] == ["Rm.1"]
    assert [(row.query, row.match, row.match_lines) for row in workspace.chains("Epic")] == [
        ("Rm.1", "Rm.2", "1–7")
    ]
    below = gabari("sweep", "Epic").stdout.partition("may continue the text")[2]
    assert below.split()[-5:-1] == ["Rm.2", "1–7", "Rm.1", "12–18"]
    (row,) = gabari.rows("sweep", "--all", "--chains")
    assert (row["chapter"], row["query"], row["match"]) == ("Epic", "Rm.1", "Rm.2")


def test_the_commands(workspace, gabari):
    rows = gabari.rows("groups")
    assert {(row["group"], row["fragment"]) for row in rows} == {
        (g, id) for g, ids in GROUPS.items() for id in ids
    }
    assert "3 groups of 8 fragments" in gabari("groups").stderr
    assert "BM.4" in gabari("groups", "K.1").stdout
    rows = gabari.rows("similar", "--all", "--top", "1")
    assert {row["query"]: row["match"] for row in rows}["K.3"] == "K.1" and {row["rank"] for row in rows} == {
        1
    }
    assert "only by evidence" in gabari("similar", "--all", "--score", "overlap", code=1).stderr


def test_an_empty_corpus_has_no_groups(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.add(chapters=save(tmp_path / "c.jsonl", CHAPTERS))
    assert workspace.groups() == workspace.similar_all() == []
    put(workspace, {"K.1": [["X"]]})
    assert workspace.groups() == workspace.similar_all() == workspace.similar("K.1") == []


def test_pairs_and_groups_travel_with_the_push(workspace, cluster, tmp_path, monkeypatch):
    workspace.similar_all()
    put(workspace, {"A.1": copy(Random(4), RITUAL)})
    Workspace(workspace.folder, cluster).index()
    monkeypatch.setattr(all_pairs, "scored", None)
    colleague = Workspace(tmp_path / "colleague", cluster)
    assert colleague.groups() == workspace.groups()
    assert colleague.similar_all() == workspace.similar_all()
    colleague.review("Rm.1", "Rm.2", "reject", reviewer="a")
    assert "group:Rm.1" not in sorted_into(colleague)
