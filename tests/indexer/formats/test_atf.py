import json
import re
import unicodedata

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sign_table import TABLE

from indexer.formats import json_line, parse, read, read_signs


def fragments(text, kind="fragment"):
    batch = parse(text, "tablet", kind, signs=TABLE)
    assert not batch.fails(strict=True), batch.problems
    return batch.documents


def chapters(text):
    return {chapter.id: chapter for chapter in fragments(text, "chapter")}


def names(signs):
    return "\n".join(" ".join(map(TABLE.name, line.split())) for line in signs.split("\n"))


@pytest.mark.parametrize(
    ("atf", "signs", "states"),
    [
        ("[a]-na#? ø <ma> [...]", "A NA", "rd."),
        ("{d}UTU E₂.GAL{ki}", "AN UD E₂ GAL KI", "ppppp"),
        ("MU{+nu} {(a na)} {{ba}}", "MU NU A NA BA", "ppppp"),
        ("L[UGA]L ⸢a-n⸣a [ma", "LUGAL A NA MA", "dddr"),
        ("x x] a", "X X A", "rrp"),
        ("[x (x) ...]-mu … x(x) xx", "X X MU X X X X", "rr.p.pppp"),
        ("u₃ 30 3 14 2 ia", "IGI DIB U U U DIŠ DIŠ DIŠ 14 MIN I A", "p" * 12),
        ("ŠU!(MA) aₓ(ṬI) a!(|I.A|) 3(U) KA@v", "MA ṬI I A U KA", "pppppp"),
        ("m]a?/b]a? u₃/x 2/3", "MA/BA |IGI.DIB|/X MIN/|DIŠ.DIŠ.DIŠ|", "dpp"),
        ("MIN<(a na)> a-<<ba>>-ma <[...]>", "MIN A MA", "ppp"),
        ("°ka\\ma°-šu °a na\\° ba", "MA ŠU BA", "ppp"),
        ("a : ba:ma | & &2 ($___$) !cm • ki", "A P₂ BA MA KI", "ppppp"),
        ("%sux a %n liqmi x %sb na", "A NA", "p.p"),
        ("|KA×IM| |KA×MAŠ| |HU.x| |[KI].MIN|", "|KA×IM| |KA×MAŠ| HU x KI MIN", "ppppdd"),
        ("_e2-gal_ sza2 s,i2 t,i 'a ḫu SZU--MA", "E₂ GAL GAR ZI DI ʾA HU ŠU MA", "p" * 9),
        ("šá Ù |KAxIM| $KA LUGAL~v a^4^ (#sic#)", "GAR IGI DIB |KA×IM| KA LUGAL A", "p" * 7),
        ("3(disz) 2(u)# 1/2(disz) 1(asz) 5(asz) n(disz)", "DIŠ DIŠ DIŠ U U MAŠ AŠ 5(AŠ) X", "pppddpppp"),
        ("ma-'-a ba-’", "MA ʾA A BA ʾA", "p" * 5),
        ("ᵈUTU ᵐᵈEN KURᵏⁱ ˻a˼ ⌊na⌋ × ××", "AN UD DIŠ AN EN KUR KI A NA X X X", "pppppppddppp"),
        (". . . a [. . .] na [..] ma [    ] ba [] ki", "A NA MA BA KI", ".p.p.p.p.p"),
        ('* *(u) a = %a ba " ~ # o → // %akk-x-stdbab na', "DIŠ U A BA NA", "ppppp"),
    ],
)
def test_a_lines_signs_and_their_states(atf, signs, states):
    (fragment,) = parse(f"1. {atf}", "tablet", "fragment", signs=TABLE).documents
    assert (names(fragment.signs), fragment.states) == (signs, states)


def test_readings_stay_as_typed():
    (fragment,) = fragments("1. {d}UTU-szi [L]UGAL? u₃ ma#/ba ŠU!(MA) ia-a")
    assert fragment.readings == "{d} UTU- szi LUGAL? u₃ ^ ma/ba ŠU!(MA) ia- ^ a"


def test_where_the_dialects_differ():
    assert names(fragments("&P000001\n1. 2(U) aₓ(UTU) 1/2 1/2(iku)")[0].signs) == "U U UD MAŠ 1/2(IKU)"
    assert names(fragments("1. 2(U) aₓ(UTU) 1/2")[0].signs) == "U UTU DIŠ/MIN"


