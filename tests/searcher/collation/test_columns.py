"""What a score edition must get right where its witnesses differ, and what its editor can decide."""

from random import Random

import pytest
from scribes import SIGNS, compose, copy, patch, written

from gabari import Chapter, Fragment, InputError, Manuscript, UnknownName, Workspace

TEXT = [Random(n).sample(SIGNS, 9) for n in range(12)]
FIRST, LINE, LAST = TEXT[:3]
WORD, OTHER_WORD = ["ABZ401", "ABZ402", "ABZ403"], ["ABZ404"]


def chapter(**texts):
    return Chapter(id="T", manuscripts=tuple(map(manuscript, texts, texts.values())))


def manuscript(siglum, lines):
    return Manuscript(siglum=siglum, signs=written(lines), states="\n".join("p" * len(one) for one in lines))


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.put([Fragment(id=f"X.{n}", signs=written(compose(Random(n), 8))) for n in range(60)])
        yield workspace


def middle_line(ws, **lines):
    """The composite of a line between two that all witnesses have alike, and each one's variants."""
    line = ws.collate(chapter(**{siglum: [FIRST, own, LAST] for siglum, own in lines.items()})).lines[1]
    variants = {row.siglum: [c.text.strip() for c in row.cells if c.mark == "variant"] for row in line.rows}
    return line.composite.split(), variants


def placed(edition):
    """For each line of the text, its witnesses' lines."""
    sigla = [witness.text.siglum for witness in edition.witnesses]
    return [{f"{sigla[witness]}{n + 1}" for witness, n in line.sources} for line in edition.lines]


def test_one_witnesss_addition_stays_out_of_the_composite(ws):
    composite, variants = middle_line(ws, A=LINE, B=LINE[:4] + OTHER_WORD + LINE[4:], C=LINE + WORD, D=LINE)
    assert composite == LINE
    assert (variants["A"], variants["B"], variants["C"]) == ([], OTHER_WORD, WORD)


def test_a_moved_word_stands_once(ws):
    composite, variants = middle_line(ws, A=WORD + LINE, B=LINE + WORD, C=LINE + WORD)
    assert composite == LINE + WORD and set(WORD) <= set(variants["A"]) and variants["B"] == []


def test_a_word_that_all_have_is_no_variant_beside_a_divider(ws):
    def between(one, other):
        return [*LINE[:4], "ABZ377n1", one, "ABZ377n1", other, *LINE[4:]]

    usual = between("ABZ401", "ABZ402")
    _, variants = middle_line(ws, A=usual, B=between("ABZ404", "ABZ401"), C=usual)
    assert "ABZ401" not in variants["B"]


@pytest.mark.parametrize("widths", [(7, 11, 16), (5, 23, 9)])
def test_prose_stands_once_wherever_its_lines_end(ws, widths):
    signs = [sign for line in TEXT for sign in line]
    wrapped = {f"W{n}": [signs[i : i + n] for i in range(0, len(signs), n)] for n in widths}
    lines = ws.collate(chapter(**wrapped)).lines
    assert " ".join(line.composite for line in lines).split() == signs
    assert not any(cell.mark for line in lines for row in line.rows for cell in row.cells)


def test_a_line_that_stands_elsewhere_is_set_under_its_twin_with_a_note(ws):
    edition = ws.collate(chapter(A=TEXT, B=[TEXT[0], *TEXT[2:10], TEXT[1], *TEXT[10:]]))
    assert len(edition.lines) == len(TEXT) and {"A2", "B10"} in placed(edition)
    assert any("has another order" in note for note in edition.notes)


def test_a_catchline_does_not_pull_a_tablets_end_to_the_front(ws):
    edition = ws.collate(chapter(A=[*TEXT, TEXT[0]], B=TEXT[:6], C=TEXT[5:]))
    assert [sorted(own)[0] for own in placed(edition)] == [f"A{n}" for n in range(1, 14)]


def test_the_editor_chooses_the_base_and_it_lasts(ws):
    signs = [sign for line in TEXT for sign in line]
    narrow = copy(Random(1), [signs[i : i + 6] for i in range(0, 72, 6)], 0.05)
    ws.put([chapter(A=TEXT, B=narrow), Fragment(id="K.1", signs=written(patch(TEXT, 3, 9, 2)))])
    assert ws.collate("T").lines[0].composite.split() == TEXT[0]
    assert "B as the base witness" in str(ws.edit("T", reviewer="a").base("b"))
    ws.review("T", "K.1", "accept", reviewer="a")
    edition = ws.collate("T")
    assert [line.composite.split() for line in edition.lines[:11]] == narrow[:11]
    assert [witness.about for witness in edition.witnesses][1] == "base"
    ws.edit("T", reviewer="b").undo()
    assert ws.collate("T").lines[0].composite.split() == TEXT[0]


