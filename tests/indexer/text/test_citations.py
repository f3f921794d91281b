"""The editors' `//` lines and genres, from the file to what they cite."""

import json

import pytest
from sign_table import TABLE

from indexer.formats import json_line, parse
from indexer.text.citations import Citation, citations
from indexer.text.documents import Fragment, Genre, Parallel, only_lines


def read(text):
    batch = parse(text, "K.1", "fragment", signs=TABLE)
    assert batch.problems == []
    return batch.documents[0]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("F K.12+ r ii 3'", [("fragment", "K.12", "r ii 3'", False)]),
        ("cf. F CBS.7 &d 5", [("fragment", "CBS.7", "5", True)]),
        ("F &d 1880,0719.1 o 1", [("fragment", "1880,0719.1", "o 1", False)]),
        (
            "(K.5 rev 1'-2', BM.6 4')",
            [("fragment", "K.5", "rev 1'-2'", False), ("fragment", "BM.6", "4'", False)],
        ),
        ('L IV.2 OB "II" 1-20', [("chapter", "L/4/2/OB/II", "1-20", False)]),
        ('L I.4 SB "Nineveh" "XI" 3', [("chapter", "L/1/4/SB/XI", "3", False)]),
        ("D II.3 85", [("chapter", "D/2/3", "85", False)]),
        ("(Diri 3 12a)", [("composition", "Diri 3", "12a", False)]),
        ("(cf. Izi II iv 2-3)", [("composition", "Izi II", "iv 2-3", True)]),
        (
            "(KAR 10 4) (Proverbs)",
            [("composition", "KAR 10", "4", False), ("composition", "Proverbs", "", False)],
        ),
    ],
)
def test_what_a_parallel_cites(typed, expected):
    fragment = read(f"1. a-na\n2. an\n#note: a note\n// {typed}\n3. ma")
    assert fragment.parallels == (Parallel(1, typed),)
    assert citations(fragment) == [Citation(1, *one) for one in expected]


def test_a_work_is_a_composition_without_its_tablet():
    fragment = read("1. an\n// (Diri 3 12)\n// (Izi II 1)\n// (God List 4)")
    assert [one.work for one in citations(fragment)] == ["Diri", "Izi", "God List"]


def test_a_parallel_under_a_heading_belongs_to_the_next_line():
    fragment = read("// (A 1)\n1. an\n@reverse\n// (B 1)\n1. ma\n@edge\n// (C 1)")
    assert [(one.line, one.text) for one in fragment.parallels] == [(0, "(A 1)"), (1, "(B 1)"), (1, "(C 1)")]
    assert only_lines(fragment, [1]).parallels == (Parallel(0, "(B 1)"), Parallel(0, "(C 1)"))
    assert read(json_line(fragment)) == fragment


@pytest.mark.parametrize(("signs", "line"), [("ABZ13\nABZ342", 1), ("ABZ13", None)])
def test_a_record_keeps_its_parallels_beside_its_stored_signs(signs, line):
    record = {"_id": "K.1", "signs": signs, "atf": "1. an\n2. ma\n// F K.2 1"}
    assert read(json.dumps(record)).parallels == (Parallel(line, "F K.2 1"),)


def test_notes_cite_fragments():
    fragment = Fragment(
        id="K.1", signs="X", notes="Omens. // K.7+8 rev. 3; cf. // Sm 12. See https://a.b/K.9"
    )
    assert citations(fragment) == [
        Citation(None, "fragment", "K.7"),
        Citation(None, "fragment", "Sm.12", "", True),
    ]


def test_doubts_about_genres_and_periods_are_kept():
    genres = [{"category": ["CANONICAL", "Magic"], "uncertain": True}, {"category": ["A", "B (1–2)"]}]
    script = {"period": "Neo-Assyrian", "uncertain": True}
    fragment = read(json.dumps({"_id": "K.1", "signs": "X", "genres": genres, "script": script}))
    assert (fragment.period, fragment.genre) == ("Neo-Assyrian (?)", "CANONICAL > Magic (?); A > B (1–2)")
    assert fragment.genres == [Genre(("CANONICAL", "Magic"), uncertain=True), Genre(("A", "B (1–2)"))]


def test_a_parallel_of_no_line_is_refused():
    record = {"id": "K.1", "signs": "X", "parallels": [{"line": 1, "text": "F K.2 1"}]}
    (problem,) = parse(json.dumps(record), "f", "fragment", signs=None).problems
    assert "belongs to a line that is not there" in problem.message