TWO = """\
&P000001 = First
#atf: lang akk
@tablet
@obverse
@column 2'
1'. a-na [...]
#lem: ana[to]PRP
== %sb šu-ma
$ single ruling
2'.
@reverse?
3a. ša₂ ki
  ba-nu
@translation parallel en project
@obverse
1. To the king
&K.2
#note: it goes on
  for two lines
@left
1. ⸢ṭi⸣
"""


def test_a_file_with_several_documents():
    first, second = fragments(TWO)
    assert (first.id, names(first.signs)) == ("P000001", "A NA\nŠU MA\n\nGAR KI BA NU")
    assert first.labels == ("1'", "1'", "2'", "3a")
    assert first.places == ("o ii'", "o ii'", "o ii'", "r?")
    assert (second.id, second.places) == ("K.2", ("l.e.",))


@pytest.mark.parametrize(
    "changed",
    [
        "\ufeff" + TWO,
        TWO.replace("&K", "\ufeff&K"),
        TWO.replace("\n", "\r\n"),
        TWO.replace("\n", "\r"),
        TWO.replace("\n", " \t\n\n"),
        unicodedata.normalize("NFD", TWO),
        TWO.replace("'", "’"),
        TWO.replace("'", "′"),
        TWO.replace(" ", "\xa0"),
        TWO.replace(" ", "\t"),
        TWO.replace("...", "…").replace("⸢", "˹").replace("⸣", "˺").replace("a-", "a\u2011"),
        "    " + TWO.replace("\n", "\n    "),
    ],
)
def test_how_a_file_was_saved_changes_nothing(changed):
    assert fragments(changed) == fragments(TWO)


@pytest.mark.parametrize(
    ("text", "labels", "places"),
    [
        ("a-na\n2 MA", (), ()),
        ("a-na\\n2 MA", (), ()),
        ("1' a-na\n2' 2 MA", ("1'", "2'"), ()),
        ("(1) a-na\n(2) 2 MA", ("1", "2"), ()),
        ("Obv.\n1. a-na\nRev. ii\n1. 2 MA", ("1", "1"), ("o", "r ii")),
        ("o i 3. a-na\nr 1. 2 MA", ("3", "1"), ("o i", "r")),
        ("o 1\ta-na\no 2\t2 MA", ("1", "2"), ("o", "o")),
        ("(obv. i 7') a-na\n(rev. 1') 2 MA", ("7'", "1'"), ("o i", "r")),
        ("@obv\nCol. 2\n1 a-na\nlower edge\n2 2 MA", ("1", "2"), ("o ii", "b.e.")),
        ("abz579 ABZ70\r\nABZ570  ABZ342\n", (), ()),
    ],
)
def test_what_scholars_paste(text, labels, places):
    (fragment,) = fragments(text)
    assert (fragment.id, names(fragment.signs)) == ("tablet", "A NA\nMIN MA")
    assert (fragment.labels, fragment.places) == (labels, places)


def test_a_remark_does_not_turn_line_numbers_into_signs():
    batch = parse("1 a-na\n-----\n2 ki-ma\n3 ba\n(rest broken)", "tablet", None, signs=TABLE)
    assert names(batch.documents[0].signs) == "A NA\nKI MA\nBA"
    assert [problem.line for problem in batch.problems if problem.severity == "warning"] == [2, 5]


@pytest.mark.parametrize(
    ("text", "signs"), [("1 na\n1 ba", "DIŠ NA\nDIŠ BA"), ("10 GUD\n2 KUR\n20 MA", "U GUD\nMIN KUR\nU U MA")]
)
def test_numbers_that_do_not_count_the_lines_are_signs(text, signs):
    assert names(fragments(text)[0].signs) == signs


def test_every_fault_is_reported_in_one_run_and_the_rest_loads():
    text = "My tablet\n&K.1\n1. a-na quux\n2. shu-ma [ba\n3 a <na\nThe rest is lost\nki-ma\n&K.2\n&K.1\n1. a"
    batch = parse(text, "t.atf", "fragment", signs=TABLE)
    assert names(batch.documents[0].signs) == "A NA X\nX MA BA\nA\nKI MA"
    assert [(problem.line, problem.severity, problem.message) for problem in batch.problems] == [
        (1, "warning", 'the line that starts with "My" is not ATF, and is skipped'),
        (3, "warning", 'unknown reading "quux"'),
        (4, "warning", 'unknown reading "shu"'),
        (4, "warning", '"[ba" opens a [ that is not closed'),
        (5, "warning", 'malformed line number in "3", read as "3. "'),
        (5, "warning", '"<na" opens a < that is not closed'),
        (6, "warning", 'the line that starts with "The" is not ATF, and is skipped'),
        (7, "warning", 'the line that starts with "ki-ma" has no line number'),
        (8, "note", "K.2 has no text and is skipped"),
        (9, "error", "the id K.1 is already on line 2"),
    ]
    assert batch.problems[2].hint.startswith("Did you mean šu")


