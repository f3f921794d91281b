"""Decisions on two fragments, and what becomes of a decision when its text changes."""

import openpyxl
import pytest
from msgspec.structs import replace
from queues import EPIC, TEXT, lines, patch, signs, strong, workspace

from gabari import Fragment, InputError, UnknownName, Workspace
from searcher.review.flags import pair_flags

LETTER = lines("letter", 12)


@pytest.fixture
def ws(gabari):
    return workspace(gabari.workspace)


def flags(ws, one="K.1", other="K.4"):
    with ws._storage.reading() as corpus:
        found = pair_flags(corpus.backend)
    assert found.get(one, {}).get(other) == found.get(other, {}).get(one)
    return found.get(one, {}).get(other, ())


def corrected(fragment):
    return replace(fragment, signs=fragment.signs.replace(fragment.signs.split()[4], "ABZ999", 1))


def test_a_pair_is_decided_disputed_and_undone_in_either_order(ws):
    ws.review("K.4", "k 1", "accept", reviewer="Ann")
    assert flags(ws) == ("accepted",)
    ws.review("K.1", "K.4", "join", reviewer="Bo")
    assert flags(ws) == ("disputed",)
    assert ws.undo("k 1", "k 4", reviewer="Ann").action == "accept"
    assert flags(ws) == ("joined",) and [d.reviewer for d in ws.standing("K.4", "K.1")] == ["Bo"]
    ws.review("K.4", "K.1", "withdraw", reviewer="Bo")
    assert flags(ws) == () and ws.finds(everything=True) == []
    with pytest.raises(InputError, match="named twice"):
        ws.review("K.1", "k 1", "join")
    with pytest.raises(UnknownName, match="Name it first"):
        ws.review("K.1", "gilgames", "accept")


@pytest.mark.parametrize("changed", ["K.1", "K.4"])
def test_a_pairs_decision_follows_both_texts(ws, changed):
    ws.review("K.1", "K.4", "reject")
    ws.put([corrected(ws.fragment(changed))])
    assert flags(ws) == ("reopened",)
    ws.review("K.1", "K.4", "accept")
    ws.put([replace(old := ws.fragment(changed), signs=f"{old.signs} ABZ998")])
    assert flags(ws) == ("accepted",)
    ws.put([Fragment(id=changed, signs=signs(LETTER))])
    assert flags(ws) == ("set aside",)


def test_pairs_are_listed_and_reach_another_workspace_by_file(ws, gabari, tmp_path):
    assert "join" in gabari("review", "K.4", "K.1", "join", "--note", "edge to edge").stderr
    ws.review("K.3", "K.1", "reject")
    ws.review(EPIC, "K.4", "parallel")
    listed = [(find.chapter, find.fragment, find.decision) for find in ws.finds()]
    assert listed == [(EPIC, "K.4", "parallel"), ("K.1", "K.4", "join")]
    assert [(find.fragment, find.fragment_lines) for find in ws.finds("K.4")] == [("K.1", "9–12")]
    gabari("review", "--list", "--all", "-o", "d.csv")
    other = workspace(tmp_path / "other")
    assert other.import_decisions(tmp_path / "d.csv").problems == []
    assert other.finds(everything=True) == ws.finds(everything=True)


def test_a_fragments_duplicates_go_to_an_expert_and_come_back(ws, tmp_path):
    ws.put([patch("K.8", TEXT[9:14], 1, 7)])
    before = [row.match for row in ws.similar("K.4", top=None)]
    assert ws.export("K.4", tmp_path / "pairs.xlsx", new=True).hits == len(before) > 1
    book = openpyxl.load_workbook(tmp_path / "pairs.xlsx")
    (choices,) = book["Queue"].data_validations.dataValidation
    assert choices.formula1 == '"accept,parallel,join,reject,unsure"'
    for row in book["Queue"].iter_rows(min_row=2):
        row[2].value = "Join" if row[1].value == "K.1" else None
    book.save(tmp_path / "back.xlsx")
    assert ws.import_decisions(tmp_path / "back.xlsx").problems == [] and flags(ws) == ("joined",)
    assert [row.match for row in ws.similar("K.4", top=None)] == [id for id in before if id != "K.1"]
    ws.put([patch("K.9", TEXT[8:13], 1, 8)])
    done = ws.export("K.4", tmp_path / "pairs.csv", new=True)
    assert (done.hits, done.seen) == (1, len(before) - 1)


def test_a_team_shares_decisions_on_pairs(ws, cluster, tmp_path):
    ws.review("K.1", "K.4", "accept", reviewer="Ann")
    Workspace(ws.folder, cluster).index()
    colleague = Workspace(tmp_path / "colleague", cluster)
    colleague.review("K.4", "K.1", "reject", reviewer="Bo")
    assert Workspace(ws.folder, cluster).pull_decisions() == 1
    assert flags(colleague) == flags(ws) == ("disputed",)


def test_a_piece_replaced_by_another_text_is_set_aside(ws):
    piece = ws.fragment("A.1")
    ws.review(EPIC, "A.1", "accept")
    ws.put([Fragment(id="A.1", signs=signs(LETTER)), patch("Letter.2", LETTER)])
    assert not {"Letter.2", "B.1"} & strong(ws.sweep(EPIC)).keys()
    assert ws.finds()[0].flags == ("set aside",)
    ws.put([piece])
    assert "B.1" in strong(ws.sweep(EPIC)) and ws.finds()[0].flags == ()


def test_a_piece_stays_through_a_correction_or_a_new_edition(ws):
    for id in ("A.1", "D.1"):
        ws.review(EPIC, id, "accept")
    ws.put([patch("A.1", TEXT[22:38], 1, 7)])
    assert "B.1" in strong(ws.sweep(EPIC))
    ws.put([corrected(ws.fragment("D.1"))])
    assert [find.flags for find in ws.finds()] == [(), ()], "D.1 aligns with nothing, and the expert knew"


def test_a_groups_sheet_decides_on_the_group_and_comes_back_once(ws, tmp_path):
    ws.put([Fragment(id="L.1", signs=signs(LETTER)), patch("L.2", LETTER[2:10], 1, 8)])
    ws.export("group:L.2", tmp_path / "group.csv", include_hidden=True, top=2)
    sheet = (tmp_path / "group.csv").read_text().replace("group:L.1,L.2,,", "group:L.1,L.2,yes,")
    (tmp_path / "back.csv").write_text(sheet)
    assert ws.import_decisions(tmp_path / "back.csv").problems == []
    assert [(find.chapter, find.fragment) for find in ws.finds("group:L.2")] == [("group:L.1", "L.2")]
    assert ws.undo("group:L.2", "l 2").action == "accept"
    assert ws.import_decisions(tmp_path / "back.csv").already_known == 1 and ws.finds() == []
