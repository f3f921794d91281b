"""`gabari collate`, the table of finds, and how results show in a notebook."""

import re
from random import Random

import docx
import openpyxl
import pytest
import sign_table
from scribes import Library, compose, copy, patch, written

from benchmarks import line_links
from gabari import Chapter, Fragment, InputError, Manuscript, UnknownName, Workspace

SCORE = r"""
&Hymn = A <q>hymn & 100% \more
@score
1. %n ana Šamaš šarri
#tr.en: To the <q>sun, $5 a line
A_o_1: a-na {d}UTU LUGAL [...]
B_r_ii_4': [...] {d}UTU šar₃ KUR{ki} GAL
C_1: ina {d}UTU LUGAL KUR{ki} [...]
2. %n šumī
A_o_2: szu-mu ba-nu-u i-na E₂
B_r_ii_5': šu-mu ba-nu i-na E₂
3. %n lost
4. %n only
A_o_3: ka-ti ma-hi-di
@colophon
A_r_1: ŠU {m}ba-nu
"""


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    folder, library = tmp_path_factory.mktemp("collate"), Library()
    text = library.texts["C1"]
    library.chapters[0]["manuscripts"] = [
        {"siglum": "A", "signs": written([[*line[:6], "X"] for line in text[:20]])}
    ]
    library.fragments[0]["signs"] = written(text[14:23])
    library.fragments.append({"id": "K.9", "signs": written(text[19:26])})
    for piece in (library.fragments[0], library.fragments[-1]):
        piece["states"] = "\n".join("p" * len(line.split()) for line in piece["signs"].split("\n"))
    unedited = compose(Random(9), 14)
    library.fragments += [{"id": f"Sm.{n}", "signs": written(unedited[n : n + 10])} for n in (1, 4)]
    (folder / "hymn.atf").write_text(SCORE, "utf-8")
    workspace, files = Workspace(folder / "workspace"), library.files(folder)
    workspace.add(
        signs=sign_table.written(folder),
        chapters=[files["chapters"], folder / "hymn.atf"],
        fragments=files["fragments"],
    )
    workspace.review("C1", "K.1", "accept", reviewer="me", note="=a find")
    return workspace


def marked(row, mark):
    return [cell.text.strip() for cell in row.cells if cell.mark == mark]


def test_each_line_has_its_witnesses_under_their_composite(ws):
    first, second, lost, alone, colophon = ws.collate("Hymn").lines
    assert (first.number, first.reconstruction, first.inferred) == ("1", "ana Šamaš šarri", False)
    assert [(row.siglum, row.label, row.text) for row in first.rows] == [
        ("", "", "ina {d}UTU LUGAL KUR{ki} GAL"),
        ("A", "o 1", "a-na {d}UTU LUGAL [...]"),
        ("B", "r ii 4'", "[...] {d}UTU šar₃ KUR{ki} GAL"),
        ("C", "1", "ina {d}UTU LUGAL KUR{ki} [...]"),
    ]
    assert len({[cell.text.strip() for cell in row.cells].index("UTU") for row in first.rows}) == 1
    assert [marked(row, "variant") for row in first.rows] == [[], ["a-", "na"], [], []]
    assert second.rows[0].text == "šu-mu ba-nu-u i-na E₂" and marked(second.rows[2], "variant") == ["–"]
    assert (lost.number, lost.rows, [row.text for row in alone.rows]) == ("3", [], ["ka-ti ma-hi-di"])
    assert (colophon.heading, colophon.rows[0].text) == ("Colophon of A", "ŠU {m}ba-nu")


def test_lines_are_selected_by_their_numbers(ws):
    def numbers(wanted):
        return [line.number for line in ws.collate("Hymn", lines=wanted).lines]

    assert (numbers("2–3"), numbers("3-99"), numbers("-1, 4")) == (["2", "3"], ["3", "4"], ["1", "4"])
    for wanted in ("9-12", "3-2", "two", ""):
        with pytest.raises(InputError, match="from 1 to 4"):
            numbers(wanted)


def test_pieces_fill_the_text_and_what_they_alone_give_is_marked(ws):
    text = Library().texts["C1"]
    edition = ws.collate("C1", trying=["K.9", "BM.7", "K.1"])
    assert [(w.text.siglum, w.status) for w in edition.witnesses] == [
        *[("A", "manuscript"), ("K.1", "accepted"), ("K.9", "on trial"), ("BM.7", "on trial")]
    ]
    *lines, stray = edition.lines
    assert [line.heading for line in lines] == [f"({n})" for n in range(1, 27)]
    assert [row.siglum for row in lines[19].rows] == ["", "A", "K.1", "K.9"]
    for n, old, mark in ((15, 6, "new"), (21, 0, "further")):
        composite = lines[n].rows[0]
        assert len(marked(composite, mark)) == len(text[n]) - old and "x" not in composite.text.split()
    assert stray.heading == "Other lines of BM.7" and "inferred" in edition.notes[0]


