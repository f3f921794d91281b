"""An edition comes in as an edition: composites with their manuscripts, titles and museum numbers."""

import json
import random
import zipfile

import pytest
import sign_table
from sign_table import TABLE

from gabari import Workspace
from indexer.core.hints import worded
from indexer.formats import parse

SYLLABLES = [sign.values[0].reading for sign in TABLE.signs[:30]]


def poem(seed, lines=12):
    choices = random.Random(seed).choices
    return ["-".join(choices(SYLLABLES, k=8)) for _ in range(lines)]


def text(id, lines, **form):
    nodes = []
    for n, line in enumerate(lines, 1):
        graphemes = [{"v": value} for value in line.split("-")]
        nodes += [
            {"node": "d", "type": "line-start"},
            {"node": "d", "type": "line-start", "n": str(n)},
            {"node": "l", "frag": line, "f": {"lang": "akk", "gdl": graphemes} | form},
        ]
    return json.dumps({"type": "cdl", "project": "demo", "textid": id, "cdl": nodes})


ONE, TWO = poem(1), poem(2)
TEXTS = {
    "Q000001": ONE,
    "Q000002": TWO,
    "P000001": ONE[3:8],
    "P000002": ONE[9:] + TWO[:6],
    "P000003": poem(3),
    "P000004": [*poem(4), *TWO[4:6]],
    "P000005": poem(5),
}
CATALOGUE = {
    "Q000001": {"designation": "Poem 1", "sources": "demo:P000001 demo:P000002"},
    "Q000002": {"designation": "Poem 2", "sources": "demo:P000001 demo:P000002", "images": []},
    "P000001": {"designation": "CT 1, 1", "museum_no": "BM —", "accession_no": "K 01354 + 79-7-8, 48"},
    "P000003": {"designation": "SAA 03 034", "title": "Ordeal (Assur Version)"},
    "P000004": {"excavation_no": "51/010", "provenience": "Huzirina"},
    "P000005": {"designation": "SAA 03 035", "title": "Ordeal (Nineveh Version)"},
    "X000009": {"Q_designation": "Poem 2 ex. 7", "museum_no": "BM 091090", "accession_no": "Rm 2, 102"},
}


@pytest.fixture
def edition(tmp_path):
    with zipfile.ZipFile(tmp_path / "demo.zip", "w") as archive:
        archive.writestr("demo/catalogue.json", json.dumps({"type": "catalogue", "members": CATALOGUE}))
        for id, lines in TEXTS.items():
            archive.writestr(f"demo/corpusjson/{id}.json", text(id, lines))
        archive.extractall(tmp_path)
    return tmp_path / "demo.zip"


def added(workspace, folder, kind, atf):
    (folder / "new.atf").write_text(atf, encoding="utf-8")
    return workspace.add(**{kind: [folder / "new.atf"]}, signs=sign_table.written(folder))


def numbered(lines):
    return "".join(f"{n}. {line}\n" for n, line in enumerate(lines, 1))


@pytest.mark.parametrize("name", ["demo.zip", "demo"])
def test_manuscripts_go_under_their_composite(tmp_path, edition, name):
    with Workspace(tmp_path / "w") as workspace:
        batch = workspace.add(chapters=[tmp_path / name], signs=sign_table.written(tmp_path), strict=True)
        (note,) = batch.problems
        assert note.message == "grouped 3 tablets as manuscripts of 2 chapters, 2 of them by alignment"
        assert workspace.ids("chapter") == ["P000003", "P000004", "P000005", "Q000001", "Q000002"]
        first, second = workspace.chapter("P000001"), workspace.chapter("P000002")
        assert (first.name, second.name, first.edition[0].reconstruction) == ("Poem 1", "Poem 2", ONE[0])
        assert [(m.siglum, " ".join(m.line_numbers)) for m in first.manuscripts] == [
            ("P000001", "4 5 6 7 8"),
            ("P000002", "10 11 12"),
            ("composite", "1 2 3 4 5 6 7 8 9 10 11 12"),
        ]
        assert (first.manuscripts[0].museum_number, first.manuscripts[0].joins) == (
            "K.1354",
            ("1879,0708.48",),
        )
        assert [m.siglum for m in second.manuscripts] == ["P000002", "composite", "ex. 7"]
        assert workspace.chapter("P000004").manuscripts[0].museum_number == "SU-1951.10"
        assert workspace.chapter("SAA 3 34").id == workspace.chapter("assur version").id == "P000003"