def test_prose_is_not_taken_for_a_tablet():
    batch = parse(
        "These are the notes of our seminar.\nPlease read them before Monday.", "notes", None, signs=TABLE
    )
    assert batch.documents == [] and batch.fails()


def test_sign_numbers_can_stand_in_atf():
    (fragment,) = fragments("&K.1\n1. ABZ1 ABZ13 ABZ5 na")
    assert (fragment.id, fragment.signs) == ("K.1", "ABZ1 ABZ13 ABZ5 ABZ70")


def test_a_tablet_with_nothing_legible_is_a_document():
    assert [(one.signs, one.states) for one in fragments("&A\n1. [...]\n&B\n1. x x")] == [
        ("", "."),
        ("X X", "pp"),
    ]


SCORE = """\
&Q000009 = A charm
@score matrix parsed word
1. %n ana šarri
#tr.en: To the king
A₁_obv_i_2′: a-na LUGAL
B: ($ruling$)
B_rev_7: [a]-na
2. %n kīma
B_rev_8: ki-ma
"""


def test_a_score_is_a_chapter():
    (chapter,) = fragments(SCORE, None)
    assert (chapter.id, chapter.name) == ("Q000009", "A charm")
    assert [(one.siglum, one.line_numbers, one.labels, one.places) for one in chapter.manuscripts] == [
        ("A₁", ("1",), ("2'",), ("o i",)),
        ("B", ("1", "2"), ("7", "8"), ("r", "r")),
    ]
    assert [msgspec.structs.astuple(line) for line in chapter.edition] == [
        ("1", "ana šarri", "To the king"),
        ("2", "kīma", ""),
    ]
    assert [fragment.id for fragment in fragments(SCORE)] == ["Q000009 A₁", "Q000009 B"]


def test_links_make_witnesses_of_chapters():
    found = chapters(
        "&P000001\n#link: def A = lex:Q000001 = List 1\n#link: def B = Q000002 = List 2\n"
        "1. a\n== na\n>> A 12\n2. ma\n3. ba\n>>B 1 ?\n|| A 3\n@colophon\n4. ki\n"
        "&P000002\n1. šu\n>> Q000001 13\n"
        "&Q000001 = List 1\n@composite\n12. a\n13. šu\n"
    )
    first, second = found["Q000001"], found["Q000002"]
    assert (first.name, second.name) == ("List 1", "List 2")
    assert [(one.siglum, names(one.signs), one.line_numbers) for one in first.manuscripts] == [
        ("P000001", "A\nNA\nMA", ("12", "12", "")),
        ("P000002", "ŠU", ("13",)),
        ("composite", "A\nŠU", ("12", "13")),
    ]
    assert (second.manuscripts[0].line_numbers, second.manuscripts[0].colophon_lines) == (("1", ""), (1, 2))


def test_x_numbers_belong_to_their_project():
    text = (
        "&X000001 = No project\n1. ki\n"
        "&X000001 = One\n#project: epics/old\n1. a\n"
        "&X000002 = Two\n#link: def A = omens:X000001\n#link: def B = X000001\n1. na\n>> A 1\n>> B 1\n"
        "&X000001 = Another one\n#project: omens\n1. ma\n"
        "&P000001\n#project: omens\n1. ba\n>> X000001 2\n"
    )
    ids = ["X000001", "epics/old:X000001", "epics/old:X000002", "omens:X000001", "P000001"]
    assert [fragment.id for fragment in fragments(text)] == ids
    assert {id: [one.siglum for one in found.manuscripts] for id, found in chapters(text).items()} == {
        ids[0]: ids[:1],
        ids[1]: ids[1:3],
        ids[3]: ids[2:],
    }