def test_a_group_is_collated_as_a_chapter_is(ws):
    lines = ws.collate("group:Sm.4").lines
    assert [len(line.sources) for line in lines] == [1] * 3 + [2] * 7 + [1] * 3
    with pytest.raises(UnknownName, match=r"group:Sm\.4"):
        ws.collate("Sm.4")


def test_a_stray_line_adds_nothing_to_a_whole_one(ws):
    text = Library().texts["C2"]
    piece = Fragment(id="Q.1", signs=written([*text[1:3], ["ABZ500", "ABZ501"], *text[4:6]]))
    (line,) = ws.collate("C2", trying=piece, lines="4").lines
    assert [row.siglum for row in line.rows] == ["", "M1", "Q.1"]
    assert line.rows[0].text == line.rows[1].text and not marked(line.rows[2], "new")


def test_a_witness_without_readings_borrows_them(ws):
    piece = Fragment(
        id="Q.1", signs="ABZ13 ABZ381 ABZ151 ABZ366 ABZ461\nABZ354 ABZ61 ABZ5 ABZ75 ABZ449 ABZ537 ABZ537"
    )
    first, second = ws.collate("Hymn", trying=piece, lines="1-2").lines
    assert first.rows[-1].text == "“{d}UTU LUGAL KUR{ki}”"
    assert second.rows[-1].text == "“šu-mu ba-nu”-U₃ LU/DIB"
    assert "“" in ws.align(piece, "Hymn")._repr_html_()


def test_unnumbered_lines_find_their_place_by_signs_and_order(ws):
    random = Random(3)
    text = compose(random, 60)
    text[40:44] = text[10:14]
    kept = {"A": range(35), "B": range(25, 60), "C": [*range(5, 18), *range(19, 30)], "D": range(36, 50)}
    cuts = {"A": (0, None), "B": (0, None), "C": (0, 3), "D": (5, None)}
    copies = {s: copy(random, patch([text[n] for n in kept[s]], 0, None, *cuts[s])) for s in kept}
    copies["C"][4] = ["X"]
    manuscripts = tuple(Manuscript(siglum=s, signs=written(copies[s])) for s in "DCBA")
    lines = ws.collate(Chapter(id="Z", manuscripts=manuscripts)).lines
    assert [{kept["DCBA"[w]][n] for w, n in line.sources} for line in lines] == [{n} for n in range(60)]
    assert not any(line.after_break for line in lines)
    ends = tuple(Manuscript(siglum=str(n), signs=written(text[n : n + 9])) for n in (0, 20))
    apart = ws.collate(Chapter(id="Z", manuscripts=ends)).lines
    assert [n for n, line in enumerate(apart) if line.after_break] == [9]


def test_any_chapter_is_printed_whole_and_read_back_from_atf(ws, tmp_path):
    tokens = [sign.token for sign in sign_table.TABLE.signs if "." not in sign.name] + [
        "X",
        "150",
        "KA×U",
        "ABZ1/ABZ5",
    ]
    chapters = []
    for seed in range(12):
        random = Random(seed)
        text = [random.choices(tokens, k=random.choice([1, 6, 9, 70, 450][: 3 + seed % 3])) for _ in range(8)]
        manuscripts = []
        for n in range(random.randint(1, 4)):
            numbers = random.sample(range(8), random.randint(1, 8))
            numbers.sort(key=lambda number: number if seed % 2 else 0)
            rows = [text[number][random.randrange(len(text[number])) :] for number in numbers]
            states = "\n".join(
                "".join(random.choice(["p", "p", "d", "r", ".p"]) for _ in row) for row in rows
            )
            more = {"states": states * (seed % 3 > 0), "line_numbers": tuple(map(str, numbers)) * (n % 2)}
            manuscripts.append(Manuscript(siglum=f"ex. {n}", signs=written(rows), **more))
        chapters.append(chapter := Chapter(id=f"Z{seed}", manuscripts=tuple(manuscripts)))
        edition = ws.collate(chapter, output=tmp_path / f"{seed}.atf")
        for manuscript in manuscripts:
            rows = [row for line in edition.lines for row in line.rows if row.siglum == manuscript.siglum]
            assert len({row.label for row in rows}) == manuscript.signs.count("\n") + 1, seed
            shown = sum(len(re.findall(r"[\w:ʾ]\S*", row.text)) for row in rows)
            merged = len(re.findall("ABZ411 ABZ297|ABZ449 ABZ537|ABZ142 ABZ579", manuscript.signs))
            assert 0 <= len(manuscript.signs.split()) - shown <= merged, seed
    other = Workspace(tmp_path / "other")
    batch = other.add(signs=sign_table.written(tmp_path), chapters=tmp_path.glob("*.atf"))
    assert [problem for problem in batch.problems if problem.severity != "note"] == []
    for chapter in chapters:
        read = {m.siglum: m.signs for m in other.chapter(chapter.id).manuscripts}
        assert read == {m.siglum: m.signs for m in chapter.manuscripts}


