"""The same wedges are the same signs, however a number was typed."""

import pytest
import sign_table
from sign_table import TABLE

from indexer.arrays.lattice import LINE_END, code, flatten
from indexer.formats import parse
from indexer.text.documents import Guess, Text, stored_signs
from indexer.text.numerals import MOST_WEDGES, wedges


def read(line):
    return parse(f"&P000001\n1. {line}", "t", None, signs=TABLE).documents[0]


@pytest.mark.parametrize(
    "spellings",
    [
        ("12", "1(u) 2(disz)", "10+2", "10 2"),
        ("35", "3(u) 5(disz)", "30 05"),
        ("70", "1.10", "1;10", "60+10"),
        ("150", "2.30", "2(disz) 3(u)"),
        ("[a] 23# [...]", "[a] 2(u)# 3(disz)# [...]"),
    ],
)
def test_spellings_of_one_number_are_compared_as_equal(spellings):
    texts = [read(spelling) for spelling in spellings]
    assert len({text.signs for text in texts}) > 1
    assert len({tuple(flatten([text]).sign) for text in texts}) == 1


def test_a_fraction_that_ebl_stores_as_alternatives_is_compared_as_the_fraction():
    stored = Text(signs="ABZ1 ABZ480/ABZ570")
    assert flatten([stored]).sign.tolist() == flatten([read("aš ½")]).sign.tolist()
    assert [one.sign for one in next(stored.lines()).positions] == ["ABZ1", "ABZ74"]


def test_lines_have_the_positions_that_are_compared():
    text = Text(signs="X 14 ABZ470\n\n150 14/16 ABZ1/12 2(GEŠ₂) 0 3600", states="p.dp\n\npppppp.")
    lines = list(text.lines())
    shown = [code(one.sign.split("/")[0]) for line in lines for one in line.positions]
    assert shown == [sign for sign in flatten([text], gap_width=0).sign if sign != LINE_END]
    assert [one.reading for one in lines[0].positions] == ["", "14", "^", "15", "^"]
    assert stored_signs(lines[0].positions) == ["X", "14", "ABZ470"]
    assert max(len(wedges(str(number))) for number in range(1000)) == MOST_WEDGES


def test_a_number_on_a_photo_keeps_its_chance():
    guesses = (Guess("ABZ470", 0.5), Guess("ABZ1", 0.25))
    found = flatten([Text(signs="ABZ470", lattice=(guesses,))])
    assert found.choice.tolist() == [code("ABZ411"), code("ABZ1"), code("ABZ598a")]
    assert found.weight.tolist() == [0.5, 0.25, 0.5]


def test_find_and_show_take_two_spellings_for_one(gabari, tmp_path):
    rows = [(4, 12), (7, 21), (8, 24), (9, 27), (11, 33)]
    plain = "".join(f"{n}. ba-ma {n} {product} ki\n" for n, product in rows)
    in_units = "".join(f"{n}. ba-ma {n} {product // 10}(u) {product % 10}(disz) ki\n" for n, product in rows)
    (tmp_path / "t.atf").write_text(f"&K.1\n{plain}&P000001\n{in_units}", encoding="utf-8")
    gabari("add", "--signs", sign_table.written(tmp_path), "--fragments", tmp_path / "t.atf")

    def found(pattern):

        return [(row["document"], row["match"]) for row in gabari.rows("find", pattern)]

    assert found("4 12") == found("4 1(u) 2(disz)") == [("K.1", "4 12"), ("P000001", "4 1(u) 2(disz)")]
    assert found("8 ? ki") == [("K.1", "8 24 ki")]
    assert gabari("show", "K.1", "P000001").stdout.count("≠") <= 1
