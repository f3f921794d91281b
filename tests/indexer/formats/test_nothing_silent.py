"""Every character of a text line is read, is notation that the manual lists, or is named in a warning.

Where gabari chooses between two readings, it says so once for the file, and the file can ask for the other.
"""

import re
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sign_table import TABLE

from indexer.formats import parse
from indexer.formats.choices import Choice

MANUAL = (Path(__file__).parents[3] / "docs/formats.md").read_text(encoding="utf-8")
SIGNS = ["ba", "na", "ti", "nu", "hu", "ki", "ša", "LUGAL", "GAL", "KUR"]
MARKS = [*string.punctuation, *"⸢⸣⌈⌉°§•·→±≈÷†‡¶¿«»‹›„“”–—…©€✓\ufffd"]

NOT_READ = {
    "`<a>`": r"[<‹«]",
    "`°a\\°`": r"°.*\\",
    "`($ … $)`": r"\(\$.*\$\)",
    "`(# … #)`": r"\(#.*#\)",
    "`%sux`": r"(?<![^\s\[⸢⌈{(_-])%[a-z]",
    "`ŠU!(MA)`": r"[\w#?!*]\(\$?[\w\[\]⸢⸣⌈⌉]+[#?!*]*\)",
}
"""The notations in which letters stand for no sign: each as the manual shows it, and how to know it."""


def read(text):
    return parse(f"{text}\n", "t", "fragment", signs=TABLE)


def signs(text):
    batch = read(f"&K.1\n{text}")
    assert batch.problems == []
    return batch.documents[0].signs


def numbered(*lines):
    return signs("\n".join(f"{n}. {line}" for n, line in enumerate(lines, 1)))


def listed_marks():
    """The characters that the manual's table of notation shows."""
    table = MANUAL.partition("## ATF")[2].partition("\n## ")[0]
    rows = (row.split(" | ")[0] for row in table.splitlines() if row.startswith("| "))
    return {character for row in rows for code in re.findall("`([^`]+)`", row) for character in code}


@st.composite
def lines_with_marks(draw):
    """Some signs, and a line of them with marks of any kind before, between and after them."""
    chosen = draw(st.lists(st.sampled_from(SIGNS), min_size=2, max_size=4, unique=True))
    marks = st.lists(st.sampled_from(MARKS), max_size=2).map("".join)
    between = st.sampled_from([" ", "-"]) | st.tuples(marks, st.sampled_from(["", " ", "-"]), marks).map(
        "".join
    )
    parts = [draw(marks), chosen[0]]
    for sign in chosen[1:]:
        parts += draw(between.filter(bool)), sign
    return chosen, "".join([*parts, draw(marks)])


def assert_accounted_for(chosen, line):
    batch = read(f"&K.1\n1. {line}")
    if batch.problems:
        return
    if any(re.search(pattern, line) for pattern in NOT_READ.values()):
        return
    assert set(line) & set(MARKS) <= listed_marks(), line
    found = re.split("[ /]", batch.documents[0].signs)
    assert [token for token in found if token in map(TABLE.token, SIGNS)] == list(map(TABLE.token, chosen)), (
        line
    )
    # Only these marks are signs themselves.
    assert len(found) - len(chosen) <= len(re.findall("[*:'/]", line)), line


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(lines_with_marks())
def test_no_character_is_lost_or_invented_in_silence(case):
    assert_accounted_for(*case)


@pytest.mark.parametrize("mark", MARKS)
def test_nor_is_any_single_mark_wherever_it_stands(mark):
    for layout in "ba{}na ti", "ba {} na ti", "ba {}na ti", "ba-na{} ti", "ba {0}na{0} ti", "ba{0}na{0}ti":
        assert_accounted_for(["ba", "na", "ti"], layout.format(mark))


def test_the_manual_lists_what_is_not_read():
    assert [
        shown for shown in [*NOT_READ, *(f"`#gabari: {one}`" for one in Choice)] if shown not in MANUAL
    ] == []


