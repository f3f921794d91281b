"""What eBL's Download button, books, PDFs, Word and spreadsheets give reads like clean ATF."""

import json
import random
import subprocess
import sys

import docx
import openpyxl
import pytest
from sign_table import RECORDS, TABLE

from indexer.core.hints import worded
from indexer.formats import parse, read
from indexer.text.sign_table import SignTable


def batch_of(text, kind=None):
    return parse(f"{text}\n", "t", kind, signs=TABLE)


def sound(text, kind=None):
    batch = batch_of(text, kind)
    assert not batch.fails(strict=True), batch.problems
    return batch.documents


def signs(atf):
    return sound(f"&K.1\n{atf}")[0].signs


def where(text):
    places = text.places or [""] * len(text.labels)
    return ", ".join(f"{place} {label}".strip() for place, label in zip(places, text.labels, strict=True))


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("šu!(ma) mu(ŠU) a!(sza2)", "ma šu ša₂"),
        ("nu(m) ti(m) ma(sic) ba(!) na(?) (over erasure) šu (text: KI)", "nu ti ma ba na ki"),
        ("ŠU.II-šu IGI{II} ŠUᴵᴵ ŠUII _szu-ii_", "ŠU.MIN-šu IGI.MIN ŠU.MIN ŠU.MIN ŠU.MIN"),
        ("1(barig) 1(iku) 3(disz)@v 30!(20)", "1 aš 3 20"),
        ("{I}ba ᴵba {md}EN ᴵᵈEN ¹ba-nu {I.d}EN", "{m}ba {m}ba {m}{d}EN {m}{d}EN {m}ba-nu {m}{d}EN"),
        ("a :r: na :@v ma", "a : na : ma"),
        ("a°-na ma°-ki °ba\\šu° ti°", "a-na ma-ki šu ti"),
        ("ba\\d-nu ma°", "ba-nu ma"),
        ("dUTU mdEN kurGAL d30 d[UTU] GALki KURti", "{d}UTU {m}{d}EN {kur}GAL {d}30 {d}UTU GAL{ki} KUR{ti}"),
        ("<sup>d</sup>UTU <i>ša<sub>2</sub></i>-ma<sup>?</sup> <i>-na", "{d}UTU ša₂-ma na"),
        ("sˇa ˇsu s.i2 t.i h˘u ša´-ma s ̣ı́ u`", "ša šu ṣi₂ ṭi hu ša₂-ma ṣi₂ u₃"),
        ("a-na¹² ma]³ ša²-ma ¹⁴", "a-na ma ša₂-ma"),
        ("⟦a⟧-na 〈ma〉 ⟪ba⟫ /an\\-na cu", "a-na an-na šu"),
        ("𒀀𒈾 [𒈠]𒅀 𒐈", "a-na ma-ia 3"),
        ("|SZU+MA| |ka×im|", "ŠU.MA bun₂"),
    ],
)
def test_other_ways_to_write_a_line(typed, clean):
    assert sound(f"&P000001\n1. {typed}")[0].signs == signs(f"1. {clean}")


@pytest.mark.parametrize(
    ("typed", "clean", "words"),
    [
        ("šu!(BLORK)", "x", "BLORK"),
        ("|KI.BLORK| |KA×QUUX|", "ki x x", "BLORK"),
        ("3(blork)", "x", "blork"),
        ("dI", "{d}I", "ambiguous"),
        ("ša²", "ša", "ambiguous"),
        ("dutu", "x", "{d}utu"),
    ],
)
def test_nothing_becomes_a_wrong_sign_silently(typed, clean, words):
    batch = batch_of(f"1. {typed}")
    assert batch.documents[0].signs == signs(f"1. {clean}") and words in str(batch.problems[0])


def test_cuneiform_needs_a_table_with_code_points():
    table = SignTable.from_json(json.dumps([record | {"unicode": []} for record in RECORDS]))
    assert "code points" in parse("𒀀𒈾 𒈠𒀀𒈾", "t", None, signs=table).problems[0].hint


