"""A score that is written as ATF and added again changes only what was edited in it."""

import re
from pathlib import Path
from random import Random

import pytest
import sign_table
from msgspec.structs import replace
from scribes import compose, written

from gabari import Chapter, Fragment, Manuscript, Workspace
from indexer.text.documents import EditionLine

TEXT = compose(Random(4), 16)
BARE = Chapter(
    id="river = stream",
    name="The  river’s song",
    manuscripts=(
        Manuscript(siglum="ex. 1", museum_number="K.1", joins=("1881,0204.2",), signs=written(TEXT[:10])),
        Manuscript(
            siglum="ex_1", other_numbers=("P000002",), signs=written([line[:5] for line in TEXT[3:12]])
        ),
        Manuscript(siglum="lost", museum_number="K.3", signs=""),
    ),
    uncertain_fragments=("K.4",),
    aliases=("brook",),
)
EDITED = Chapter(
    id="hymn",
    manuscripts=(
        Manuscript(
            siglum="A",
            museum_number="K.5",
            signs="ABZ579 ABZ70 14\nABZ461 ABZ342\nABZ354 ABZ75\nABZ5 ABZ61\nABZ354 ABZ480",
            readings="a- na 14\nki- ma\nšu- nu\nba- mu\nŠU 1",
            states="ppd.\n.rp\npp\npp\npp",
            labels=("1'", "2'", "2'", "1", "2"),
            places=("o ii", "o ii", "o ii", "r", "r"),
            line_numbers=("i 1", "i 3", "i 3", "i 2", ""),
            colophon_lines=(4, 5),
        ),
    ),
    edition=(EditionLine("i 1", "ana …", "To  him"), EditionLine("i 2"), EditionLine("i 3", "kīma")),
)


@pytest.fixture
def ws(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.add(signs=sign_table.written(tmp_path))
    workspace.put([BARE, EDITED, Fragment(id="K.9", signs=written(TEXT[7:16]))])
    return workspace


def round_trip(ws, id, *changes, **options):
    path = ws.folder.parent / "score.atf"
    path.unlink(missing_ok=True)
    ws.collate(id, output=path, **options)
    text = path.read_text("utf-8")
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, count=1)
        assert count, pattern
    path.write_text(text, "utf-8", newline="\r\n")
    added = ws.add(chapters=path)
    assert added.problems == []
    assert ws.add(chapters=path).stored.changed == []
    return added.stored


@pytest.mark.parametrize("chapter", [BARE, EDITED])
def test_an_unedited_score_changes_nothing(ws, chapter):
    ws.review(BARE.id, "K.9", "accept", reviewer="me")
    assert round_trip(ws, chapter.id).unchanged == [("chapter", chapter.id)]
    first = ws.collate(chapter.id).lines[0].number
    assert round_trip(ws, chapter.id, lines=first).unchanged == [("chapter", chapter.id)]
    assert ws.chapter(chapter.id) == chapter


def test_an_editors_decisions_do_not_enter_the_chapter_by_way_of_its_score(ws):
    ws.review(BARE.id, "K.9", "accept", reviewer="me")
    editor = ws.edit(BARE.id)
    editor.pin("K.9", "1", "2")
    editor.leave_out("ex_1")
    assert round_trip(ws, BARE.id).unchanged == [("chapter", BARE.id)]


def test_the_demos_scores_change_nothing(tmp_path):
    demo, ws = Path(__file__).parents[3] / "demo", Workspace(tmp_path / "workspace")
    ws.add(signs=demo / "signs.json", chapters=demo / "chapters")
    for id in ws.ids("chapter"):
        assert round_trip(ws, id).unchanged == [("chapter", id)]


def test_a_corrected_sign_changes_only_its_line(ws):
    round_trip(ws, BARE.id, (r"(ex\.-1_2:).*", r"\1 a-na"))
    first = replace(BARE.manuscripts[0], signs=written([TEXT[0], ["ABZ579", "ABZ70"], *TEXT[2:10]]))
    assert ws.chapter(BARE.id) == replace(BARE, manuscripts=(first, *BARE.manuscripts[1:]))


def test_a_bracket_in_a_bare_string_leaves_its_other_lines_open_at_both_ends(ws):
    round_trip(ws, BARE.id, (r"(ex-1_2:).*", r"\1 [a]-na"))
    assert ws.chapter(BARE.id).manuscripts[1].states.split("\n")[:3] == [".ppppp.", "rp", ".ppppp."]


def test_lines_are_moved_added_and_removed(ws):
    round_trip(
        ws,
        "hymn",
        (r"(?s)(A_r_1: .*?\n)(.*?A_o_ii_2'~2: .*?\n)", r"\2\1A_r_1a: ti-i\nB_4: ki\n"),
        (r"A_o_ii_1': .*\n", ""),
        ("kīma", "kīma šunu"),
    )
    chapter = ws.chapter("hymn")
    first, second = chapter.manuscripts
    assert (first.museum_number, first.colophon_lines) == ("K.5", (4, 5))
    assert first.readings == "ki- ma\nšu- nu\nba- mu\nti- i\nŠU 1"
    assert first.labels == ("2'", "2'", "1", "1a", "2")
    assert first.line_numbers == ("i 3", "i 3", "i 3", "i 3", "")
    assert (second.siglum, second.line_numbers) == ("B", ("i 3",))
    assert chapter.edition == (*EDITED.edition[:2], EditionLine("i 3", "kīma šunu"))


def test_a_line_that_is_moved_stays_where_it_was_put(ws):
    round_trip(ws, BARE.id, (r"(?s)(ex-1_9: .*?\n)", ""), (r"(ex\.-1_1: .*\n)", r"\1ex-1_9: ki-ma\n"))
    assert ws.collate(BARE.id).lines[0].sources == [(0, 0), (1, 8)]
    assert ws.chapter(BARE.id).uncertain_fragments == ("K.4",)


def test_another_workspace_gets_the_museum_numbers_and_the_bare_strings(ws, tmp_path):
    ws.collate(BARE.id, output=tmp_path / "score.atf")
    other = Workspace(tmp_path / "other")
    other.add(signs=sign_table.written(tmp_path), chapters=tmp_path / "score.atf")
    read = [replace(one, line_numbers=()) for one in other.chapter(BARE.id).manuscripts]
    assert read[:2] == list(BARE.manuscripts[:2])


def test_a_damaged_record_of_what_was_written_is_refused(ws, tmp_path):
    ws.collate("hymn", output=(path := tmp_path / "score.atf"))
    path.write_text(path.read_text("utf-8")[:-20], "utf-8")
    assert ws.add(chapters=path).fails() and ws.chapter("hymn") == EDITED