def test_atf_keeps_the_edition_and_the_readings(ws, tmp_path):
    ws.collate("Hymn", output=tmp_path / "hymn.atf")
    other = Workspace(tmp_path / "other")
    other.add(signs=sign_table.written(tmp_path), chapters=tmp_path / "hymn.atf")
    read, stored = other.chapter("Hymn"), ws.chapter("Hymn")
    assert (read.name, read.edition, read.manuscripts) == (stored.name, stored.edition, stored.manuscripts)


def test_word_latex_and_html_set_the_text_as_journals_do(ws, tmp_path):
    for ending in ("docx", "tex", "HTML"):
        ws.collate("Hymn", output=tmp_path / f"hymn.{ending}")
    document = docx.Document(tmp_path / "hymn.docx")
    runs = [run for cell in document.tables[0].rows[1].cells for run in cell.paragraphs[0].runs]
    assert [run.text for run in runs if run.italic] == ["a", "na"]
    assert [run.text for run in runs if run.font.superscript] == ["d"]
    assert document.paragraphs[0].text == r"A <q>hymn & 100% \more (Hymn)"
    latex, page = ((tmp_path / name).read_text("utf-8") for name in ("hymn.tex", "hymn.HTML"))
    assert (
        r"\& 100\% \textbackslash{}more" in latex
        and r"\dtm{d} & UTU & \akk{\v{s}ar\textsubscript{3}}" in latex
    )
    assert "<sup>d</sup>" in page and "&lt;q&gt;sun" in page and "<q>" not in page
    with pytest.raises(InputError, match=r"\.docx"):
        ws.collate("Hymn", output=tmp_path / "hymn.pdf")


def test_the_commands_print_the_score_and_the_table_of_finds(ws, gabari):
    gabari.env["GABARI_WORKSPACE"] = str(ws.folder)
    printed = gabari("collate", "C1", "--lines", "24-25", "--with", "K.9").stdout
    assert re.findall(r"(?m)^\(\d+\)", printed) == ["(24)", "(25)"] and re.search(r"K\.9 +6 +>\w", printed)
    for name in ("finds.xlsx", "finds.docx"):
        gabari("review", "--list", "--output", name)
    text = Library().texts["C1"]
    signs = sum(map(len, text[14:20])) - 6 * 6
    head, row = openpyxl.load_workbook(gabari.folder / "finds.xlsx").active.iter_rows()
    cells = {name.value: cell for name, cell in zip(head, row, strict=True)}
    assert [cells[name].value for name in ("chapter name", "lines added", "signs added")] == [
        "Gilgameš I",
        3,
        signs,
    ]
    assert cells["score"].value > 10 and cells["note"].data_type == "s"
    _, row = docx.Document(gabari.folder / "finds.docx").tables[0].rows
    assert {"K.1", "Gilgameš I (C1)", str(signs), "accept (me)"} <= {cell.text for cell in row.cells}


def test_show_and_sweep_share_the_same_shingles_once_a_piece_is_accepted(ws, gabari):
    options = "--score", "overlap", "--shingles", "-w", ws.folder
    (shown,) = gabari.rows("show", "K.9", "C1", *options)
    swept = {row["fragment"]: row for row in gabari.rows("sweep", "C1", "--top", 400, *options)}["K.9"]
    assert shown["shingles"] == swept["shingles"] and shown["shared"] > 80


def test_results_show_in_a_notebook(ws):
    queues = ws.sweep_many(["C2", "C3"], top=2)
    assert [(row["name"], row["rank"]) for row in queues.table()] == [
        (name, rank) for name in ("Gilgameš II", "Maqlû I") for rank in (1, 2)
    ]
    found = ws.find(" ".join(ws.fragment("K.2").signs.split()[:4]))
    for result in (queues, queues[0], ws.align("K.2", "C2"), ws.collate("C2", trying="K.2"), found):
        assert len(repr(result)) < 100 and "K.2" in result._repr_html_() and "<style>" in result._repr_html_()


@pytest.mark.parametrize("source", ["Erimḫuš (Oracc)", "Neo-Assyrian (CDLI)"])
def test_real_witnesses_land_on_their_editors_line(data, source):
    right = [right for shared, right in line_links.measured(data, line_links.SOURCES[source]) if shared >= 2]
    assert len(right) > 200 and sum(right) / len(right) >= 0.95


def test_no_witness_keeps_a_slip_in_the_composite_that_two_others_lack(tmp_path):
    verse = [f"ABZ{n}" for n in range(50, 66)]
    slips = {"A": 2, "B": 7, "C": 12}
    manuscripts = tuple(
        Manuscript(siglum=siglum, signs=" ".join([*verse[:n], "ABZ300", *verse[n + 1 :]]))
        for siglum, n in slips.items()
    )
    with Workspace(tmp_path) as workspace:
        workspace.put([Chapter(id="C", manuscripts=manuscripts)])
        (line,) = workspace.collate("C").lines
        assert line.composite.split() == verse
        workspace.edit("C").base("B")
        (line,) = workspace.collate("C").lines
        assert line.composite == manuscripts[1].signs