LINES = ["a-na", "ki-ma", "2 MA.NA", "šu-nu", "ba-nu-u", "i-na", "ka-ti", "mu-ši", "ti-i", "hu-ša"]


@pytest.mark.parametrize(
    ("layout", "labels"),
    [
        ("{}\n{}\n{}\n{}\n5 {}\n{}", "1, 2, 3, 4, 5, 6"),
        ("1 {}\n{}\n{}\n{}\n5. {}\n{}", "1, 2, 3, 4, 5, 6"),
        ("{}\n25 {}\n{}\n{}\n{}\n{}\n30 {}", "24, 25, 26, 27, 28, 29, 30"),
        ("Rs.\n{}\n{}\n{}\n{}\n5' {}", "r 1', r 2', r 3', r 4', r 5'"),
        ("   {}\n5. {}\n   {}\n   {}", "4, 5, 6, 7"),
        ("1' {} 2'\n{} 3' {}", "1', 2', 3'"),
        ("(12) {}", "12"),
        ("(1) {} (2) {}\n(3) {} (rev. 1') {}", "1, 2, 3, r 1'"),
        ("1. {} 2. {} 3. {}", "1, 2, 3"),
        ("¹{} ²{} ³{}", "1, 2, 3"),
        ("{} / {} / {} // {}", ""),
        ("(4) {} / {} / {}", "4, 5, 6"),
        ("Vs. 1 {}\n2 {}\nRs. III 1 {}\n2 {}\nu. Rd. 3 {}", "o 1, o 2, r iii 1, r iii 2, b.e. 3"),
        ("1 {}\n2 {}\ne.3 {}\nr.1 {}\n2 {}", "1, 2, e. 3, r 1, r 2"),
        ("r. 1 {}\nr. 2 {}", "r 1, r 2"),
        ("1–2 {}\n3 {}\n4-5 {}", "1-2, 3, 4-5"),
        ("1\n{}\n2\n{}", "1, 2"),
        ("Ms. A\nobverse\n§1 1. {}\n§2 2. {}", "o 1, o 2"),
    ],
)
def test_lines_as_books_set_them(layout, labels):
    (fragment,) = sound(layout.format(*LINES))
    assert fragment.signs == signs("\n".join(f"1. {line}" for line in LINES[: layout.count("{}")]))
    assert where(fragment) == labels


@pytest.mark.parametrize("seed", range(30))
def test_every_fifth_number_is_told_from_numbers_on_the_clay(seed):
    chance = random.Random(seed)
    first, lines = chance.randint(1, 90), chance.choices(LINES, k=chance.randint(11, 40))
    text = "\n".join(f"{f'{n} ' * (n % 5 == 0)}{line}" for n, line in enumerate(lines, first))
    (fragment,) = sound(text)
    assert fragment.signs == signs("\n".join(f"1. {line}" for line in lines))
    assert fragment.labels == tuple(str(first + n) for n in range(len(lines)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a-na\n25 ki-ma\nšu-nu\nba", "may be a line number"),
        ("1 a-na 2 ki-ma 3 šu-nu", "read as line numbers"),
    ],
)
def test_an_ambiguous_number_is_pointed_out(text, words):
    assert [words in problem.message for problem in batch_of(text).problems] == [True]


def test_an_illegible_sign_before_a_number_is_no_column():
    assert sound("1) a x 2) na x")[0].readings == "a x\nna x"


def test_a_slash_in_atf_is_a_sign():
    assert batch_of("1. a / na\n2. ma").documents[0].signs.count("\n") == 1


