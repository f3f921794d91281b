"""Decisions on a group go on applying, and are listed as such, whatever becomes of its members."""

import shutil
from random import Random

import pytest
from scribes import compose, copy, written

from gabari import Fragment, Workspace

random = Random(3)
TEXT = compose(random, 70)
CUTS = {"K.1": (0, 26), "K.2": (4, 24), "K.3": (8, 22), "Sm.1": (40, 70), "Sm.2": (44, 64), "Sm.3": (48, 66)}
DECIDED = {("K.3", "reject"), ("K.9", "accept"), ("Sm.3", "reject")}


def copies(cuts):
    return [Fragment(id=id, signs=written(copy(Random(id), TEXT[a:b], 0.06))) for id, (a, b) in cuts.items()]


@pytest.fixture
def ws(gabari):
    others = {id: compose(random, 8) for id in ("K.9", *(f"X.{n}" for n in range(300)))}
    with Workspace(gabari.workspace) as ws:
        ws.put([*copies(CUTS), *(Fragment(id=id, signs=written(text)) for id, text in others.items())])
        for fragment, decision in DECIDED:
            ws.review("group:Sm.1" if fragment == "Sm.3" else "group:K.1", fragment, decision, reviewer="a")
        yield ws


def members(ws):
    return sorted(sorted(member.fragment for member in group.members) for group in ws.groups())


def listed(gabari):
    rows = gabari.rows("review", "--list", "--all")
    assert not any("not in the workspace" in row["flags"] for row in rows)
    return {(row["fragment"], row["decision"]) for row in rows}


def test_new_fragments_that_connect_two_groups_keep_the_decisions_on_both(ws, gabari):
    apart, bridges = members(ws), copies({"A.1": (0, 70), "A.2": (10, 56), "A.3": (14, 60)})
    assert apart == [["K.1", "K.2", "K.9"], ["Sm.1", "Sm.2"]]
    ws.put(bridges)
    assert members(ws) == [["A.1", "A.2", "A.3", "K.1", "K.2", "K.9", "Sm.1", "Sm.2"]]
    assert listed(gabari) == DECIDED
    ws.remove(*(one.id for one in bridges))
    assert members(ws) == apart


def test_nothing_that_was_decided_depends_on_derived_data(ws, gabari):
    ws.groups()
    ws.put(copies({"A.1": (0, 30)}))
    before = ws.groups()
    ws.close()
    shutil.rmtree(ws.folder / "derived")
    assert (ws.groups(), listed(gabari)) == (before, DECIDED)
