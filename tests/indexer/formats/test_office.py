"""Word documents give the text that Word shows, and tables give only their transliteration."""

import json
import zipfile

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from sign_table import TABLE

from indexer.formats import parse, read
from indexer.formats.ebl_records import plain_title, without_markup


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def row(*cells, properties=""):
    own = "".join(f"<w:tc>{paragraph(run(cell))}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{own}</w:tr>"


def in_word(folder, body):
    document = docx.Document()
    raised = document.styles.add_style("Raised", WD_STYLE_TYPE.CHARACTER)
    raised.font.superscript = True
    document.styles.add_style("Derived", WD_STYLE_TYPE.CHARACTER).base_style = raised
    document.styles.add_style("Private", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    lists = f"""<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="70"><w:lvl w:ilvl="0">
        <w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1′"/></w:lvl></w:abstractNum>
        <w:num w:numId="71"><w:abstractNumId w:val="70"/></w:num>
        <w:num w:numId="72"><w:abstractNumId w:val="70"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>"""
    document.part.numbering_part.element.extend(parse_xml(lists))
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{body}</w:body>"))
    document.save(folder / "t.docx")
    return read([folder / "t.docx"], None, signs=TABLE)


def listed(id, text):
    return paragraph(run(text), properties=f'<w:numPr><w:numId w:val="{id}"/></w:numPr>')


@pytest.mark.parametrize(
    ("body", "shown", "told"),
    [
        (
            paragraph(run("1. "), symbol("Symbol", "F0E9"), run("ki"), symbol("Symbol", "F0F9"), run("-"))
            + paragraph(run("2. "), symbol("Cambria", "0161"), run("a")),
            "1. ⸢ki⸣-\n2. ša",
            "",
        ),
        (paragraph(run("1. ki "), symbol("Wingdings", "F04A")), "1. ki x", "unknown reading"),
        (
            paragraph(run("1. ki-"), properties="<w:rPr><w:del/></w:rPr>") + paragraph(run("ma")),
            "1. ki-ma",
            "",
        ),
        (
            paragraph(run("1. ki"), run(" ba", "<w:dstrike/>"), run(" ma", '<w:strike w:val="0"/>'))
            + paragraph(run("2. na"), properties='<w:pStyle w:val="Private"/>'),
            "1. ki ma",
            "struck-through",
        ),
        (paragraph(run("1. "), run("kur", '<w:rStyle w:val="Derived"/>'), run("ki")), "1. {kur}ki", ""),
        (listed(71, "1 GUD") + listed(71, "2 GUD") + listed(72, "ki"), "4'. 1 GUD\n5'. 2 GUD\n1'. ki", ""),
        (paragraph(run("ki"), properties='<w:pStyle w:val="ListNumber"/>') * 2, "1. ki\n2. ki", ""),
        (
            f"<w:customXml>{paragraph(run('1. ki'))}</w:customXml><w:sdt><w:sdtContent>"
            + paragraph(f"<w:hyperlink>{run('2. ma')}<w:moveFrom>{run(' ba')}</w:moveFrom></w:hyperlink>")
            + "</w:sdtContent></w:sdt>",
            "1. ki\n2. ma",
            "",
        ),
        (paragraph(run("1. ki"), "<m:oMath><m:r><m:t>ma</m:t></m:r></m:oMath>"), "1. ki", "equation"),
        (paragraph(run("1. ki"), f"<w:r><w:pict>{paragraph(run('ma'))}</w:pict></w:r>"), "1. ki", "text box"),
        (
            f"<w:tbl>{row('1', '[...] KUR', '[...] land')}{row('2', 'ba', 'gone', properties='<w:del/>')}"
            f"{row('2', '[...]', '[...]')}{row('3', 'LUGAL [...]', 'king [...]')}</w:tbl>",
            "1. [...] KUR\n2. [...]\n3. LUGAL [...]",
            "not read: 3",
        ),
    ],
)
def test_word_is_read_as_it_shows(tmp_path, body, shown, told):
    batch = in_word(tmp_path, body)
    (found,), (expected,) = batch.documents, parse(shown, "t", None, signs=TABLE).documents
    assert (found.signs, found.states, found.labels) == (expected.signs, expected.states, expected.labels)
    assert [told in problem.message for problem in batch.problems] == ([True] if told else [])


def saved(folder, name, text, kind=None):
    (folder / name).write_text(text, encoding="utf-8")
    return read([folder / name], kind, signs=TABLE)


@pytest.mark.parametrize("name", ["t.atf", "t.txt", "t"])
@pytest.mark.parametrize("mark", ",;|\t")
def test_lines_with_a_separator_are_no_table(tmp_path, name, mark):
    batch = saved(tmp_path, name, f"1. 14{mark}20 a-na\n2. 16{mark}20 ki-ma\n".replace("|", " | "))
    assert [(one.id, one.labels, one.signs.split()[0]) for one in batch.documents] == [
        ("t", ("1", "2"), "14")
    ]


@pytest.mark.parametrize("header", ["line;A;B 2;translation", "Z.;Ms. A;Ms. B 2;notes"])
def test_a_score_with_a_column_for_each_witness(tmp_path, header):
    batch = saved(tmp_path, "s.csv", f"My score\n{header}\n7;a-na;a-na ki;to\n8;;ki-ma;like\n9;šu-nu;–;they")
    (chapter,) = batch.documents
    assert [(one.siglum, one.readings, one.line_numbers) for one in chapter.manuscripts] == [
        ("A", "a- na\nšu- nu", ("7", "9")),
        ("B-2", "a- na ki\nki- ma", ("7", "8")),
    ]
    assert [problem.message for problem in batch.problems] == [
        f'columns that are not read: "{header.rpartition(";")[2]}"'
    ]


@pytest.mark.parametrize("text", ["line,Nineveh,Babylon\n1,a-na,ki-ma", "Nineveh,Babylon\na-na,ki-ma"])
def test_witnesses_may_be_headed_by_names(tmp_path, text):
    (chapter,) = saved(tmp_path, "s.csv", text).documents
    assert [(one.siglum, one.readings) for one in chapter.manuscripts] == [
        ("Nineveh", "a- na"),
        ("Babylon", "ki- ma"),
    ]


@pytest.mark.parametrize("text", ["id,description\nK.1,a well-preserved flake", "id,period\nK.1,Ur III"])
def test_a_catalogue_alone_is_refused(tmp_path, text):
    batch = saved(tmp_path, "t.csv", text)
    assert batch.documents == [] and "no column" in batch.problems[0].message


def test_a_witness_without_text_leaves_the_table_a_score(tmp_path):
    (chapter,) = saved(tmp_path, "s.csv", "line,a,K.12\n1,,a-na\n2,,ki-ma").documents
    assert [one.siglum for one in chapter.manuscripts] == ["K.12"]


@pytest.mark.parametrize("first", ["LUGAL\tGAL", "a\tu", "1\tA\tU"])
def test_a_first_line_of_signs_is_no_row_of_sigla(tmp_path, first):
    before = "2\t" if first[0] == "1" else ""
    (fragment,) = saved(tmp_path, "t.txt", f"{first}\n{before}a-na\tki-ma").documents
    assert fragment.readings.lower().split()[-6:] == [*first.lower().split()[-2:], "a-", "na", "ki-", "ma"]


def test_a_catalogue_column_never_stands_in_for_an_empty_text(tmp_path):
    batch = saved(tmp_path, "t.csv", "id,text,period,site\nK.1,,Neo-Assyrian,Kār-Tukultī\nK.2,,Ur III,Umma")
    assert batch.documents == [] and not batch.fails()
    assert "K.2 has no text and is skipped" in [problem.message for problem in batch.problems]


@pytest.mark.parametrize(
    "notes", [[["Collated in May"], ["Ask about the seal"]], [["text"], ["Checked twice"]]]
)
def test_a_sheet_of_notes_beside_the_texts(tmp_path, notes):
    book = openpyxl.Workbook()
    book.active.title = "About"
    for cells in notes:
        book.active.append(cells)
    book.create_sheet("Texts").append(["a-na ki-ma"])
    book.save(tmp_path / "t.xlsx")
    batch = read([tmp_path / "t.xlsx"], None, signs=TABLE)
    assert [one.readings for one in batch.documents] == ["a- na ki- ma"] and not batch.fails(strict=True)
    assert [problem.message[-5:] for problem in batch.problems] == ["About"]


def test_a_sheet_of_notes_never_stands_in_for_a_missing_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Collated in May"])
    texts = book.create_sheet("Texts")
    texts.append(["id", "line"])
    texts.append(["K.1", 1])
    book.save(tmp_path / "t.xlsx")
    (problem,) = read([tmp_path / "t.xlsx"], None, signs=TABLE).problems
    assert "no column" in problem.message


def test_a_row_without_a_number_or_a_text_is_no_line_of_a_score(tmp_path):
    (chapter,) = saved(tmp_path, "s.csv", "line,A,B\n(no.),,\n７,a-na,ki-ma\n```").documents
    assert [line.number for line in chapter.edition] == ["7"]


def test_an_oracc_export_without_texts(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p/corpusjson/", "")
    (problem,) = read([tmp_path / "p.zip"], None, signs=TABLE).problems
    assert problem.message == "this Oracc export holds no texts"


@pytest.mark.parametrize("header", ["", "&X000001 = L 1.4 Hymn SB I\n#project: eblo\n"])
def test_a_chapters_json_from_the_download_button(tmp_path, header):
    record = {
        "id": {
            "textId": {"genre": "L", "category": 1, "index": 4},
            "stage": "Standard Babylonian",
            "name": "I",
        },
        "textName": "Hymn to *Nabû*",
        "lines": [{"number": {"number": 1}}],
        "atf": f"{header}#tr.en: To @i{{him}}\n1. %n ana\nNinNA1 o 3'. a-na\nBabLB2 r 1. a\n",
    }
    batch = saved(tmp_path, "download.json", json.dumps(record, indent=2), "chapter")
    (chapter,) = batch.documents
    assert (chapter.id, chapter.name, batch.problems) == ("L/1/4/SB/I", "Hymn to Nabû SB I", [])
    assert [(one.siglum, one.readings) for one in chapter.manuscripts] == [
        ("NinNA1", "a- na"),
        ("BabLB2", "a"),
    ]
    assert chapter.edition[0].translation == "To him"


def test_ebls_markup():
    note = "See @bib{RN7@12-14} and @bib{RN8}, @url{https://example.org}{this} and @i{@akk{{d}EN}}."
    assert without_markup(note) == "See (RN7: 12-14) and (RN8), this (https://example.org) and {d}EN."
    assert plain_title("Story of _Erra_ (**šar gimir**)") == "Story of Erra (šar gimir)"


@pytest.mark.parametrize(
    ("part", "old", "new", "readings"),
    [
        ("word/_rels/document.xml.rels", b"relationships/styles", b"relationships/other", ["ki- ma"]),
        ("word/_rels/document.xml.rels", b"package/2006", b"other", []),
        ("word/document.xml", b"wordprocessingml/2006/main", b"other", []),
    ],
    ids=["without styles", "foreign relations", "foreign body"],
)
def test_an_odd_word_file_is_read_or_refused(tmp_path, part, old, new, readings):
    in_word(tmp_path, paragraph(run("1. ki-ma")))
    with zipfile.ZipFile(tmp_path / "t.docx") as whole, zipfile.ZipFile(tmp_path / "odd.docx", "w") as odd:
        for name in whole.namelist():
            odd.writestr(name, whole.read(name).replace(old, new) if name == part else whole.read(name))
    batch = read([tmp_path / "odd.docx"], None, signs=TABLE)
    assert [one.readings for one in batch.documents] == readings
    assert ["cannot be read" in one.message for one in batch.problems] == ([] if readings else [True])


@pytest.mark.parametrize(
    ("rows", "unread"),
    [
        ([("ki-ma", "as though"), ("[...] ba-nu", "[...] good")], "2"),
        ([("1. ki-ma", "[as] though"), ("2. [...] ba-nu", "[...] good")], "2"),
        ([("as though", "ki-ma"), ("[...] good", "[...] ba-nu")], "1"),
        ([("1", "ki-ma", "kīma", "as though"), ("2", "[...] ba-nu", "banû", "good")], "3, 4"),
    ],
)
def test_a_translation_beside_the_text_is_left_out(tmp_path, rows, unread):
    batch = in_word(tmp_path, f"<w:tbl>{''.join(row(*cells) for cells in rows)}</w:tbl>")
    assert [one.readings for one in batch.documents] == ["ki- ma\nba- nu"]
    assert [one.message for one in batch.problems] == [f"columns that are not read: {unread}"]


def test_raised_brackets_are_half_brackets(tmp_path):
    up = '<w:vertAlign w:val="superscript"/>'
    batch = in_word(tmp_path, paragraph(run("1. "), run("[", up), run("ki"), run("]", up), run("-[ma]")))
    assert (batch.documents[0].states, batch.problems) == ("dr", [])