@pytest.mark.parametrize(
    ("typed", "clean", "states"),
    [
        ("ki-ma[x x]ba šu-⸢nu⸣[x]", "ki-ma x x ba šu-nu x", "pprrppdr"),
        ("ma[(x)] ba[x(x)] [(x)]ki", "ma x ba x x x ki", "prprrrp"),
        ("LU[GAL] m]a", "LUGAL ma", "dd"),
        ("ki [- - -] ma [——] ba [___] na", "ki ma ba na", "p.p.p.p"),
        ("ki [x – – –] ma --- ba", "ki x ma ba", "pr.p.p"),
        ("ki [] ma ___ ba //// na", "ki ma ba na", "p.p.p.p"),
        ("ma[x(?)] 1°10", "ma x 1 10", "prpp"),
        ("(KUR.KI)GAL (m.d)UTU", "{kur}{ki}GAL {m}{d}UTU", "pppppp"),
        ("14,20 2;30 1,[10]", "14 20 2 30 1 10", "ppppppppr"),
        ("(d)UTU (m)(d)EN (KUR)ki-ma", "{d}UTU {m}{d}EN {kur}ki-ma", "pppppppp"),
        ("2½ MA.NA", "2 ½ MA.NA", "pppp"),
        ("* ba", "1 ba", "pp"),
        ("ki [***] ma [o o o] ba [o] na", "ki ma ba na", "p.p.pp"),
        ("0;10 ki 1,0 ma 0;0,2,10 10;10", "10 ki 1 ma 2 10 10 10", "pppppppp"),
    ],
)
def test_what_has_one_reading(typed, clean, states):
    (fragment,) = (batch := read(f"1. {typed}")).documents
    assert (fragment.signs, fragment.states, batch.problems) == (numbered(clean), states, [])


@pytest.mark.parametrize(
    ("typed", "clean", "named"),
    [
        ("⸢ki⸣[šu-nu]", "ki šu-nu", "two signs"),
        ("ba-nu(ki) KUR(ti)", "ba-nu{ki} KUR{ti}", "may be ki alone"),
        ("ba-nu(x)", "ba-nu x", "may be x alone"),
        ("*ki-ma* **ba**", "ki-ma ba", "asterisk"),
        ("°D°UTU ba-nu°KI°", "{d}UTU ba-nu{ki}", "may be an erasure"),
        ("ki °ba na° ma", "ki ma", "left out as an erasure"),
        ("n=a-an nu=ma", "na-an nu-ma", "clitic"),
        ("0.5 MA.NA 2.5 GUD", "½ MA.NA 2 ½ GUD", "decimal"),
        ("2.5 GUD", "2 5 GUD", "may be 2 ½"),
        ("0,5 MA.NA 2,5 GUD 2,10", "½ MA.NA 2 ½ GUD 2 10", "decimal"),
        ("ba(KI.MA)", "ki-ma", "in place of the sign before"),
        ("KUR(TI)", "ti", "may be KUR{TI}"),
        ("{d}XXX", "{d}x x x", "may be the number 30"),
        ("KURḪu-nu", "{kur}hu-nu", "{KUR}Ḫu"),
    ],
)
def test_a_choice_is_told_once_for_the_file(typed, clean, named):
    batch = read(f"&K.1\n1. {typed}\n2. {typed}\n&K.2\n1. {typed}")
    assert [one.signs for one in batch.documents] == [numbered(clean, clean), numbered(clean)]
    assert [(problem.line, named in problem.message) for problem in batch.problems] == [(2, True)]


def test_a_decimal_that_no_sign_writes_is_unknown():
    batch = read("1. 0.123 MA.NA")
    assert batch.documents[0].signs == numbered("x MA.NA") and "123" in batch.problems[0].message


def test_a_flattened_text_is_searched_for_determinatives_that_do_not_show():
    assert read("1. di-ba").problems == []
    note, warning = read("1. dUTU\n2. ki di-ba a-di-ma").problems
    assert (note.severity, warning.severity) == ("note", "warning")
    assert warning.message == '"di-ba" is read as it stands, but may be {d}i-ba'