def test_no_tablet_of_the_catalogue_is_offered_as_new(gabari, tmp_path, edition):
    pieces = {"K.1354": ONE, "1879,0708.48": ONE, "BM.91090": TWO, "Rm-II.102": TWO, "P000001": ONE}
    pieces |= {"K.9": ONE, "K.10": TEXTS["P000003"], "K.11": TEXTS["P000005"]}
    (tmp_path / "f.atf").write_text("".join(f"&{id}\n{numbered(poem[2:])}" for id, poem in pieces.items()))
    table = sign_table.written(tmp_path)
    assert "Q000001 (Poem 1) has 2" in gabari("add", "--chapters", edition, "--signs", table).stderr
    gabari("add", "--fragments", "f.atf")
    rows = gabari("sweep", "Poem 1", "Poem 2", "Ordeal", "--min-bits", "40", "--format", "jsonl").stdout
    assert [json.loads(row)["fragment"] for row in rows.splitlines()] == ["K.9", "K.10", "K.11"]


def test_chapters_that_are_now_manuscripts_are_named_and_stay(tmp_path, edition):
    with Workspace(tmp_path / "w") as workspace:
        added(workspace, tmp_path, "chapters", "&P000001\n1. a-na")
        assert "remove --kind chapter P000001" in worded(
            workspace.add(chapters=[edition]).problems[-1].hint, "terminal"
        )
        assert workspace.chapter("P000001").id == "P000001"


def test_a_linked_tablet_is_added_to_its_chapter(tmp_path):
    def witnesses():
        return [(m.siglum, m.readings) for m in workspace.chapter("hymn").manuscripts]

    with Workspace(tmp_path / "w") as workspace:
        added(workspace, tmp_path, "chapters", "&hymn = A hymn\n@score\n1. %n ana\nA_o_1: a\nB_o_1: na")
        for sign in ("ma", "ba"):
            added(workspace, tmp_path, "chapters", f"&K.1\n1. {sign}\n>> hymn 1")
            assert witnesses() == [("A", "a"), ("B", "na"), ("K.1", sign)]
        assert (workspace.chapter("hymn").name, workspace.chapter("hymn").partial) == ("A hymn", False)
        added(workspace, tmp_path, "chapters", "&hymn\n@score\n1. %n ana\nA_o_1: ki")
        assert witnesses() == [("A", "ki")]


def test_titles_name_the_work_and_the_tablet():
    atf = (
        "&P000001 = BM 090769 = RINAP 3 King 89 (Q003563) exemplar 6\n1. a\n"
        "&P000002 = K 01820 (+) Sm 0344 = RINAP 5 Prism F\n1. a\n"
        "&P000003 = A 07940 = RINAP 5 Prism F ex. 26\n1. a\n"
        "&P000004 = K 03087 = A text of its own\n1. a\n"
    )
    found = parse(atf, "t", "chapter", signs=TABLE).documents
    assert [(one.id, one.aliases) for one in found] == [
        ("Q003563", ("P000001",)),
        ("RINAP 5 Prism F", ("P000002", "A 07940 = RINAP 5 Prism F", "P000003")),
        ("P000004", ()),
    ]
    assert [(m.siglum, *m.numbers, *m.joins) for one in found for m in one.manuscripts] == [
        ("exemplar 6", "BM.90769", "P000001"),
        ("P000002", "K.1820", "P000002", "Sm.344"),
        ("ex. 26", "P000003", "A.7940"),
        ("P000004", "K.3087", "P000004"),
    ]


@pytest.mark.parametrize("language", ["akk-949", "arc"])
def test_a_word_that_is_not_cuneiform_is_a_gap(language):
    (found,) = parse(text("P1", ["ina"], lang=language, gdl=[]), "t", None, signs=TABLE).documents
    assert (found.signs, found.states) == ("", ".")


def test_ludlul_is_four_chapters(tmp_path, data):
    with Workspace(tmp_path) as workspace:
        workspace.add(chapters=[data / "editions/cams-ludlul.zip"], signs=data / "signs/ebl-signs.json")
        assert list(workspace.titles().values()) == [f"Ludlul {n}" for n in "1234"]
        (nineveh,) = [m for m in workspace.chapter("P397986").manuscripts if m.museum_number == "K.9237"]
        assert nineveh.line_numbers[1:] == tuple(map(str, range(48, 85)))