def test_a_witness_that_is_left_out_counts_nowhere(ws):
    piece = Fragment(id="K.1", signs=written(TEXT[4:10]), states="\n".join(["p" * 9] * 6))
    ws.put([chapter(A=TEXT[:8], B=TEXT[5:]), piece])
    ws.review("T", "K.1", "accept", reviewer="a")
    assert ws.edit("T", reviewer="a").leave_out("B").gone == ["B"]
    edition, (find,) = ws.collate("T"), ws.finds("T")
    assert [witness.text.siglum for witness in edition.witnesses] == ["A", "K.1"]
    assert edition.witnesses[1].added == find.added == ws.align("K.1", "T").additions == (0, 2, 0)
    ending = Fragment(id="Q", signs=written(TEXT[10:]))
    assert ws.identify(ending) == [] and ws.align(ending, "T").hit.score < 6


def test_a_pinned_line_stays_where_the_editor_put_it(ws, gabari):
    gabari.env["GABARI_WORKSPACE"] = str(ws.folder)
    rewritten = compose(Random(70), 1, 9)
    ws.put([chapter(A=TEXT, B=[*TEXT[:3], *rewritten, *TEXT[7:]])])
    assert {"A5"} in placed(ws.collate("T"))
    line = next(one.number for one in ws.collate("T").lines if (0, 4) in one.sources)
    for _ in range(2):
        assert "line 4 of B pinned to line 5 of A" in gabari("edit", "T", "pin", "B", 4, line).stderr
    ws.put([chapter(A=TEXT, B=[*TEXT[:3], *rewritten, *TEXT[7:]], C=TEXT[2:9])])
    assert {"A5", "B4", "C3"} in placed(ws.collate("T"))
    assert len(gabari("edit", "T").stdout.splitlines()) == 1
    gabari("edit", "T", "undo")
    assert {"A5", "C3"} in placed(ws.collate("T"))
    assert "no edit to undo" in gabari("edit", "T", "undo", code=1).stderr
    assert "pin WITNESS ITS-LINE LINE" in gabari("edit", "T", "pin", "B", code=2).stderr


@pytest.mark.parametrize("base", ["A", "B"])
def test_a_pin_moves_its_own_line_whichever_witness_is_the_base(ws, base):
    ws.put([chapter(A=TEXT, B=[*TEXT[:3], *compose(Random(70), 1, 9), *TEXT[7:]], C=TEXT[2:9])])
    ws.edit("T").base(base)
    ws.edit("T").pin("B", "4", next(one.number for one in ws.collate("T").lines if (0, 4) in one.sources))
    assert [line for line in placed(ws.collate("T")) if line & {"A4", "A5", "A6"}] == [
        {"A4", "C2"},
        {"A5", "B4", "C3"},
        {"A6", "C4"},
    ]


def test_slips_in_an_edit_are_named(ws):
    ws.put([chapter(A=TEXT, B=TEXT[2:])])
    editor = ws.edit("T", reviewer="a")
    with pytest.raises(UnknownName, match="witness of T"):
        editor.base("Z")
    with pytest.raises(UnknownName, match='from "1" to "10"'):
        editor.pin("B", "r 40", "3")
    with pytest.raises(InputError, match="is a chapter, not a group"):
        editor.title("Omens")
    assert editor.edits() == []


def test_the_rows_for_programs_have_every_sign_once(ws, gabari):
    gabari.env["GABARI_WORKSPACE"] = str(ws.folder)
    signs = [sign for line in TEXT for sign in line]
    ws.put([chapter(A=TEXT, B=[signs[i : i + 14] for i in range(0, 70, 14)])])
    rows = gabari.rows("collate", "T")
    assert rows[0] == {
        "line": "1",
        "siglum": None,
        "witness_line": None,
        "signs": " ".join(FIRST),
        "part": "text",
    }
    for siglum, count in ((None, len(signs)), ("A", len(signs)), ("B", 70)):
        assert " ".join(row["signs"] for row in rows if row["siglum"] == siglum).split() == signs[:count]