@pytest.mark.parametrize(
    "score",
    [
        "1. a-na\nA: a-na\nB: a\n2. ki-ma\nA: ki-ma\nB: ki",
        "1 ana\n  A o 7: a-na\n  B: Rs. 3' a\n2 kīma\n  A o 8: ki-ma\n  B: 4' ki",
        "1. ana\nA\ta-na\nB\ta\n2. kīma\nA\tki-ma\nB\tki",
        "1. %n ana\n   A o i 7. a-na\n   B 3'. a\n\n2. %n kīma\n   A o i 8. ki-ma\n   B 4'. ki",
        "Ms. A\n§1 7. a-na\n§2 8. ki-ma\nMs. B\n§1 3'. a\n§2 4'. ki",
    ],
)
def test_scores(score):
    (chapter,) = sound(score)
    assert [(one.siglum, one.readings, one.line_numbers) for one in chapter.manuscripts] == [
        ("A", "a- na\nki- ma", ("1", "2")),
        ("B", "a\nki", ("1", "2")),
    ]


def test_a_stray_line_does_not_make_a_tablet_a_score():
    batch = batch_of("&K.1\n1. a\n2. na\nA 3. ma\n4. ki\n5. ba")
    assert batch.documents[0].signs.count("\n") == 4 and [problem.line for problem in batch.problems] == [4]


def downloaded(id, title, text):
    return f"&{id} = {title}\n#project: eblo\n#atf: lang akk-x-stdbab\n#atf: use unicode\n{text}\n"


def test_ebls_fragments_are_named_by_their_museum_numbers():
    text = downloaded("X000001", "K.1", "1. 1/2") + downloaded("P000003", "1881,0204.3", "1. a")
    assert [(one.id, one.cdli_number, one.signs) for one in sound(text)] == [
        ("K.1", "", "ABZ480/ABZ570"),
        ("1881,0204.3", "P000003", "ABZ579"),
    ]


def test_ebls_chapter():
    text = (
        "#tr.en: To @i{him}\n1. %n ana\n#note: A note\n// F K.1 1\nNinNA1 o? ii 3'. a-na\n$ single ruling\n"
        "1. %n ina\nBabLBSch2 r.e. 1a. i-na\n\n2. %n kīma\nNinNA1 r\nBabLBSch2 r.e. 2-3. ki-ma"
    )
    (chapter,) = sound(downloaded("X000001", "L 1.4 Hymn SB I", text))
    assert chapter.id == "L 1.4 Hymn SB I"
    assert [(line.number, line.translation) for line in chapter.edition] == [("1", "To him"), ("2", "")]
    assert [(one.siglum, where(one), one.line_numbers) for one in chapter.manuscripts] == [
        ("NinNA1", "o? ii 3'", ("1",)),
        ("BabLBSch2", "r.e. 1a, r.e. 2-3", ("1", "2")),
    ]


def test_slips_in_atf_get_a_warning():
    batch = batch_of(
        "&K.1\n@obverse\n1. a\n& blank space\n2. na\n@reveres\n@coulmn 2\n1. ma\n@quux\n&2 lines broken"
    )
    assert [where(one) for one in batch.documents] == ["o 1, o 2, r ii 1"]
    assert [problem.line for problem in batch.problems] == [4, 6, 7, 9, 10]


@pytest.mark.parametrize(
    "table",
    [
        "tablet,line,text\nK.1,1,a-na\nK.1,2,ki-ma\nK.2,1,šu-nu",
        "My tablets\n\nTranslation;Transliteration;Line No.;Museum no.\n"
        "to;a-na;1;K.1\nlike;ki-ma;2;\n;šu-nu;1;K.2",
        "K.1\t1\ta-na\tto\nK.1\t2\tki-ma\tlike\nK.2\t1\tšu-nu\tthey",
        'id,atf\nK.1,"1. a-na\n2. ki-ma"\nK.2,1. šu-nu',
        "Stück;Z.;Wortlaut\nK.1;1.;a-na\nK.1;2.;ki-ma\nK.2;1.;šu-nu",
    ],
)
def test_tables(table):
    batch = parse(table, "t.csv" if table.startswith("Stück") else "t", None, signs=TABLE)
    assert not batch.fails(strict=True)
    assert [(one.id, one.readings, where(one)) for one in batch.documents] == [
        ("K.1", "a- na\nki- ma", "1, 2"),
        ("K.2", "šu- nu", "1"),
    ]


