"""What an alignment marks, and how it is printed."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace
from queues import EPIC, OTHER_TEXT, TEXT, epic, lines, manuscript, signs, workspace

from gabari import Chapter, Fragment, Manuscript
from indexer.text.documents import Line, Position
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.interlinear import interlinear
from searcher.alignment.notation import running_text
from searcher.alignment.sign_marks import Cell

SYMBOLS = {"agree": "=", "differ": "≠", "missing": ".", "adds": "+", "further": ">", "unsettled": "?"}


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    return workspace(tmp_path_factory.mktemp("workspace"))


def transliterated(id, rows):
    return Fragment(id=id, signs=signs(rows), states="\n".join("p" * len(row) for row in rows))


def marks(ws, rows, *manuscripts):
    chapter = Chapter(id=EPIC, manuscripts=manuscripts)
    found = ws.align(transliterated("Q.1", rows), chapter)
    shown = {}
    for line in found.lines:
        shown[line.line] = shown.get(line.line, "") + "".join(SYMBOLS[cell.mark] for cell in line.cells)
    return shown


def witness(siglum, rows, **fields):
    return Manuscript(siglum=siglum, signs=signs(rows), **fields)


BROKEN = [*TEXT[:3], [*TEXT[3][:5], *"XXXX"], *TEXT[4:12]]


def test_a_sign_is_added_only_where_no_manuscript_has_one(ws):
    assert marks(ws, TEXT[2:5], witness("A", BROKEN))[1] == "=====++++"
    other_half = witness("B", [TEXT[2], [*"XXX", *TEXT[3][3:7], *"XX"], TEXT[4]])
    assert marks(ws, TEXT[2:5], witness("A", BROKEN), other_half)[1].count("+") == 2


def test_bare_signs_are_never_called_new(ws):
    chapter = Chapter(id=EPIC, manuscripts=(witness("A", BROKEN),))
    rows = TEXT[2:14]
    assert ws.align(transliterated("Q.1", rows), chapter).additions == (4, 2, 0)
    assert ws.align(Fragment(id="Q.1", signs=signs(rows)), chapter).additions == (0, 0, 4 + 2 * 9)
    restored = "\n".join("ppppppprr" for _ in rows)
    assert ws.align(Fragment(id="Q.1", signs=signs(rows), states=restored), chapter).additions == (2, 2, 0)


def test_variants_and_breaks_are_told_apart(ws):
    line = [TEXT[6][0], "X", TEXT[6][2], "ABZ500", *TEXT[6][4:6], *TEXT[6][7:]]
    assert marks(ws, [TEXT[5], line, TEXT[7]], witness("A", TEXT[:12]))[1] == "=.=≠==≠=="


def test_a_line_break_in_another_place_is_no_variant(ws):
    rows = [TEXT[5], TEXT[6] + TEXT[7][:3], TEXT[7][3:]]
    assert marks(ws, rows, witness("A", TEXT[:12]))[1] == "============......"


def test_a_line_at_the_edge_that_agrees_in_nothing_is_no_part_of_the_passage(ws):
    rows = [["ABZ500", "ABZ501"], *TEXT[4:7], ["ABZ502"]]
    assert marks(ws, rows, witness("A", BROKEN)).keys() == {1, 2, 3}


def test_a_fragment_adds_the_lines_where_its_only_witness_breaks_off(ws):
    found = ws.align("A.1", EPIC)
    assert [(line.number, line.adds) for line in found.lines] == [
        *((str(n), 0) for n in range(26, 31)),
        *[("", 9)] * 10,
    ], "the reverse is another text"


@pytest.mark.parametrize(
    "manuscripts",
    [
        [witness("A", TEXT[:12]), witness("B", TEXT[4:12])],
        [witness("BabLBSch1", TEXT[:12])],
        [witness("A", TEXT[:12] + lines("colophon", 2), colophon_lines=(12, 14))],
        [manuscript("A", 0, 12), replace(manuscript("B", 12, 14), signs="ABZ1 X\nX ABZ2")],
    ],
    ids=["two end there", "an excerpt", "a colophon follows", "another takes over"],
)
def test_but_not_where_the_text_ends(ws, manuscripts):
    assert marks(ws, TEXT[8:16], *manuscripts).keys() == {0, 1, 2, 3}


def test_nothing_comes_before_line_one(ws):
    found = ws.align(Fragment(id="Q.1", signs=signs(OTHER_TEXT[:2] + TEXT[:4])), epic())
    assert [line.number for line in found.lines] == ["1", "2", "3", "4"]


def line(*words, ends_in_gap=False):
    """`r:ma` is restored, `d:ma` damaged, and a leading dot is a gap."""
    parts = [(word.lstrip(".").rpartition(":"), word[0] == ".") for word in words]
    positions = [Position("ABZ1", reading, state or "p", gap) for (state, _, reading), gap in parts]
    return Line("1", "", positions, ends_in_gap)


def test_brackets_span_their_run_and_a_compound_is_one_column():
    ours = line(".r:a-", "r:na", "d:šab-", "d:^", "šu", ends_in_gap=True)
    theirs = line("u", "a-", "na", "šab-", "^", "šu", *"bcdefg")
    assert running_text(ours, None) == "[... a-na] ⸢šab⸣-šu [...]"
    cells = [
        Cell(a, b, "agree" if a and a.state != "r" else "missing")
        for a, b in zip([None, *ours.positions, *[None] * 6], theirs.positions, strict=True)
    ]
    columns = interlinear(AlignedLine(0, cells, witness=theirs), ours, None)
    assert [column[:2] for column in columns] == [
        *[("[...", "u"), ("a-", "a-"), ("na]", "na"), ("⸢šab⸣-", "šab-"), ("šu", "šu")],
        *[("[...]", "b"), ("", "c"), ("", "d"), ("", "e"), ("", "…")],
    ]


def test_any_alignment_shows_each_sign_once_and_can_be_exported(ws, tmp_path):
    def text(rng):
        first = rng.randrange(10)
        rows = [
            row[rng.randrange(5) : rng.randrange(12)] * rng.choice([1, 1, 6])
            for row in TEXT[first : first + 8]
        ]
        rows = [[rng.choice([sign] * 5 + ["X", "?", f"{sign}/ABZ3"]) for sign in row] for row in rows]
        states = ["".join(rng.choice(["p", "p", "p", "d", "r", ".p"]) for _ in row) for row in rows]
        return {"signs": signs(rows), "states": "\n".join(states) * rng.randrange(2)}

    aligned = 0
    for seed in range(25):
        rng = random.Random(seed)
        manuscripts = tuple(Manuscript(siglum=f"M{n}", **text(rng)) for n in range(rng.randint(1, 4)))
        chapter, fragment = Chapter(id="Z", manuscripts=manuscripts), Fragment(id="Q.1", **text(rng))
        shown = {}
        for found in ws.align(fragment, chapter).lines:
            shown.setdefault(found.line, []).extend(cell.fragment for cell in found.cells if cell.fragment)
        for n, own in enumerate(fragment.lines()):
            assert not Counter(shown.get(n, [])) - Counter(own.positions), seed
        aligned += len(shown)
        assert ws.export([chapter], tmp_path / "queue.html").chapters == 1
    assert aligned > 20