@pytest.mark.parametrize(
    ("text", "lines", "labels"),
    [
        ("1 ki\n2 ma\n3 ba", ["ki", "ma", "ba"], "1 2 3"),
        ("ki\n2 ma\nba\n4 na\nti\n6 nu", ["ki", "ma", "ba", "na", "ti", "nu"], "1 2 3 4 5 6"),
        ("ki\n12 ma\nba\nna\n15 ti", ["ki", "ma", "ba", "na", "ti"], "11 12 13 14 15"),
        ("1 ki\nma\n3 ba\nna\n5 ti", ["ki", "ma", "ba", "na", "ti"], "1 2 3 4 5"),
        ("ki\n2 ma\nba\nRev.\n4 na", ["ki", "ma", "ba", "na"], "1 2 3 4"),
        ("1 ki\n3 ma\n4 ba", ["1 ki", "3 ma", "4 ba"], ""),
        ("1 MA.NA\n2 MA.NA\n3 MA.NA", ["1 MA.NA", "2 MA.NA", "3 MA.NA"], ""),
        ("1\tMA.NA\n3\tMA.NA\n4\tMA.NA", ["1 MA.NA", "3 MA.NA", "4 MA.NA"], ""),
        ("1 7\n2 14\n3 21", ["1 7", "2 14", "3 21"], ""),
        ("ki\nma\nba\nna\n5 MA.NA\nti", ["ki", "ma", "ba", "na", "5 MA.NA", "ti"], ""),
    ],
)
def test_numbers_that_begin_lines(text, lines, labels):
    batch = read(text)
    (fragment,), (problem,) = batch.documents, batch.problems
    assert (fragment.signs, " ".join(fragment.labels)) == (numbered(*lines), labels)
    assert f"are read as {'line numbers' if labels else 'signs'}" in problem.message


def test_numbers_in_the_right_margin_are_named():
    (problem,) = read("ki\nma 2\nba\nna 4").problems
    assert (problem.line, problem.severity, "(2, 4)" in problem.message) == (2, "warning", True)
    assert read("ki\nma 2\nba\nna 10").problems == read("1. ki 1\n2. ma 2").problems == []


def test_an_indented_line_that_the_numbers_count_stands_alone():
    (counted,) = read("   ki\n2. ma\n   ba\n4. na\n   ti").documents
    assert (counted.signs, counted.labels) == (numbered("ki", "ma", "ba", "na", "ti"), tuple("12345"))
    assert read("1. ki\n   ma\n2. ba\n   na").documents[0].signs == numbered("ki ma", "ba na")


def test_an_amount_between_two_line_numbers_is_kept():
    assert read("1 ki\n2 ma\n20 ba\n3 na\n4 ti").documents[0].signs == numbered(
        "ki", "ma", "20 ba", "na", "ti"
    )


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("1 ki\n2 ma\n3 ba", ["1 ki", "2 ma", "3 ba"]),
        ("1 ki 2 ma 3 ba", ["1 ki 2 ma 3 ba"]),
        ("1 ki\n3 ma\n4 ba", ["ki", "ma", "ba"]),
        ("ki\nma\nba\nna\n5 MA.NA", ["ki", "ma", "ba", "na", "MA.NA"]),
        ("1. 2.5 GUD", ["2 ½ GUD"]),
        ("1. 0.5 GUD", ["0 5 GUD"]),
        ("1. ba-nu(ki)", ["ba-ki"]),
        ("1. KUR(TI)", ["KUR ti"]),
        ("1. ba(KI.MA)", ["ba ki-ma"]),
    ],
)
def test_the_hint_leads_to_the_other_reading(text, other):
    (problem,) = read(text).problems
    (line,) = re.findall('"(#gabari: [^"]+)"', problem.hint)
    batch = read(f"{line}\n{text}")
    assert (batch.documents[0].signs, batch.problems) == (numbered(*other), [])


def test_a_choice_that_there_is_not_is_named():
    (problem,) = read("1. ki\n#gabari: amount").problems
    assert (problem.line, "amounts" in problem.hint) == (2, True)


def test_columns_with_zeros_and_seals_by_number():
    (fragment,) = read("&P000001\n@left\n@column 02\n1. ki\n@S000123\n1. ma").documents
    assert fragment.places == ("l.e. ii", "seal s000123")