@pytest.mark.parametrize("separator", ",\t;")
def test_a_table_of_sign_strings(separator):
    batch = parse(f"K.1{separator}ABZ1 ABZ5\nK.2{separator}ABZ5 X", "t.csv", None, signs=None)
    assert [(one.id, one.signs) for one in batch.documents] == [("K.1", "ABZ1 ABZ5"), ("K.2", "ABZ5 X")]


def test_a_broken_line_number_does_not_cost_the_line():
    assert sound("line,text\n#DIV/0!,a-na\n2.0,ki-ma")[0].readings == "a- na\nki- ma"


def test_commas_of_ascii_atf_are_no_table():
    assert sound("1 s,i2-ma\n2 t,i-ma")[0].readings == "s,i2- ma\nt,i- ma"


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["id", "side", "line", "text", "period"],
        ["K.1", "obv.", 1, "a-na", "NA"],
        ["", "Rs", "2'", "quux"],
    ):
        book.active.append(row)
    book.create_sheet("Notes").append(["Ask", "Anna"])
    book.save(tmp_path / "t.xlsx")
    batch = read([tmp_path / "t.xlsx"], None, signs=TABLE)
    assert [(one.id, where(one), one.period) for one in batch.documents] == [("K.1", "o 1, r 2'", "NA")]
    assert [(problem.line, problem.message[-6:]) for problem in batch.problems] == [
        (3, '"quux"'),
        (None, " Notes"),
    ]


def test_the_limit_on_cells_holds_for_a_workbook_as_a_whole(tmp_path):
    book = openpyxl.Workbook()
    for n in range(20):
        sheet = book.create_sheet(str(n))
        sheet["A1"], sheet["I1000000"] = "text", "stray"
    book.save(tmp_path / "t.xlsx")
    command = f'ulimit -v 2000000; "{sys.executable}" -m gabari convert t.xlsx'
    done = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "in all sheets together" in done.stderr


def test_word(tmp_path):
    document = docx.Document()
    document.styles.add_style(
        "Determinative", docx.enum.style.WD_STYLE_TYPE.CHARACTER
    ).font.superscript = True
    document.add_heading("The letter from the governor")
    line = document.add_paragraph("1. a-na ")
    line.add_run("d", "Determinative")
    line.add_run("I ša")
    line.add_run("2").font.subscript = True
    line.add_run(" GAL")
    for part in "k", "i?":
        line.add_run(part).font.superscript = True
    line.add_run(" ki-ma")
    line.add_run("14").font.superscript = True
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["2", "šu-nu", "they", "r. 1", "ba-nu-u", "they built"], strict=True):
        cell.text = text
    document.save(tmp_path / "K.1.docx")
    batch = read([tmp_path], None, signs=TABLE)
    (fragment,) = batch.documents
    assert fragment.signs == signs("1. a-na {d}I ša₂ GAL{ki} ki-ma\n2. šu-nu\n1. ba-nu-u")
    assert (fragment.id, where(fragment)) == ("K.1", "1, 2, r 1")
    assert [problem.line for problem in batch.problems] == [None, 1]


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (rb"{\rtf1\ansi 1. a-na}", ".docx"),
        (b"<!DOCTYPE html><p>1. a-na", ".docx"),
        (b"\xd0\xcf\x11\xe0\0", ".docx"),
        (b"PK\x03\x04word/document.xml", "save it again"),
        (b"\xff\xd8\xff\xe0\0", "--photos"),
        (b"\0\0\0\x18ftypheic", "--photos"),
    ],
)
def test_what_is_not_read_is_told_the_way(tmp_path, start, words):
    (tmp_path / "file").write_bytes(start)
    (problem,) = read([tmp_path / "file"], None, signs=TABLE).problems
    assert words in worded(problem.hint, "terminal") and "UTF-8" not in str(problem)
