"""An editor's decisions reach a colleague and a backup, and follow a renamed fragment."""

import csv

import pytest
from queues import EPIC, ODD, lines, patch, workspace

from gabari import Workspace
from gabari.revising import version_of

UNEDITED = lines("unedited", 30)
IDS = ["G.0", "G.1", "1882,0522.10", "G.3"]
GROUP = [patch(id, UNEDITED[4 * n : 4 * n + 14 - n], 0, 9) for n, id in enumerate(IDS)]
TITLE = '=Šumma, "owl"'


@pytest.fixture
def own(gabari):
    ws = workspace(gabari.workspace, *GROUP)
    editor = ws.edit("group:G.0", reviewer="Ann")
    editor.title("K")
    editor.undo()
    editor.title(TITLE)
    editor.base(IDS[2])
    editor.leave_out("G.3")
    ws.edit(EPIC, reviewer="Ann").pin("Schøyen₁", "10", "20")
    return ws


@pytest.fixture
def colleague(tmp_path):
    return workspace(tmp_path / "colleague", *GROUP)


def scores(ws):
    return [ws.collate(name).table() for name in (TITLE, EPIC)]


def test_a_colleague_and_a_backup_get_the_same_groups_and_scores(own, colleague, gabari, tmp_path):
    assert "Wrote 4 edits" in gabari("edit", "--output", "edits.csv").stderr
    assert "G.3 left out (Ann" in gabari("review", "--import", "edits.csv", "-w", colleague.folder).stderr
    restored = Workspace(tmp_path / "restored")
    restored.restore_backup(own.backup(tmp_path))
    for other in (colleague, restored):
        assert (other.edits(), other.groups(), scores(other)) == (own.edits(), own.groups(), scores(own))


def test_an_undo_travels_and_no_old_file_brings_its_edit_back(own, colleague, tmp_path):
    own.edits("group:G.1", output=tmp_path / "first.csv")
    colleague.import_decisions(tmp_path / "first.csv")
    assert colleague.edit(TITLE, reviewer="Bo").undo().come == ["G.3"]
    assert colleague.import_decisions(tmp_path / "first.csv").edits == []
    colleague.edits(output=tmp_path / "back.csv")
    own.import_decisions(tmp_path / "back.csv")
    assert [edit.change for edit in own.edits()] == ["title", "base", "pin"]
    assert [edit.change for edit in colleague.edits()] == ["title", "base"]


def test_a_resaved_table_gives_the_same_edits_and_bad_rows_are_named(own, colleague, tmp_path):
    own.edits(output=tmp_path / "edits.csv")
    with (tmp_path / "edits.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    text, _, *rest, time = rows[0]
    bad = [
        ["Unknown", "base", *rest, time],
        [text, "rename", *rest, time],
        [text, "base", *rest, "4/1/2027"],
        [text, "base", *rest, f"29{time[2:]}"],
        [text, "title", ODD, *rest[1:], time],
    ]
    with (tmp_path / "resaved.csv").open("w", encoding="utf-8", newline="") as file:
        table = [["Ann's edits"], [heading.title() for heading in header], *bad, [], *rows[::-1]]
        csv.writer(file, delimiter=";").writerows(row[::-1] for row in table)
    done = colleague.import_decisions(tmp_path / "resaved.csv")
    assert [problem.line for problem in done.problems] == [3, 4, 5, 6, 7]
    assert done.failed and colleague.edits() == own.edits()


def test_a_renamed_fragment_keeps_its_groups_decisions_and_edits(own):
    own.edit(TITLE).base("G.0")
    own.review("group:G.0", "G.1", "unsure", reviewer="Ann")
    for old, new in (("G.0", "N.0"), ("G.3", "N.3"), ("N.3", "G.3")):
        own.texts.rename("fragment", old, new, seen=version_of(own.fragment(old)))
    assert [edit.name for edit in own.edits(TITLE)] == [TITLE, IDS[2], "G.3", "N.0"]
    assert [(find.chapter, find.fragment) for find in own.finds(everything=True)] == [("group:N.0", "G.1")]
    assert {member.fragment for member in own.groups(TITLE)[0].members} == {"N.0", "G.1", IDS[2]}