def test_a_catalogue_describes_the_document_after_it():
    block = "Primary publication: Demo\nPeriod: {}\nComposite number: {}\nCDLI no.: {}\nTransliteration:\n"
    text = block.format("Ur III (ca. 2100-2000 BC)", "", "P000001") + "&P000001 = King 1, ex. 01\n1. a\n"
    text += block.format("Old Assyrian", "Q000008", "P000002")
    text += block.format("Neo-Assyrian", "Q000007", "P000003") + "P000003 = King 1, ex. 02\n1. na\n"
    batch = parse(text, "export", "fragment", signs=TABLE)
    assert [(one.id, one.period) for one in batch.documents] == [
        ("P000001", "Ur III"),
        ("P000003", "Neo-Assyrian"),
    ]
    assert [str(problem) for problem in batch.problems] == ["export:8: P000002 has no text and is skipped"]
    (chapter,) = parse(text, "export", "chapter", signs=TABLE).documents
    assert (chapter.id, chapter.name) == ("Q000007", "King 1")
    assert [manuscript.siglum for manuscript in chapter.manuscripts] == ["ex. 01", "ex. 02"]


NOTATION = [
    *["a", "na", "ša₂", "u₃", "LUGAL", "x", "3", "1/2", "|KA×IM|", "quux", "...", "%n", "%sb", "($", "$)"],
    *["(disz)", "@v", "ABZ1", "{d}", "1.", "2'.", "==", ">>", "A_o_1: ", "&P000001", "#link: def A = Q1"],
    *["@obverse", "@column 1", "@score", "@composite", "@colophon", "@translation", "#tr.en:", "&Q000001 = "],
    *[
        '{"id": ',
        '"signs": ',
        '"manuscripts": ',
        '"atf": ',
        '"a"',
        "null",
        "Primary publication:",
        "\n1. ",
        "\n",
    ],
    *[
        "(1)",
        "(2)",
        "Vs. ",
        "r.",
        "ii",
        "II",
        "dUTU",
        "ᵈ",
        "¹",
        "²",
        "ˇ",
        "´",
        "<sup>",
        "</sup>",
        "𒀀",
        "§1 ",
        "5 ",
    ],
    *[
        "\nA: ",
        "\nB o 1. ",
        "\nMs. A\n",
        " / ",
        "\nK.1\t",
        "id,text\n",
        "#project: eblo\n",
        "(sic)",
        "& blank",
    ],
    *"[]()<>{}⸢⸣°\\/|#?!*-.+:;_$%&=@~'\", \n\r\t\0\u0301\u2028",
]


def assert_sound(text, kind, table):
    """Whatever the text, it gives documents that survive a round trip, or says where it is at fault."""
    batch = parse(text, "pasted", kind, signs=table)
    assert batch.documents or batch.problems
    assert all(problem.file == "pasted" and problem.message for problem in batch.problems)
    assert all(0 < (problem.line or 1) <= len(text) + 1 for problem in batch.problems)
    for document in batch.documents:
        assert parse(json_line(document), "again", None, signs=None).documents == [document]
        for part in getattr(document, "manuscripts", [document]):
            assert len(list(part.lines())) == part.signs.count("\n") + 1
    return batch


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(NOTATION) | st.text(max_size=2), max_size=40).map("".join),
    st.sampled_from(["fragment", "chapter", None]),
)
def test_any_text_parses_or_gives_a_located_error(text, kind):
    assert_sound(text, kind, TABLE)


@pytest.fixture(scope="module")
def table(data):
    return read_signs(data / "signs/ebl-signs.json")


def test_real_fragments_convert_to_ebls_own_strings(data, table):
    rows = [json.loads(row) for row in (data / "atf/ebl-fragments.jsonl").read_bytes().splitlines()]
    batch = parse("".join(f"&{row['id']}\n{row['atf']}\n" for row in rows), "all", "fragment", signs=table)
    same = [
        ours == theirs
        for fragment, row in zip(batch.documents, rows, strict=True)
        for ours, theirs in zip(fragment.signs.split("\n"), row["signs"].split("\n"), strict=True)
    ]
    assert sum(same) / len(same) >= 0.997
    assert batch.problems == []


@pytest.mark.parametrize("folder", ["atf/oracc", "atf/cdli"])
def test_every_real_document_with_text_loads(data, table, folder):
    batch = read([data / folder], None, signs=table)
    texts = "\n".join(file.read_text(encoding="utf-8-sig") for file in (data / folder).iterdir())
    with_text = {part[:7] for part in texts.split("&") if re.match(r"(?s)[PQX]\d{6}.*\n\d\S*\.\s+\S", part)}
    assert with_text <= {document.id[-7:] for document in batch.documents} and not batch.fails()
    unknown = sum("unknown reading" in problem.message for problem in batch.problems)
    assert unknown < 0.005 * sum(len(getattr(one, "signs", "").split()) for one in batch.documents)
